"""The index of words as one commit left it."""

from pathlib import Path

from salticid.search.documents import Documents
from salticid.search.index import DamagedIndexError, last_changes, open_index, words_path
from salticid.search.vocabulary import Vocabulary
from salticid.store.folder import Store

Stamp = tuple[int, int, int] | None


class Snapshot:
    def __init__(self, store: Store) -> None:
        folder = store.folder
        self._commit_file = words_path(folder) / "meta.json"
        self._stamp = stamp_of(self._commit_file)
        index = open_index(words_path(folder))
        if index is None:
            raise DamagedIndexError("it is missing or cannot be opened")
        self.schema = index.schema
        self.searcher = index.searcher()
        self.changes = last_changes(index)
        self.told_by_posts = Documents(store.db).told_by_posts()
        self.vocabulary = Vocabulary(self.searcher, self.schema)

    def is_current(self) -> bool:
        return stamp_of(self._commit_file) == self._stamp


def stamp_of(path: Path) -> Stamp:
    """What changes whenever the file is written or replaced."""
    try:
        facts = path.stat()
    except OSError:
        return None
    return facts.st_ino, facts.st_mtime_ns, facts.st_size
