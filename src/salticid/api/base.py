"""The base of `Collection`'s parts."""

import os
from collections.abc import Mapping, Set
from pathlib import Path

from salticid.store import folder
from salticid.store.folder import storage_errors

StrPath = str | os.PathLike[str]


def default_path() -> Path:
    return Path(os.environ.get("SALTICID_COLLECTION") or "collection")


def refuse_others(options: Mapping[str, object], known: Set[str]) -> None:
    """Raise TypeError for an unknown keyword, which Python does not do for `**options`."""
    if unknown := options.keys() - known:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")


class Base:
    """Holds the path, and refuses a folder that is no collection."""

    def __init__(self, path: StrPath | None = None) -> None:
        self.path = default_path() if path is None else Path(path).expanduser()
        with storage_errors(self.path):
            folder.check(self.path, must_exist=False)
