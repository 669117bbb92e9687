"""Opening a collection's folder: for any number of readers, and one writer."""

import errno
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from salticid.core.errors import BusyError, SalticidError
from salticid.core.page import Keep
from salticid.store import schema
from salticid.store.archive import Archive
from salticid.store.hosts import Hosts
from salticid.store.migrations import migrate
from salticid.store.packing import add_unpack_function
from salticid.store.pages import Pages
from salticid.store.read_only import forget_copy, is_read_only, migrated_copy, read_only_address
from salticid.store.recovery import rebuild_command, recover, warc_files
from salticid.store.runs import Facts, Runs
from salticid.store.sqlite_version import require_sqlite

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_NEARLY_FULL = 1_000_000
DATABASE = "collection.db"
SCORED = "crawl.scored"
KEEP = "keep"
_LOCK = "writer.lock"
_PARTS = {DATABASE: "database", "warc": "archive", "index": "index", "attachments": "attachments"}
_CLUTTER = (".DS_Store", ".gitkeep", "lost+found", "Thumbs.db", "desktop.ini")
# Readers take the lock for an instant to see whether it is held.
_LOCK_PATIENCE = 0.3


@contextmanager
def storage_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except (OSError, sqlite3.Error) as error:
        if isinstance(error, sqlite3.ProgrammingError | sqlite3.IntegrityError):
            raise
        raise SalticidError(_explain(folder, error)) from error


def _explain(folder: Path, error: OSError | sqlite3.Error) -> str:
    name = getattr(error, "sqlite_errorname", "")
    if getattr(error, "errno", None) in _NO_ROOM or name == "SQLITE_FULL" or _is_full(folder):
        return (
            f"the disk is full at {folder}; free some space and run the command again "
            "(all that was stored is safe)"
        )
    if name.startswith("SQLITE_IOERR"):
        return (
            f"cannot write to {folder}: the disk is full, over quota or failing; "
            "make room and run the command again (all that was stored is safe)"
        )
    if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return (
            f"the database in {folder} is damaged ({error}); restore {DATABASE} from a backup, "
            f"or move it away and rebuild the pages with {rebuild_command(folder)}"
        )
    cause = getattr(error, "strerror", None) or error
    return f"cannot use {folder}: {cause}; check its permissions, or name another folder with -c"


def _is_full(folder: Path) -> bool:
    return folder.is_dir() and shutil.disk_usage(folder).free < _NEARLY_FULL


class Store:
    """An open collection. It belongs to the thread that opened it."""

    def __init__(self, folder: Path, db: sqlite3.Connection) -> None:
        self.folder = folder
        self.db = db
        self.archive = Archive(folder, db)
        self.facts = Facts(db)
        self.hosts = Hosts(db)
        self.pages = Pages(db)
        self.runs = Runs(db)

    @property
    def topic(self) -> str | None:
        """None if there is none; empty if it is known by examples alone."""
        topic: str | None = self.facts.get("topic")
        return topic

    @property
    def keep(self) -> Keep:
        """What of a page is its text."""
        return Keep(**self.facts.get(KEEP, {}))

    @property
    def has_relevance(self) -> bool:
        """Whether its pages are rated, by a topic or by a user's scorer."""
        return self.topic is not None or self.facts.get(SCORED, False)

    def commit(self) -> None:
        """Make all changes so far durable, together."""
        self.archive.sync()
        self.db.execute("COMMIT")
        self.archive.on_commit()
        self.db.execute("BEGIN")

    def disk_use(self) -> dict[str, int]:
        """The bytes of its files, by part."""
        sizes = dict.fromkeys([*_PARTS.values(), "other"], 0)
        for path in self.folder.rglob("*"):
            top = path.relative_to(self.folder).parts[0].removesuffix("-wal").removesuffix("-shm")
            with suppress(FileNotFoundError):  # the index drops files as it merges them
                sizes[_PARTS.get(top, "other")] += path.stat().st_size
        return sizes


@contextmanager
def reading(folder: Path, may_migrate: bool = True) -> Iterator[Store]:
    """A view of the last commit, which stays as it is while a writer goes on.

    An older format is brought up to date. If it cannot or may not be, a copy of it is.
    """
    with storage_errors(folder):
        check(folder, must_exist=True)
        with closing(_connect_to_current_format(folder, may_migrate)) as db:
            db.execute("BEGIN")
            yield Store(folder, db)


def _connect_to_current_format(folder: Path, may_migrate: bool) -> sqlite3.Connection:
    database = folder / DATABASE
    db = _connect(database)
    is_old = db.execute("PRAGMA user_version").fetchone()[0] < schema.FORMAT
    if is_old and not (may_migrate and _try_to_migrate(folder, db)):
        with closing(db):
            return _connect(migrated_copy(database, db))
    forget_copy(database)
    return db


def _try_to_migrate(folder: Path, db: sqlite3.Connection) -> bool:
    if is_read_only(folder / DATABASE):
        return False
    try:
        with _writers_lock(folder, _LOCK_PATIENCE):
            migrate(db)
    except (BusyError, OSError, sqlite3.OperationalError):  # as on a full disk
        db.rollback()
        return False
    return True


