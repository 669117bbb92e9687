"""Querying a text box word by word, with words from the records seen so far.

A word's unseen records are taken to be in proportion to its rarely seen ones, at a rate that is
learned for each field. A field that gives each record one value, such as a town, keeps its rate
while the others fall, so its values are asked one after another and hardly overlap.
"""

import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice, zip_longest

import numpy as np
from numpy.typing import NDArray

from salticid.core.text import UNSPACED
from salticid.crawlers.databases.forms.model import Form
from salticid.crawlers.databases.harvest.paginator import Paginator, Querying, QueryResult
from salticid.crawlers.databases.results.model import Query
from salticid.ml.vectors import unit
from salticid.ml.words import WordTable

_WORD = re.compile(rf"[{UNSPACED}]{{2}}|[^\W_{UNSPACED}]{{3,30}}")
_MOST_WORDS = 300_000
_WORDS_PER_RECORD = 200
_MOST_JOINED = 10
_FILL = 0.9
_DECAY = 0.5
"""Each time that a record is shown again, it says this much less about those not yet shown."""
_SHORT_FIELD = 1.0
_MEMORY = 0.7
_POOLING = 0.3
_FIRST_RATE = 30.0
_RARITY_DISCOUNT = 1.0
"""Discounts a word seen in few records, which looks best mostly by luck."""
_WINDOW = 15
_LITTLE, _LITTLE_WHEN_COSTLY = 0.03, 0.05
"""Querying stops when the share of new records falls below this."""
_FIRST_TRIES = 4
_BEFORE_JOINING = 4
_WORTH_PAGING = 0.6
# Words, and parts of words, that some record of nearly any database holds.
_COMMON = "the and a e * new ing de 1 north % ion red in er john old ter 2020 o"
_OWN_WORDS = 15
_RELATED_WORDS = 100
_VOCABULARY = 30_000

FieldsOf = Callable[[int], dict[str, str]]
"""Looks up a stored record's fields by its id."""


class KeywordProber:
    """Types words into one text box for as long as they bring new records.

    Each word is added to the query `base`, after any words that it has in the same box.
    """

    def __init__(self, paginator: Paginator, fields_of: FieldsOf, base: Query, box: str) -> None:
        self._paginator = paginator
        self._base, self._box = base, box
        self._selector = KeywordSelector(fields_of, banned=_words_of(base.get(box, "")))
        self._recent: deque[QueryResult] = deque(maxlen=_WINDOW)
        self._gained = self._hits = 0
        self._usual_gain = float(paginator.page_size)
        self._capped: list[tuple[str, QueryResult]] = []
        self._complete: list[tuple[str, QueryResult]] = []
        self._or: str | None = None
        """What to put between words to ask for any of them: empty if nothing does it."""

    def run(self, known: list[int], total: int | None, seed_words: Iterator[str]) -> Querying[None]:
        """Query until `total` records are known. Try `seed_words` while no record offers a word."""
        paginator, selector = self._paginator, self._selector
        selector.see(known)
        while not (total and len(selector.records) >= total) and not self._little_is_new():
            words = selector.best(paginator.page_size, paginator.cap, joins=bool(self._or))
            if not (words := words or list(islice(seed_words, 1))):
                return
            yield from self._query_words(words)

    def capped(self) -> Iterator[QueryResult]:
        """The queries that may still hide records, each with all that is known to match it."""
        for word, result in self._capped:
            if result.total is None or self._selector.count([word]) < result.total:
                records = dict.fromkeys([*result.records, *self._selector.records_with(word)])
                yield QueryResult(result.query, records, total=result.total)

    def _query(self, text: str) -> Query:
        return self._base | {self._box: f"{self._base.get(self._box, '')} {text}".strip()}

    def _query_words(self, words: list[str]) -> Querying[None]:
        known = self._selector.count(words)
        query = self._query((self._or or "").join(words))
        result = yield from self._paginator.run(query, partial(self._is_worth_paging, known))
        self._selector.learn(words, self._unseen(known, result))
        self._selector.see(result.records)
        self._gained += result.new
        self._hits += bool(result.records)
        if self._selector.records:
            self._recent.append(result)
            self._usual_gain += 0.1 * (result.new / result.pages - self._usual_gain)
        if result.capped and len(words) == 1:
            self._capped.append((words[0], result))
        elif len(words) > 1 and not result.records:  # too many words for it, perhaps
            self._or = ""
        elif self._or is None and result.new and not (result.capped or result.abandoned):
            self._complete.append((words[0], result))
            yield from self._detect_or()

    def _detect_or(self) -> Querying[None]:
        """Find out from two words whose records are known whether the box can ask for either."""
        if len(self._complete) < _BEFORE_JOINING:
            return
        self._or = ""
        smallest = sorted(self._complete, key=lambda each: len(each[1].records))[:2]
        one, other = (result.records.keys() for _, result in smallest)
        for joiner in () if self._box in self._base else (" OR ", " "):
            query = self._query(joiner.join(word for word, _ in smallest))
            shown = (yield from self._paginator.run(query)).records.keys()
            if shown <= one | other and shown - one and shown - other:
                self._or = joiner
                return

    def _is_worth_paging(self, known: int, result: QueryResult) -> bool:
        """Judge by the stated total, which tells how many of the word's records are unseen."""
        total, shown = result.total, len(result.records)
        if total is None or total <= shown or total == self._paginator.cap:
            return True
        share = (total - known - result.new) / (total - shown)
        enough = min(_WORTH_PAGING * self._usual_gain / self._paginator.page_size, 0.3)
        return share >= enough

    def _unseen(self, known: int, result: QueryResult) -> float:
        """How many unseen records the word was worth. Beyond a cap, only those shown tell."""
        if result.abandoned and result.total is not None:
            return max(result.total - known, 0)
        if not result.capped or not result.records:
            return result.new
        share = result.new / len(result.records)
        estimate = known * share / max(1 - share, 0.05) + 0.3 * result.new
        return max(result.new, min(estimate, 5 * len(result.records)))

    def _little_is_new(self) -> bool:
        recent = self._recent
        # A box that finds nothing may only want the words of another field.
        if not self._gained and len(recent) >= (_FIRST_TRIES if self._hits else 2 * _FIRST_TRIES):
            return True
        pages = shown = new = 0
        for queries, result in enumerate(reversed(recent), 1):
            pages, shown, new = pages + result.pages, shown + len(result.records), new + result.new
            if queries == _WINDOW or (queries >= _WINDOW / 2 and pages >= 3 * _WINDOW):
                little = _LITTLE_WHEN_COSTLY if self._paginator.is_costly else _LITTLE
                return new < little * max(shown, pages * self._paginator.page_size / 3)
        return False


