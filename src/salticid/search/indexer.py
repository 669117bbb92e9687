"""Keeping the index up with the collection's commits."""

import errno
import re
from collections.abc import Iterator
from contextlib import contextmanager
from types import TracebackType
from typing import Self

import tantivy

from salticid.search.index import create_index, last_change, open_index
from salticid.store.folder import Store

_HEAP_BYTES = 64_000_000
_FEW = 100


class Indexer:
    """Needs the collection's writer, and must see only what that has committed."""

    def __init__(self, store: Store, rebuild: bool = False) -> None:
        self._store = store
        with _as_disk_errors():
            index = None if rebuild else open_index(store.folder)
            if index is None or last_change(index) > store.pages.last_change():
                index = create_index(store.folder)
            self._change = last_change(index)
            self._writer = index.writer(_HEAP_BYTES, 1)
        self._uncommitted = False
        self.added = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        try:
            with _as_disk_errors():
                self._commit()
                self._writer.wait_merging_threads()
        except OSError:
            if kind is None:
                raise

    def follow(self) -> None:
        """Add what is new. A big batch is committed on the next call, when it will not block."""
        with _as_disk_errors():
            self._commit()
            before = self.added
            for page in self._store.pages.changed_since(self._change):
                self._writer.delete_documents_by_term("page", page.id)
                document = tantivy.Document(title=page.title, text=page.text)
                document.add_integer("page", page.id)
                document.add_unsigned("change", page.response)
                self._writer.add_document(document)
                self._change = page.response
                self._uncommitted = True
                self.added += 1
            if self.added - before < _FEW:
                self._commit()

    def _commit(self) -> None:
        if self._uncommitted:
            self._uncommitted = False
            self._writer.commit()


def count_pending(store: Store) -> int:
    """The pages that the index does not hold yet."""
    index = open_index(store.folder)
    return store.pages.count_changed_since(last_change(index) if index else 0)


@contextmanager
def _as_disk_errors() -> Iterator[None]:
    """tantivy reports a failing disk as a ValueError, with the system's number in its text."""
    try:
        yield
    except ValueError as error:
        number = re.search(r"(?:os error|code:) (\d+)", str(error))
        raise OSError(int(number[1]) if number else errno.EIO, f"the index: {error}") from error
