"""Giving back disk space. Each step is whole or undone, so the same command finishes the job."""

import shutil

from salticid.core.errors import BusyError, SalticidError
from salticid.engine.revisits import find_revisit
from salticid.search.features import anchors_path
from salticid.search.index import FOLDER, words_path
from salticid.store.folder import Store

_REPEATED = """
SELECT id, key, status FROM responses WHERE original IS NULL AND length > 0
AND key IN (SELECT key FROM responses WHERE original IS NULL GROUP BY key HAVING count(*) > 1)
ORDER BY id
"""
_BATCH = 1000


def compact(store: Store) -> None:
    _write_revisits(store)
    in_use = words_path(store.folder), anchors_path(store.folder)
    for path in (store.folder / FOLDER).glob("*/"):
        if path.is_dir() and path not in in_use:  # an earlier release's
            shutil.rmtree(path)
    drop_unused_bytes(store)


def drop_unused_bytes(store: Store) -> None:
    """Afterwards neither the WARC files nor the database hold what no row names."""
    for stale in store.archive.stale_files():
        store.archive.empty(stale)
        store.commit()
        store.archive.delete(stale)
    store.commit()
    store.db.execute("COMMIT")
    try:
        # The copy that VACUUM makes would otherwise lie among the system's temporary files.
        folder = str(store.folder.resolve()).replace("'", "''")
        store.db.execute(f"PRAGMA temp_store_directory = '{folder}'")
        store.db.execute("VACUUM")
        is_busy, *_ = store.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    finally:
        store.db.execute("PRAGMA temp_store_directory = ''")
        store.db.execute("BEGIN")
    if is_busy:
        raise BusyError(
            f"another program is reading {store.folder}; when it has ended, run the command again"
        )


def _write_revisits(store: Store) -> None:
    """The first release stored a body again each time that it came unchanged."""
    for done, (number, key, status) in enumerate(store.db.execute(_REPEATED).fetchall(), 1):
        try:
            revisit = find_revisit(store, key, status, store.archive.record(number), number)
        except SalticidError:  # its file is missing
            continue
        if revisit:
            store.archive.replace(number, revisit.record)
            query = "UPDATE responses SET original = ?1 WHERE key = ?2 AND ?3 IN (id, original)"
            store.db.execute(query, (revisit.original, key, number))
        if done % _BATCH == 0:
            store.commit()
    store.commit()
