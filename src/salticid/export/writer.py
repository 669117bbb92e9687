"""Write an export in the format that is asked for, or that the file's ending implies."""

import codecs
import re
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from salticid.core.errors import SalticidError, UsageError, notify
from salticid.core.text import counted, json_line, printable
from salticid.export.base import AnyRecord, Export, MarkdownDocument
from salticid.export.columns import with_field_columns
from salticid.export.common import ItemRecord
from salticid.export.graphml import Edge, graphml_lines
from salticid.export.output import is_empty_file, opened, opened_folder
from salticid.store.folder import Store
from salticid.store.pages import PageFilter

_ENDINGS = {
    ".csv": "csv",
    ".parquet": "parquet",
    ".txt": "text",
    ".md": "markdown",
    ".graphml": "graphml",
}
_UNSUPPORTED_ENDINGS = (".xlsx", ".xls", ".ods", ".tsv", ".gz", ".zip")
_PARQUET_ROWS = 2_000
_NAME_LENGTH = 60

_Item = TypeVar("_Item")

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


def write_export(
    store: Store,
    export: Export[Any],
    wanted: PageFilter,
    output: Path | BinaryIO,
    format: str | None,
) -> int:
    """Returns how many records, or Markdown documents, were written."""
    output = output.expanduser() if isinstance(output, Path) else output
    ending = output.suffix.lower() if isinstance(output, Path) else ""
    if format is None and ending in _UNSUPPORTED_ENDINGS:
        raise UsageError(f"no export is a {ending} file; name a .csv or a .jsonl file")
    format = format or _ENDINGS.get(ending, "jsonl")
    written = count()
    if format == "markdown":
        documents = _counting(export.documents(store, wanted), written)
        if isinstance(output, Path) and (output.is_dir() or not (ending or output.exists())):
            write_folder(documents, output)
        else:
            with opened(output) as file:
                _write_markdown(documents, file)
    elif format == "graphml" and export.edge is None:
        raise UsageError("only `replies` is exported as GraphML; for pages, see `salticid graph`")
    elif format in _WRITERS:
        if format in ("csv", "parquet") and export.record_type is ItemRecord:
            export = with_field_columns(export, store, wanted)
        records = _counting(export.records(store, wanted), written)
        with opened(output) as file:
            if format == "csv" and is_empty_file(file):
                file.write(codecs.BOM_UTF8)  # without it, Excel guesses another encoding
            _WRITERS[format](export, records, file)
    else:
        names = ", ".join([*_WRITERS, "markdown"])
        raise UsageError(f"there is no format called {format!r}; choose from {names}")
    return next(written)


def _counting(items: Iterator[_Item], counter: Iterator[int]) -> Iterator[_Item]:
    """Yield the items, and advance the counter once for each."""
    return (item for item, _ in zip(items, counter, strict=False))


def _write_markdown(documents: Iterator[MarkdownDocument], file: BinaryIO) -> None:
    for number, document in enumerate(documents):
        file.write(b"\n---\n\n" if number else b"")
        file.write(printable(document.markdown).encode())


def write_folder(documents: Iterator[MarkdownDocument], folder: Path) -> None:
    """Write one file for each document. Other files stay, since they may be the user's own."""
    with opened_folder(folder) as draft:
        earlier = {path.name for path in folder.glob("[0-9][0-9][0-9][0-9][0-9]*-*.md")}
        for number, document in enumerate(documents, 1):
            words = "-".join(re.findall(r"\w+", document.title.lower()))[:_NAME_LENGTH]
            name = f"{number:05}-{words or 'untitled'}.md"
            text = document.front_matter + document.markdown
            (draft / name).write_bytes(printable(text).encode())
            earlier.discard(name)
    if earlier:
        left = counted(len(earlier), "file")
        notify(f"{folder} still holds {left} of an earlier export.")


def _write_jsonl(export: Export[Any], records: Iterator[AnyRecord], file: BinaryIO) -> None:
    file.writelines(f"{json_line(record)}\n".encode(errors="replace") for record in records)


def _write_text(export: Export[Any], records: Iterator[AnyRecord], file: BinaryIO) -> None:
    file.writelines(printable(export.as_text(record)).encode() for record in records)


def _write_graphml(export: Export[Any], records: Iterator[AnyRecord], file: BinaryIO) -> None:
    assert export.edge
    source, target = export.edge
    edges = [Edge(each[source], each[target], each) for each in records]
    named = [edge for edge in edges if edge.source and edge.target]
    nodes = {name: {"label": name} for edge in named for name in edge[:2]}
    types = {name: "long" if kind is int else "string" for name, kind in export.fields.items()}
    file.writelines(map(str.encode, graphml_lines(nodes, named, {"label": "string"}, types)))
    if nameless := len(edges) - len(named):
        notify(f"Left out {counted(nameless, 'edge')} with no name at one end.")


def _write_parquet(export: Export[Any], records: Iterator[AnyRecord], file: BinaryIO) -> None:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise SalticidError("Parquet needs PyArrow; run `pip install pyarrow`") from None
    types = {int: pyarrow.int64(), float: pyarrow.float64(), bool: pyarrow.bool_()}
    fields = export.fields.items()
    schema = pyarrow.schema([(name, types.get(kind, pyarrow.string())) for name, kind in fields])
    with pyarrow.parquet.ParquetWriter(file, schema, compression="zstd") as writer:
        while batch := list(islice(records, _PARQUET_ROWS)):
            columns = {name: [_flat(record[name]) for record in batch] for name in schema.names}
            writer.write_table(pyarrow.table(columns, schema))


def _flat(value: Any) -> Any:
    """The value for a column of CSV or Parquet, where lists and dicts are written as JSON."""
    return json_line(value) if isinstance(value, list | dict) else value


def write_csv(export: Export[Any], records: Iterator[AnyRecord], file: BinaryIO) -> None:
    """CSV that is safe in a spreadsheet: no cell runs as a formula, and ids keep their digits."""
    columns = list(export.fields)
    # The names of further columns are crawled text.
    names = (_cell(name)[0] if name in export.more_fields else name for name in columns)
    file.write(f"{','.join(names)}\r\n".encode())
    rows, cut = 1, 0
    for record in records:
        cells = [_cell(record[name]) for name in columns]
        file.write(f"{','.join(text for text, _ in cells)}\r\n".encode())
        rows += 1
        cut += sum(is_cut for _, is_cut in cells)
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
    text = _escape_formulas(printable(str(_flat(value)).replace("\r\n", "\n").replace("\r", "\n")))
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


_WRITERS = {
    "jsonl": _write_jsonl,
    "csv": write_csv,
    "parquet": _write_parquet,
    "text": _write_text,
    "graphml": _write_graphml,
}