@contextmanager
def writing(folder: Path, create_with: str | None = None) -> Iterator[Store]:
    """The one writer. What it has not committed when an error ends the block is undone.

    With `create_with`, the SQL of the crawlers' own tables, a missing collection is made.
    """
    with storage_errors(folder):
        check(folder, must_exist=create_with is None)
        check_writable(folder)
        folder.mkdir(parents=True, exist_ok=True)
        with _writers_lock(folder, _LOCK_PATIENCE), closing(_connect(folder / DATABASE)) as db:
            _prepare(db, create_with or "")
            forget_copy(folder / DATABASE)
            store = Store(folder, db)
            recover(folder, db)
            db.execute("BEGIN")
            try:
                yield store
                store.commit()
            finally:
                _undo_uncommitted(store)


def check_writable(folder: Path) -> None:
    if is_read_only(folder / DATABASE):
        raise SalticidError(
            f"{folder} is read-only; check its permissions, or work on a copy of it"
        )


def stored_topic(folder: Path) -> str | None:
    """The topic of the collection there, if there is a collection and it has one."""
    with storage_errors(folder):
        if not ((folder / DATABASE).exists() and _has_tables(folder)):
            return None
    with reading(folder) as store:
        return store.topic


def is_being_written(folder: Path) -> bool:
    try:
        with _writers_lock(folder, 0):
            return False
    except BusyError:
        return True
    except OSError:  # a folder that we may only read
        return False


def check(folder: Path, must_exist: bool) -> None:
    """Refuse a folder that is not a collection of a format that this version knows."""
    require_sqlite()
    if folder.exists() and not folder.is_dir():
        raise SalticidError(f"{folder} is a file, not a collection; name a folder with -c")
    if (folder / DATABASE).exists():
        if _has_tables(folder):
            return
    elif folder.exists() and any(map(_is_foreign, folder.iterdir())) and not warc_files(folder):
        raise SalticidError(
            f"{folder} is not a collection and holds other files; "
            "name a collection, or a new folder, with -c"
        )
    if must_exist and warc_files(folder):
        raise SalticidError(
            f"{folder} has an archive, but its database is missing or empty; restore {DATABASE} "
            f"from a backup, or rebuild the pages with {rebuild_command(folder)}"
        )
    if must_exist:
        raise SalticidError(
            f"there is no collection at {folder.absolute()}; "
            "name one with -c, or start one with `salticid crawl URL`"
        )


def _is_foreign(path: Path) -> bool:
    # A reader may register before the first crawl.
    name = path.name
    return name != _LOCK and name not in _CLUTTER and not name.startswith("accounts.db")


def _has_tables(folder: Path) -> bool:
    with closing(_connect(folder / DATABASE)) as db:
        tables, application, version = db.execute(
            "SELECT (SELECT count(*) FROM sqlite_master), *"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
    if tables and application != schema.APPLICATION_ID:
        raise SalticidError(f"{folder} is not a salticid collection; name another folder with -c")
    if version > schema.FORMAT:
        raise SalticidError(
            f"{folder} was written by a newer salticid (format {version}; this one reads "
            f"{schema.FORMAT}); upgrade salticid to open it"
        )
    return bool(tables)


def _connect(database: Path) -> sqlite3.Connection:
    is_uri = is_read_only(database)
    address = read_only_address(database) if is_uri else database
    # An export is a generator, which its caller may advance from any thread.
    db = sqlite3.connect(
        address, timeout=30, isolation_level=None, check_same_thread=False, uri=is_uri
    )
    add_unpack_function(db)
    return db


def _prepare(db: sqlite3.Connection, crawler_tables: str) -> None:
    is_new = not db.execute("PRAGMA user_version").fetchone()[0]
    if is_new:
        db.execute("PRAGMA page_size = 8192")
    db.execute("PRAGMA journal_mode = WAL")
    # The WARC is cut and the index follows on the word of a commit, so it must be durable.
    db.execute("PRAGMA synchronous = FULL")
    db.execute("PRAGMA cache_size = -96000")
    db.execute("PRAGMA journal_size_limit = 64000000")
    if is_new:
        schema.create(db, crawler_tables)
    migrate(db)


def _undo_uncommitted(store: Store) -> None:
    # The next writer does the same, so a failure here loses nothing.
    with suppress(OSError):
        store.archive.close()
    with suppress(OSError, sqlite3.Error):
        store.db.rollback()
        recover(store.folder, store.db)


def _writers_lock(folder: Path, patience: float) -> AbstractContextManager[object]:
    """The system frees the lock when its holder dies, so none is ever stale."""
    try:
        return FileLock(folder / _LOCK).acquire(timeout=patience)
    except Timeout:
        raise BusyError(
            f"another salticid is writing to {folder}; "
            "wait for it, stop it, or name another collection with -c"
        ) from None