class KeywordSelector:
    """Estimates how many unseen records each word of the records seen would find."""

    def __init__(self, fields_of: FieldsOf, banned: Iterable[str]) -> None:
        self._fields_of = fields_of
        self._banned = set(banned)
        self._numbers: dict[str, int] = {}
        self._words: list[str] = []
        self._fields: dict[str, int] = {}
        self.records: dict[int, tuple[NDArray[np.intp], float]] = {}
        """Each record's words, and its weight."""
        self._field = np.zeros(0, np.intp)
        self._count = np.zeros(0)
        self._weight = np.zeros(0)
        self._asked = np.zeros(0, bool)
        self._found: dict[int | None, float] = {}
        self._expected: dict[int | None, float] = {}
        """Decaying sums of records found and expected, by field, and under None for all."""

    def see(self, records: Iterable[int]) -> None:
        for record in records:
            if record in self.records:
                words, weight = self.records[record]
                self._weight[words] -= weight * (1 - _DECAY)
                self.records[record] = words, weight * _DECAY
                continue
            fields = self._fields_of(record)
            named = {word: name for name, value in fields.items() for word in _words_of(value)}
            numbers = [self._number(*pair) for pair in islice(named.items(), _WORDS_PER_RECORD)]
            words = np.array([number for number in numbers if number is not None], np.intp)
            self._count[words] += 1
            self._weight[words] += 1
            self.records[record] = words, 1.0

    def count(self, words: list[str]) -> int:
        """How often the records seen hold these words."""
        return sum(int(self._count[self._numbers[word]]) for word in words if word in self._numbers)

    def records_with(self, word: str) -> list[int]:
        number = self._numbers.get(word)
        return [record for record, (words, _) in self.records.items() if number in words]

    def learn(self, words: list[str], unseen: float) -> None:
        """Record how many unseen records some words had. Call it before seeing them."""
        self._banned.update(words)
        numbers = [self._numbers[word] for word in words if word in self._numbers]
        if not numbers:
            return
        self._asked[numbers] = True
        weight = float(self._weight[numbers].sum())
        for field in (int(self._field[numbers[0]]), None):
            self._found[field] = _MEMORY * self._found.get(field, 0.0) + unseen
            self._expected[field] = _MEMORY * self._expected.get(field, 0.0) + weight

    def best(self, page_size: int, cap: float, joins: bool) -> list[str]:
        """The word that promises the most unseen records for each request.

        If the box `joins` words with "or", as many of one field as will fit under the cap.
        """
        numbers = np.flatnonzero(~self._asked[: len(self._words)])
        if not len(numbers):
            return []
        count, fields = self._count[numbers], self._field[numbers]
        unseen = self._rates()[fields] * self._weight[numbers].clip(0)
        matches = count + unseen
        shown = np.minimum(matches, cap)
        # Of more than the cap, a database tends to show the same first ones as before.
        gain = unseen * count / (count + _RARITY_DISCOUNT) * (shown / matches) ** 2
        gain *= self._field_bonus()[fields]
        requests = np.clip(shown / page_size + 0.5, 1, max(cap / page_size, 1))
        if not joins:
            return [self._words[numbers[(gain / requests).argmax()]]]
        order = np.argsort(-gain / shown, kind="stable")
        order = order[fields[order] == fields[order[0]]][:_MOST_JOINED]
        fitting = int((matches[order].cumsum() <= _FILL * cap).sum())
        return [self._words[number] for number in numbers[order[: max(fitting, 1)]]]

    def _field_bonus(self) -> NDArray[np.float64]:
        """A short field's words overlap little, which pays once most of them have been asked."""
        size = len(self._words)
        lengths = np.bincount(self._field[:size], self._count[:size]) / len(self.records)
        return np.asarray(1 + _SHORT_FIELD / lengths.clip(1))

    def _rates(self) -> NDArray[np.float64]:
        if None not in self._found:
            return np.full(len(self._fields), _FIRST_RATE)
        pooled = (self._found[None] + 1) / (self._expected[None] + 0.1)
        prior = _POOLING * self._found[None] + 1
        rates = [
            (self._found[field] + prior) / (self._expected[field] + prior / pooled)
            if field in self._found
            else 2 * pooled  # each field deserves a try
            for field in range(len(self._fields))
        ]
        return np.array(rates)

    def _number(self, word: str, field: str) -> int | None:
        if word not in self._numbers and len(self._words) < _MOST_WORDS:
            number = self._numbers[word] = len(self._words)
            self._words.append(word)
            if number == len(self._count):
                more = (0, number + 256)
                self._field, self._asked = np.pad(self._field, more), np.pad(self._asked, more)
                self._count, self._weight = np.pad(self._count, more), np.pad(self._weight, more)
            self._field[number] = self._fields.setdefault(field, len(self._fields))
            self._asked[number] = word in self._banned
        return self._numbers.get(word)


