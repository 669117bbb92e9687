"""`Collection.search`, its history, and `Collection.index`."""

from collections.abc import Callable, Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack, cast

from salticid.api.options import Base, CrawlOptions, StrPath, paths_of, refuse_others
from salticid.core.errors import UsageError, notify
from salticid.search.results import Hit, Results
from salticid.store.folder import check, check_writable, storage_errors
from salticid.types import HistoryEntry

if TYPE_CHECKING:
    from salticid.api.user_search import UserSearch


class SearchOptions(CrawlOptions, total=False):
    personal: bool
    """False leaves out the profession, and the results that were opened before."""
    exact: bool
    subject: str | None
    also: StrPath | Iterable[StrPath]
    """Other collections to search with this one. Each hit then names its `collection`."""
    live: bool
    """Crawl for the query too. A crawl's options, and the two below, go only with this."""
    provider: str | None
    on_update: Callable[[Results], None] | None
    """Called with each better list."""


class Searching(Base):
    """The part of `Collection` that searches and indexes."""

    def search(
        self,
        query: str,
        profession: str | None = None,
        limit: int = 10,
        **options: Unpack[SearchOptions],
    ) -> list[Hit]:
        """The best pages, posts, forms and records for a query. Any text is a valid one.

        The profession, by default the saved one, picks the query's sense.
        """
        found = self._results(query, profession, limit, options, has_groups=False)
        for note in found.notes if options.get("live") else ():
            notify(note)
        return list(found.hits)

    def results(
        self,
        query: str,
        profession: str | None = None,
        limit: int = 10,
        **options: Unpack[SearchOptions],
    ) -> Results:
        """The hits of `search`, with their total, groups, related queries and correction."""
        return self._results(query, profession, limit, options, has_groups=True)

    def _results(
        self,
        query: str,
        profession: str | None,
        limit: int,
        options: SearchOptions,
        has_groups: bool,
    ) -> Results:
        refuse_others(options, SearchOptions.__optional_keys__)
        rest: dict[str, Any] = dict(options)
        common = {"profession": profession, "limit": limit, "personal": rest.pop("personal", True)}
        stored_only = {"exact": rest.pop("exact", False), "subject": rest.pop("subject", None)}
        others = paths_of(rest.pop("also", ()))
        if rest.pop("live", False):
            if others:
                raise UsageError("a live search stores what it fetches; give it one collection")
            if any(stored_only.values()):
                raise UsageError("--subject and --exact do not go with --live; search again after")
            return self._user_search().live(query, **common, **rest)
        if rest:
            raise UsageError(f"--{min(rest).replace('_', '-')} is for a live search; add --live")
        common["has_groups"] = has_groups
        if others:
            return self._search_with(others, query, common | stored_only)
        return self._user_search().search(query, **common, **stored_only)

    def _search_with(self, others: list[Path], query: str, options: dict[str, Any]) -> Results:
        """The profession and the history are this collection's."""
        from salticid.search.merging import merge

        options["profession"] = options["profession"] or self.profession() or ""
        answers: dict[str, Results] = {}
        for path in {path.resolve(): path for path in (self.path, *others)}.values():
            user, is_own = Searching(path)._user_search(), not answers
            answers[str(path)] = user.search(query, remember=is_own, **options)
        return merge(answers, options["limit"])

    def profession(self) -> str | None:
        """The saved profession, if there is one."""
        return self._user_search().profession()

    def set_profession(self, profession: str | None) -> None:
        """Save a profession for later searches. None removes it."""
        self._user_search().set_profession(profession)

    def history(self) -> list[HistoryEntry]:
        """Past searches, the newest first: `query`, `times`, `hits` and `searched_at`."""
        return [cast(HistoryEntry, asdict(past)) for past in self._user_search().history()]

    def forget(self, query: str | None = None) -> int:
        """Delete one query from the history, or all. Returns how many were deleted."""
        return self._user_search().forget(query)

    def index(
        self, *, rebuild: bool = False, on_progress: Callable[[str, int, int], None] | None = None
    ) -> int:
        """Finish the slow part of indexing, and return how many documents that took.

        It resumes after an interruption, and may run beside a crawl. `on_progress` gets the
        step (`words`, `links` or `meaning`), how much of it is done, and how much there is.
        """
        from salticid.search.feature_indexer import index_features
        from salticid.search.indexer import index_words

        report = on_progress or (lambda *_: None)

        def report_words(done: int, total: int) -> None:
            if done:
                report("words", done, total)

        if rebuild:
            self.close()  # Windows cannot delete the files of an index that is loaded
        with storage_errors(self.path):
            check(self.path, must_exist=True)
            check_writable(self.path)
            index_words(self.path, report_words, rebuild)
        return index_features(self.path, report)

    def _user_search(self) -> "UserSearch":
        from salticid.api.user_search import UserSearch

        return UserSearch(self)
