"""`forms --harvest --fields`: opening each record's own page for the user's columns."""

from collections import defaultdict
from itertools import groupby

from salticid.core.actions import is_action
from salticid.core.errors import notify
from salticid.core.url import host_name, site_of, url_key
from salticid.crawlers.databases.retopic import COMMAND
from salticid.crawlers.databases.store import LAST_OPENED, UNREAD_RECORDS
from salticid.crawlers.fields import LEARNING_PAGES, FieldLearner, last_response
from salticid.crawlers.wanted import Wanted, remembered
from salticid.engine.context import RunContext
from salticid.engine.request import Request
from salticid.store.records import RecordRow, Records

_BATCH = 100


class RecordPages:
    """Works through the records in batches, whenever the harvests leave the queue empty."""

    def __init__(self, context: RunContext, given: Wanted | None) -> None:
        self._context, self._store = context, context.store
        self._records = Records(context.store.db)
        before = remembered(self._store, COMMAND, None)
        self._wanted = remembered(self._store, COMMAND, given)
        if self._wanted != before or context.settings.retry_failed:
            self._store.facts.put(LAST_OPENED, 0)
        self._learners: dict[int, FieldLearner] = {}
        self._batch: list[RecordRow] = []

    def advance(self) -> None:
        """Read the batch that has been fetched, and queue the next one's pages."""
        facts, queued = self._store.facts, self._context.queue_size
        while self._wanted and self._context.queue_size == queued:
            if self._batch:
                if not facts.get(LAST_OPENED):
                    facts.put(UNREAD_RECORDS, 0)
                is_current = self._read(self._batch, self._wanted)
                facts.put(LAST_OPENED, self._batch[-1].id if is_current else 0)
            last = facts.get(LAST_OPENED, 0)
            # The first batch is small, so that a wrong column is seen early.
            self._batch = self._records.harvested_after(last, _BATCH if last else LEARNING_PAGES)
            if not self._batch:
                return
            self._context.enqueue(*map(_request, filter(self._needs_fetching, self._batch)))

    def notes(self) -> list[str]:
        return [note for learner in self._learners.values() for note in learner.notes()]

    def _needs_fetching(self, row: RecordRow) -> bool:
        if not row.url or is_action(row.url):
            return False
        is_own = site_of(host_name(row.url)) == site_of(host_name(row.page_url))
        return is_own and (self._context.settings.refresh or not self._page_of(row))

    def _page_of(self, row: RecordRow) -> str | None:
        entry = self._context.urls.destination(url_key(row.url)) if row.url else None
        url = entry.candidate.url if entry else None
        return url if url and last_response(self._store, url) else None

    def _read(self, batch: list[RecordRow], wanted: Wanted) -> bool:
        """Returns False if the columns were learned anew, so that all must be read again."""
        is_current = True
        for form, rows in groupby(batch, lambda row: row.form):
            if form not in self._learners:
                self._learners[form] = FieldLearner(self._store, f"{COMMAND}.fields {form}", wanted)
            learner, by_page = self._learners[form], defaultdict(list)
            for row in rows:
                by_page[self._page_of(row)].append(row)
            for reading in [*learner.read_again(filter(None, by_page)), *learner.flush(False)]:
                for row in by_page.pop(reading.url, ()):
                    self._records.set_fields(row.id, reading.fields, reading.normalized)
            unread = self._store.facts.get(UNREAD_RECORDS, 0) + sum(map(len, by_page.values()))
            self._store.facts.put(UNREAD_RECORDS, unread)
            while learner.preview:
                notify(learner.preview.pop(0))
            is_current &= not learner.is_outdated
            learner.save()
        return is_current


def _request(row: RecordRow) -> Request:
    assert row.url
    return Request(row.url, again=True, source="record")
