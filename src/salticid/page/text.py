"""A page's main content as plain text: a paragraph a line, and a tab between a row's cells."""

from collections.abc import Sequence
from itertools import compress, count

from salticid.page.layout import Layout
from salticid.page.tables import Row, tables_in


def text_parts(layout: Layout, kept: Sequence[bool]) -> list[str]:
    """Two strings for each kept block: what stands before it, and its text."""
    gaps: dict[int, str] = {}
    for table in tables_in(layout, kept):
        is_data = table.holds_data
        for row in table.rows:
            if row.fits_a_line and (is_data or _has_two_texts(row)):
                _add_gaps(layout, row, kept, gaps)
    parts: list[str] = []
    for index, block in compress(enumerate(layout.blocks), kept):
        gap = gaps.get(index)
        parts += ("\n", block.text) if gap is None else (gap, block.text.replace("\n", " "))
    if parts:
        parts[0] = parts[0].removeprefix("\n")
    return parts


def _has_two_texts(row: Row) -> bool:
    return sum(cell is not None and cell.start < cell.end for cell in row.places) > 1


def _add_gaps(layout: Layout, row: Row, kept: Sequence[bool], gaps: dict[int, str]) -> None:
    """An empty or spanned place has its tab too, so that the next cell stays in its column."""
    gap = "\n"
    for cell in row.places:
        if cell and row.is_own(cell, layout):
            for index in compress(count(cell.start), kept[cell.start : cell.end]):
                gaps[index], gap = gap or " ", ""
        gap += "\t"
