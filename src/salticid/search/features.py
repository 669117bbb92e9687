"""Where the ranking features are kept that `index` computes: vectors, authority and anchors."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from salticid.search.documents import KINDS, Documents, IndexDocument
from salticid.search.index import FOLDER, index_path
from salticid.store.folder import Store
from salticid.store.runs import Facts

WITH_PASSAGES = " with passages/1"
_TABLES = """
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS vectors (
    number INTEGER PRIMARY KEY,
    change INTEGER NOT NULL,
    model TEXT NOT NULL,
    vector BLOB NOT NULL
);
CREATE TABLE IF NOT EXISTS authority (number INTEGER PRIMARY KEY, authority REAL NOT NULL);
"""


def features_path(folder: Path) -> Path:
    return folder / FOLDER / "extras-1.db"


def anchors_path(folder: Path) -> Path:
    """The folder of a second tantivy index, of the anchor texts that point to each page."""
    return index_path(folder, "anchors-1")


class StoredVectors(NamedTuple):
    """A document's own vector, followed by those of its passages."""

    number: int
    change: int
    model: str
    """The encoder's name. It ends in `WITH_PASSAGES`, unless the first release stored it."""
    octets: bytes


class FeatureStore:
    """The SQLite file of each document's vector and authority."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._facts = Facts(db)

    @property
    def models(self) -> dict[str, dict[str, int]]:
        """For each choice of encoders, the change of each kind up to which it has been applied."""
        return dict(self._facts.get("models", {}))

    @property
    def linked(self) -> int:
        """The last change to the pages that anchors and authority take in."""
        return int(self._facts.get("linked", 0))

    def embedded(self, model: str | None = None) -> dict[str, int]:
        """The last change of each kind that this choice of encoders, or else any, has reached."""
        wanted = [
            changes
            for name, changes in self.models.items()
            if name == model or (model is None and name.endswith(WITH_PASSAGES))
        ]
        return {kind: max((each.get(kind, 0) for each in wanted), default=0) for kind in KINDS}

    def add_vectors(self, model: str, last: IndexDocument, rows: list[StoredVectors]) -> None:
        """Store vectors, and that all documents of the kind of `last` are done up to it."""
        reached = self.embedded(model) | {last.kind: last.change}
        with self._db:
            self._db.executemany("REPLACE INTO vectors VALUES (?, ?, ?, ?)", rows)
            self._facts.put("models", self.models | {model: reached})

    def model_of(self, document: IndexDocument) -> str | None:
        query = "SELECT model FROM vectors WHERE number = ? AND change = ?"
        row = self._db.execute(query, (document.number, document.change)).fetchone()
        return row[0] if row else None

    def set_authority(self, authority: Iterable[tuple[int, float]], change: int) -> None:
        with self._db:
            self._db.execute("DELETE FROM authority")
            self._db.executemany("INSERT INTO authority VALUES (?, ?)", authority)
            self._facts.put("linked", change)

    def vectors(self) -> list[StoredVectors]:
        return list(map(StoredVectors._make, self._db.execute("SELECT * FROM vectors")))

    def authority(self) -> dict[int, float]:
        return dict(self._db.execute("SELECT * FROM authority"))


@contextmanager
def reading_features(folder: Path) -> Iterator[FeatureStore]:
    """Open the feature store. Raises sqlite3.Error if it is missing or damaged."""
    address = f"{features_path(folder).resolve().as_uri()}?mode=rw"
    with closing(sqlite3.connect(address, uri=True, timeout=30)) as db:
        yield FeatureStore(db)


@contextmanager
def writing_features(folder: Path) -> Iterator[FeatureStore]:
    """Open or create the feature store. A damaged file is replaced by an empty one."""
    path = features_path(folder)
    path.parent.mkdir(exist_ok=True)
    if not _is_sound(path):
        path.unlink()
    with closing(sqlite3.connect(path, timeout=30)) as db:
        db.executescript(_TABLES)
        yield FeatureStore(db)


def count_unembedded(store: Store) -> int:
    """How many documents have no vector yet."""
    embedded: dict[str, int] = {}
    with suppress(sqlite3.Error), reading_features(store.folder) as features:
        embedded = features.embedded()
    return Documents(store.db).count_changed_since(embedded)


def _is_sound(path: Path) -> bool:
    with closing(sqlite3.connect(path, timeout=30)) as db:
        try:
            return bool(db.execute("PRAGMA quick_check").fetchone() == ("ok",))
        except sqlite3.OperationalError:  # busy, or the disk's fault
            raise
        except sqlite3.DatabaseError:
            return False
