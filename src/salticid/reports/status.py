"""`status`: what is stored, queued, skipped and failed, and why."""

from collections.abc import Iterator

from salticid.crawlers import registry
from salticid.reports.types import SiteScope, Status
from salticid.search.features import count_unembedded
from salticid.search.index import count_pending
from salticid.store.folder import Store, is_being_written
from salticid.store.records import Records
from salticid.store.schema import FORMAT
from salticid.store.scopes import load_scope, sites_by_bounds
from salticid.store.urls import count_queued, count_reasons


def status(store: Store) -> Status:
    run = store.runs.last()
    running = is_being_written(store.folder)
    stop_reason = run.stop_reason if run else None
    if run and not stop_reason and not running:  # it was killed
        stop_reason = "interrupted"
    skipped, failed = count_reasons(store.db, "skipped"), count_reasons(store.db, "failed")
    completeness = registry.completeness(store)
    return {
        "collection": str(store.folder),
        "format": FORMAT,
        "topic": store.topic,
        "running": running,
        "stop_reason": stop_reason,
        "last_run": {"command": run.command, "started_at": run.started_at} if run else None,
        "scopes": [each for name in store.runs.commands() for each in _scopes(store, name)],
        "complete": completeness.complete,
        "missing": list(completeness.missing),
        "requests": store.runs.count_requests(),
        "pages": store.pages.count(),
        "relevant": store.pages.count_relevant() if store.has_relevance else None,
        "duplicates": store.pages.count_duplicates(),
        "queued": count_queued(store.db),
        "skipped": sum(skipped.values()),
        "skipped_reasons": skipped,
        "failed": sum(failed.values()),
        "failed_reasons": failed,
        "hosts_set_aside": store.hosts.suspensions(),
        **registry.statuses(store),
        "crawler_records": Records(store.db).count_of_crawlers(),
        "index_pending": count_pending(store),
        "embedding_pending": count_unembedded(store),
        "bytes": sum((disk := store.disk_use()).values()),
        "disk": disk,
    }


def _scopes(store: Store, command: str) -> Iterator[SiteScope]:
    if store.facts.get(f"{command}.bounds") is None:
        return
    saved = load_scope(store.facts, command)
    for bounds, sites in sites_by_bounds(saved.by_site).items():
        yield {
            "command": command,
            "sites": sites,
            "include": list(bounds.include),
            "exclude": list(bounds.exclude),
            "max_depth": bounds.max_depth,
            "same_site": bounds.same_site,
            "allow_private": bounds.allow_private,
            "blocklist": saved.bounds.blocklist,
        }
