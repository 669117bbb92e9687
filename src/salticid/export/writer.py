"""Write an export in the format that is asked for, or that the file's ending implies."""

import codecs
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from salticid.core.errors import SalticidError, UsageError
from salticid.core.text import json_line, printable
from salticid.export import markdown
from salticid.export.base import AnyRecord, Export, flat
from salticid.export.output import is_empty_file, opened
from salticid.export.spreadsheet import write_csv
from salticid.store.folder import Store
from salticid.store.pages import PageFilter

_ENDINGS = {".csv": "csv", ".parquet": "parquet", ".txt": "text", ".md": "markdown"}
_UNSUPPORTED_ENDINGS = (".xlsx", ".xls", ".ods", ".tsv", ".gz", ".zip")
_PARQUET_ROWS = 2_000

_Item = TypeVar("_Item")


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
            markdown.write_folder(documents, output)
        else:
            with opened(output) as file:
                markdown.write_stream(documents, file)
    elif format in _WRITERS:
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


def _write_jsonl(export: Export[Any], records: Iterator[AnyRecord], file: BinaryIO) -> None:
    file.writelines(f"{json_line(record)}\n".encode(errors="replace") for record in records)


def _write_text(export: Export[Any], records: Iterator[AnyRecord], file: BinaryIO) -> None:
    file.writelines(printable(export.as_text(record)).encode() for record in records)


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
            columns = {name: [flat(record[name]) for record in batch] for name in schema.names}
            writer.write_table(pyarrow.table(columns, schema))


_WRITERS = {"jsonl": _write_jsonl, "csv": write_csv, "parquet": _write_parquet, "text": _write_text}
