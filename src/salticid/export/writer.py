"""Choosing the table, the format and the destination of an export."""

import codecs
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, Generic, TypeVar

from salticid.export import formats, forms, markdown, pages, posts, qa
from salticid.export.table import Table
from salticid.model.errors import SalticidError, UsageError
from salticid.store.folder import Store
from salticid.store.pages import PageFilter

TABLES = pages.TABLES | posts.TABLES | forms.TABLES | qa.TABLES

_WRITERS = {
    "jsonl": formats.write_jsonl,
    "csv": formats.write_csv,
    "parquet": formats.write_parquet,
    "text": formats.write_text,
}
_ENDINGS = {".csv": "csv", ".parquet": "parquet", ".txt": "text", ".md": "markdown"}

Item = TypeVar("Item")


def table_named(name: str) -> Table:
    if name not in TABLES:
        raise UsageError(f"there is no export called {name!r}; choose from {', '.join(TABLES)}")
    return TABLES[name]


def export(
    store: Store, table: Table, wanted: PageFilter, output: Path | BinaryIO, format: str | None
) -> int:
    """Returns how many records, or Markdown documents, were written."""
    ending = output.suffix.lower() if isinstance(output, Path) else ""
    format = format or _ENDINGS.get(ending, "jsonl")
    if format == "markdown":
        documents = _Counted(table.documents(store, wanted))
        if isinstance(output, Path) and (output.is_dir() or not (ending or output.exists())):
            with _output_faults(output):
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
        if format == "csv" and isinstance(output, Path):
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


@contextmanager
def opened(output: Path | BinaryIO) -> Iterator[BinaryIO]:
    """A file appears whole or not at all, so a failed export never spoils an earlier one."""
    with _output_faults(output):
        if not isinstance(output, Path):
            yield output
            output.flush()
        elif output.is_symlink() or (output.exists() and not output.is_file()):
            with output.open("wb") as file:
                yield file
        else:
            draft = output.with_name(f".{output.name}.{os.getpid()}.part")
            try:
                with draft.open("wb") as file:
                    yield file
                draft.replace(output)
            finally:
                draft.unlink(missing_ok=True)


@contextmanager
def _output_faults(output: Path | BinaryIO) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        where = output if isinstance(output, Path) else "the export"
        cause = (error.strerror or str(error)).lower()
        raise SalticidError(f"cannot write {where}: {cause}; name another file") from error
