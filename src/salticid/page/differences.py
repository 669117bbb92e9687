"""What a reader would call a change between two versions of a page.

Outside its main text a page has prices and stock, but also clocks, counters and lists of the
latest links, which differ at every visit.
"""

import re
import unicodedata
from collections import Counter
from datetime import UTC, datetime

from salticid.page.dates import find_date
from salticid.page.layout import Block, Layout
from salticid.page.page import ParsedPage

_WITH_DIGIT = re.compile(r"\S*\d\S*")
_CURRENCY_CODE = re.compile(
    r"\b(?:USD|EUR|GBP|CHF|JPY|CNY|INR|RUB|BRL|CAD|AUD|SEK|NOK|DKK|PLN|CZK|HUF)\b"
    r"|\d\s?(?:kr\b|zł|Kč|Ft\b|lei\b|руб|грн|元|円|원)"
)
_STATES_A_VALUE = re.compile(r"price|preis|prix|precio|amount|cost|stock|availab|quantity", re.I)
_IS_FILLER = re.compile(
    r"(?<![a-z])(?:ads?|advert\w*|banner|sponsor\w*|promo|footer|menu|cookie\w*|related|recommend\w*"
    r"|recent|latest|popular|trending|random|online)(?![a-z])",
    re.I,
)
_LEVELS = 4
_DATED_LENGTH = 200


def other_changes(before: ParsedPage, after: ParsedPage, main: str) -> tuple[list[str], list[str]]:
    """The lines outside the `main` text that only the first has, and that only the second has."""
    old, new = (_other_lines(page, set(main.splitlines())) for page in (before, after))
    old_gists, new_gists = (Counter(gist for gist, _ in lines) for lines in (old, new))
    return _lines_with(old, old_gists - new_gists), _lines_with(new, new_gists - old_gists)


def _lines_with(lines: list[tuple[str, str]], gists: Counter[str]) -> list[str]:
    now = datetime.now(UTC)
    found = (line for gist, line in lines if gist in gists)
    return [line for line in found if _has_money(line) or not find_date(line[:_DATED_LENGTH], now)]


def _other_lines(page: ParsedPage, main: set[str]) -> list[tuple[str, str]]:
    """What matters of each line, and the line. The layout leaves out <nav> and <footer>."""
    if page.document is None:
        return []
    layout = page.document.layout
    linked = {at for span in layout.spans if span.tag == "a" for at in range(span.start, span.end)}
    lines = []
    for block in layout.blocks:
        pieces = range(block.start, block.end)
        has_link = any(at in linked for at in pieces)
        names = _names_around(layout, block)
        if block.text in main or _IS_FILLER.search(names):
            continue
        own = " ".join("".join(layout.pieces[at] for at in pieces if at not in linked).split())
        if _has_money(own) or _STATES_A_VALUE.search(names):
            lines.append((own, block.text))
        elif not has_link and (words := " ".join(_WITH_DIGIT.sub("", own).split())):
            lines.append((words, block.text))
    return [(gist, line) for gist, line in lines if gist]


def _names_around(layout: Layout, block: Block) -> str:
    names, box = [], block.box
    for _ in range(_LEVELS):
        if box:
            attributes = layout.boxes[box].attributes
            names += [attributes.get(name) or "" for name in ("class", "id", "itemprop")]
            box = layout.boxes[box].parent
    return " ".join(names)


def _has_money(text: str) -> bool:
    if not _WITH_DIGIT.search(text):
        return False
    return any(unicodedata.category(sign) == "Sc" for sign in text) or bool(
        _CURRENCY_CODE.search(text)
    )