def seed_words(form: Form, subject: str, page_text: str, table: WordTable) -> Iterator[str]:
    """Words to try before any record is seen: the page's own, common ones and related ones."""
    prompts = " ".join(f"{field.placeholder} {field.label}" for field in form.inputs)
    words = _words_of(f"{prompts} {subject} {page_text}")
    counts = Counter(word for word in words if len(word) > 3)
    own = [word for word, _ in counts.most_common(_OWN_WORDS)]
    common, related = _COMMON.split(), _related_words(f"{subject} {prompts}", table)
    in_turn = chain.from_iterable(zip_longest(own, common, related[::2], related[1::2]))
    yield from dict.fromkeys(filter(None, in_turn))


def _related_words(text: str, table: WordTable) -> list[str]:
    words = enumerate(table.vocabulary[:_VOCABULARY])
    rows = [row for row, word in words if len(word) > 2 and word.isalpha()]
    similarity = unit(table.look_up(rows)) @ table.encode([text])[0]
    nearest = np.argsort(-similarity, kind="stable")[:_RELATED_WORDS]
    # One form of each word is enough, and none that the page itself has offered.
    by_start = {table.vocabulary[rows[at]][:4].rstrip("s"): rows[at] for at in nearest[::-1]}
    own = {word[:4].rstrip("s") for word in _words_of(text)}
    kept = {row for start, row in by_start.items() if start not in own}
    return [table.vocabulary[rows[at]] for at in nearest if rows[at] in kept]


def _words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())
