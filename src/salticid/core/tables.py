"""Splitting a user's list or table into rows of cells."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# Blank, a comment, an empty row, a rule or the fence of a block of code.
_IDLE_LINE = re.compile(r'[\s,;|":=-]*+|\s*+(?:#|```|// ).*|"#[^"]*+"[,;\s]*+')
_REMARK = re.compile(r"\s#")
_SIGN_OF_AN_ADDRESS = re.compile(r"\w\.\w|://|\w:\d")


class Row(NamedTuple):
    line: int
    cells: list[str]
    text: str

    def cell(self, at: int) -> str:
        """Spreadsheets may leave out a row's last cells when they are empty."""
        return self.cells[at] if at < len(self.cells) else ""


def read_rows(text: str, delimiter: str) -> Iterator[Row]:
    """As `csv` does, but with comments, spaces around quotes, and cells of any length.

    A quote that is not closed at a cell's end is plain text, so it never swallows later rows.
    """
    cut = re.escape(delimiter)
    cell = re.compile(rf' *+"((?:[^"]|"")*+)" *+(?={cut}|\n|\Z|#)|([^{cut}\n]*+)')
    start, number = 0, 1
    while start < len(text):
        end = _line_end(text, start)
        line = text[start:end]
        if _IDLE_LINE.fullmatch(line):
            cells: list[str] = []
        elif '"' in line:
            cells, end = _quoted_cells(text, start, delimiter, cell)
        else:
            line = _without_remark(line) if "#" in line else line
            cells = line.split(delimiter)
        if cells:
            yield Row(number, [each.strip() for each in cells], line.strip())
        number += 1 + text.count("\n", start, end)
        start = end + 1


def _without_remark(line: str) -> str:
    """A remark follows an address. Before one, as in "Issue #5", the sign is plain text."""
    before = _REMARK.split(line, maxsplit=1)[0]
    return before if _SIGN_OF_AN_ADDRESS.search(before) else line


def _quoted_cells(
    text: str, at: int, delimiter: str, cell: re.Pattern[str]
) -> tuple[list[str], int]:
    """The row that starts there, and where it ends."""
    cells = []
    while found := cell.match(text, at):
        cells.append(found[2] if found[1] is None else found[1].replace('""', '"'))
        at = found.end()
        if not text.startswith(delimiter, at):
            break
        at += 1
    return cells, _line_end(text, at)


def _line_end(text: str, start: int) -> int:
    end = text.find("\n", start)
    return len(text) if end < 0 else end
