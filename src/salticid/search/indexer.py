"""Keeping the inverted index up to date with the collection's commits."""

import shutil
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Self

import tantivy

from salticid.search.documents import KINDS, Documents
from salticid.search.index import (
    FOLDER,
    DamagedIndexError,
    as_damage_errors,
    as_disk_errors,
    changed_after,
    create_index,
    index_entry,
    last_changes,
    open_index,
    words_path,
    words_schema,
)
from salticid.store.folder import Store

_HEAP_BYTES = 64_000_000
_SMALL_BATCH = 100
_COMMIT_SECONDS = 3.0


class Indexer:
    """Adds new documents to the index. Hold the collection's write lock, and commit first."""

    def __init__(self, store: Store, rebuild: bool = False) -> None:
        self._documents = Documents(store.db)
        index, self._changes = (None, {}) if rebuild else _open(store.folder)
        stored = self._documents.last_changes()
        # An index that is ahead was made for another collection, or a later state of this one.
        is_ahead = self._changes.get("page", 0) > stored["page"]
        with as_disk_errors():
            if rebuild or is_ahead:
                shutil.rmtree(store.folder / FOLDER, ignore_errors=True)
            if index is None or is_ahead:
                index, self._changes = create_index(words_path(store.folder), words_schema()), {}
            self._writer = index.writer(_HEAP_BYTES, 1)
        self._uncommitted = False
        self._committed_at = time.monotonic()
        self._thread = ThreadPoolExecutor(1, "salticid-index")
        self._committing: Future[None] | None = None
        self.added = 0
        for kind, change in self._changes.items():
            if change > stored[kind]:  # the newest post or form was deleted
                self._writer.delete_documents_by_query(changed_after(index, kind, stored[kind]))
                self._changes[kind], self._uncommitted = stored[kind], True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        try:
            with self._thread, as_disk_errors():
                self._await_commit()
                self._commit()
                self._writer.wait_merging_threads()
        except OSError:
            if kind is None:
                raise

    def follow(self, limit: int = -1) -> int:
        """Add what is new, up to `limit` of each kind, and return how many that was.

        Big batches are committed on a thread, so that the crawl goes on, and only every few
        seconds, which leaves fewer segments to write and merge.
        """
        self._await_commit()
        before = self.added
        with as_disk_errors():
            for kind in KINDS:
                change = self._changes.get(kind, 0)
                for document in self._documents.changed_since(kind, change, limit=limit):
                    self._writer.delete_documents_by_term("number", document.number)
                    self._writer.add_document(index_entry(document))
                    self._changes[kind] = document.change
                    self._uncommitted = True
                    self.added += 1
        if self.added - before < _SMALL_BATCH:
            self._commit()
        elif time.monotonic() - self._committed_at >= _COMMIT_SECONDS:
            self._committing = self._thread.submit(self._commit)
        return self.added - before

    def _await_commit(self) -> None:
        committing, self._committing = self._committing, None
        if committing:
            committing.result()

    def _commit(self) -> None:
        self._committed_at = time.monotonic()
        if self._uncommitted:
            self._uncommitted = False
            with as_disk_errors():
                self._writer.commit()


def count_pending(store: Store) -> int:
    """How many documents are not in the index yet."""
    return Documents(store.db).count_changed_since(_open(store.folder)[1])


def _open(folder: Path) -> tuple[tantivy.Index | None, dict[str, int]]:
    if index := open_index(words_path(folder)):
        with suppress(DamagedIndexError), as_damage_errors():
            return index, last_changes(index)
    return None, {}
