"""The title, heading and first sentences of a short page, where block pages name themselves."""

import re
from collections.abc import Iterable

from salticid.page.document import Document
from salticid.page.page import ParsedPage

LONGEST_BLOCK_PAGE = 2000
"""In characters of main text, which on a block page may be the site's own boilerplate."""
LONGEST_NOTICE = 1200
"""The most that it may say if only its words give it away."""
_LONGEST_REMARK = 600

_TITLE_BREAK = re.compile(r" [-\u2013—·•»«/>]+ | ?(?:[|\uff5c]|::) ?|: ")
_SENTENCE_BREAK = re.compile(r"[.!?] |[\n\t。\uff01]")
_ORNAMENTS = " .!?…:-\"'()[]¡"
_LONGEST_STATEMENT = 200
_OPENING_SENTENCES = 4
_LONGEST_PREAMBLE = 120


class ShortPage:
    """What a short page says of itself, in lower case and without surrounding punctuation."""

    def __init__(self, page: ParsedPage, document: Document, is_refusal: bool) -> None:
        self.page = page
        self.document = document
        self.is_refusal = is_refusal
        self.length = len(page.text)
        headings = document.tree.tags("h1")
        names = f"{document.title[:300]}|{headings[0].text()[:300] if headings else ''}"
        self.names = _tidy(_TITLE_BREAK.split(" ".join(names.split())))
        """The parts of its title and of its first heading."""
        self.opening = _tidy(_opening(page.text)) if self.length <= LONGEST_NOTICE else []
        """Its first sentences."""

    def claims(self) -> list[str]:
        """Its names, and its first sentences if it has little more."""
        if self.length <= _LONGEST_REMARK:
            return [*self.names, *self.opening]
        return self.names if self.length <= LONGEST_NOTICE else []


def first_match(pattern: re.Pattern[str], statements: Iterable[str]) -> str | None:
    """Quote the first statement that fits whole. One that only holds the words is about them."""
    said = next(filter(pattern.fullmatch, statements), None)
    return said and f"it says “{said[:80]}”"


def _opening(text: str) -> Iterable[str]:
    passed = 0
    for sentence in _SENTENCE_BREAK.split(text, _OPENING_SENTENCES)[:_OPENING_SENTENCES]:
        if passed <= _LONGEST_PREAMBLE:
            yield sentence
        passed += len(sentence)


def _tidy(statements: Iterable[str]) -> list[str]:
    tidied = (each.strip(_ORNAMENTS).lower().replace("\u2019", "'") for each in statements)
    return [each for each in tidied if 0 < len(each) <= _LONGEST_STATEMENT]
