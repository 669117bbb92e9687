"""Look up pages, threads and forms in a collection, for `serve` and `mcp`."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

from salticid.core.completeness import Completeness
from salticid.core.errors import SalticidError
from salticid.core.page import Heading
from salticid.core.url import typed_url, url_key
from salticid.crawlers.databases.export import FormRecord, form_record
from salticid.crawlers.databases.store import Forms
from salticid.crawlers.forum.shortfalls import forum_completeness, thread_gaps
from salticid.crawlers.forum.store.forums import saved_sites
from salticid.crawlers.forum.store.reading import (
    BoardRow,
    ForumReader,
    ForumRow,
    PostRow,
    ThreadRow,
)
from salticid.crawlers.registry import export_named
from salticid.export.stored import stored_markdown, stored_section
from salticid.export.writer import write_export
from salticid.reports.changes import refreshes
from salticid.store.folder import Store, check, is_being_written, reading
from salticid.store.marks import Marks
from salticid.store.pages import PageFilter, PageListing, PageRow
from salticid.store.records import Records, RecordTable
from salticid.store.runs import RunRow
from salticid.store.urls import (
    Unfetched,
    UnfetchedUrl,
    Urls,
    commands_that_met,
    count_queued,
    count_reasons,
    unfetched_urls,
)

PageOrder = Literal["newest", "relevance"]

_Found = TypeVar("_Found")


class NotFoundError(SalticidError):
    """The collection holds no such thing."""


class CollectionSummary(NamedTuple):
    """A collection's topic and its main counts, which are quicker to get than `status`."""

    topic: str | None = None
    has_relevance: bool = False
    pages: int = 0
    posts: int = 0
    databases: int = 0
    records: int = 0
    """Harvested through forms. The rows of users' crawlers are not counted."""


class Activity(NamedTuple):
    """The counts of `status` that a crawl moves, and its latest run."""

    run: RunRow
    is_running: bool
    pages: int
    relevant: int | None
    queued: int
    failed: int


