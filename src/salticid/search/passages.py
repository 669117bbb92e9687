"""Cutting a text into passages, and finding those that answer a query."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from salticid.ml.vectors import Floats
from salticid.ml.words import WordTable
from salticid.search.snippets import SENTENCE_END, Highlighter

TEXT_LENGTH = 1_000_000
"""How much of a text is cut into passages."""
SHOWN_LENGTH = 500

_SHORTEST, _LONGEST = 400, 1100
# The best place to cut first. A line with no full stop is mostly a heading for the next.
_BREAKS = (re.compile(r"[.!?。！？]\n"), re.compile("\n"), SENTENCE_END, re.compile(" "))
_K1, _B = 1.2, 0.4
_USUAL_LENGTH = 650
_MEANING_WEIGHT = 1.6
_SENTENCE_WEIGHT = 0.5
_PASSAGES_READ = 3
_CLOSE = 0.25
"""A passage that scores this much less than the best one is not read."""
_LONGEST_LABEL = 160
_END_SLACK = 50


def passage_bounds(text: str) -> list[int]:
    """The offset of each passage, and then the text's length.

    Stored vectors follow this cut, so a change to it needs a new file for them.
    """
    bounds = [0]
    while len(text) - bounds[-1] > _LONGEST:
        first, last = bounds[-1] + _SHORTEST, bounds[-1] + _LONGEST
        breaks = (found.end() for each in _BREAKS if (found := each.search(text, first, last)))
        bounds.append(next(breaks, last))
    return [*bounds, len(text)]


def pieces(text: str, bounds: Sequence[int]) -> list[str]:
    return [text[start:end] for start, end in pairwise(bounds)]


class PassageFinder:
    """Scores the passages of texts for one query, by its words and by its vector."""

    def __init__(
        self, highlighter: Highlighter, weights: dict[str, float], vector: Floats, table: WordTable
    ) -> None:
        self.highlighter = highlighter
        self._columns = {word: column for column, word in enumerate(weights)}
        self._weights = np.array(list(weights.values()), np.float32)
        self._vector = vector
        self._table = table

    def best_word_score(self, text: str) -> float:
        """The best passage's BM25 score, as a share of what holding each word once would give."""
        bounds = passage_bounds(text)
        counts = self._counts(self._matches(text), bounds)
        return float((_bm25(counts, bounds) @ _shares(self._weights)).max())

    def best(self, text: str, vectors: Floats | None, sections: Sequence[int]) -> tuple[int, int]:
        """Where the part to show starts and ends. `sections` are offsets that it may not span.

        `vectors` are those of the passages, if they are stored.
        """
        if len(text) <= SHOWN_LENGTH and not sections[1:]:
            return 0, len(text)
        bounds, matches = passage_bounds(text), self._matches(text)
        counts = self._counts(matches, bounds)
        # A word that is all over this text does not tell its passages apart.
        holders = np.count_nonzero(counts, axis=0)
        rarity = np.log(1 + (len(counts) - holders + 0.5) / (holders + 0.5), dtype=np.float32)
        weights = _shares(self._weights * np.sqrt(rarity) * (holders > 0))
        scores = _bm25(counts, bounds) @ weights
        if vectors is not None and len(vectors) == len(scores):
            scores += _MEANING_WEIGHT * (vectors @ self._vector)
        best = np.argsort(-scores, kind="stable")[:_PASSAGES_READ]
        sentences: list[tuple[int, int]] = []
        merits = []
        for row in best[scores[best] >= scores.max() - _CLOSE]:
            ends = SENTENCE_END.finditer(text, bounds[row], bounds[row + 1] - 1)
            cuts = [bounds[row], *(found.end() for found in ends), bounds[row + 1]]
            sentences += pairwise(cuts)
            held = (self._counts(matches, cuts) > 0) @ weights
            merits.append(scores[row] + _SENTENCE_WEIGHT * held)
        meaning = self._table.encode([text[start:end] for start, end in sentences]) @ self._vector
        merit = np.concatenate(merits) + _SENTENCE_WEIGHT * _MEANING_WEIGHT * meaning
        first, last = sentences[merit.argmax()]
        at = bisect_right(sections, first)
        section = (sections[at - 1] if at else 0), (*sections[at : at + 1], len(text))[0]
        return _around(text, first, last, *section)

    def _matches(self, text: str) -> list[tuple[int, int]]:
        """The offset of each of the query's words in the text, and the word's column."""
        return [(start, self._columns[word]) for start, _, word in self.highlighter.spans(text)]

    def _counts(self, matches: list[tuple[int, int]], bounds: Sequence[int]) -> Floats:
        """How often each word stands in each piece of a text."""
        counts = np.zeros((len(bounds) - 1, len(self._columns)), np.float32)
        for start, column in matches:
            if bounds[0] <= start < bounds[-1]:
                counts[bisect_right(bounds, start) - 1, column] += 1
        return counts


def _bm25(counts: Floats, bounds: Sequence[int]) -> Floats:
    lengths = np.diff(np.array(bounds, np.float32))[:, None] / _USUAL_LENGTH
    return counts * (_K1 + 1) / (counts + _K1 * (1 - _B + _B * lengths))


def _shares(weights: Floats) -> Floats:
    return weights / np.float32(max(weights.sum(), 1e-9))


def _around(text: str, first: int, last: int, floor: int, ceiling: int) -> tuple[int, int]:
    """Widen a sentence to `SHOWN_LENGTH`: back to where its paragraph opens, and then onward."""
    earliest = min(max(floor, last - SHOWN_LENGTH), first)
    start = text.rfind("\n", 0, first) + 1
    if start < earliest:
        found = SENTENCE_END.search(text, max(earliest - 2, 0), first)
        start = found.end() if found else first
    elif start > earliest:
        above = text.rfind("\n", 0, start - 1) + 1
        is_label = start - above < _LONGEST_LABEL and not _BREAKS[0].match(text, start - 2)
        start = above if is_label and above >= earliest else start
    end = start + SHOWN_LENGTH
    if ceiling <= end:
        return start, ceiling
    ends = [found.end() for found in SENTENCE_END.finditer(text, end - _END_SLACK, end)]
    return start, ends[-1] if ends else text.rfind(" ", end - _END_SLACK, end) + 1 or end
