"""Reading a collection that cannot be written to, or whose old format cannot be changed now.

What would have been written there goes to a temporary folder, which lasts as long as the process.
"""

import os
import shutil
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

from salticid.store.migrations import migrate

_copies: dict[Path, tuple[object, TemporaryDirectory[str]]] = {}
"""For each path: the state that it had when it was copied, and the folder of the copy."""
_lock = Lock()


def is_read_only(database: Path) -> bool:
    paths = (database.parent, database)
    return database.exists() and not all(os.access(path, os.W_OK) for path in paths)


def read_only_address(database: Path) -> str:
    """SQLite's name for the database. It cannot read a log without the file of shared memory."""
    log, memory = (Path(f"{database}-{ending}") for ending in ("wal", "shm"))
    if log.exists() and memory.exists():
        return f"{database.resolve().as_uri()}?mode=ro"
    if not _stamp(log):
        return f"{database.resolve().as_uri()}?immutable=1"

    def fill(folder: Path) -> None:
        for path in (database, log):
            shutil.copyfile(path, folder / path.name)

    return (_copy(log, (database, log), fill) / database.name).as_uri()


def migrated_copy(database: Path, db: sqlite3.Connection) -> Path:
    """A copy of the open database, in today's format."""

    def fill(folder: Path) -> None:
        with closing(sqlite3.connect(folder / database.name)) as copy:
            db.backup(copy)
            copy.execute("PRAGMA journal_mode = TRUNCATE")
            migrate(copy)

    return _copy(database, (database, Path(f"{database}-wal")), fill) / database.name


def forget_copy(database: Path) -> None:
    if _copies:
        _copies.pop(database.absolute(), None)


def is_frozen(database: Path) -> bool:
    """Whether this process must leave the collection's files as they are."""
    return database.absolute() in _copies or is_read_only(database)


def private_index(database: Path, index: Path) -> Path:
    """A stand-in for a folder of the index. Even reading an index takes a lock file there.

    Its files are linked, not copied: an index replaces files, and never changes one.
    """

    def fill(folder: Path) -> None:
        with suppress(OSError):  # a missing index is made anew
            for path in index.absolute().iterdir():
                if path.suffix != ".lock":
                    _link(path, folder / path.name)

    return _copy(index, (database, index / "meta.json"), fill)


def _copy(path: Path, sources: Iterable[Path], fill: Callable[[Path], None]) -> Path:
    """The temporary folder that stands for a path. It is filled anew when a source has changed."""
    path, state = path.absolute(), list(map(_stamp, sources))
    with _lock:
        if path not in _copies or _copies[path][0] != state:
            folder = TemporaryDirectory(prefix="salticid-", ignore_cleanup_errors=True)
            fill(Path(folder.name))
            _copies[path] = state, folder
        return Path(_copies[path][1].name)


def _link(path: Path, link: Path) -> None:
    if os.name == "nt" or path.suffix == ".json":
        shutil.copyfile(path, link)
    else:
        link.symlink_to(path)


def _stamp(path: Path) -> tuple[int, int] | None:
    """None for a file that is missing or empty."""
    with suppress(OSError):
        status = path.stat()
        return (status.st_size, status.st_mtime_ns) if status.st_size else None
    return None
