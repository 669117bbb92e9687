"""What is stored, queued, skipped and failed, and why."""

from typing import Any

from salticid.crawlers.databases.status import databases_status
from salticid.crawlers.forum.status import forum_status
from salticid.search.extras import count_unembedded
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
        "relevant": None if store.topic is None else store.pages.count_relevant(),
        "duplicates": store.pages.count_duplicates(),
        "queued": count_queued(store.db),
        "skipped": sum(skipped.values()),
        "skipped_reasons": skipped,
        "failed": sum(failed.values()),
        "failed_reasons": failed,
        "hosts_set_aside": store.hosts.troubles(),
        "forums": forum_status(store),
        "databases": databases_status(store),
        "index_pending": count_pending(store),
        "embedding_pending": count_unembedded(store),
        "bytes": store.size(),
    }
