"""A result page's messages: how many were found, that none were, or that only some are shown."""

import re
from collections.abc import Iterable

_LONGEST_MESSAGE = 200
_SHORT_MESSAGE = 80
_WORD = re.compile(r"[^\W\d]+")
_PAGE_NUMBERS = re.compile(r"[\d |…«»‹›<>\[\]]+")
_PAGER_WORDS = frozenset({"next", "prev", "previous", "page", "pages"})
_NUMBER = r"(?<![\d.,])(\d{1,3}(?:[,. \u202f]\d{3}){1,3}|\d{1,9})(?![.,]?\d)"
_THINGS = (
    r"(?:results?|records?|rows?|match(?:es)?|hits?|items?|entries|entry|listings?|products?"
    r"|treffer|ergebnisse?|résultats?|resultados?|risultati|resultaten|resultater)\b"
)
_TOTALS = tuple(
    re.compile(pattern)
    for pattern in (
        rf"(?:\d ?(?:[-–—]|to|bis|à) ?[\d,.]{{1,12}}|(?:first|top|showing) \d{{1,5}})"
        rf"(?: \w{{1,20}})? (?:of|out of|von|sur|de|di|van|af|av)(?: about)? {_NUMBER}",
        rf"(?<!first )(?<!top )(?<!most )(?<!to )(?<![-–]){_NUMBER} (?:matching |total )?{_THINGS}"
        r"(?! (?:per|a|pro|par) )",
        rf"{_NUMBER} \w{{1,20}} (?:were |was )?(?:found|match)",
        rf"\b(?:found|total):? {_NUMBER}",
    )
)
_NONE = re.compile(
    rf"\bno (?:\w{{1,20}} ){{0,2}}(?:{_THINGS}|found\b|match)"
    r"|\bnothing (?:was )?(?:found|match)|(?:did|does|could)(?: not|n['’]t) (?:match|find|return)"
    r"|\bkeine (?:treffer|ergebnisse)|\baucun résultat|\bsin resultados|\bnessun risultato"
    r"|\bgeen resultaten|\bingen resultater|ничего не найдено"
)
_CAPPED = re.compile(
    r"\b(?:first|top|at most|limited to|maximum of) \d{2,5}\b|\btoo many\b|\btruncated\b"
    r"|\b(?:more than|over) \d[\d,]{1,8} \w|\d\+ " + _THINGS
)


def says_next(label: str) -> bool:
    return label[:60].strip(" \n\t\xa0>»›→").lower() in ("next", "next page")


def is_pager(text: str) -> bool:
    words = set(_WORD.findall(text[:_LONGEST_MESSAGE].lower()))
    if not words:
        return bool(_PAGE_NUMBERS.fullmatch(text[:_LONGEST_MESSAGE]))
    return words <= _PAGER_WORDS | {"first", "last", "of"} and bool(words & _PAGER_WORDS)


def is_message(text: str) -> bool:
    messages = Messages([text] if len(text) <= _SHORT_MESSAGE else [])
    return messages.total is not None or messages.says_none


class Messages:
    """The messages among some lines of text."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = [line.lower() for line in lines if len(line) <= _LONGEST_MESSAGE]

    @property
    def total(self) -> int | None:
        for pattern in _TOTALS:
            for line in self._lines:
                if found := pattern.search(line):
                    return int(re.sub(r"\D", "", found[1]))
        return None

    @property
    def says_none(self) -> bool:
        return self.total == 0 or any(map(_NONE.search, self._lines))

    @property
    def says_capped(self) -> bool:
        return any(map(_CAPPED.search, self._lines))
