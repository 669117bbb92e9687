"""Which of a template's columns describe the item, and what each is called."""

import re
from collections import Counter

from salticid.page.items.alignment import Column
from salticid.page.items.naming import kind_of, word_set

_MOST_COLUMNS = 150
_STYLE = word_set("""
    col row text container content wrapper wrap inner box block left right small large bold
    muted flex grid main item value field span div clearfix product page details detail info
""")


def own_columns(columns: list[Column], pages: int) -> dict[str, Column]:
    """The columns that describe the item, each once, under a name and in the page's order."""
    kept: list[Column] = []
    for column in sorted(columns, key=lambda each: not each.is_title):
        is_wanted = len(kept) < _MOST_COLUMNS and _is_own(column, pages)
        if is_wanted and not any(_repeats(column, other) for other in kept):
            kept.append(column)
    kept.sort(key=lambda each: (not each.is_title, each.first.start < 0, each.position))
    named: dict[str, Column] = {}
    taken: Counter[str] = Counter()
    for column in kept:
        name = _name_of(column)
        taken[name.casefold()] += 1
        named[name if taken[name.casefold()] == 1 else f"{name} {taken[name.casefold()]}"] = column
    return named


def _is_own(column: Column, pages: int) -> bool:
    first, share = column.first, len(column.values) / pages
    if column.is_title:
        return True
    if (
        first.is_aside
        or column.kind == "title"
        or first.peers > (2 if column.kind == "label" else 6)
    ):
        return False
    if column.kind == "declared":
        return column.varies or pages < 3 or first.name.startswith("offers")
    if column.kind == "label":
        # A line of a description may open with a word and a colon too.
        is_rare = len(column.values) == 1 and pages > 3
        is_row = bool(re.search(r"\b(?:t[dh]|dt|li)\b|[.#]", first.place.rpartition(" > ")[2]))
        is_notice = not column.varies and len(first.text) > 60 and pages > 1
        return not is_notice and (is_row or not is_rare)
    is_placed = first.peers == 1 or column.sources[0].peers is not None
    return column.varies and is_placed and share >= (0.3 if column.names else 0.6)


def _repeats(column: Column, kept: Column) -> bool:
    if column.overlaps(kept):
        return not (column.kind == "label" and kept.is_title and column.agreement(kept) != 1)
    if column.kind == "label" and not kept.is_title:
        return False
    is_covered = column.values.keys() <= kept.values.keys()
    return is_covered and kept.varies and (column.agreement(kept) or 0) >= 0.8


def _name_of(column: Column) -> str:
    if column.is_title and column.kind != "label":
        return "title"
    if column.label and column.kind != "caption":
        return column.label
    trusted = sorted(column.names, key=lambda name: -column.names[name])
    for name in trusted:
        words = [word for word in name.split() if word not in _STYLE and not word.isdecimal()]
        if name == column.label:
            return name
        if any(len(word) > 2 for word in words):
            is_wrong = column.look in ("price", "image") and kind_of(name) != column.look
            return column.look if is_wrong and column.names[name] < 0.9 else " ".join(words)
    return {"prose": "description", "url": "website"}.get(column.look, column.look)
