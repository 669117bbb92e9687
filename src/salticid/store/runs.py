"""The log of runs, and small facts about the whole collection."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import msgspec

from salticid.core.progress import StopReason
from salticid.core.text import timestamp
from salticid.core.version import __version__
from salticid.store.repository import Repository, number, to_json


class RunRow(NamedTuple):
    """One run of a crawler."""

    id: int
    command: str
    started_at: str
    ended_at: str | None
    stop_reason: StopReason | None
    requests: int
    version: str | None
    options: dict[str, Any] | None


class Runs(Repository):
    """The table of runs."""

    def begin(self, command: str) -> int:
        query = "INSERT INTO runs (command, started_at, version, options) VALUES (?, ?, ?, '{}')"
        return self._db.execute(query, (command, timestamp(), __version__)).lastrowid or 0

    def set_options(self, run: int, options: Mapping[str, object]) -> None:
        self._db.execute("UPDATE runs SET options = ? WHERE id = ?", (to_json(options), run))

    def note(self, run: int, requests: int, stop_reason: StopReason | None = None) -> None:
        self._db.execute(
            "UPDATE runs SET requests = ?, stop_reason = ?, ended_at = ? WHERE id = ?",
            (requests, stop_reason, timestamp() if stop_reason else None, run),
        )

    def last(self) -> RunRow | None:
        row = self._db.execute("SELECT * FROM runs ORDER BY id DESC").fetchone()
        return _run_row(row) if row else None

    def all(self) -> list[RunRow]:
        """The earliest first. After a merge, that is not the order of the ids."""
        return list(map(_run_row, self._db.execute("SELECT * FROM runs ORDER BY started_at, id")))

    def commands(self) -> list[str]:
        """The commands that have been run, the latest first."""
        query = "SELECT command FROM runs GROUP BY command ORDER BY max(id) DESC"
        return [command for (command,) in self._db.execute(query)]

    def count_requests(self) -> int:
        return number(self._db, "SELECT sum(requests) FROM runs")


def _run_row(row: tuple[Any, ...]) -> RunRow:
    *plain, options = row
    return RunRow._make([*plain, options and msgspec.json.decode(options)])


class Facts(Repository):
    """Named JSON values."""

    def get(self, name: str, default: Any = None) -> Any:
        row = self._db.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
        return msgspec.json.decode(row[0]) if row else default

    def put(self, name: str, value: object) -> None:
        self._db.execute("REPLACE INTO facts VALUES (?, ?)", (name, to_json(value)))

    def delete(self, name: str) -> None:
        self._db.execute("DELETE FROM facts WHERE name = ?", (name,))
