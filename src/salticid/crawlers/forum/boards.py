"""Reading a list of boards or threads.

Its rows are checked against the URL patterns. In a refresh, they also tell what has changed.
"""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace
from xxhash import xxh32_intdigest

from salticid.core.crawl import Candidate
from salticid.core.url import canonical
from salticid.crawlers.forum.extraction.model import Row, Totals
from salticid.crawlers.forum.identify import better_title, trail_above
from salticid.crawlers.forum.model import GUESSED, Activity, ForumPageData, ForumRequest, Role
from salticid.crawlers.forum.page_queue import (
    ALL_TIME,
    OUTSIDE,
    REPEATED,
    SECONDARY_LISTS,
    ForumResult,
    ForumState,
    replaces_guess,
    url_status,
)
from salticid.crawlers.forum.selection import TIME_ZONE_SLACK
from salticid.crawlers.forum.site import ForumSite
from salticid.crawlers.forum.store.forums import ForumPage, StoredBoard, StoredThread, fetched_at
from salticid.crawlers.forum.url_patterns import fields_of, session_parts, shape_of

_BOARD_TOPIC_WEIGHT = 0.3
_LAST_ROWS = 2


class ListItem(NamedTuple):
    """A board or thread that a list leads to."""

    role: Role
    url: str
    title: str
    link_type: str = ""
    activity: Activity | None = None
    """None if it has no row of its own."""
    is_sticky: bool = False
    board_url: str | None = None
    """The URL of the board that its row puts it in, where that is not the list itself."""


