"""Snippets: the passage of a text that best shows the query's words, with highlights."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from salticid.core.text import one_line
from salticid.search.analysis import BY_CHARACTER, as_written, is_unspaced, words_of

_LENGTH = 220

_LEAD_IN = 70
_MAX_MATCHES = 2000
_MAX_COMPARED = 200
SENTENCE_END = re.compile(r"[.!?]\s+|[。！？\n]")
_LETTER = re.compile(rf"[^\W_{BY_CHARACTER}]")


class Snippet(NamedTuple):
    """A passage, and the start and end of each highlight in it."""

    text: str
    highlights: tuple[tuple[int, int], ...]


class _Folding(dict[int, str]):
    """The index's spelling of each character, where that is one character too."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        folded = "".join(words_of(character)) or character
        self[code] = folded if len(folded) == 1 else character
        return self[code]


_FOLDING = _Folding()
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")


class Highlighter:
    """Makes snippets. `forms` maps each spelling to highlight to its word in the query."""

    def __init__(self, forms: dict[str, str]) -> None:
        forms = forms | {as_written(form): word for form, word in forms.items()}
        # The index writes "ß" as "ss", which would shift every later offset.
        self._forms = forms | {form.replace("ss", "ß"): word for form, word in forms.items()}

    def snippet(self, text: str) -> Snippet:
        text = unicodedata.normalize("NFC", text)
        spans = self.spans(text)[:_MAX_COMPARED]
        start = _passage_start(text, self._densest(spans))
        passage = one_line(text[start : start + 3 * _LENGTH])
        if len(passage) > _LENGTH or start + 3 * _LENGTH < len(text):
            cut = passage.rfind(" ", _LENGTH - _LEAD_IN, _LENGTH)
            passage = f"{passage[: _LENGTH if cut < 0 else cut]} …"
        if start and not SENTENCE_END.search(text[max(0, start - 2) : start]):
            passage = f"… {passage}"
        return Snippet(passage, _joined(self.spans(passage)))

    def spans(self, text: str) -> list[tuple[int, int, str]]:
        """The start and end of each match, with its word in the query."""
        folded = _fold(text)
        return sorted(
            (start, start + len(form), word)
            for form, word in self._forms.items()
            for start in islice(_starts(folded, form), _MAX_MATCHES)
        )

    def _densest(self, spans: list[tuple[int, int, str]]) -> int:
        """Where the most of the query's words stand together. The earliest wins a tie."""
        best, most, end = 0, 0, 0
        for first, (start, _, _) in enumerate(spans):
            while end < len(spans) and spans[end][1] <= start + _LENGTH - _LEAD_IN:
                end += 1
            if (words := len({word for _, _, word in spans[first:end]})) > most:
                best, most = start, words
        return best


def _fold(text: str) -> str:
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda run: run[0].translate(_FOLDING), text)
    lowered = text.lower()
    return lowered if len(lowered) == len(text) else text


def _starts(text: str, word: str) -> Iterator[int]:
    """Each offset at which the word stands whole."""
    start, may_be_inside = -1, is_unspaced(word)
    while (start := text.find(word, start + 1)) >= 0:
        goes_on = word[-1].isalnum() and _LETTER.match(text, start + len(word))
        if may_be_inside or not (goes_on or (start and _LETTER.match(text, start - 1))):
            yield start


def _passage_start(text: str, match: int) -> int:
    """The start of the match's sentence if that is near, or else of a word shortly before."""
    if match <= _LEAD_IN:
        return 0
    ends = list(SENTENCE_END.finditer(text, match - _LEAD_IN, match))
    if ends:
        return ends[-1].end()
    return text.find(" ", match - _LEAD_IN, match) + 1 or match - _LEAD_IN


def _joined(spans: list[tuple[int, int, str]]) -> tuple[tuple[int, int], ...]:
    joined: list[tuple[int, int]] = []
    for start, end, _ in spans:
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return tuple(joined)
