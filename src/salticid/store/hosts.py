"""What is known of hosts from one run to the next: robots.txt, delays and suspensions."""

import time

from salticid.store.repository import Repository

ROBOTS_SECONDS = 24 * 3600  # RFC 9309 asks that a copy be kept no longer


class Hosts(Repository):
    """The tables of hosts and of their robots.txt."""

    def robots(self, origin: str) -> tuple[str, float] | None:
        """The text and the Unix time at which it goes stale, unless it has."""
        row: tuple[str, float] | None = self._db.execute(
            "SELECT text, fetched + :kept FROM robots"
            " WHERE origin = :origin AND fetched + :kept > :now",
            {"origin": origin, "kept": ROBOTS_SECONDS, "now": time.time()},
        ).fetchone()
        return row

    def put_robots(self, origin: str, text: str) -> None:
        self._db.execute("REPLACE INTO robots VALUES (?, ?, ?)", (origin, text, time.time()))

    def forget_robots(self, origin: str | None = None) -> None:
        """Drop the stored robots.txt of one origin, or of all."""
        self._db.execute("DELETE FROM robots WHERE ? IS NULL OR origin = ?", (origin, origin))

    def seconds_to_rest(self, host: str) -> float:
        row = self._db.execute("SELECT not_before FROM hosts WHERE host = ?", (host,)).fetchone()
        return max(0.0, row[0] - time.time()) if row else 0.0

    def put(self, host: str, seconds_to_rest: float, suspension: str | None) -> None:
        not_before = time.time() + seconds_to_rest
        self._db.execute("REPLACE INTO hosts VALUES (?, ?, ?)", (host, not_before, suspension))

    def suspensions(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT host, trouble FROM hosts WHERE trouble IS NOT NULL"))
