"""The index of words as one commit left it."""

from collections.abc import Iterable
from pathlib import Path

import tantivy

from salticid.crawlers import registry
from salticid.crawlers.kind import HiddenDocuments
from salticid.search.documents import number_of
from salticid.search.index import DamagedIndexError, last_changes, open_index, words_path
from salticid.search.vocabulary import Vocabulary
from salticid.store.folder import Store
from salticid.store.queries import numbers

Stamp = tuple[int, int, int] | None


class Snapshot:
    def __init__(self, store: Store) -> None:
        folder = store.folder
        self._commit_file = words_path(folder) / "meta.json"
        self._state = self._state_of(store)
        index = open_index(words_path(folder))
        if index is None:
            raise DamagedIndexError("it is missing or cannot be opened")
        self.schema = index.schema
        self.searcher = index.searcher()
        self.changes = last_changes(index)
        gone = numbers(store.db, "SELECT id FROM pages WHERE gone_at IS NOT NULL")
        hidden = [HiddenDocuments("page", gone), *registry.hidden_documents(store)]
        self.withheld = _numbers(each for each in hidden if each.always)
        self.told_by_posts = _numbers(each for each in hidden if not each.always)
        self.is_withheld = tantivy.Query.term_set_query(self.schema, "number", [*self.withheld])
        self.vocabulary = Vocabulary(self.searcher, self.schema)

    def is_current(self, store: Store) -> bool:
        return self._state_of(store) == self._state

    def _state_of(self, store: Store) -> object:
        # A run may find documents gone, and that leaves the index as it is.
        return stamp_of(self._commit_file), store.runs.last()


def _numbers(groups: Iterable[HiddenDocuments]) -> frozenset[int]:
    return frozenset(number_of(group.kind, row) for group in groups for row in group.ids)


def stamp_of(path: Path) -> Stamp:
    """What changes whenever the file is written or replaced."""
    try:
        facts = path.stat()
    except OSError:
        return None
    return facts.st_ino, facts.st_mtime_ns, facts.st_size
