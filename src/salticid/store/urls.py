"""The URLs that one crawling command has met: its queue and its seen set."""

import sqlite3
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from salticid.core.crawl import FIRST, Candidate
from salticid.core.limits import REDIRECTS
from salticid.core.url import host_of, url_key
from salticid.store.repository import number

Unfetched = Literal["failed", "skipped"]
State = Literal["queued", "fetched", "redirected", "skipped", "failed", "read"]
NOINDEX = "marked noindex"

# In the order of Candidate's fields; its memo is not stored.
_CANDIDATE = ", ".join(Candidate.__struct_fields__).replace("memo", "NULL")
_COPIED = "url, depth, parent, source, anchor, evidence, attempts, hops, via, form_data"
_CHANGING = f"host, score, {_COPIED}, state, reason, detail, run"
_values_of = attrgetter(*_COPIED.split(", "))
_PUT = (
    f"INSERT INTO urls (command, key, {_CHANGING}) VALUES (?{', ?' * 17})"
    f" ON CONFLICT (key, command) DO UPDATE SET ({_CHANGING})"
    f" = (excluded.{_CHANGING.replace(', ', ', excluded.')})"
)
_ENTRY = f"SELECT state, reason, detail, run, {_CANDIDATE} FROM urls"
_BATCH = 500


class UrlEntry(NamedTuple):
    """A URL and what became of it. The detail of a redirect is its target."""

    state: State
    reason: str | None
    detail: str | None
    run: int | None
    candidate: Candidate


@dataclass(frozen=True)
class UnfetchedUrl:
    """A URL that failed or was skipped."""

    url: str
    reason: str
    detail: str | None
    found_on: str | None


