"""Typing words into one text box for as long as they bring something new."""

from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from salticid.crawlers.databases.harvest.keywords import Keywords, words_of
from salticid.crawlers.databases.harvest.walker import Steps, Walk, Walker
from salticid.crawlers.databases.results.model import Query

_WINDOW = 15
_LITTLE, _LITTLE_WHEN_DEAR = 0.03, 0.05
"""Of the records shown, the share of new ones below which further queries are not worth it."""
_FIRST_TRIES = 4
_BEFORE_JOINING = 4
_WORTH_PAGING = 0.6

FieldsOf = Callable[[int], dict[str, str]]


class KeywordProber:
    """Each word is added to `base`, after any words that `base` has in the same box."""

    def __init__(self, walker: Walker, fields_of: FieldsOf, base: Query, box: str) -> None:
        self._walker = walker
        self._fields_of = fields_of
        self._base, self._box = base, box
        self._keywords = Keywords(banned=words_of(base.get(box, "")))
        self._known: set[int] = set()
        self._recent: deque[Walk] = deque(maxlen=_WINDOW)
        self._gained = self._hits = 0
        self._usual_gain = float(walker.page_size)
        self._capped: list[tuple[str, Walk]] = []
        self._whole: list[tuple[str, Walk]] = []
        self._or: str | None = None
        """What to put between words to ask for any of them: empty if nothing does it."""

    def see(self, records: list[int]) -> None:
        for record in records:
            self._keywords.see(record, {} if record in self._known else self._fields_of(record))
            self._known.add(record)

    def run(self, openers: Iterator[str], total: int | None) -> Steps[None]:
        """`openers` are tried while no record offers a word. `total` is how many there are."""
        walker = self._walker
        while not (total and len(self._known) >= total) and not self._little_is_new():
            words = self._keywords.best(walker.page_size, walker.cap, joins=bool(self._or))
            if not (words := words or list(islice(openers, 1))):
                return
            yield from self._ask(words)

    def capped(self) -> Iterator[Walk]:
        """The queries that may still hide records, each with all that is known to match it."""
        for word, walk in self._capped:
            if walk.total is None or self._keywords.count([word]) < walk.total:
                records = dict.fromkeys([*walk.records, *self._keywords.holders(word)])
                yield Walk(walk.query, records, total=walk.total)

    def _query(self, text: str) -> Query:
        return self._base | {self._box: f"{self._base.get(self._box, '')} {text}".strip()}

    def _ask(self, words: list[str]) -> Steps[None]:
        known = self._keywords.count(words)
        query = self._query((self._or or "").join(words))
        walk = yield from self._walker.walk(query, partial(self._is_worth_paging, known))
        self._keywords.learn(words, self._unseen(known, walk))
        self.see(list(walk.records))
        self._gained += walk.fresh
        self._hits += bool(walk.records)
        if self._known:
            self._recent.append(walk)
            self._usual_gain += 0.1 * (walk.fresh / walk.pages - self._usual_gain)
        if walk.capped and len(words) == 1:
            self._capped.append((words[0], walk))
        elif len(words) > 1 and not walk.records:  # too many words for it, perhaps
            self._or = ""
        elif self._or is None and walk.fresh and not (walk.capped or walk.abandoned):
            self._whole.append((words[0], walk))
            yield from self._seek_or()

    def _seek_or(self) -> Steps[None]:
        """Find out from two words whose records are known whether the box can ask for either."""
        if len(self._whole) < _BEFORE_JOINING:
            return
        self._or = ""
        smallest = sorted(self._whole, key=lambda each: len(each[1].records))[:2]
        one, other = (walk.records.keys() for _, walk in smallest)
        for joiner in () if self._box in self._base else (" OR ", " "):
            query = self._query(joiner.join(word for word, _ in smallest))
            shown = (yield from self._walker.walk(query)).records.keys()
            if shown <= one | other and shown - one and shown - other:
                self._or = joiner
                return

    def _is_worth_paging(self, known: int, walk: Walk) -> bool:
        """The stated total tells how many of the word's records are unseen."""
        if walk.total is None or walk.total <= len(walk.records) or walk.total == self._walker.cap:
            return True
        share = (walk.total - known - walk.fresh) / (walk.total - len(walk.records))
        enough = min(_WORTH_PAGING * self._usual_gain / self._walker.page_size, 0.3)
        return share >= enough

    def _unseen(self, known: int, walk: Walk) -> float:
        """How many unseen records the word was worth. Beyond a cap, only those shown tell."""
        if walk.abandoned and walk.total is not None:
            return max(walk.total - known, 0)
        if not walk.capped or not walk.records:
            return walk.fresh
        share = walk.fresh / len(walk.records)
        estimate = known * share / max(1 - share, 0.05) + 0.3 * walk.fresh
        return max(walk.fresh, min(estimate, 5 * len(walk.records)))

    def _little_is_new(self) -> bool:
        recent = self._recent
        # A box that finds nothing may only want the words of another field.
        if not self._gained and len(recent) >= (_FIRST_TRIES if self._hits else 2 * _FIRST_TRIES):
            return True
        pages = shown = fresh = 0
        for queries, walk in enumerate(reversed(recent), 1):
            pages, shown, fresh = pages + walk.pages, shown + len(walk.records), fresh + walk.fresh
            if queries == _WINDOW or (queries >= _WINDOW / 2 and pages >= 3 * _WINDOW):
                little = _LITTLE_WHEN_DEAR if self._walker.is_dear else _LITTLE
                return fresh < little * max(shown, pages * self._walker.page_size / 3)
        return False
