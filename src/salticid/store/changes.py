"""How pages changed between visits. Their earlier versions stay in the archive."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from salticid.core.text import timestamp
from salticid.store.repository import number
from salticid.store.urls import NOINDEX

Kind = Literal["new", "changed", "gone"]


class Change(NamedTuple):
    """A page that was found new, changed or gone."""

    run: int
    at: str
    kind: Kind
    url: str
    title: str
    before: int | None
    """The response that held the page until then."""
    after: int | None
    moved_to: str | None
    """Where a page that is gone now redirects."""


class Changes:
    """The table of changes."""

    def __init__(self, db: sqlite3.Connection, run: int = 0) -> None:
        self._db = db
        self._run = run

    def note(self, key: int, kind: Kind, before: int | None, after: int | None) -> None:
        now = timestamp()
        self._db.execute(
            "INSERT INTO changes (run, at, key, kind, before, after) VALUES (?, ?, ?, ?, ?, ?)",
            (self._run, now, key, kind, before, after),
        )
        query = "UPDATE pages SET changed_at = ?, gone_at = ? WHERE key = ?"
        self._db.execute(query, (now, now if kind == "gone" else None, key))

    def unmark_gone(self, key: int, run: int | None) -> None:
        """Undo marking a page gone for a redirect that then led to a block page."""
        query = "DELETE FROM changes WHERE key = ? AND run = ? AND kind = 'gone'"
        if self._db.execute(query, (key, run)).rowcount:
            self._db.execute("UPDATE pages SET gone_at = NULL WHERE key = ?", (key,))

    def count_in_run(self) -> Counter[str]:
        query = "SELECT kind, count(*) FROM changes WHERE run = ? GROUP BY kind"
        return Counter(dict(self._db.execute(query, (self._run,))))

    def listed(self, key: int | None = None) -> Iterator[Change]:
        """The changes of one page or of all, newest first."""
        rows = self._db.execute(
            "SELECT run, at, changes.kind, url, title, before, after, (SELECT detail FROM urls"
            " WHERE urls.key = pages.key AND state = 'redirected' AND changes.kind = 'gone')"
            " FROM changes JOIN pages USING (key) WHERE ? IS NULL OR key = ?"
            " ORDER BY changes.id DESC",
            (key, key),
        )
        return map(Change._make, rows)

    def validators(self, key: int) -> tuple[str | None, str | None]:
        """The ETag and Last-Modified of what we hold, unless the page has since gone."""
        row = self._db.execute(
            "SELECT etag, last_modified FROM responses WHERE key = :key AND status = 200"
            " AND NOT EXISTS (SELECT 1 FROM pages WHERE key = :key AND gone_at IS NOT NULL)"
            " ORDER BY fetched_at DESC, id DESC",
            {"key": key},
        ).fetchone()
        return row or (None, None)

    def last_visit(self, key: int) -> str | None:
        """When a stored page was last seen to be there."""
        looked: str | None = self._db.execute(
            "SELECT max(fetched_at) FROM responses JOIN pages USING (key)"
            " WHERE key = ? AND status IN (200, 304) AND gone_at IS NULL",
            (key,),
        ).fetchone()[0]
        return looked

    def leads_to_new(self, key: int) -> bool:
        """Whether the URL is new, or gave an answer in an earlier run."""
        query = "SELECT 1 FROM responses WHERE key = ? AND run != ? AND status < 400"
        return self.is_new(key) or bool(number(self._db, query, key, self._run))

    def note_new_urls(self, after: int) -> None:
        """The URLs queued since the one of this id were not there at the last look."""
        query = "INSERT OR IGNORE INTO new_urls SELECT key FROM urls WHERE id > ? AND +state = ?"
        self._db.execute(query, (after, "queued"))

    def is_new(self, key: int) -> bool:
        """Whether a URL was not linked to at the last look, or led to no page then."""
        query = (
            "SELECT 1 FROM new_urls WHERE key = ?1"
            " UNION ALL SELECT 1 FROM responses WHERE key = ?1 AND status IN (404, 410)"
        )
        return bool(number(self._db, query, key))

    def count_unchecked(self) -> Counter[str]:
        """The stored pages that this run had to skip or could not fetch, by reason."""
        query = (
            "SELECT reason, count(*) FROM urls JOIN pages USING (key) WHERE state != 'queued'"
            " AND state IN ('skipped', 'failed') AND run = ? AND gone_at IS NULL GROUP BY reason"
        )
        return Counter(dict(self._db.execute(query, (self._run,))))

    def is_round_open(self, command: str, is_left_out: Callable[[str], bool]) -> bool:
        """Whether a stored page waits in the queue, on a host that can be reached."""
        query = (
            "SELECT DISTINCT host FROM pages CROSS JOIN urls USING (key) WHERE command = ?"
            " AND state = 'queued'"
            " AND host NOT IN (SELECT host FROM hosts WHERE trouble IS NOT NULL)"
        )
        return not all(is_left_out(host) for (host,) in self._db.execute(query, (command,)))

    def requeue_fetched(
        self, command: str, score: float, sitemap_score: float, is_due: Callable[[str], bool]
    ) -> None:
        """Queue again all that some hosts were asked for. Pages that changed often go first."""
        self._db.create_function("is_due", 1, is_due)
        self._db.execute(
            """
            UPDATE urls SET state = 'queued', reason = NULL, detail = NULL, attempts = 0, hops = 0,
                score = iif(source = 'sitemap file', ?, ? * (1 +
                    (SELECT count(*) + 0.5 FROM changes WHERE key = urls.key AND kind = 'changed')
                    / (SELECT count(*) + 1.0 FROM responses WHERE key = urls.key)))
            WHERE command = ? AND is_due(host) AND (
                state NOT IN ('queued', 'skipped') OR reason = ?
                OR key IN (SELECT key FROM pages))
            """,
            (sitemap_score, score, command, NOINDEX),
        )
