"""What is stored, queued, skipped and failed, and why."""

from typing import Any

from salticid.crawlers import registry
from salticid.search.features import count_unembedded
from salticid.search.indexer import count_pending
from salticid.store.folder import Store, is_being_written
from salticid.store.schema import FORMAT
from salticid.store.urls import count_queued, count_reasons


def status(store: Store) -> dict[str, Any]:
    run = store.runs.last()
    running = is_being_written(store.folder)
    # A run that gave no reason and holds no lock was killed.
    stop_reason = run and (run.stop_reason or (None if running else "interrupted"))
    skipped, failed = count_reasons(store.db, "skipped"), count_reasons(store.db, "failed")
    return {
        "collection": str(store.folder),
        "format": FORMAT,
        "topic": store.topic,
        "running": running,
        "stop_reason": stop_reason,
        "last_run": run and {"command": run.command, "started_at": run.started_at},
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
        "index_pending": count_pending(store),
        "embedding_pending": count_unembedded(store),
        "bytes": store.size(),
    }
