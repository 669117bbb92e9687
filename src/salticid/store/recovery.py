"""What to do with bytes in the WARC files that the database does not know.

A killed writer leaves some after its last commit. Their URLs are still queued, so they are cut off.
But the database may also be an older copy, or an empty one. Then they may be the only copy of what
they hold, and are set aside. Only a writer's own note tells the first case from the second.
"""

import os
import shutil
import sqlite3
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

from salticid.core.errors import notify

WARC_FOLDER = "warc"
SET_ASIDE = "set-aside"
_NOTE = "writer.appending"
# A note may come back with a backup that was made during a run, and must not cover later runs.
_NOTE_SECONDS = 900


def warc_path(folder: Path, number: int) -> Path:
    return folder / WARC_FOLDER / f"salticid-{number:05}.warc.gz"


def warc_files(folder: Path) -> list[Path]:
    return sorted((folder / WARC_FOLDER).glob("salticid-[0-9][0-9][0-9][0-9][0-9].warc.gz"))


def set_aside_files(folder: Path) -> list[Path]:
    return sorted((folder / SET_ASIDE).glob("*.warc.gz"))


def rebuild_command(folder: Path) -> str:
    return f"`salticid add {folder / WARC_FOLDER} -c {folder}`"


class AppendNote:
    """A small file that says: what follows this commit in the archive is not committed yet."""

    def __init__(self, folder: Path, db: sqlite3.Connection) -> None:
        self._path = folder / _NOTE
        self._db = db

    def write(self) -> None:
        self._path.write_text(f"{self._commit()}\n{time.time()}")

    def covers(self, path: Path) -> bool:
        with suppress(OSError, ValueError):
            commit, written = self._path.read_text().split("\n")
            is_soon_after = path.stat().st_mtime < float(written) + _NOTE_SECONDS
            return commit == self._commit() and is_soon_after
        return False

    def delete(self) -> None:
        self._path.unlink(missing_ok=True)

    def _commit(self) -> str:
        return str(self._db.execute("SELECT id, length FROM warcs ORDER BY id DESC").fetchone())


def recover(folder: Path, db: sqlite3.Connection) -> None:
    """Make the WARC files end where the last commit says. Needs the writer's lock."""
    lengths, note = dict(db.execute("SELECT id, length FROM warcs")), AppendNote(folder, db)
    set_aside = 0
    for path in warc_files(folder):
        known = lengths.get(int(path.name.removeprefix("salticid-").partition(".")[0]), 0)
        unknown = path.stat().st_size - known
        if unknown > 0 and not note.covers(path):
            _set_aside(path, known, folder / SET_ASIDE)
            set_aside += unknown
        if not known:
            path.unlink(missing_ok=True)
        elif unknown > 0:
            os.truncate(path, known)
    note.delete()
    if set_aside:
        notify(
            f"The database of {folder} is older than its archive, as after restoring a backup. "
            f"The {set_aside:,} bytes that it does not know are set aside in {folder / SET_ASIDE}. "
            f"To rebuild their pages, run `salticid add {folder / SET_ASIDE} -c {folder}`."
        )


def _set_aside(path: Path, start: int, folder: Path) -> None:
    """Keep the file from `start` on. That is a WARC file too, since each record is packed alone."""
    folder.mkdir(exist_ok=True)
    names = (folder / f"{time.strftime('%Y%m%d')}-{number:03}.warc.gz" for number in count(1))
    kept = next(name for name in names if not name.exists())
    if start:
        try:
            with path.open("rb") as source, kept.open("wb") as copy:
                source.seek(start)
                shutil.copyfileobj(source, copy)
                copy.flush()
                os.fsync(copy.fileno())
        except OSError:
            kept.unlink(missing_ok=True)
            raise
    else:
        shutil.move(path, kept)
    sync_folder(folder)


def sync_folder(folder: Path) -> None:
    """A new file survives a power cut only once its folder is synced. Windows has no such call."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
