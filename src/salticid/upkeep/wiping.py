"""After an erasure: wiping every other place that held what was erased. It can be run again."""

import shutil
import sqlite3
from contextlib import closing, suppress

from salticid.core.blanking import Blanker
from salticid.core.removal import Removal
from salticid.core.text import timestamp
from salticid.crawlers.forum.attachments import FOLDER as ATTACHMENTS
from salticid.search.documents import KINDS, number_of
from salticid.search.features import features_path
from salticid.search.index import FOLDER
from salticid.search.indexer import index_lock, index_words
from salticid.store import history
from salticid.store.folder import Store
from salticid.store.marks import DATABASE as MARKS
from salticid.store.removals import Removals
from salticid.store.repository import numbers
from salticid.upkeep.compacting import drop_unused_bytes

_UNFINISHED = "remove.unfinished_since"


def mark_unfinished(store: Store) -> None:
    if not is_unfinished(store):
        store.facts.put(_UNFINISHED, timestamp())


def is_unfinished(store: Store) -> bool:
    return store.facts.get(_UNFINISHED) is not None


def wipe(store: Store) -> None:
    removals = Removals(store.db).all()
    unchanged = _documents(store, changed_before=store.facts.get(_UNFINISHED))
    with index_lock(store.folder):
        _wipe_index(store, unchanged)
    _wipe_history(store, removals, _documents(store, changed_before="9999"))
    _wipe_marks(store, removals)
    kept = {store.folder / path for (path,) in store.db.execute("SELECT path FROM attachments")}
    for path in set((store.folder / ATTACHMENTS).glob("*/*")) - kept:
        path.unlink()
    drop_unused_bytes(store)
    index_words(store.folder)
    store.facts.delete(_UNFINISHED)


def _documents(store: Store, changed_before: str) -> set[int]:
    query = "SELECT id FROM {}s WHERE changed_at < ?"
    return {
        number_of(kind, row)
        for kind in KINDS
        for row in numbers(store.db, query.format(kind), changed_before)
    }


def _wipe_index(store: Store, unchanged: set[int]) -> None:
    """The vectors of what is unchanged stay, since they are slow to make."""
    features = features_path(store.folder)
    for path in (store.folder / FOLDER).glob("*/"):
        if path.is_dir():
            shutil.rmtree(path)
    if not features.exists():
        return
    try:
        with closing(sqlite3.connect(features, timeout=30, isolation_level=None)) as db:
            db.create_function("is_kept", 1, unchanged.__contains__)
            db.executescript(
                "DELETE FROM facts; DELETE FROM vectors WHERE NOT is_kept(number);"
                "DELETE FROM authority WHERE NOT is_kept(number); VACUUM;"
            )
    except sqlite3.DatabaseError:
        features.unlink()


def _wipe_history(store: Store, removals: list[Removal], documents: set[int]) -> None:
    if not (store.folder / history.DATABASE).exists():
        return
    with history.accounts_db(store.folder) as db:
        db.create_function("is_named", 1, Blanker(removals).mentions)
        db.create_function("is_kept", 1, documents.__contains__)
        db.execute("DELETE FROM answers")
        db.execute("DELETE FROM searches WHERE is_named(query)")
        db.execute("DELETE FROM openings WHERE is_named(query) OR NOT is_kept(document)")
        with suppress(sqlite3.OperationalError):  # only `watch` makes these
            db.execute("DELETE FROM looks WHERE is_named(query)")
            db.execute("DELETE FROM sightings WHERE is_named(query) OR NOT is_kept(document)")


def _wipe_marks(store: Store, removals: list[Removal]) -> None:
    if not (store.folder / MARKS).exists():
        return
    blanker = Blanker(removals)

    def is_erased(url: str) -> bool:
        return any(removal.erases(url) for removal in removals) or blanker.mentions(url)

    with closing(sqlite3.connect(store.folder / MARKS, timeout=30, isolation_level=None)) as db:
        db.create_function("is_erased", 1, is_erased)
        db.executescript("DELETE FROM marks WHERE is_erased(url); VACUUM;")
