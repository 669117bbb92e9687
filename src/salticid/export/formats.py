"""Records as JSON lines, Parquet and plain text."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, BinaryIO

from salticid.core.errors import SalticidError
from salticid.core.text import json_line, printable
from salticid.export.table import Export, Record

_PARQUET_ROWS = 2_000


def write_jsonl(table: Export, records: Iterator[Record], file: BinaryIO) -> None:
    file.writelines(f"{json_line(record)}\n".encode(errors="replace") for record in records)


def write_text(table: Export, records: Iterator[Record], file: BinaryIO) -> None:
    file.writelines(printable(table.as_text(record)).encode() for record in records)


def write_parquet(table: Export, records: Iterator[Record], file: BinaryIO) -> None:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise SalticidError("Parquet needs PyArrow; run `pip install pyarrow`") from None
    types = {"integer": pyarrow.int64(), "number": pyarrow.float64(), "flag": pyarrow.bool_()}
    fields = table.fields.items()
    schema = pyarrow.schema([(name, types.get(kind, pyarrow.string())) for name, kind in fields])
    with pyarrow.parquet.ParquetWriter(file, schema, compression="zstd") as writer:
        while batch := list(islice(records, _PARQUET_ROWS)):
            columns = {name: [flat(record[name]) for record in batch] for name in table.fields}
            writer.write_table(pyarrow.table(columns, schema))


def flat(value: Any) -> Any:
    return json_line(value) if isinstance(value, list | dict) else value
