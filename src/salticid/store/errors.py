"""Turning the disk's errors into one line that says what to do."""

import errno
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from salticid.core.errors import SalticidError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_NEARLY_FULL = 1_000_000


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
        return f"the database in {folder} is damaged ({error}); restore it from a backup"
    cause = getattr(error, "strerror", None) or error
    return f"cannot use {folder}: {cause}; check its permissions, or name another folder with -c"


def _is_full(folder: Path) -> bool:
    return folder.is_dir() and shutil.disk_usage(folder).free < _NEARLY_FULL
