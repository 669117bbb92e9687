"""`why`: how a URL was found, and why it was fetched or skipped."""

from salticid.core.crawl import FIRST
from salticid.core.errors import SalticidError
from salticid.core.url import host_of, typed_url, url_key
from salticid.crawlers import registry
from salticid.reports.types import PathStep, WhyReport
from salticid.store.folder import Store
from salticid.store.urls import UrlEntry, Urls, commands_that_met


def why(store: Store, url: str) -> WhyReport:
    """Trace a URL. A post or a record is traced through the page that showed it."""
    address = url if url.startswith("file:") else typed_url(url)
    key, item = url_key(address), None
    if store.pages.by_key(key) is None and (shown := _shown_on(store, url.strip(), address)):
        item, key = shown
    commands = commands_that_met(store.db, key)
    urls = Urls(store.db, commands[0] if commands else "")
    entry = urls.get(key)
    if entry is None:
        raise SalticidError(
            f"no page in {store.folder} has led to {url}; "
            "check the address, or give it to `salticid crawl` as a seed"
        )
    candidate = entry.candidate
    page = store.pages.by_key(key)
    is_ranked = store.has_relevance and candidate.score < FIRST and entry.state != "skipped"
    suspension = store.hosts.suspensions().get(host_of(candidate.url))
    is_held = suspension and entry.state == "queued"
    return {
        "url": candidate.url,
        "shows": item,
        "command": urls.command,
        "run": entry.run,
        "state": entry.state,
        "reason": f"its host is set aside: {suspension}" if is_held else entry.reason,
        "detail": entry.detail,
        "score": candidate.score if is_ranked else None,
        "fetched_at": page.fetched_at if page else None,
        "relevance": page.relevance if page else None,
        "duplicate_of": page.duplicate_of if page else None,
        "path": _path(store, urls, entry),
    }


def _shown_on(store: Store, typed: str, address: str) -> tuple[str, int] | None:
    """Whether the URL is a post's or a record's, and the key of the page that showed it."""
    spellings = typed, address, f"{address}#{typed.partition('#')[2]}"
    for spelling in spellings:
        if item := registry.find_item(store, spelling):
            return item
    query = "SELECT page_url FROM records WHERE url IN (?, ?, ?)"
    record = store.db.execute(query, spellings).fetchone()
    return ("record", url_key(record[0])) if record else None


def _path(store: Store, urls: Urls, last: UrlEntry) -> list[PathStep]:
    """The steps from a seed to the entry."""
    steps: dict[int, PathStep] = {}
    entry: UrlEntry | None = last
    while entry and entry.candidate.key not in steps:
        candidate = entry.candidate
        page = store.pages.by_key(candidate.key)
        is_redirect = candidate.via is not None
        steps[candidate.key] = {
            "url": candidate.url,
            "found_as": "redirect" if is_redirect else candidate.source,
            "anchor": None if is_redirect else candidate.anchor or None,
            "relevance": page.relevance if page else None,
        }
        before = candidate.via if is_redirect else candidate.parent
        entry = None if before is None else urls.get(before)
    return list(reversed(steps.values()))
