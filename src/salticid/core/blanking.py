"""Finding erased names and passages in a string, and putting a mark in their place."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from html import unescape
from itertools import pairwise
from typing import Any
from urllib.parse import unquote

from salticid.core.removal import (
    ERASED,
    OPENING_WORDS,
    WORD,
    Name,
    Namesake,
    Removal,
    digest,
    digest_of_name,
    digest_of_words,
    words_of,
    written_forms,
)

_ESCAPE = re.compile(r"(?:%[0-9A-Fa-f]{2})+|(?:\\u[0-9A-Fa-f]{4})+|\\[nrt]|&#?\w{2,8};")
# The host stays, since a member may be named after the site. So does the mark itself.
_SPARED = re.compile(rf"(?<=://)[\w.:-]+|{re.escape(ERASED)}")
_BETWEEN_WORDS = re.compile(r"[^\n<>=&]{0,3}")
_END_OF_PARAGRAPH = re.compile(r"\n|\\n|\]\]>|</(?!(?:a|b|i|em|strong|span|code|u)>)|\Z")
_HOLDS_A_POST = re.compile(
    r"text|body|content|cooked|raw|message|excerpt|description|signature|blurb|html", re.IGNORECASE
)
_NAMES_A_WRITER = re.compile(r"user|author|creator|poster|name", re.IGNORECASE)
_WORDS_REMEMBERED = 300_000

Span = tuple[int, int]


class Blanker:
    """Blanks what some removals have erased."""

    def __init__(self, removals: Sequence[Removal], typed_names: Iterable[str] = ()) -> None:
        """`typed_names` speed the search up. If any is given, all of the removals' must be."""
        self._names = [each.name for each in removals if each.name]
        self._firsts = {spelling.first for name in self._names for spelling in name.spellings}
        self._openings = set[int]().union(*(each.openings for each in removals))
        forms = (words_of(form) for name in typed_names for form in written_forms(name))
        self._hints = {max(words, key=len) for words in forms if words}
        self._other_words: set[str] = set()
        self.namesakes: set[Namesake] = set()
        """More of them, such as those on the page at hand."""

    def note_authors(self, authors: Iterable[str]) -> None:
        """Spare these people's names from now on, unless they are the erased ones."""
        others = {author for author in authors if not self.is_name(author)}
        for name in self._names:
            self.namesakes |= name.namesakes_among(others)

    def is_name(self, author: object) -> bool:
        return any(name.is_of(author) for name in self._names)

    def mentions(self, text: str) -> bool:
        plain = _unescaped(text)
        return self._may_mention(plain) and any(self._name_spans(plain))

    def has_passage(self, text: str) -> bool:
        return any(self._passage_spans(text))

    def without_names(self, text: str) -> str:
        if self.is_name(text):
            return ERASED
        plain = _unescaped(text)
        spans = list(self._name_spans(plain)) if self._may_mention(plain) else []
        if spans and plain != text:
            places = _places_of_unescaped(text)
            spans = [(places[start], places[end]) for start, end in spans]
        return _marked(text, spans)

    def blank(self, text: str) -> str:
        """Without the names and the passages. JSON stays JSON."""
        if text.lstrip()[:1] in ("{", "[", '"'):
            try:
                value = json.loads(text, strict=False)
                blanked = self._blank_json(value)
            except (ValueError, RecursionError):
                pass
            else:
                # The escape keeps a script from ending inside a string.
                dumped = json.dumps(blanked, ensure_ascii=False, separators=(",", ":"))
                return text if blanked == value else dumped.replace("</", "<\\/")
        return self.without_names(_marked(text, self._passage_spans(text)))

    def _blank_json(self, value: Any) -> Any:
        if isinstance(value, list):
            return list(map(self._blank_json, value))
        if not isinstance(value, dict):
            return self.blank(value) if isinstance(value, str) else value
        is_theirs = any(self._is_writer(key, each) for key, each in value.items())
        return {
            self.without_names(key): ERASED
            if is_theirs and isinstance(each, str) and _HOLDS_A_POST.search(key)
            else self._blank_json(each)
            for key, each in value.items()
        }

    def _is_writer(self, key: str, value: Any) -> bool:
        values = value.values() if isinstance(value, dict) else [value]
        return bool(_NAMES_A_WRITER.search(key)) and any(map(self.is_name, values))

    def _may_mention(self, plain: str) -> bool:
        if not self._firsts:
            return False
        folded = plain.casefold()
        if self._hints:
            return any(hint in folded for hint in self._hints)
        if len(self._other_words) > _WORDS_REMEMBERED:
            self._other_words.clear()
        unknown = set(WORD.findall(folded)) - self._other_words
        others = {word for word in unknown if digest(word) not in self._firsts}
        self._other_words |= others
        return len(others) < len(unknown)

    def _name_spans(self, plain: str) -> Iterator[Span]:
        found = list(WORD.finditer(_SPARED.sub(lambda spared: "\n" * len(spared[0]), plain)))
        words = [each[0].casefold() for each in found]
        firsts = {word for word in set(words) - self._other_words if digest(word) in self._firsts}
        for at in (at for at, word in enumerate(words) if word in firsts):
            for name in self._names:
                for spelling in name.spellings:
                    end = at + spelling.length
                    is_spelled = digest_of_words(words[at:end]) == spelling.whole
                    if is_spelled and self._is_meant(name, plain, found, words, slice(at, end)):
                        yield found[at].start(), found[end - 1].end()

    def _is_meant(
        self, name: Name, plain: str, found: list[re.Match[str]], words: list[str], run: slice
    ) -> bool:
        """Whether a run of words that spells the name stands for its bearer."""
        if not _is_one_name(plain, found[run]):
            return False
        start = found[run.start].start()
        written = plain[start : found[run.stop - 1].end()]
        if name.is_word and written.islower() and plain[start - 1 : start] != "@":
            return False
        for other in name.namesakes | self.namesakes:
            first = run.start - other.words_before
            longer = slice(first, first + other.length)
            if longer == run:
                if digest_of_name(written) == other.name:
                    return False
            elif first >= 0 and digest_of_words(words[longer]) == other.words:
                return not _is_one_name(plain, found[longer])
        return True

    def _passage_spans(self, text: str) -> Iterator[Span]:
        """From the opening of each erased paragraph to the end of the paragraph there."""
        found = list(WORD.finditer(text)) if self._openings else []
        words = [each[0].casefold() for each in found]
        for at in range(len(words) - OPENING_WORDS + 1):
            if digest_of_words(words[at : at + OPENING_WORDS]) in self._openings:
                end = _END_OF_PARAGRAPH.search(text, found[at + OPENING_WORDS - 1].end())
                yield found[at].start(), end.start() if end else len(text)


