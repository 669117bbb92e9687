"""What every part of `Collection` stands on."""

import logging
import os
from pathlib import Path

from salticid.store import folder
from salticid.store.faults import storage_faults

StrPath = str | os.PathLike[str]

# Without a handler, Python prints warnings to standard error, so a download is never silent.
notify = logging.getLogger("salticid").warning


def default_path() -> Path:
    return Path(os.environ.get("SALTICID_COLLECTION") or "collection")


class Base:
    def __init__(self, path: StrPath | None = None) -> None:
        self.path = default_path() if path is None else Path(path).expanduser()
        with storage_faults(self.path):
            folder.check(self.path, must_exist=False)
