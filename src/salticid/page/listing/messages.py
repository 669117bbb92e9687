"""A result page's messages: how many were found, that none were, or that only some are shown."""

import re
from itertools import product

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
    if len(text) > _SHORT_MESSAGE:
        return False
    return _total([text.lower()]) is not None or bool(_NONE.search(text.lower()))


def read_messages(text: str) -> tuple[int | None, bool, bool]:
    """The total that a text states, whether it says none, and whether it says there are more."""
    lines = [line.lower() for line in text.split("\n") if len(line) <= _LONGEST_MESSAGE]
    total = _total(lines)
    return total, total == 0 or any(map(_NONE.search, lines)), any(map(_CAPPED.search, lines))


def _total(lines: list[str]) -> int | None:
    for pattern, line in product(_TOTALS, lines):
        if found := pattern.search(line):
            return int(re.sub(r"\D", "", found[1]))
    return None
