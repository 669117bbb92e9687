"""Choosing the table, the format and the destination of an export."""

import codecs
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, Generic, TypeVar

from salticid.core.errors import UsageError
from salticid.export import formats, markdown, spreadsheet
from salticid.export.output import is_empty_file, opened
from salticid.export.table import Export
from salticid.store.folder import Store
from salticid.store.pages import PageFilter

_WRITERS = {
    "jsonl": formats.write_jsonl,
    "csv": spreadsheet.write_csv,
    "parquet": formats.write_parquet,
    "text": formats.write_text,
}
_ENDINGS = {".csv": "csv", ".parquet": "parquet", ".txt": "text", ".md": "markdown"}
_NOT_WRITTEN = (".xlsx", ".xls", ".ods", ".tsv", ".gz", ".zip")

Item = TypeVar("Item")


def export(
    store: Store, table: Export, wanted: PageFilter, output: Path | BinaryIO, format: str | None
) -> int:
    """Returns how many records, or Markdown documents, were written."""
    output = output.expanduser() if isinstance(output, Path) else output
    ending = output.suffix.lower() if isinstance(output, Path) else ""
    if format is None and ending in _NOT_WRITTEN:
        raise UsageError(f"no export is a {ending} file; name a .csv or a .jsonl file")
    format = format or _ENDINGS.get(ending, "jsonl")
    if format == "markdown":
        documents = _Counted(table.documents(store, wanted))
        if isinstance(output, Path) and (output.is_dir() or not (ending or output.exists())):
            markdown.write_folder(documents, output)
        else:
            with opened(output) as file:
                markdown.write_stream(documents, file)
        return documents.count
    if format not in _WRITERS:
        names = ", ".join([*_WRITERS, "markdown"])
        raise UsageError(f"there is no format called {format!r}; choose from {names}")
    records = _Counted(table.records(store, wanted))
    with opened(output) as file:
        if format == "csv" and is_empty_file(file):
            file.write(codecs.BOM_UTF8)  # without it, Excel guesses another encoding
        _WRITERS[format](table, records, file)
    return records.count


class _Counted(Generic[Item]):
    def __init__(self, items: Iterator[Item]) -> None:
        self._items = items
        self.count = 0

    def __iter__(self) -> "_Counted[Item]":
        return self

    def __next__(self) -> Item:
        item = next(self._items)
        self.count += 1
        return item