class Urls:
    """One crawler's rows in the table of URLs."""

    def __init__(self, db: sqlite3.Connection, command: str) -> None:
        self._db = db
        self.command = command

    def get(self, key: int) -> UrlEntry | None:
        return next(self.find([key]), None)

    def url_of(self, key: int) -> str | None:
        query = "SELECT url FROM urls WHERE key = ? AND command = ?"
        row = self._db.execute(query, (key, self.command)).fetchone()
        return row[0] if row else None

    def any(self) -> bool:
        return bool(number(self._db, "SELECT 1 FROM urls WHERE command = ?", self.command))

    def last_id(self) -> int:
        """It grows with each URL that any crawler meets."""
        return number(self._db, "SELECT max(id) FROM urls")

    def find(self, keys: Sequence[int]) -> Iterator[UrlEntry]:
        for start in range(0, len(keys), _BATCH):
            batch = keys[start : start + _BATCH]
            query = f"{_ENTRY} WHERE key IN ({','.join('?' * len(batch))}) AND +command = ?"
            yield from map(_entry, self._db.execute(query, (*batch, self.command)).fetchall())

    def destination(self, key: int) -> UrlEntry | None:
        """The entry at the end of the redirects that start at `key`."""
        entry = self.get(key)
        for _ in range(REDIRECTS):
            if entry is None or entry.state != "redirected":
                break
            entry = self.get(url_key(entry.detail or ""))
        return entry

    def redirected_from(self, candidate: Candidate) -> Iterator[Candidate]:
        """The URLs whose redirects led to this one, the nearest first."""
        for _ in range(REDIRECTS):
            entry = None if candidate.via is None else self.get(candidate.via)
            if entry is None:
                return
            candidate = entry.candidate
            yield candidate

    def was_read(self, key: int) -> bool:
        """Whether the URL, or the one that it redirects to, gave a page."""
        entry = self.destination(key)
        return entry is not None and (entry.state == "fetched" or entry.reason == NOINDEX)

    def count_reasons(self, state: State, run: int) -> dict[str, int]:
        """How many URLs ended in that state during a run, for each reason."""
        query = (
            "SELECT reason, count(*) FROM urls WHERE state != 'queued' AND state = ? AND run = ?"
            " AND reason != ? GROUP BY reason ORDER BY 2 DESC"
        )
        return dict(self._db.execute(query, (state, run, NOINDEX)))

    def skipped_for(self, reason: str, detail: str | None = None) -> list[Candidate]:
        """The URLs that were skipped for a reason: all, or those with this detail."""
        query = (
            f"SELECT {_CANDIDATE} FROM urls WHERE state != 'queued' AND state = 'skipped'"
            " AND reason = ?1 AND +command = ?2 AND (?3 IS NULL OR detail = ?3)"
        )
        return [Candidate(*row) for row in self._db.execute(query, (reason, self.command, detail))]

    def count_details(self, reason: str, run: int) -> dict[str, int]:
        """How many URLs a run skipped for a reason, for each detail. The commonest comes first."""
        query = (
            "SELECT detail, count(*) FROM urls WHERE state != 'queued' AND state = 'skipped'"
            " AND reason = ? AND run = ? AND detail IS NOT NULL GROUP BY detail ORDER BY 2 DESC"
        )
        return dict(self._db.execute(query, (reason, run)))

    def put(
        self,
        candidates: Iterable[Candidate],
        state: State = "queued",
        reason: str | None = None,
        detail: str | None = None,
        run: int | None = None,
    ) -> None:
        """Add URLs, or overwrite what is known of them."""
        end = state, reason, detail, run
        rows = [
            (self.command, each.key, host_of(each.url), float(each.score), *_values_of(each), *end)
            for each in candidates
        ]
        self._db.executemany(_PUT, rows)

    def host_queues(self) -> list[tuple[str, float, int]]:
        """Each host with a queue: its best score, and how many URLs wait."""
        return self._db.execute(
            "SELECT host, max(score), count(*) FROM urls"
            " WHERE state = 'queued' AND command = ? GROUP BY host",
            (self.command,),
        ).fetchall()

    def best(self, host: str, count: int, but: Container[int]) -> list[Candidate]:
        """The best of a host's queue, leaving out the keys in `but`."""
        rows = self._db.execute(
            "SELECT key FROM urls WHERE state = 'queued' AND command = ? AND host = ?"
            " ORDER BY score DESC, id",
            (self.command, host),
        )
        keys = list(islice((key for (key,) in rows if key not in but), count))
        rows.close()
        found = {entry.candidate.key: entry.candidate for entry in self.find(keys)}
        return [found[key] for key in keys]

    def ranked_batches(self) -> Iterator[list[Candidate]]:
        """All of the queue that a scorer ranks. It may be changed between batches."""
        last = 0
        while rows := self._db.execute(
            f"SELECT id, {_CANDIDATE} FROM urls NOT INDEXED"
            " WHERE id > ? AND state = 'queued' AND command = ? AND score < ? ORDER BY id LIMIT ?",
            (last, self.command, FIRST, _BATCH),
        ).fetchall():
            last = rows[-1][0]
            yield [Candidate(*row[1:]) for row in rows]

    def requeue(
        self,
        state: State,
        reasons: Iterable[str] | None = None,
        is_left_out: Callable[[str], bool] = lambda host: False,
    ) -> None:
        """Give settled URLs another chance: all in a state, or those with one of the reasons."""
        self._db.create_function("is_left_out", 1, is_left_out)
        query = (
            "UPDATE urls SET state = 'queued', reason = NULL, detail = NULL, attempts = 0, hops = 0"
            " WHERE state != 'queued' AND state = ? AND command = ? AND NOT is_left_out(host)"
        )
        if reasons is None:
            self._db.execute(query, (state, self.command))
        else:
            rows = [(state, self.command, reason) for reason in reasons]
            self._db.executemany(f"{query} AND reason = ?", rows)


def commands_that_met(db: sqlite3.Connection, key: int) -> list[str]:
    """The crawlers that know the URL. Those that fetched it come first."""
    query = "SELECT command FROM urls WHERE key = ? ORDER BY state != 'fetched', id"
    return [command for (command,) in db.execute(query, (key,))]


def count_queued(db: sqlite3.Connection) -> int:
    return number(db, "SELECT count(*) FROM urls WHERE state = 'queued'")


def count_reasons(db: sqlite3.Connection, state: State) -> dict[str, int]:
    query = (
        "SELECT reason, count(*) FROM urls WHERE state != 'queued' AND state = ?"
        " GROUP BY reason ORDER BY 2 DESC"
    )
    return dict(db.execute(query, (state,)))


def unfetched_urls(
    db: sqlite3.Connection, state: Unfetched, reason: str | None, limit: int, offset: int
) -> list[UnfetchedUrl]:
    """The URLs that `count_reasons` counts, of one reason or all."""
    query = (
        "SELECT url, reason, detail, (SELECT url FROM urls AS source WHERE key = urls.parent)"
        " FROM urls WHERE state != 'queued' AND state = ?1 AND (?2 IS NULL OR reason = ?2)"
        " ORDER BY reason, id LIMIT ?3 OFFSET ?4"
    )
    return [UnfetchedUrl(*row) for row in db.execute(query, (state, reason, limit, offset))]


def _entry(row: tuple[Any, ...]) -> UrlEntry:
    state, reason, detail, run, *candidate = row
    return UrlEntry(state, reason, detail, run, Candidate(*candidate))