class BoardReader:
    """Reads one page of a list: names its board, and queues its boards, threads and next page."""

    def __init__(self, state: ForumState) -> None:
        self._state = state
        self._site, self._repo = state.site, state.repo
        self._queue, self._pages = state.queue, state.pages
        self._placed_threads = 0
        """The threads that a row has given a board, where they had none."""

    def read(self, response: ForumResult, board: StoredBoard) -> None:
        request, data = response.request, response.data
        if self._request_all_time(response):
            return
        if board.name is None and request.number == 1:
            self._learn_from_entry(data)
        items = self._items(data)
        keys = sorted(self._site.key(item.role, item.url) for item in items if item.activity)
        rows = xxh32_intdigest("\n".join(keys).encode(errors="replace"))
        if request.number > 1:
            is_new = bool(keys) and rows not in (request.previous_rows, request.first_rows)
        else:
            is_new = board.name is None or self._name_board(data, board, items)
        if is_new:
            self._state.accept(response)
            self._follow(response, board, items, rows)
        else:
            self._state.reject(request, data.url, REPEATED)

    def _request_all_time(self, response: ForumResult) -> bool:
        """If a list shows only recent threads, queue the full one. Returns whether it did."""
        request, url = response.request, response.data.all_time_url
        if url is None:
            return False
        has_failed = url_status(self._state.context, url, self._site.round).state == "failed"
        if has_failed or request.link_type == ALL_TIME or self._site.avoids(ALL_TIME):
            self._site.hides_old_threads = True
            return False
        self._state.accept(response)
        self._queue.add_again(url, replace(request, link_type=ALL_TIME), response.candidate)
        return True

    def _learn_from_entry(self, data: ForumPageData) -> None:
        sessions = session_parts((link.url for link in data.links), [row.url for row in data.rows])
        for role, parts in self._site.ignored.items():
            if not sessions <= parts:
                parts |= sessions
                self._repo.rekey(role)
        if self._site.is_entry(data.url):
            self._site.totals = _totals(data)

    def _items(self, data: ForumPageData) -> list[ListItem]:
        """Boards first, and each URL once. What is known of a URL outweighs how it is listed."""
        site, host = self._site, fields_of(data.url).host
        items: dict[tuple[Role, str], ListItem] = {}
        for item in (*_from_rows(site, data), *_from_links(site, data)):
            if site.role_of(item.url) is None and (role := self._known_role(item.url)):
                item = item._replace(role=role, link_type="")
            is_elsewhere = fields_of(item.url).host != host or site.is_entry(item.url)
            # A header with counts reads as a row, but no thread lies above its own list.
            is_above = item.role == "thread" and data.url.startswith(f"{item.url.rstrip('/')}/")
            if not (is_elsewhere or is_above or site.avoids(item.link_type)):
                items.setdefault((item.role, site.key(item.role, item.url)), item)
        return sorted(items.values(), key=lambda item: item.role)

    def _known_role(self, url: str) -> Role | None:
        thread = self._repo.thread_at(url)
        if thread and self._pages.last_of_thread(thread.id):
            return "thread"
        board = self._repo.board_at(url)
        page = board and self._pages.get("index", board.id)
        return "index" if page and page.state != "useless" else None

    def _name_board(self, data: ForumPageData, board: StoredBoard, items: list[ListItem]) -> bool:
        """Store a board's name and path. Returns False if it is a duplicate of another board."""
        board.name = better_title(board.name or "", data)
        if trail := trail_above(self._site, data, board.name):
            board.path = [crumb.text for crumb in trail]
        for other in self._repo.boards_named(board.name):
            if other.id == board.id:
                continue
            if other.path == board.path and self._has_moved(other, board):
                self._repo.replace_board(other, board)
            elif self._is_duplicate(board, other, items):
                self._state.learn_from_duplicate("index", other.url, board.url)
                return False
        self._repo.save_board(board)
        return True

    def _has_moved(self, old: StoredBoard, new: StoredBoard) -> bool:
        """Whether a list now has a row for the new URL, and this round has not read the old one."""
        page = self._pages.get("index", old.id)
        return bool(new.activity and page and page.round < self._site.round and old.id < new.id)

    def _is_duplicate(self, board: StoredBoard, other: StoredBoard, items: list[ListItem]) -> bool:
        """Whether a board lists nothing new, and shares its threads or its path with `other`."""
        rows = [item for item in items if item.activity]
        boards = [self._repo.board_at(item.url) for item in rows if item.role == "index"]
        threads = [self._repo.thread_at(item.url) for item in rows if item.role == "thread"]
        if not (all(boards) and all(threads)):
            return False
        owners = {thread.board for thread in threads if thread}
        return other.id in owners if owners else other.path == board.path

    def _follow(
        self, response: ForumResult, board: StoredBoard, items: list[ListItem], rows: int
    ) -> None:
        site, request, source = self._site, response.request, response.candidate
        scores = self._state.scorer.score_titles([item.title for item in items])
        placed_before = self._placed_threads
        threads: list[tuple[ListItem, bool]] = []
        is_selected = self._is_selected(board)
        for item, score in zip(items, scores, strict=True):
            if item.role == "index":
                self._follow_board(item, score, board, source)
            elif is_selected:
                score += _BOARD_TOPIC_WEIGHT * (request.topic_score - score)
                threads.append((item, self._follow_thread(item, score, board, source)))
        lists_threads = any(item.activity for item in items if item.role == "thread")
        if lists_threads and not is_selected:
            return
        is_main_list = not request.is_secondary
        if request.is_secondary:
            has_news = self._placed_threads > placed_before
            if request.number == 1 and lists_threads:
                site.record(SECONDARY_LISTS, has_news)
            if lists_threads and not has_news:
                return
            request = replace(request, is_secondary=False)
        elif board.name is None and request.number == 1 and not site.is_flat:
            request = replace(request, is_secondary=lists_threads)
        stops_early = site.mode == "refresh" or (site.selection.since and site.trusts_row_dates)
        if is_main_list and not (stops_early or request.is_secondary):
            listed = sum(item.activity is not None for item, _ in threads)
            site.learn_list_end(request, response.data, listed)
        if not stops_early or _next_page_may_have_changes(threads):
            score = (request.topic_score + max(scores, default=0.0)) / 2
            first = request.first_rows or rows
            request = replace(request, topic_score=score, previous_rows=rows, first_rows=first)
            self._state.queue_next_page(response, request)

    def _follow_board(
        self, item: ListItem, score: float, listed_in: StoredBoard, source: Candidate | None
    ) -> None:
        site, forum = self._site, self._state.forum
        board = self._repo.get_or_add_board(item.url, item.title, self._parent(item, listed_in))
        page, is_selected = self._pages.get("index", board.id), self._is_selected(board)
        if self._is_ruled_out(page, item):
            return
        is_changed = _board_changed(board.activity, item.activity)
        if item.activity and board.parent == listed_in.id and board.activity != item.activity:
            board.activity = item.activity
            self._repo.save_board(board)
        is_current = site.mode == "refresh" and page and page.state == "read" and not is_changed
        # A board's row need not count what happens in its sub-boards.
        if not is_current or self._repo.has_sub_boards(board.id):
            is_secondary = site.is_flat and not site.selection.limits_boards
            request = ForumRequest(forum, "index", board.id, 1, item.link_type, is_secondary, score)
            request = replace(request, may_be_outside=not is_selected)
            self._queue.add(item.url, request, source, item.title)

    def _is_selected(self, board: StoredBoard) -> bool:
        selection = self._site.selection
        self._site.found_boards |= selection.names_for(board.full_path)
        return selection.has_board(board.full_path)

    def _follow_thread(
        self, item: ListItem, score: float, listed_in: StoredBoard, source: Candidate | None
    ) -> bool:
        """Queue a thread if it is new or changed, and return whether it is."""
        site, forum = self._site, self._state.forum
        thread = self._repo.get_or_add_thread(item.url, item.title)
        first, last = self._pages.get("thread", thread.id), self._pages.last_of_thread(thread.id)
        old_activity = thread.activity
        if first and replaces_guess(first, item.link_type):
            thread.url = site.public_url(item.url)
        is_comparable = self._update_thread(thread, item, listed_in)
        is_old = site.selection.is_long_before(item.activity.date if item.activity else None)
        if self._is_ruled_out(first, item) or (is_old and site.trusts_row_dates):
            return False
        if site.mode != "refresh" or last is None or last.response is None:
            request = ForumRequest(forum, "thread", thread.id, 1, item.link_type, topic_score=score)
            request = replace(request, may_be_outside=is_old and last is None)
            self._queue.add(item.url, request, source, item.title)
            return True
        if last.round == site.round:
            return True
        if item.activity is None or not is_comparable:
            return False
        last_read = fetched_at(self._state.context.store.db, last.response)
        if old_activity and not _thread_changed(site, old_activity, item.activity, last_read):
            return False
        request = replace(last.request, topic_score=score, fallback_url=None)
        self._queue.add(last.url, request, source, item.title)
        return True

    def _is_ruled_out(self, page: ForumPage | None, item: ListItem) -> bool:
        if page is None or page.reason == OUTSIDE or self._site.mode == "full":
            return False
        return page.state == "useless" and not replaces_guess(page, item.link_type)

    def _update_thread(self, thread: StoredThread, item: ListItem, listed_in: StoredBoard) -> bool:
        """Store a thread's board and activity. Returns False if its activity is taken from lists of
        another sort, and so cannot be compared with this row's."""
        current, board = self._repo.board(thread.board), self._parent(item, listed_in)
        has_no_board = current is None or current.name is None
        is_first_row = thread.activity in (None, Activity()) and thread.activity != item.activity
        # A board may list the threads of its sub-boards too.
        is_nearer = has_no_board or board.parent == thread.board
        if current is None or (item.activity and board.name and (is_first_row or is_nearer)):
            self._placed_threads += item.activity is not None and has_no_board
            thread.board = board.id
        is_main_list = has_no_board or (listed_in.name is None) == self._site.is_flat
        if item.activity and (is_main_list or is_first_row):
            thread.activity = item.activity
        thread.listed = self._site.round
        self._repo.save_thread(thread)
        return is_main_list

    def _parent(self, item: ListItem, listed_in: StoredBoard) -> StoredBoard:
        named = self._repo.board_at(item.board_url) if item.board_url else None
        return named or listed_in