def _is_one_name(plain: str, words: list[re.Match[str]]) -> bool:
    gaps = pairwise(words)
    return all(_BETWEEN_WORDS.fullmatch(plain, one.end(), other.start()) for one, other in gaps)


def _marked(text: str, spans: Iterable[Span]) -> str:
    parts, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            parts += [text[done:start], ERASED]
        done = max(done, end)
    return "".join([*parts, text[done:]])


def _unescaped(text: str) -> str:
    """With the escapes of URLs, scripts and markup undone."""
    return _ESCAPE.sub(_meaning, text)


def _meaning(escape: re.Match[str]) -> str:
    written = escape[0]
    if written[0] == "\\":
        return str(json.loads(f'"{written}"'))
    return unquote(written) if written[0] == "%" else unescape(written)


def _places_of_unescaped(text: str) -> list[int]:
    """For each character of the unescaped text, and for its end, the place in the text."""
    places: list[int] = []
    done = 0
    for escape in _ESCAPE.finditer(text):
        places += range(done, escape.start())
        place, done = escape.span()
        for letter in _meaning(escape):
            places.append(min(place, done))
            if escape[0][0] == "%":
                place += 3 * len(letter.encode())
            elif escape[0].startswith("\\u"):
                place += 6 if letter <= "\uffff" else 12
    return [*places, *range(done, len(text) + 1)]
