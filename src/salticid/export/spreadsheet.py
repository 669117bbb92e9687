"""Write CSV that is safe in a spreadsheet: no cell runs as a formula, and ids keep their digits."""

import logging
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

from salticid.core.text import counted, printable
from salticid.export.base import AnyRecord, Export, flat

CELL_CHARACTERS = 32_767  # Excel's most, in UTF-16 units. It spills the rest into new rows.
SHEET_ROWS = 1_048_576

_CUT = " […]"
_SPACE = "[\\s\u200b-\u200f\u2060\ufeff]"
_EQUALS, _SIGNS = "=＝﹦", "+＋﹢\\-－﹣@＠﹫"
_FORMULA = re.compile(rf"{_SPACE}*+[{_EQUALS}{_SIGNS}]")
_NEGATIVE = re.compile(r"-(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?")
# As a number, an id would lose its leading zeros, or all digits past the fifteenth.
_ID = re.compile(r"0[0-9]+|[0-9]{16,}|[0-9]+[eE][0-9]+")
# Where lists are separated by semicolons, Excel overlooks our quotes, and starts a cell after each
# semicolon and line break. A dash there is mostly a bullet, unless a call or a link follows.
_INNER_FORMULA = re.compile(
    rf'(?<=[;\t\n])(?=[ "]{{0,20}}+(?:[{_EQUALS}](?!=)|[{_SIGNS}][^;\t\n]{{0,255}}?\w[(|!]\S))'
)


def write_csv(export: Export[Any], records: Iterator[AnyRecord], file: BinaryIO) -> None:
    columns = list(export.fields)
    file.write(f"{','.join(columns)}\r\n".encode())
    rows, cut = 1, 0
    for record in records:
        cells = [_cell(record[name]) for name in columns]
        file.write(f"{','.join(text for text, _ in cells)}\r\n".encode())
        rows += 1
        cut += sum(is_cut for _, is_cut in cells)
    notify = logging.getLogger("salticid").warning
    if cut:
        notify(
            f"Cut {counted(cut, 'cell')} to the {CELL_CHARACTERS:,} characters that a spreadsheet "
            "holds; the formats jsonl and parquet cut nothing."
        )
    if rows > SHEET_ROWS:
        notify(f"A spreadsheet will show only {SHEET_ROWS:,} of the {rows:,} rows.")


def _cell(value: Any) -> tuple[str, bool]:
    """The cell as it is written, and whether its text was cut."""
    if value is None:
        return "", False
    if isinstance(value, bool | int | float) and not _ID.fullmatch(str(value)):
        return str(value).lower(), False
    text = _escape_formulas(printable(str(flat(value)).replace("\r\n", "\n").replace("\r", "\n")))
    units = text.encode("utf-16-le")
    is_cut = len(units) > 2 * CELL_CHARACTERS
    if is_cut:
        text = units[: 2 * (CELL_CHARACTERS - len(_CUT))].decode("utf-16-le", "ignore") + _CUT
    # Text is always quoted, since LibreOffice by default also splits cells at tabs and semicolons.
    return '"' + text.replace('"', '""') + '"', is_cut


def _escape_formulas(text: str) -> str:
    """An apostrophe makes text of what a spreadsheet would run, or take for a number."""
    if _ID.fullmatch(text) or (_FORMULA.match(text) and not _NEGATIVE.fullmatch(text)):
        text = f"'{text}"
    return _INNER_FORMULA.sub("'", text)