def _totals(data: ForumPageData) -> Totals:
    """The entry's own totals, or else the sums of its boards' counts."""
    if data.totals.threads or data.totals.posts:
        return data.totals
    counts = [set(row.numbers) for row in data.rows if row.kind == "board"]
    if len(counts) < 2 or not all(0 < len(each) <= 2 for each in counts):
        return Totals()
    threads, posts = sum(map(min, counts)), sum(map(max, counts))
    return Totals(threads, posts) if threads < posts else Totals()


def _from_rows(site: ForumSite, data: ForumPageData) -> Iterator[ListItem]:
    counted = {row.table for row in data.rows if row.numbers}
    has_counts = sum(row.table in counted for row in data.rows) > 1
    for row in data.rows:
        item = _from_row(site, row)
        if has_counts and row.table not in counted and item.role == "thread" and item.link_type:
            # A box of latest posts. Their threads are most likely listed under other URLs.
            item = item._replace(link_type=GUESSED + item.link_type, activity=None)
        is_board = item.role == "index"
        has_sub_boards = is_board and item.activity and item.activity.numbers
        boards = [
            link
            for link in row.links
            if link.text and link.role not in ("user", "page", "last_post")
            if site.role_of(link.url) == "index" or (link.role == "board" and has_sub_boards)
        ]
        yield item._replace(board_url=boards[0].url) if boards and not is_board else item
        parent = item.url if is_board else None
        for link in boards:
            link_type = _link_type(site, "index", link.url)
            yield ListItem("index", link.url, link.text, link_type, board_url=parent)