class CollectionReader:
    """Reads a collection. If there is none yet, every list is empty and nothing is found."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def exists(self) -> bool:
        try:
            check(self._folder, must_exist=True)
        except SalticidError:
            check(self._folder, must_exist=False)  # any other fault is raised
            return False
        return True

    def summary(self) -> CollectionSummary:
        if not self.exists():
            return CollectionSummary()
        with reading(self._folder) as store:
            return CollectionSummary(
                store.topic,
                store.has_relevance,
                store.pages.count(),
                ForumReader(store.db).count_posts(),
                Forms(store.db).count_databases_with_gone(),
                Records(store.db).count(),
            )

    def activity(self) -> Activity | None:
        """None before the first run."""
        if not self.exists():
            return None
        with reading(self._folder) as store:
            run = store.runs.last()
            return run and Activity(
                run,
                run.stop_reason is None and is_being_written(self._folder),
                store.pages.count(),
                store.pages.count_relevant() if store.has_relevance else None,
                count_queued(store.db),
                sum(count_reasons(store.db, "failed").values()),
            )

    def reasons(self, state: Unfetched) -> dict[str, int]:
        return dict(self._list(lambda store: count_reasons(store.db, state).items()))

    def unfetched(
        self, state: Unfetched, reason: str | None, limit: int, offset: int
    ) -> list[UnfetchedUrl]:
        return self._list(lambda store: unfetched_urls(store.db, state, reason, limit, offset))

    def revision(self) -> tuple[int, int]:
        """A value that changes whenever anything is fetched or imported."""
        with reading(self._folder) as store:
            return store.pages.last_change(), store.runs.count_requests()

    def refreshes(self) -> list[RunRow]:
        return self._list(refreshes)

    def commands_run(self) -> list[str]:
        return self._list(lambda store: store.runs.commands())

    def pages(
        self, order: PageOrder, limit: int, offset: int, relevant: bool = False
    ) -> list[PageListing]:
        best_first = order == "relevance"
        return self._list(lambda store: store.pages.listing(best_first, limit, offset, relevant))

    def page(self, number: int) -> PageRow:
        return self._one(f"stored page {number}", lambda store: store.pages.by_id(number))

    def page_at(self, url: str) -> PageRow:
        """The page at a URL, or at the end of the redirects that a crawl met there."""
        key = url_key(url.partition("#")[0] if url.startswith("file:") else typed_url(url))
        if self.exists():
            with reading(self._folder) as store:
                commands = commands_that_met(store.db, key)
                ends = (Urls(store.db, command).destination(key) for command in commands)
                for each in (key, *(end.candidate.key for end in ends if end)):
                    if page := store.pages.by_key(each):
                        return page
        raise NotFoundError(f"{url} is not a stored page; crawl it first")

    def outline(self, page: int) -> list[Heading]:
        return self._list(lambda store: store.pages.outline(page))

    def markdown(self, page: PageRow, anchor: str = "") -> str | None:
        """That of the whole page, or of the part that an anchor names. None if it has no such."""
        with reading(self._folder) as store:
            return stored_section(store, page, anchor) if anchor else stored_markdown(store, page)

    def mark_on(self, url: str) -> bool | None:
        """Whether the page was marked relevant. None if it has no mark."""
        with reading(self._folder) as store:
            marks = [] if store.topic is None else Marks(self._folder, store.topic).since()
        return {mark.key: mark.relevant for mark in marks}.get(url_key(url))

    def forums(self) -> list[ForumRow]:
        return self._list(lambda store: ForumReader(store.db).forums())

    def boards(self, forum: int) -> list[BoardRow]:
        return self._list(lambda store: ForumReader(store.db).boards(forum))

    def forum_coverage(self, forum: int) -> tuple[Completeness, str]:
        """What is missing of a forum, and the boards and days that it is limited to."""
        with reading(self._folder) as store:
            site = saved_sites(store.db)[forum]
            return forum_completeness(store.db, forum, site), site.selection.describe()

    def thread_gaps(self, thread: ThreadRow) -> list[str]:
        with reading(self._folder) as store:
            site = saved_sites(store.db)[thread.forum]
            return list(thread_gaps(store.db, thread.forum, site, thread.id))

    def threads(
        self, forum: int | None, board: int | None, limit: int, offset: int
    ) -> list[ThreadRow]:
        return self._list(
            lambda store: ForumReader(store.db).threads(forum, board, None, limit, offset)
        )

    def thread_with_posts(
        self, thread: int, limit: int, offset: int
    ) -> tuple[ThreadRow, list[PostRow]]:
        row = self._one(f"thread {thread}", lambda store: ForumReader(store.db).thread(thread))
        return row, self._list(lambda store: ForumReader(store.db).posts(thread, limit, offset))

    def locate_post(self, post: int) -> tuple[int, int]:
        """A post's thread, and how many posts come before it there."""
        return self._one(f"post {post}", lambda store: ForumReader(store.db).locate_post(post))

    def crawlers(self) -> dict[str, int]:
        return dict(self._list(lambda store: Records(store.db).crawlers().items()))

    def table(
        self, source: int | str, order: str | None, descending: bool, limit: int, offset: int
    ) -> RecordTable:
        def read(store: Store) -> RecordTable | None:
            table = Records(store.db).table(source, order, descending, limit, offset)
            return table if table.count or isinstance(source, int) else None

        return self._one(f"table called {source!r}", read)

    def write_table(self, source: int | str, path: Path) -> None:
        """One form's or one crawler's records, as CSV."""
        export = export_named("records")

        def records(store: Store, wanted: PageFilter) -> Iterator[Any]:
            every = export.records(store, wanted)
            return (each for each in every if source == (each["form_id"] or each["crawler"]))

        with reading(self._folder) as store:
            write_export(store, export._replace(records=records), PageFilter(), path, "csv")

    def form(self, number: int) -> FormRecord:
        return form_record(self._one(f"form {number}", lambda store: Forms(store.db).get(number)))

    def _list(self, read: Callable[[Store], Iterable[_Found]]) -> list[_Found]:
        if not self.exists():
            return []
        with reading(self._folder) as store:
            return list(read(store))

    def _one(self, name: str, read: Callable[[Store], _Found | None]) -> _Found:
        if self.exists():
            with reading(self._folder) as store:
                if found := read(store):
                    return found
        raise NotFoundError(f"there is no {name}")
