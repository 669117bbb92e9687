"""A column for each field of the records, for CSV and Parquet."""

from collections.abc import Iterator
from typing import Any

from salticid.core.errors import notify
from salticid.export.base import AnyRecord, Export
from salticid.store.folder import Store
from salticid.store.pages import PageFilter
from salticid.store.records import as_text

_MOST_COLUMNS = 500


def with_field_columns(export: Export[Any], store: Store, wanted: PageFilter) -> Export[Any]:
    """It reads the records once more, to learn their fields. A name that is taken gets a prefix."""
    types: dict[tuple[str, str], Any] = {}
    for record in export.records(store, wanted):
        for part in ("fields", "normalized"):
            for name, value in record[part].items():
                kind = None if value is None else float if _is_float(value) else str
                known = types.setdefault((part, name), kind)
                types[part, name] = (
                    kind if known in (None, kind) else known if kind is None else str
                )
    if len(types) > _MOST_COLUMNS:
        notify(f"Only {_MOST_COLUMNS} of the {len(types):,} fields get a column of their own.")
    columns: dict[str, tuple[str, str]] = {}
    taken = {name.casefold() for name in export.fields}
    for part, name in sorted(list(types)[:_MOST_COLUMNS], key=lambda key: key[0]):
        column = name if part == "fields" else f"{name} (normalized)"
        while not column or column.casefold() in taken:
            column = f"fields.{column}"
        taken.add(column.casefold())
        columns[column] = part, name

    def value_of(record: AnyRecord, part: str, name: str) -> Any:
        value = record[part].get(name)
        return value if value is None or types[part, name] is float else as_text(value)

    def records(store: Store, wanted: PageFilter) -> Iterator[AnyRecord]:
        for record in export.records(store, wanted):
            yield {**record, **{column: value_of(record, *key) for column, key in columns.items()}}

    more = {column: types[key] or str for column, key in columns.items()}
    return export._replace(records=records, more_fields=more)


def _is_float(value: Any) -> bool:
    """A longer number, such as a barcode, would lose digits in a column of floats."""
    return type(value) is float or (type(value) is int and abs(value) < 2**53)
