"""The order of a harvest's queries: everything, then each option, then word by word."""

import math
from collections.abc import Callable, Iterable
from functools import partial

from salticid.crawlers.databases.harvest.inputs import Choice, Inputs
from salticid.crawlers.databases.harvest.typist import FieldsOf, KeywordProber
from salticid.crawlers.databases.harvest.walker import Steps, Walk, Walker
from salticid.crawlers.databases.results.model import Query

MOST_BOUND = 3
_STALE_OPTIONS = 3
_EMPTY_OPTIONS = 6
_BARREN_CORNERS = 2
_USUAL_SPLIT = 25


class Plan:
    """It is a function of the answers alone, so giving them again brings it back to its place."""

    def __init__(self, inputs: Inputs, fields_of: FieldsOf, openers: Iterable[str]) -> None:
        self.walker = Walker(inputs)
        self.is_complete = True
        """Whether the database showed, or said, that nothing is left."""
        self.total: int | None = None
        self._inputs = inputs
        self._fields_of = fields_of
        self._openers = iter(openers)
        self._idle: set[str] = set()
        """The inputs that turned out to select nothing new."""
        self._corners: list[Walk] = []
        """Queries that were capped, and that no option was left to narrow."""
        self._showings = 0

    def steps(self) -> Steps[None]:
        room = MOST_BOUND - bool(self._inputs.boxes)
        return self._enumerate(self._inputs.musts[:room], {})

    def _enumerate(self, musts: list[Choice], query: Query) -> Steps[None]:
        if musts:
            yield from self._each_value(musts[0], query, partial(self._enumerate, musts[1:]))
        else:
            yield from self._drain(query)

    def _each_value(
        self, choice: Choice, query: Query, then: Callable[[Query], Steps[None]]
    ) -> Steps[bool]:
        """Returns whether the choice is informative: whether its values gave different records."""
        stale = empty = fruitful = 0
        for value in choice.values:
            gained, showings = self.walker.gained, self._showings
            yield from then(query | {choice.name: value})
            if self.walker.gained > gained:
                stale, fruitful = 0, fruitful + 1
            elif self._showings > showings:
                stale += 1
            else:
                empty += 1
            if stale >= _STALE_OPTIONS * max(fruitful, 1):
                return fruitful > 1
            # Within another choice, most values may well be empty: the models of other makes.
            if empty >= _EMPTY_OPTIONS and not (fruitful or query):
                return False
        return fruitful > 0

    def _drain(self, query: Query) -> Steps[None]:
        """Get all that the query matches."""
        walker = self.walker
        before = len(walker.seen)
        walk = yield from self._walk(query)
        self.total = None if query else walk.total
        if walk.records and not walk.capped:
            return
        # A total that is the cap says nothing of what lies beyond it.
        total = walk.total if walk.total and walk.total > len(walk.records) else None
        gained, self._corners = walker.gained, []
        yield from self._split(walk)
        for box in self._inputs.boxes:
            if not (total and len(walker.seen) - before >= total):
                yield from self._type(query, box, sorted(walker.seen), None if query else total)
        if not (total and len(walker.seen) - before >= total):
            yield from self._sweep_corners()
            is_confirmed = total is None and walker.gained == gained and self._can_vary
            self.is_complete &= bool(is_confirmed or (total and len(walker.seen) - before >= total))

    @property
    def _can_vary(self) -> bool:
        return bool(self._inputs.boxes or self._inputs.filters)

    def _walk(self, query: Query, goes_on: Callable[[Walk], bool] | None = None) -> Steps[Walk]:
        walk = yield from self.walker.walk(query, goes_on)
        self._showings += bool(walk.records)
        return walk

    def _split(self, walk: Walk) -> Steps[None]:
        """Narrow a query that was capped or refused, by the first informative filter."""
        for choice in self._filters_for(walk):
            if (yield from self._each_value(choice, walk.query, self._cover)):
                return
            self._idle.add(choice.name)
        if walk.records and walk.query:
            self._corners.append(walk)

    def _cover(self, query: Query) -> Steps[None]:
        def is_worth_paging(walk: Walk) -> bool:
            return (walk.total or 0) <= self.walker.cap or not self._filters_for(walk)

        walk = yield from self._walk(query, is_worth_paging)
        if walk.capped and (walk.fresh or walk.abandoned):
            yield from self._split(walk)

    def _filters_for(self, walk: Walk) -> list[Choice]:
        """Best first: with enough values to get under the cap, and no more."""
        if len(walk.query) >= MOST_BOUND:
            return []
        is_known = walk.total and walk.total > self.walker.cap
        ideal = 3 * (walk.total or 0) / self.walker.cap if is_known else _USUAL_SPLIT
        taken = self._idle | walk.query.keys()
        filters = [each for each in self._inputs.filters if each.name not in taken]
        return sorted(filters, key=lambda each: abs(math.log((len(each.values) + 1) / ideal)))

    def _type(self, query: Query, box: str, known: list[int], total: int | None) -> Steps[None]:
        typist = KeywordProber(self.walker, self._fields_of, query, box)
        typist.see(known)
        yield from typist.run(self._openers, total)
        self._corners += typist.capped()

    def _sweep_corners(self) -> Steps[None]:
        """Add a word to each query that stayed capped, while that pays."""
        corners, barren, walker = list(self._corners), 0, self.walker
        for corner in corners if self._inputs.boxes else ():
            box = next((b for b in self._inputs.boxes if b in corner.query), self._inputs.boxes[0])
            if len(corner.query.keys() | {box}) > MOST_BOUND:
                continue
            gained = walker.gained
            total = corner.total if (corner.total or 0) > walker.cap else None
            yield from self._type(corner.query, box, list(corner.records), total)
            barren = 0 if walker.gained - gained > 0.05 * len(corner.records) else barren + 1
            if barren >= (1 if walker.is_dear else _BARREN_CORNERS):
                return
