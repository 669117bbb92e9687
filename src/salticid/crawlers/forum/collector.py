"""One pass over a forum whose entry is known."""

from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from salticid.core.crawl import FIRST
from salticid.core.fetch import FORBIDDEN, LAPSED, LOGIN, LOGIN_WANTED, MISSING, OTHER_SITE
from salticid.core.text import timestamp
from salticid.core.url import url_key
from salticid.crawlers.forum.boards import BoardReader
from salticid.crawlers.forum.entry_finder import ForumEntry
from salticid.crawlers.forum.extraction.content import keeps_signature
from salticid.crawlers.forum.identify import role_of_page
from salticid.crawlers.forum.model import ExtractMeta, ForumPageData, ForumRequest, Role
from salticid.crawlers.forum.page_queue import (
    ALL_TIME,
    AVOIDED,
    LISTED_ELSEWHERE,
    OUTSIDE,
    REFUSALS,
    REPEATED,
    ForumResult,
    ForumState,
    extract_archived,
)
from salticid.crawlers.forum.selection import Selection
from salticid.crawlers.forum.shortfalls import ForumCounts
from salticid.crawlers.forum.site import Mode
from salticid.crawlers.forum.store.forums import ForumPage, StoredBoard, StoredThread
from salticid.crawlers.forum.threads import ThreadReader
from salticid.crawlers.forum.url_patterns import shape_of
from salticid.engine.refresh import GONE
from salticid.engine.request import Request
from salticid.engine.scope import ACTS, NOT_TEXT

_LOGIN_PROBE = 0
"""The owner of a request that only tests the login."""

_FIRST_PROBE_AFTER = 3
_GONE = (*GONE, MISSING)
_PERMANENT = ("HTTP 4", MISSING, ACTS, NOT_TEXT)
_NO_POSTS = "no posts were found on it"
_NO_THREADS = "no threads were found on it"
_MAX_REREAD = 500


