"""A page's tables as grids, in which each cell stands in its own column."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from salticid.page.layout import HEADINGS, Layout, LayoutBox

MAX_COLUMNS = 256
# A cell with more blocks or characters than this lays the page out. A header vouches for more.
_CELL_LIMITS = {False: (3, 500), True: (12, 2000)}


class Row(NamedTuple):
    """One row. A place that a cell spans down into has that cell, and any other gap has None."""

    box: LayoutBox
    places: list[LayoutBox | None]
    fits_a_line: bool

    def is_own(self, cell: LayoutBox | None, layout: Layout) -> bool:
        return cell is not None and layout.boxes[cell.parent] is self.box


class Table(NamedTuple):
    """A table with no other inside it. `box` is its number in the layout."""

    box: int
    rows: list[Row]

    @property
    def holds_data(self) -> bool:
        is_wide = any(len(row.places) > 1 for row in self.rows)
        return is_wide and len(self.rows) > 1 and all(row.fits_a_line for row in self.rows)


def tables_in(layout: Layout, kept: Sequence[bool]) -> Iterator[Table]:
    """The tables that have a kept block."""
    for index, box in enumerate(layout.boxes):
        if box.tag == "table" and (rows := _cells_by_row(layout.boxes, index, kept)):
            yield Table(index, list(_grid(layout, rows)))


def _cells_by_row(
    boxes: list[LayoutBox], table: int, kept: Sequence[bool]
) -> list[list[LayoutBox]]:
    """Each row's box, followed by its cells."""
    rows: list[list[LayoutBox]] = []
    for index in range(table + 1, len(boxes)):
        box = boxes[index]
        if box.parent < table:
            break
        if box.tag == "table":
            return []
        if box.tag == "tr":
            rows.append([box])
        elif rows and box.tag in ("td", "th") and boxes[box.parent] is rows[-1][0]:
            rows[-1].append(box)
    return rows if any(kept[boxes[table].start : boxes[table].end]) else []


def _grid(layout: Layout, rows: list[list[LayoutBox]]) -> Iterator[Row]:
    has_header = any(cell.tag == "th" for row in rows[:2] for cell in row)
    # By column: what reaches down from above, and the number of the first row without it.
    reaching: dict[int, tuple[LayoutBox | None, int]] = {}
    for number, (row, *cells) in enumerate(rows):
        if number and row.parent != rows[number - 1][0].parent:
            reaching = {}  # a span ends with its <thead> or <tbody>
        elif reaching:
            reaching = {column: span for column, span in reaching.items() if span[1] > number}
        places: list[LayoutBox | None] = []
        for cell in cells:
            while len(places) in reaching:
                places.append(reaching[len(places)][0])
            if not cell.attributes or len(places) >= MAX_COLUMNS:
                places.append(cell)
                continue
            covered = [cell, *[None] * (min(_span(cell, "colspan"), MAX_COLUMNS) - 1)]
            if (height := _span(cell, "rowspan") or len(rows)) > 1:
                for column, place in enumerate(covered, len(places)):
                    reaching[column] = place, number + height
            places += covered
        rest = range(len(places), max(reaching, default=-1) + 1)
        places += [reaching[column][0] if column in reaching else None for column in rest]
        if places:
            fits = all(_fits_a_line(layout, cell, has_header) for cell in cells)
            yield Row(row, places, fits and len(places) <= MAX_COLUMNS)


def _span(cell: LayoutBox, name: str) -> int:
    value = (cell.attributes.get(name) or "").strip()[:4]
    return int(value) if value.isdecimal() else 1


def _fits_a_line(layout: Layout, cell: LayoutBox, has_header: bool) -> bool:
    most_blocks, room = _CELL_LIMITS[has_header]
    if cell.end - cell.start > most_blocks:
        return False
    for block in layout.blocks[cell.start : cell.end]:
        box = layout.boxes[block.box]
        room -= len(block.text)
        if (box.preformatted and "\n" in block.text) or (box.tag in HEADINGS and not has_header):
            return False
    return room >= 0
