"""One form's harvest: what to ask next, and when to end."""

from collections.abc import Iterable

from msgspec.structs import replace

from salticid.crawlers.databases.forms.model import Form
from salticid.crawlers.databases.harvest.inputs import Inputs
from salticid.crawlers.databases.harvest.plan import Plan
from salticid.crawlers.databases.harvest.typist import FieldsOf
from salticid.crawlers.databases.harvest.walker import Steps
from salticid.crawlers.databases.results.model import Answer, Ask, Ending, Guide, Query, ResultPage

_NONSENSE = "xqzvjwk"
_FAILURES = 12
_BARREN_REQUESTS = 200
_LONG_LIST = 10
_READ_AGAIN = 20


class Harvest:
    """`ask` is the next request, until there is an `ending`."""

    def __init__(self, form: Form, openers: Iterable[str], fields_of: FieldsOf) -> None:
        self.guide = Guide()
        self.links_identify = True
        """Whether each record has a link of its own, as far as is known."""
        self.has_answers = False
        self.ending: Ending | None = None
        self._inputs = Inputs(form)
        self._plan = Plan(self._inputs, fields_of, openers)
        self._steps = self._all_steps()
        self._failures: list[str] = []
        self._barren = 0
        self._unread: list[Query] = []
        self.ask: Ask = next(self._steps)

    def expects(self, answer: Answer) -> bool:
        return not self.ending and (answer.query, answer.page) == (self.ask.query, self.ask.page)

    def take(self, answer: Answer) -> None:
        self.has_answers |= answer.failure is None
        self.links_identify &= not answer.links_repeat
        is_blank = not (answer.records or answer.results.says_none or answer.failure)
        is_chosen = answer.query and answer.query.keys().isdisjoint(self._inputs.boxes)
        if is_blank and is_chosen and not (self.guide.is_proved or self.is_probing):
            self._unread.append(answer.query)
        if pattern := answer.results.pattern:
            is_new = not self._plan.walker.seen.issuperset(answer.records)
            is_proved = self.guide.is_proved or (is_new and pattern == self.guide.pattern)
            self.guide = replace(self.guide, pattern=pattern, is_proved=is_proved)
        self._failures = [*self._failures, answer.failure] if answer.failure else []
        gained = self._plan.walker.gained
        try:
            self.ask = self._steps.send(answer)
        except StopIteration:
            self._end(self._plan.is_complete)
            return
        self._barren = 0 if self._plan.walker.gained > gained else self._barren + 1
        if len(self._failures) >= _FAILURES:
            self.ending = Ending("failed", self._failures[-1])
        elif self._barren >= _BARREN_REQUESTS:
            self._end(is_complete=False)

    @property
    def is_probing(self) -> bool:
        """Whether the request is one that should find nothing, and whose records are not kept."""
        return _NONSENSE in self.ask.query.values()

    def probe_answer(self, results: ResultPage) -> Answer:
        """What the page shows is furniture, unless the input is ignored and it lists records."""
        is_listing = results.next_url or len(results.records) >= _LONG_LIST
        texts: frozenset[int] = frozenset() if is_listing else results.texts
        return Answer(self.ask.query, self.ask.page, ResultPage(texts=texts))

    def _all_steps(self) -> Steps[None]:
        inputs = self._inputs
        if names := [*inputs.boxes, *(each.name for each in inputs.filters + inputs.musts)]:
            query = {names[0]: _NONSENSE}
            answer = yield Ask(query, 1, *inputs.request(query))
            self.guide = Guide(furniture=answer.results.texts)
        yield from self._plan.steps()
        # A lone record can be told from its page only once the pattern is known.
        for query in self._unread[:_READ_AGAIN] if self.guide.is_proved else ():
            yield from self._plan.walker.walk(query)

    def _end(self, is_complete: bool) -> None:
        found, total = len(self._plan.walker.seen), self._plan.total
        if not found:
            failure = self._failures[-1] if self._failures else None
            self.ending = Ending("failed" if failure else "no records", failure)
        elif total and total > found:
            self.ending = Ending("little new", f"it says that it has {total:,}")
        else:
            self.ending = Ending("complete" if is_complete else "little new")
