"""What is known of hosts from one run to the next: robots.txt, delays and suspensions."""

import time

from salticid.store.repository import Repository

ROBOTS_SECONDS = 24 * 3600  # RFC 9309 asks that a copy be kept no longer


class Hosts(Repository):
    """The tables of hosts and of their robots.txt."""

    def robots(self, origin: str) -> tuple[str, str | None, float] | None:
        """The text, that of tdmrep.json if it was asked for, and the Unix time they go stale."""
        row: tuple[str, str | None, float] | None = self._db.execute(
            "SELECT text, tdm, fetched + ? FROM robots WHERE origin = ?", (ROBOTS_SECONDS, origin)
        ).fetchone()
        return row

    def put_robots(self, origin: str, text: str) -> None:
        self._db.execute("REPLACE INTO robots VALUES (?, ?, ?, NULL)", (origin, text, time.time()))

    def put_tdm_file(self, origin: str, text: str) -> None:
        self._db.execute("UPDATE robots SET tdm = ? WHERE origin = ?", (text, origin))

    def without_tdm_file(self) -> list[str]:
        """The origins that gave pages, and were not asked for their tdmrep.json."""
        rows = self._db.execute(
            "SELECT origin FROM robots WHERE tdm IS NULL AND origin IN"
            " (SELECT substr(url, 1, 7 + instr(substr(url, 9), '/')) FROM pages)"
        )
        return [origin for (origin,) in rows]

    def forget_robots(self, origin: str | None = None) -> None:
        """Make the stored robots.txt of one origin, or of all, stale."""
        query = "UPDATE robots SET fetched = 0 WHERE ? IS NULL OR origin = ?"
        self._db.execute(query, (origin, origin))

    def seconds_to_rest(self, host: str) -> float:
        row = self._db.execute("SELECT not_before FROM hosts WHERE host = ?", (host,)).fetchone()
        return max(0.0, row[0] - time.time()) if row else 0.0

    def put(self, host: str, seconds_to_rest: float, suspension: str | None) -> None:
        not_before = time.time() + seconds_to_rest
        self._db.execute("REPLACE INTO hosts VALUES (?, ?, ?)", (host, not_before, suspension))

    def suspensions(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT host, trouble FROM hosts WHERE trouble IS NOT NULL"))
