"""How records changed between visits, field by field."""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import msgspec

from salticid.core.text import timestamp
from salticid.store.changes import Kind
from salticid.store.repository import to_json


class RecordChange(NamedTuple):
    """A record that was found new, changed or gone."""

    fields: dict[str, list[Any]]
    """The value before and the value after, for each field that changed."""
    run: int
    at: str
    kind: Kind
    url: str
    text: str


class RecordChanges:
    """The table of records' changes."""

    def __init__(self, db: sqlite3.Connection, run: int = 0) -> None:
        self._db = db
        self._run = run

    def compare(self, record: int, before: Mapping[str, Any], after: Mapping[str, Any]) -> None:
        """Note the fields that differ, if any do."""
        pairs = {name: [before.get(name), after.get(name)] for name in {**before, **after}}
        if changed := {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}:
            self.note(record, "changed", changed)

    def note(self, record: int, kind: Kind, fields: Mapping[str, list[Any]] | None = None) -> None:
        self._db.execute(
            "INSERT INTO record_changes (run, at, record, kind, fields) VALUES (?, ?, ?, ?, ?)",
            (self._run, timestamp(), record, kind, to_json(fields or {})),
        )

    def count_in_run(self) -> Counter[str]:
        query = "SELECT kind, count(*) FROM record_changes WHERE run = ? GROUP BY kind"
        return Counter(dict(self._db.execute(query, (self._run,))))

    def listed(self) -> Iterator[RecordChange]:
        """Newest first."""
        rows = self._db.execute(
            "SELECT record_changes.fields, run, at, kind, coalesce(url, page_url), text"
            " FROM record_changes JOIN records ON records.id = record"
            " ORDER BY record_changes.id DESC"
        )
        return (RecordChange(msgspec.json.decode(fields), *rest) for fields, *rest in rows)