def _from_row(site: ForumSite, row: Row) -> ListItem:
    url, title = row.url, row.title
    if row.kind == "thread" and not site.pattern("thread").fits(url):
        # The link that was taken for its title may be a label's, or its author's.
        others = (link for link in row.links if link.role == "other" and link.text)
        if fitting := next((link for link in others if site.role_of(link.url) == "thread"), None):
            url, title = fitting.url, fitting.text
    role = site.role_of(url) or ("thread" if row.kind == "thread" else "index")
    last_post = next((canonical(link.url) for link in row.links if link.role == "last_post"), None)
    activity = Activity(tuple(row.numbers), row.date, last_post and site.public_url(last_post))
    return ListItem(role, url, title, _link_type(site, role, url), activity, row.sticky)


def _from_links(site: ForumSite, data: ForumPageData) -> Iterator[ListItem]:
    """The links that fit a pattern, though they were not seen as rows."""
    explained = {data.url, *(row.url for row in data.rows), *(crumb.url for crumb in data.crumbs)}
    explained.update(link.url for link in data.pager.links)
    for row in data.rows:
        roles = ("user", "page", "last_post") if site.role_of(row.url) else ("user", "page")
        explained.update(link.url for link in row.links if link.role in roles)
    has_rows = any(site.pattern("thread").fits(row.url) for row in data.rows)
    has_boards = any(site.role_of(row.url) == "index" for row in data.rows)
    for link in data.links:
        if link.url in explained or not link.text:
            continue
        role = "thread" if site.pattern("thread").fits(link.url) else site.role_of(link.url)
        if role == "index" or (role and (link.in_main or not has_rows)):
            # On a list in which no rows were seen, these links are all there is.
            activity = Activity() if role == "thread" and not (has_rows or has_boards) else None
            link_type = f"{GUESSED}{role} {shape_of(link.url)}"
            yield ListItem(role, link.url, link.text, link_type, activity)


def _link_type(site: ForumSite, role: Role, url: str) -> str:
    return "" if site.pattern(role).fits(url) else f"{role} {shape_of(url)}"


def _thread_changed(site: ForumSite, old: Activity, new: Activity, last_read: str) -> bool:
    """Whether a row shows a new post. Views, and dates such as "2 years ago", change without."""
    if old.last_post != new.last_post:
        return True
    counts = site.post_count(old), site.post_count(new)
    if None in counts:
        if new.date or new.last_post:
            return old.date != new.date
        return not new.numbers or old.numbers != new.numbers
    earliest = (date.fromisoformat(last_read[:10]) - TIME_ZONE_SLACK).isoformat()
    return counts[0] != counts[1] or (old.date != new.date and (new.date or "") >= earliest)


def _board_changed(old: Activity | None, new: Activity | None) -> bool:
    if old != new or new is None or not new.numbers:
        return True
    # Counts alone may be rounded, unless they are 0.
    return any(new.numbers) and not (new.date or new.last_post)


def _next_page_may_have_changes(threads: Sequence[tuple[ListItem, bool]]) -> bool:
    """Whether a list's next page is worth reading, given which of its threads have changed."""
    ordinary = [(row, changed) for row, changed in threads if row.activity and not row.is_sticky]
    if not ordinary or any(changed for _, changed in ordinary[-_LAST_ROWS:]):
        return True
    # Stickies that are not marked so stand at the top.
    dates = [row.activity.date for row, _ in ordinary if row.activity and row.activity.date]
    steps = list(pairwise(dates[len(dates) // 3 :]))
    is_by_activity = sum(later > earlier for earlier, later in steps) <= len(steps) // 8
    return not (dates and is_by_activity)
