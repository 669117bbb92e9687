"""Finding any of many names in text, however it is cased, spaced or escaped."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from itertools import pairwise

from salticid.core.text import HANGUL, UNSPACED

# Entities and escapes are passed over, so `O&#39;Neil`, `o-neil` and `O%20Neil` are the same.
# Korean joins its particles to a name, so there too each character stands alone.
_WORD = re.compile(rf"&#?\w+;|%[2-7][0-9A-F]|([{UNSPACED}{HANGUL}]|[^\W_{UNSPACED}{HANGUL}]+)")
_BETWEEN_WORDS = re.compile(r"[^\n\t]{0,8}")
_IS_UNSPACED = re.compile(rf"[{UNSPACED}{HANGUL}]")
# Where a name stands by itself: a cell, a line, a link's text, a caption or a heading.
_OPENS_FIELD = re.compile(r"(?:^|[\n\t>\[*]|\d\. |→ )$")
_CLOSES_FIELD = re.compile(r"$|[\n\t<\]*:]| →| \(")
_FEWEST_LETTERS = 3

Words = tuple[str, ...]


def words_in(text: str) -> list[re.Match[str]]:
    return [word for word in _WORD.finditer(text) if word[1]]


def words_of(name: str) -> Words:
    return tuple(word[0].casefold() for word in words_in(name))


class NameFinder:
    """Looks each word of a text up once, so that the number of names costs nothing."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = set(names)
        self._by_words: dict[Words, list[str]] = defaultdict(list)
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for name in sorted(self.names):
            if words := words_of(name):
                for spelling in {words, ("".join(words),)}:
                    self._by_words[spelling].append(name)
                    self._lengths[spelling[0]].add(len(spelling))

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Where each name begins and ends. Of two that begin alike, the longer is taken."""
        words, done = words_in(text), 0
        folded = [word[0].casefold() for word in words]
        for first, word in enumerate(folded):
            if first < done or word not in self._lengths:
                continue
            for length in sorted(self._lengths[word], reverse=True):
                run = words[first : first + length]
                names = self._by_words.get(tuple(folded[first : first + length]))
                if names and _are_adjacent(run, text):
                    start, end, done = run[0].start(), run[-1].end(), first + length
                    yield start, end, text[start:end] if text[start:end] in names else names[0]
                    break

    def replace(self, text: str, pseudonym: Callable[[str], str], ordinary: Container[str]) -> str:
        """`ordinary` holds the names that are also everyday words."""
        parts: list[str] = []
        done = 0
        for start, end, name in self.find(text):
            if _is_meant(text, start, end, name, name in ordinary):
                parts += (text[done:start], pseudonym(name))
                done = end
        return "".join((*parts, text[done:]))


def _are_adjacent(words: list[re.Match[str]], text: str) -> bool:
    gaps = pairwise(words)
    return all(_BETWEEN_WORDS.fullmatch(text, one.end(), other.start()) for one, other in gaps)


def _is_meant(text: str, start: int, end: int, name: str, is_ordinary: bool) -> bool:
    """A name such as "Al", "42" or "the" is mostly something else, unless its place shows it."""
    letters = sum(map(str.isalpha, name)) + len(_IS_UNSPACED.findall(name))
    has_capital = text[start:end] == name != name.lower()
    if letters >= _FEWEST_LETTERS and (has_capital or not is_ordinary):
        return True
    if text[start - 1 : start] in ("@", "＠"):
        return True
    is_field = _OPENS_FIELD.search(text, max(0, start - 3), start) and _CLOSES_FIELD.match(
        text, end
    )
    return bool(is_field) and text[start:end] == name