class Collector:
    """Routes each page to the reader of boards or of threads, and decides what a failure means.

    A login page may mean a private board or a lapsed login. After several in a row, a thread that
    was readable before is fetched again to tell which. An empty page or a 403 may be a request to
    slow down, so it is asked for once more.
    """

    def __init__(self, state: ForumState) -> None:
        self.state = state
        self.gone = 0
        """The posts that this run found to be deleted."""
        self._site, self._queue, self._pages = state.site, state.queue, state.pages
        self._boards = BoardReader(state)
        self._threads = ThreadReader(state)
        self._login_pages = 0
        self._signatures_sought: set[int] = set()
        self._next_probe_after = _FIRST_PROBE_AFTER
        self._doubted: dict[tuple[Role, int, int], bool] = {}
        """The pages that may have met a rate limit, and whether each was asked for again."""

    def begin(self, entry: ForumEntry) -> None:
        """Start the first pass over a forum."""
        forum, repo = self.state.forum, self.state.repo
        for role, url in entry.examples:
            self._site.pattern(role).learn(url)
        for url in (page.url for page in (entry.page, *entry.other_lists)):
            is_thread = entry.role == "thread"
            owner = repo.get_or_add_thread(url, "") if is_thread else repo.get_or_add_board(url)
            self._queue.add(url, ForumRequest(forum, entry.role, owner.id))

    def resume(self, selection: Selection) -> None:
        """Go on with the pass that was stopped, or start one: a refresh, or another selection."""
        site, queue, settings = self._site, self._queue, self.state.context.settings
        mode: Mode = "full" if settings.full else "refresh"
        is_new = settings.refresh and (site.is_complete or (settings.full and site.mode != mode))
        if selection != site.selection:
            site.selection, is_new = selection, True
            mode = "full" if settings.full else "first"
        if is_new:
            site.begin_round(self.state.context.run_number, mode)
            if settings.full:
                site.link_stats.clear()
                site.hides_old_threads = False
            for page in self._pages.starting_points():
                queue.add_again(page.url, page.request)
        if settings.retry_failed or is_new:
            queue.retry("failed")
        if settings.retry_failed or settings.http_settings.cookies or site.login_lapsed:
            queue.retry("walled")
        site.login_lapsed = False
        queue.dispatch_all()

    def on_page(self, response: ForumResult) -> None:
        request, url = response.request, response.data.url
        if request.owner == _LOGIN_PROBE:
            return
        if self._pages.was_read_earlier(request, url_key(url)):
            self.state.reject(request, url, REPEATED)
        else:
            self._login_pages = 0
            self._read(response)

    def process_resolved(self) -> None:
        """Handle the queued pages whose URLs were already fetched or given up."""
        while self._queue.resolved:
            request, status = self._queue.resolved.popleft()
            page = self._pages.of(request)
            if page and (page.state != "queued" or page.request.link_type != request.link_type):
                continue
            if data := status.response and self._extract(request, status.response):
                entry = self.state.context.urls.get(url_key(status.url))
                source = entry and replace(entry.candidate, anchor="")
                self.on_page(ForumResult(request, data, status.response, source))
            else:
                self._on_failure(request, status.url, status.reason)

    def on_idle(self) -> None:
        """With nothing left in the queue, find what is still to do, or else end the pass."""
        site, pages = self._site, self._pages
        self._queue.dispatch_all()
        self.process_resolved()
        if site.login_lapsed:
            return
        has_login = self.state.context.settings.http_settings.cookies is not None
        if (self._login_pages and has_login and self._probe_login()) or pages.in_state("queued"):
            return
        for look_further in (self.reread_outdated, self._ask_again, self._read_back):
            look_further()
            if pages.in_state("queued"):
                return
        # A forum that is closed for repairs has not lost its threads.
        if site.mode == "full" and not site.is_complete and pages.has_read_thread():
            for page in pages.not_visited():
                self._queue.add(page.url, page.request)
            self.process_resolved()
            if not pages.in_state("queued"):
                self.gone = self.state.posts.mark_gone(self.state.forum, site.round, timestamp())
        site.is_complete = not pages.in_state("queued")

    def reread_outdated(self) -> None:
        """Read from the archive again the pages that came before the template was learned."""
        version = self._site.version(self._site.template.version())
        for page in self._pages.outdated(version, _MAX_REREAD):
            self._reread(page)
        for page in islice(self._pages_with_signatures(), _MAX_REREAD):
            self._reread(page)
        self.process_resolved()

    def _pages_with_signatures(self) -> Iterator[ForumPage]:
        """Those that were read before a signature on them was known as one."""
        signatures = set(self._site.template.signatures)
        if signatures <= self._signatures_sought:
            return
        self._signatures_sought = signatures
        forum, round = self.state.forum, self._site.round
        places = {
            (thread, number): None
            for thread, number, author, text in self.state.posts.with_authors(forum, round)
            if keeps_signature(author, text, signatures)
        }
        yield from filter(None, (self._pages.get("thread", *place) for place in places))

    def _doubt(self, request: ForumRequest, url: str) -> None:
        key = request.role, request.owner, request.number
        if key not in self._doubted:
            self._doubted[key] = False
            self.state.context.slow_down(url)

    def _ask_again(self) -> None:
        for key in [key for key, was_asked in self._doubted.items() if not was_asked]:
            self._doubted[key] = True
            page = self._pages.get(*key)
            if page and page.state in ("failed", "walled", "useless"):
                self.state.context.slow_down(page.url)
                self._queue.fetch_again(page)

    def _read_back(self) -> None:
        """When a row leaves a page that was read, the next one slides onto it, and is missed.

        That shows as a shortfall against the forum's counts, so those pages are read once more.
        """
        site, pages = self._site, self._pages
        if site.has_read_back or site.is_complete:
            return
        is_explained = pages.in_state("failed") or pages.in_state("walled")
        site.has_read_back = True
        counts = ForumCounts(self.state.context.store.db, self.state.forum, site)
        lacks_threads = "thread" in counts.totals and counts.totals["thread"].lacking
        boards = [each.id for each in counts.boards if each.lacking]
        if lacks_threads and not (boards or is_explained):
            boards = [each.id for each in counts.boards if each.stated is None]
            boards += [page.request.owner for page in pages.starting_points()]
        threads = [each.id for each in counts.threads if each.lacking]
        owners: dict[Role, list[int]] = {"index": boards, "thread": threads}
        for role, ids in owners.items():
            for owner in ids:
                for page in pages.before_last(role, owner):
                    self._queue.fetch_again(page)

    def _reread(self, page: ForumPage) -> None:
        request, response_id = page.request, page.response or 0
        data = self._extract(request, response_id)
        if data is None:
            return
        response = ForumResult(request, data, response_id, None)
        self.state.record_reading(response)
        if page.reason == _NO_POSTS:
            self._read(response)
        elif page.state == "read":
            is_thread = request.role == "thread"
            if is_thread and data.posts:
                self._threads.store(response)
            if is_thread or not (request.is_secondary or self._site.mode == "refresh"):
                self.state.queue_next_page(response, request)

    def _extract(self, request: ForumRequest, response: int) -> ForumPageData | None:
        meta = ExtractMeta(self._site.template, request.role)
        return extract_archived(self.state.context, response, meta)

    def _read(self, response: ForumResult) -> None:
        repo, site, request, data = self.state.repo, self._site, response.request, response.data
        board = repo.board(request.owner) if request.role == "index" else None
        thread = repo.thread(request.owner) if request.role == "thread" else None
        title = thread.title if thread else (board and board.name) or ""
        role = role_of_page(site, request, data, title)
        if role:
            site.template = site.template.merged(data.learned)
        if board and role == "index" and self._lacks_its_threads(response, board):
            self._close_failed(request, data.url, _NO_THREADS)
            self._doubt(request, data.url)
        elif board and role == "index":
            self._boards.read(response, board)
        elif thread and role == "thread":
            self._threads.read(response, thread)
        elif board and role:
            self._change_role(response, "thread", self._thread_for_board(board, data.url))
        elif thread and role:
            board = repo.get_or_add_board(data.url, title, repo.board(thread.board))
            self._change_role(response, "index", board.id)
        else:
            self._on_empty_page(response, thread)

    def _on_empty_page(self, response: ForumResult, thread: StoredThread | None) -> None:
        site, request, data = self._site, response.request, response.data
        if thread and thread.listed < site.round and self._may_be_deleted(request):
            self._close_gone(request, data.url, _NO_POSTS)
        elif thread and self._is_past_the_end(request, thread):
            self.state.reject(request, data.url, _NO_POSTS)
            if thread.activity and self.state.posts.count_in(thread.id) in thread.activity.numbers:
                self._doubt(request, data.url)  # the row may count only the replies
        elif thread and site.expects(request.link_type):
            self._close_failed(request, data.url, _NO_POSTS)
            self.state.record_reading(response)
            if response.candidate:
                self._doubt(request, data.url)
        else:
            self.state.reject(request, data.url, "neither a list nor a thread")
            has_row = thread and thread.activity and thread.activity.numbers
            if not request.is_guess and (request.number > 1 or has_row):
                self._doubt(request, data.url)

    def _is_past_the_end(self, request: ForumRequest, thread: StoredThread) -> bool:
        """Whether an empty page follows all the posts that the thread's row counts."""
        if request.number == 1 or request.fallback_url or thread.activity is None:
            return False
        counted = self._site.post_count(thread.activity)
        return counted is not None and counted <= self.state.posts.count_in(thread.id)

    def _lacks_its_threads(self, response: ForumResult, board: StoredBoard) -> bool:
        """Whether a list is empty, though its row counts threads or a pager has led to it."""
        site, request, data = self._site, response.request, response.data
        if (
            data.rows
            or data.all_time_url
            or request.is_guess
            or not site.pattern("thread").expression
        ):
            return False
        counts = board.activity.numbers if board.activity else ()
        # Some sites link to an empty page after the last.
        listed = self.state.repo.count_threads(board.id) if request.number > 1 else 0
        has_threads = min(counts, default=0) > listed
        is_empty = not any(
            site.role_of(link.url) == "thread" for link in data.links if link.in_main
        )
        return is_empty and bool(has_threads or (request.number > 1 and request.fallback_url))

    def _change_role(self, response: ForumResult, role: Role, owner: int) -> None:
        """Queue as a thread what was listed as a board, or the other way round."""
        request, url = response.request, response.data.url
        self._queue.close(request, url, "useless", "of another kind than it was listed as")
        request = replace(request, role=role, owner=owner, link_type=f"{role} {shape_of(url)}")
        self._queue.add(url, replace(request, is_secondary=False), response.candidate)

    def _thread_for_board(self, board: StoredBoard, url: str) -> int:
        thread = self.state.repo.get_or_add_thread(url, board.name or "")
        if thread.board is None:
            thread.board, thread.activity = board.parent, board.activity
            thread.listed = self._site.round
            self.state.repo.save_thread(thread)
        return thread.id

    def _on_failure(self, request: ForumRequest, url: str, reason: str) -> None:
        if request.owner == _LOGIN_PROBE:
            if reason in REFUSALS:
                self._suspend()
        elif request.link_type == ALL_TIME and (board := self.state.repo.board(request.owner)):
            self._site.record(ALL_TIME, False)
            self._queue.add_again(board.url, replace(request, link_type=""))
        elif reason in (AVOIDED, LISTED_ELSEWHERE, OTHER_SITE, OUTSIDE):
            self._queue.close(request, url, "useless", reason)
        elif reason in REFUSALS:
            self._on_login_page(request, url)
            if reason == FORBIDDEN:
                self._doubt(request, url)
        elif reason in _GONE and self._may_be_deleted(request):
            self._close_gone(request, url, reason)
        elif self._site.expects(request.link_type) or not reason.startswith(_PERMANENT):
            self._close_failed(request, url, reason or "unreadable")
        else:
            self.state.reject(request, url, reason)

    def _may_be_deleted(self, request: ForumRequest) -> bool:
        """Whether a page was read before, and no later page shows its thread to be there."""
        page = self._pages.of(request)
        return bool(page and page.response and not request.fallback_url)

    def _close_gone(self, request: ForumRequest, url: str, reason: str) -> None:
        self._queue.close(request, url, "gone", reason)
        # A thread that has lost its last page has lost posts, and may have gained others.
        if earlier := self._pages.get(request.role, request.owner, request.number - 1):
            self._queue.add(earlier.url, earlier.request)

    def _close_failed(self, request: ForumRequest, url: str, reason: str) -> None:
        self._queue.close(request, url, "failed", reason)
        if request.fallback_url:
            number = max(request.number + 1, request.fallback_number or 0)
            following = replace(request, number=number, fallback_url=None, other_link=None)
            self._queue.add(request.fallback_url, following)

    def _on_login_page(self, request: ForumRequest, url: str) -> None:
        if request.number == 1 and request.is_guess:
            self.state.reject(request, url, "asks for a login")
            return
        self._queue.close(request, url, "walled", LOGIN)
        self._login_pages += 1
        board = self.state.repo.board(request.owner) if request.role == "index" else None
        if board and board.name is None and request.number == 1:  # the entry itself
            self._suspend()
        elif self._login_pages >= self._next_probe_after:
            self._probe_login()

    def _probe_login(self) -> bool:
        """Returns whether there is a request to wait for."""
        self._login_pages = 0
        self._next_probe_after *= 2
        if url := self._site.probe_url:
            meta = ForumRequest(self.state.forum, "thread", _LOGIN_PROBE)
            self.state.context.enqueue(Request(url, meta, priority=FIRST, again=True))
        return url is not None

    def _suspend(self) -> None:
        self._site.login_lapsed = True
        has_login = self.state.context.settings.http_settings.cookies
        self.state.context.suspend(self._site.entry, LAPSED if has_login else LOGIN_WANTED)
