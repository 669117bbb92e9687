"""What a crawler's queue shows to be missing: URLs that wait, that failed or that were barred."""

import sqlite3
from collections.abc import Iterator

from salticid.core.completeness import (
    EXAMPLES,
    RESUME,
    RETRY,
    UNREAD_SCRIPTS,
    Completeness,
    Missing,
    gap,
)
from salticid.core.fetch import BARRED, CHALLENGE, FORBIDDEN, LOGIN, MISSING, TRAP
from salticid.store.folder import Store
from salticid.store.hosts import Hosts
from salticid.store.repository import number

_NO_SUCH_PAGE = ("HTTP 404", "HTTP 410", MISSING)
_LOG_IN = "if you have a login there, pass its cookies with --cookies"
_REMEDIES = {
    LOGIN: _LOG_IN,
    FORBIDDEN: _LOG_IN,
    CHALLENGE: "ask the site's owner to let salticid in",
    BARRED: None,
}
_IS_PAGE = "command = ? AND source != 'sitemap file'"


def remedy_for(reason: str) -> str | None:
    """What may yet fetch a URL that was given up for this reason."""
    return _REMEDIES.get(reason, RETRY)


def queue_completeness(store: Store, command: str) -> Completeness:
    """A crawl that follows links is complete when each one in scope has led to its page.

    A link to a page that does not exist is no gap. One that was taken for a trap leaves a doubt,
    as does a page whose scripts could not show all of it.
    """
    db = store.db
    missing = [*queued_gaps(db, command), *failed_gaps(db, command)]
    query = "SELECT 1 FROM urls WHERE state != 'queued' AND state = ? AND +command = ?"
    has_traps = number(db, f"{query} AND reason = ? LIMIT 1", "skipped", command, TRAP)
    has_pages = number(db, f"{query} LIMIT 1", "fetched", command)
    has_doubt = has_traps or store.facts.get(f"{command}.{UNREAD_SCRIPTS}")
    return Completeness(missing, bool(has_pages and not has_doubt))


def queued_gaps(db: sqlite3.Connection, command: str) -> Iterator[Missing]:
    """The URLs that still wait: those of each host that was set aside, and then the rest."""
    suspensions = Hosts(db).suspensions()
    clause = "state = 'queued' AND command = ?"
    by_cause: dict[str | None, dict[str, int]] = {}
    query = f"SELECT host, count(*) FROM urls WHERE {clause} GROUP BY host"
    for host, count in db.execute(query, (command,)):
        by_cause.setdefault(suspensions.get(host), {})[host] = count
    for cause, hosts in by_cause.items():
        urls = _examples(db, f"{clause} AND host = ?", command, next(iter(hosts)))
        if cause is None:
            yield gap(sum(hosts.values()), "URL", "still queued", RESUME, urls)
        else:
            why, _, remedy = cause.partition("; ")
            why = f"the host was set aside, as {why}"
            yield gap(sum(hosts.values()), "URL", why, remedy or f"later, {RESUME}", urls)


def failed_gaps(db: sqlite3.Connection, command: str) -> Iterator[Missing]:
    """The URLs that failed, or that robots.txt bars, by reason."""
    for state, only in (("failed", None), ("skipped", BARRED)):
        clause = f"state != 'queued' AND state = ? AND +{_IS_PAGE}"
        query = f"SELECT reason, count(*) FROM urls WHERE {clause}"
        query += " AND reason = ?" if only else ""
        values = filter(None, (state, command, only))
        for reason, count in db.execute(f"{query} GROUP BY 1 ORDER BY 2 DESC", [*values]):
            if reason not in _NO_SUCH_PAGE:
                urls = _examples(db, f"{clause} AND reason = ?", state, command, reason)
                yield gap(count, "page", reason, remedy_for(reason), urls)


def _examples(db: sqlite3.Connection, clause: str, *values: object) -> list[str]:
    query = f"SELECT url FROM urls WHERE {clause} LIMIT {EXAMPLES}"
    return [url for (url,) in db.execute(query, values)]


def site_completeness(store: Store) -> Completeness:
    """A crawl toward a topic leaves links unfetched by design, so they are evidence of nothing."""
    found = queue_completeness(store, "crawl")
    return Completeness() if store.has_relevance and found.missing else found
