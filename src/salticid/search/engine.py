"""The search engine of a collection, which keeps its index loaded and up to date."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Lock, RLock
from typing import TypeVar

from xxhash import xxh3_128_hexdigest

from salticid.core.blas import one_thread
from salticid.core.errors import SalticidError, notify
from salticid.core.version import __version__
from salticid.search.documents import Documents
from salticid.search.hits import HitList, find_hits
from salticid.search.index import (
    DamagedIndexError,
    IndexReader,
    as_damage_errors,
    words_path,
)
from salticid.search.indexer import index_lock, index_words
from salticid.search.professions import ProfessionModel, model_profession
from salticid.search.ranking import UserProfile
from salticid.search.results import SearchRequest
from salticid.search.searcher import Features, Searcher
from salticid.search.subjects import Subject
from salticid.store.folder import is_being_written, reading, storage_errors

Result = TypeVar("Result")

_CACHED_PROFESSIONS = 100
_CACHED_ENGINES = 8
_ANSWER_FORMAT = 2
_WORTH_A_NOTICE = 1000
_engines: dict[Path, "SearchEngine"] = {}
_engines_lock = Lock()


class SearchEngine:
    """One collection's loaded index. Any thread may call it; searches take turns."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._search_lock = RLock()
        self._repair_lock = Lock()
        self._index: IndexReader | None = None
        self._features: Features | None = None
        self._professions: dict[str, ProfessionModel] = {}

    def with_searcher(self, work: Callable[[Searcher], Result]) -> Result:
        """Call `work` on the newest index, after updating or rebuilding that if need be."""
        try:
            with self._searcher() as searcher:
                if searcher.index.changes == searcher.documents.last_changes():
                    return work(searcher)
            self._catch_up()
        except DamagedIndexError:
            self._repair()
        try:
            with self._searcher() as searcher:
                return work(searcher)
        except DamagedIndexError as error:
            raise SalticidError(
                f"the index of {self._folder} cannot be read ({error}); "
                "run `index` with --rebuild when nothing else is writing there"
            ) from error

    def find(
        self, request: SearchRequest, searcher: Searcher, subjects: Sequence[Subject] = ()
    ) -> HitList:
        """Rank the documents for the request's query, profession and clicks."""
        profile = UserProfile()
        if request.profession:
            profile.profession = self.profession(request.profession, searcher)
        if request.clicks:
            profile.interests = searcher.vectors_by_number([n for _, n in request.clicks])
            text = request.text.lower()
            profile.opened = frozenset(n for query, n in request.clicks if query.lower() == text)
        return find_hits(request, profile, searcher, subjects)

    def profession(self, profession: str, searcher: Searcher) -> ProfessionModel:
        if profession not in self._professions:
            if len(self._professions) >= _CACHED_PROFESSIONS:
                self._professions.clear()
            self._professions[profession] = model_profession(profession, searcher)
        return self._professions[profession]

    @contextmanager
    def _searcher(self) -> Iterator[Searcher]:
        """Reloads whatever has changed. Raises DamagedIndexError if the index cannot be read."""
        with reading(self._folder) as store, self._search_lock, one_thread(), as_damage_errors():
            if not (self._index and self._index.is_current(store)):
                self._index = IndexReader(store)
                self._professions.clear()
            if not (self._features and self._features.is_current()):
                self._features = Features(self._folder)
                self._professions.clear()
            yield Searcher(Documents(store.db), self._index, self._features)

    def _catch_up(self) -> None:
        try:
            with self._repair_lock:
                index_words(self._folder, _announce)
        except SalticidError as error:  # such as a full disk
            notify(f"The newest documents are not searched: {error}")

    def _repair(self) -> None:
        with self._repair_lock:
            with self._search_lock:  # Windows cannot delete the files of a loaded index
                self._index = self._features = None
            # A crawl that has only just begun has made none.
            if not is_being_written(self._folder):
                notify("The search index is missing or damaged, and is being made anew.")
            with storage_errors(self._folder), index_lock(self._folder):
                shutil.rmtree(words_path(self._folder), ignore_errors=True)
            index_words(self._folder, _announce)


def _announce(done: int, total: int) -> None:
    if not done and total >= _WORTH_A_NOTICE:
        notify(f"Indexing the words of {total:,} new documents first.")


def engine_for(folder: Path) -> SearchEngine:
    """The collection's engine. Those of the last few collections searched stay loaded."""
    folder = folder.absolute()
    with _engines_lock:
        _engines[folder] = _engines.pop(folder) if folder in _engines else SearchEngine(folder)
        if len(_engines) > _CACHED_ENGINES:
            del _engines[next(iter(_engines))]
        return _engines[folder]


def release(folder: Path) -> None:
    """Drop the collection's engine, and so its loaded index."""
    with _engines_lock:
        _engines.pop(folder.absolute(), None)


def cache_key(request: SearchRequest, searcher: Searcher) -> tuple[str, str]:
    """Digests of what a hit list depends on: the options, and what changes by itself."""
    options = _ANSWER_FORMAT, request.depth, request.profession, request.personal, request.exact
    index = searcher.index
    state = __version__, index.changes, hash(index.hidden), searcher.features.version
    return _digest(options), _digest((request.clicks, state))


def _digest(value: object) -> str:
    return xxh3_128_hexdigest(repr(value).encode())
