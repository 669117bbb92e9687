"""Spelling correction, from the words of the collection."""

import math
from collections.abc import Callable, Iterator
from string import ascii_lowercase
from typing import NamedTuple

from salticid.search.analysis import is_unspaced, word_matches, words_of
from salticid.search.index import Vocabulary
from salticid.search.query import Query

_SHORTEST = 4
_SHORTEST_FOR_TWO_EDITS = 7
_MAX_CORRECTIONS = 4
_WORDS_SCANNED = 2000
_RARE = 2
_TIMES_COMMONER = 30
_EDIT_COST = math.log(200)


class Correction(NamedTuple):
    """A query with its spelling corrected."""

    text: str
    is_sure: bool
    """True if a word as typed is in no document and in no dictionary."""


def correct(
    query: Query, vocabulary: Vocabulary, is_known_word: Callable[[str], bool]
) -> Correction | None:
    """Correct the query's rare words. Operators and phrases are left as they are."""
    text, is_sure = query.typed, False
    for start, end, word in reversed(list(_rare_words(query, vocabulary))[:_MAX_CORRECTIONS]):
        is_found, is_known = vocabulary.is_found(word), is_known_word(word)
        if is_found and is_known:
            continue
        min_count = (
            _TIMES_COMMONER * max(vocabulary.stem_count(word), 1) if is_found or is_known else 1
        )
        if better := _likeliest(word, vocabulary, min_count):
            text = text[:start] + better + text[end:]
            is_sure |= not (is_found or is_known)
    return Correction(text, is_sure) if text != query.typed else None


def _rare_words(query: Query, vocabulary: Vocabulary) -> Iterator[tuple[int, int, str]]:
    for start, end in query.loose:
        for written in word_matches(query.typed[start:end]):
            word = "".join(words_of(written[0]))
            is_plain = len(word) >= _SHORTEST and word.isalpha() and not is_unspaced(word)
            if is_plain and vocabulary.count(word) <= _RARE:
                yield start + written.start(), start + written.end(), word


def _likeliest(word: str, vocabulary: Vocabulary, min_count: float) -> str | None:
    max_edits = 2 if len(word) >= _SHORTEST_FOR_TWO_EDITS else 1
    # A word with two typos is looked for only among those that begin alike.
    counts = vocabulary.starting_with(word[:2], _WORDS_SCANNED, "title")
    counts |= vocabulary.starting_with(word[:2], _WORDS_SCANNED)
    counts |= {other: count for other in _one_edit_from(word) if (count := vocabulary.count(other))}
    letters = set(word)
    odds = {
        other: math.log(count) - _EDIT_COST * edits
        for other, count in sorted(counts.items())
        if count >= min_count
        and abs(len(other) - len(word)) <= max_edits
        and len(letters.symmetric_difference(other)) <= 2 * max_edits
        and 0 < (edits := edit_distance(word, other)) <= max_edits
    }
    return max(odds, key=odds.__getitem__, default=None)


def _one_edit_from(word: str) -> Iterator[str]:
    letters = {*ascii_lowercase, *word}
    for at in range(len(word) + 1):
        head, tail = word[:at], word[at:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in letters:
            yield head + letter + tail
            yield head + letter + tail[1:]


def edit_distance(one: str, other: str) -> int:
    """How many letters must be added, dropped or changed, or neighbours swapped."""
    older, above = [0], list(range(len(other) + 1))
    for i, letter in enumerate(one, 1):
        row = [i]
        for j, theirs in enumerate(other, 1):
            cost = min(above[j] + 1, row[-1] + 1, above[j - 1] + (letter != theirs))
            if i > 1 and j > 1 and letter == other[j - 2] and one[i - 2] == theirs:
                cost = min(cost, older[j - 2] + 1)
            row.append(cost)
        older, above = above, row
    return above[-1]
