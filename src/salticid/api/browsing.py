"""Reading single things out of a collection, for `serve` and `mcp`."""

from pathlib import Path
from typing import Literal, NamedTuple

from salticid.core.errors import SalticidError
from salticid.core.url import typed_url, url_key
from salticid.crawlers.databases.export import FormRecord, form_record
from salticid.crawlers.databases.store import Forms
from salticid.crawlers.forum.store.reading import (
    BoardRow,
    ForumReader,
    ForumRow,
    PostRow,
    ThreadRow,
)
from salticid.store import listings
from salticid.store.folder import check, reading
from salticid.store.listings import Holdings, ListedPage
from salticid.store.marks import Marks
from salticid.store.pages import PageRow
from salticid.store.records import Records
from salticid.store.urls import Urls, commands_that_met

PageOrder = Literal["newest", "relevance"]


class NotFoundError(SalticidError):
    """The collection holds no such thing."""


class Conversation(NamedTuple):
    thread: ThreadRow
    posts: list[PostRow]


class Browser:
    """Where there is no collection yet, every list is empty and nothing is found."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def exists(self) -> bool:
        try:
            check(self._folder, must_exist=True)
        except SalticidError:
            check(self._folder, must_exist=False)  # any other fault is one to tell
            return False
        return True

    def holdings(self) -> Holdings:
        if not self.exists():
            return Holdings()
        with reading(self._folder) as store:
            return Holdings(
                store.topic,
                store.pages.count(),
                ForumReader(store.db).count_posts(),
                Forms(store.db).count_databases_with_gone(),
                Records(store.db).count() + Records(store.db).count_of_crawlers(),
            )

    def edition(self) -> tuple[int, int]:
        """It differs after anything has been fetched or imported."""
        with reading(self._folder) as store:
            return store.pages.last_change(), store.runs.count_requests()

    def commands_run(self) -> list[str]:
        """The latest first."""
        if not self.exists():
            return []
        with reading(self._folder) as store:
            return listings.commands_run(store.db)

    def pages(self, order: PageOrder, limit: int, offset: int) -> list[ListedPage]:
        if not self.exists():
            return []
        with reading(self._folder) as store:
            return listings.pages(store.db, order == "relevance", limit, offset)

    def page(self, number: int) -> PageRow:
        if self.exists():
            with reading(self._folder) as store:
                if page := store.pages.by_id(number):
                    return page
        raise NotFoundError(f"there is no stored page {number}")

    def page_at(self, url: str) -> PageRow:
        """It follows the redirects that a crawl met."""
        key = url_key(url if url.startswith("file:") else typed_url(url))
        if self.exists():
            with reading(self._folder) as store:
                commands = commands_that_met(store.db, key)
                ends = (Urls(store.db, command).destination(key) for command in commands)
                for each in (key, *(end.candidate.key for end in ends if end)):
                    if page := store.pages.by_key(each):
                        return page
        raise NotFoundError(f"{url} is not a stored page; crawl it first")

    def mark_on(self, url: str) -> bool | None:
        """Whether the page was marked relevant. None if it has no mark."""
        with reading(self._folder) as store:
            marks = [] if store.topic is None else Marks(self._folder, store.topic).since()
        return {mark.key: mark.relevant for mark in marks}.get(url_key(url))

    def forums(self) -> list[ForumRow]:
        if not self.exists():
            return []
        with reading(self._folder) as store:
            return ForumReader(store.db).forums()

    def boards(self, forum: int) -> list[BoardRow]:
        if not self.exists():
            return []
        with reading(self._folder) as store:
            return ForumReader(store.db).boards(forum)

    def threads(
        self, forum: int | None, board: int | None, limit: int, offset: int
    ) -> list[ThreadRow]:
        if not self.exists():
            return []
        with reading(self._folder) as store:
            return list(ForumReader(store.db).threads(forum, board, None, limit, offset))

    def conversation(self, thread: int, limit: int, offset: int) -> Conversation:
        if self.exists():
            with reading(self._folder) as store:
                reader = ForumReader(store.db)
                if row := reader.thread(thread):
                    return Conversation(row, list(reader.posts(thread, limit, offset)))
        raise NotFoundError(f"there is no thread {thread}")

    def place_of(self, post: int) -> tuple[int, int]:
        """Its thread, and how many posts come before it there."""
        if self.exists():
            with reading(self._folder) as store:
                if place := ForumReader(store.db).locate_post(post):
                    return place
        raise NotFoundError(f"there is no post {post}")

    def form(self, number: int) -> FormRecord:
        """As `export forms` gives it."""
        if self.exists():
            with reading(self._folder) as store:
                if form := Forms(store.db).get(number):
                    return form_record(form)
        raise NotFoundError(f"there is no form {number}")
