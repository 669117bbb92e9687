"""A collection made ready for searching: its index is brought up to date, or mended, first."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import TypeVar

from salticid.core.errors import BusyError, SalticidError
from salticid.core.log import notify
from salticid.search.engine import SearchEngine
from salticid.search.index import DamagedIndexError, words_path
from salticid.search.indexer import Indexer
from salticid.search.library import Library
from salticid.store.folder import is_being_written, reading, writing

Result = TypeVar("Result")

_MOST_DESKS = 4
_desks: dict[Path, "Desk"] = {}
_desks_lock = Lock()


class Desk:
    def __init__(self, folder: Path) -> None:
        self.engine = SearchEngine(folder, notify)
        self._folder = folder
        self._repairs = Lock()

    def consult(self, work: Callable[[Library], Result]) -> Result:
        try:
            with reading(self._folder) as store, self.engine.library(store) as library:
                is_behind = library.snapshot.changes != library.documents.last_changes()
                # A writer keeps the index up itself.
                if not is_behind or is_being_written(self._folder):
                    return work(library)
            with suppress(SalticidError):  # a read-only collection answers from what it has
                self._repair(anew=False)
        except DamagedIndexError:
            self._repair(anew=True)
        try:
            with reading(self._folder) as store, self.engine.library(store) as library:
                return work(library)
        except DamagedIndexError as error:
            raise SalticidError(
                f"the index of {self._folder} cannot be read ({error}); "
                "run `index` with --rebuild when nothing else is writing there"
            ) from error

    def _repair(self, anew: bool) -> None:
        with self._repairs, suppress(BusyError), writing(self._folder) as store:
            if anew:
                notify("The search index is missing or damaged, and is being made anew.")
                self.engine.unload()  # Windows cannot delete the files of an index that is loaded
                shutil.rmtree(words_path(self._folder), ignore_errors=True)
            with Indexer(store) as indexer:
                indexer.follow()


def desk_at(folder: Path) -> Desk:
    """One for each of the few collections that this process searched last."""
    with _desks_lock:
        _desks[folder] = _desks.pop(folder) if folder in _desks else Desk(folder)
        if len(_desks) > _MOST_DESKS:
            del _desks[next(iter(_desks))]
        return _desks[folder]


def release(folder: Path) -> None:
    with _desks_lock:
        _desks.pop(folder, None)
