"""Bringing the index up to date with the collection's last commit.

Any process may do that, even beside a crawl: the index has a lock of its own.
"""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import tantivy
from filelock import FileLock, Timeout

from salticid.core.errors import BusyError
from salticid.search.documents import KINDS, Documents
from salticid.search.index import (
    FOLDER,
    as_disk_errors,
    changed_after,
    create_index,
    index_entry,
    open_with_changes,
    words_path,
    words_schema,
)
from salticid.store.folder import DATABASE, reading
from salticid.store.read_only import is_frozen

# Not inside the index, which is deleted whole.
_LOCK = "index.lock"
_PATIENCE = 60.0
_HEAP_BYTES = 96_000_000
_BATCH = 5000


@contextmanager
def index_lock(folder: Path, patience: float = _PATIENCE) -> Iterator[None]:
    """Whoever changes the index holds this, and reads the collection only once it has it."""
    try:
        is_private = is_frozen(folder / DATABASE)
        lock = nullcontext() if is_private else FileLock(folder / _LOCK).acquire(timeout=patience)
    except Timeout:
        raise BusyError(f"another salticid is indexing {folder}; wait for it") from None
    with lock:
        yield


def index_words(
    folder: Path,
    on_batch: Callable[[int, int], bool | None] = lambda done, total: None,
    rebuild: bool = False,
    patience: float = _PATIENCE,
) -> None:
    """Add what is new, a batch at a time, so that a kill loses little.

    `on_batch` gets how many documents are done and how many there are, first with none done. It
    stops the work by returning True.
    """
    with index_lock(folder, patience), reading(folder) as store, as_disk_errors():
        documents = Documents(store.db)
        index, changes = _index_for(folder, documents.last_changes(), rebuild)
        writer = index.writer(_HEAP_BYTES, 1)
        try:
            for kind, stored in documents.last_changes().items():
                if changes[kind] > stored:  # the newest post or form was deleted
                    writer.delete_documents_by_query(changed_after(index, kind, stored))
                    writer.commit()
            done, total = 0, documents.count_changed_since(changes)
            while not on_batch(done, total) and (added := _add_batch(writer, documents, changes)):
                writer.commit()
                done += added
        finally:
            writer.wait_merging_threads()


def _index_for(
    folder: Path, stored: dict[str, int], rebuild: bool
) -> tuple[tantivy.Index, dict[str, int]]:
    """The index and its newest changes. One that is missing or unfit is made anew."""
    index, changes = (None, {}) if rebuild else open_with_changes(folder)
    # An index that is ahead was made for another collection, or a later state of this one.
    is_ahead = changes.get("page", 0) > stored["page"]
    if (rebuild or is_ahead) and not is_frozen(folder / DATABASE):
        shutil.rmtree(folder / FOLDER, ignore_errors=True)
    if index is None or is_ahead:
        return create_index(words_path(folder), words_schema()), dict.fromkeys(KINDS, 0)
    return index, changes


def _add_batch(writer: tantivy.IndexWriter, documents: Documents, changes: dict[str, int]) -> int:
    """Returns how many were added, and moves `changes` on."""
    added = 0
    for kind in KINDS:
        # tantivy looks each deleted term up in every segment, which an empty index can spare.
        may_replace = changes[kind] > 0
        for document in documents.changed_since(kind, changes[kind], limit=_BATCH - added):
            if may_replace:
                writer.delete_documents_by_term("number", document.number)
            writer.add_document(index_entry(document))
            changes[kind] = document.change
            added += 1
    return added
