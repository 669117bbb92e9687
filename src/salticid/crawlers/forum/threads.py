"""Reading a page of a thread."""

import re
from collections import Counter
from html import escape, unescape

from msgspec.structs import replace

from salticid.core.url import url_key
from salticid.crawlers.forum.extraction.model import Crumb, Post, post_url
from salticid.crawlers.forum.identify import better_title, linked_board, trail_above
from salticid.crawlers.forum.model import GUESSED, ForumPageData, ForumRequest
from salticid.crawlers.forum.page_queue import REPEATED, ForumResult, ForumState
from salticid.crawlers.forum.paging import first_page
from salticid.crawlers.forum.store.forums import StoredBoard, StoredThread, fetched_at
from salticid.crawlers.forum.store.posts import ThreadPage, find_duplicate_thread

_URL_IN_HTML = re.compile(r'(?:(?<=<a href=")|(?<=<img src="))[^"]*')


class ThreadReader:
    """Stores a page's posts, updates its thread's title and board, and queues the next page."""

    def __init__(self, state: ForumState) -> None:
        self._state = state
        self._site, self._repo = state.site, state.repo
        self._queue, self._pages = state.queue, state.pages
        self._tried_first_pages: set[tuple[int, int]] = set()

    def read(self, response: ForumResult, thread: StoredThread) -> None:
        request, data = response.request, response.data
        if request.number == 1:
            if self._go_to_first_page(response, thread) or self._is_duplicate(response, thread):
                return
        elif not self._site.has_worked(request.link_type) and not _is_titled(data, thread.title):
            self._state.reject(request, data.url, "belongs to another thread")
            return
        added = self._state.posts.added
        if not (own := self.store(response)):
            self._state.reject(request, data.url, REPEATED)
            return
        self._state.accept(response)
        self._site.probe_url = data.url
        is_from_list = bool(response.candidate and response.candidate.anchor)
        if request.number == 1 or is_from_list:
            self._update_title_and_board(response, thread)
        selection, dates = self._site.selection, [post.date for post in data.posts]
        if selection.has_days:
            request = replace(request, posts_before=request.posts_before + own)
            if thread.activity and thread.activity.date and any(dates):
                self._site.learn_row_date(thread.activity.date, list(filter(None, dates)))
            # A full refresh must see the stored posts of later days, or it would call them gone.
            if self._site.mode != "full" and selection.ends_among(dates):
                return
        if not self._state.queue_next_page(response, request):
            found_nothing = is_from_list and self._state.posts.added == added
            self._finish(request, thread, found_nothing)

    def store(self, response: ForumResult) -> int:
        """Store the posts. Returns how many of them are not repeats from an earlier page."""
        request, data = response.request, response.data
        at = ThreadPage(
            request.owner, request.number, self._site.round, response.id, request.posts_before
        )
        uses = Counter(post.id for post in data.posts)
        posts = [self._cleaned(post, data, uses[post.id] == 1) for post in data.posts]
        files = [url for post in posts for url in post.attachments]
        self._state.attached.append((files, response.candidate))
        moment = fetched_at(self._state.context.store.db, response.id)
        return self._state.posts.put_page(
            at, posts, data.language, moment, self._site.selection.has_day
        )

    def _finish(self, request: ForumRequest, thread: StoredThread, found_nothing: bool) -> None:
        self._pages.forget_after(request)
        if thread.activity is None or self._site.selection.has_days:
            return
        posts = self._state.posts.count_without_comments(thread.id)
        first = self._pages.get("thread", thread.id)
        counted = self._site.post_count(thread.activity)  # perhaps of the replies alone
        if not found_nothing:
            self._site.learn_count_column(thread.activity, posts)
        elif first and counted is not None and counted >= posts:
            # It has changed, but not at its end: it may be sorted by votes, or newest first.
            self._queue.add(first.url, first.request)

    def _cleaned(self, post: Post, data: ForumPageData, has_own_id: bool) -> Post:
        public = self._site.public_url
        html = _URL_IN_HTML.sub(lambda url: escape(public(unescape(url[0]))), post.html)
        return replace(
            post,
            id=post.id if has_own_id else None,
            permalink=public(post_url(post, data.url)),
            html=html,
            author_url=post.author_url and public(post.author_url),
            links=[public(link) for link in post.links],
            attachments=[public(link) for link in post.attachments],
        )

    def _go_to_first_page(self, response: ForumResult, thread: StoredThread) -> bool:
        """Queue page 1 if the list linked to the latest or first unread post. True if it did."""
        request, url = response.request, first_page(self._site, response.data)
        if url is None or (thread.id, url_key(url)) in self._tried_first_pages:
            return False
        self._tried_first_pages.add((thread.id, url_key(url)))
        thread.url = self._site.public_url(url)
        self._repo.save_thread(thread)
        self._queue.add_again(url, request, response.candidate, thread.title)
        return True

    def _is_duplicate(self, response: ForumResult, thread: StoredThread) -> bool:
        """Whether this is a known thread under another URL. If that URL is its new one, move it."""
        state, request, data = self._state, response.request, response.data
        if state.posts.count_in(thread.id):
            return False
        db, title = state.context.store.db, better_title(thread.title, data)
        found = find_duplicate_thread(db, state.forum, thread.id, data.posts[0], title)
        known = self._repo.thread(found) if found else None
        if known is None:
            return False
        has_better_row = _has_counts(thread) and not _has_counts(known)
        if thread.activity and (known.listed < self._site.round or has_better_row):
            self._repo.drop("thread", thread.id)
            moved = replace(thread, id=known.id, title=known.title, board=known.board)
            self._repo.save_thread(moved)
            request = replace(request, owner=known.id)
            self._pages.put(request, thread.url, "queued")
            moved.title = thread.title
            self.read(response._replace(request=request), moved)
            if moved.title != known.title:
                state.posts.touch(known.id)
        elif _has_counts(thread):
            # A full row has led to a thread, so this is no miss for its link type.
            self._queue.close(request, data.url, "useless", REPEATED)
        else:
            state.reject(request, data.url, REPEATED)
        state.learn_from_duplicate("thread", known.url, thread.url)
        return True

    def _update_title_and_board(self, response: ForumResult, thread: StoredThread) -> None:
        data = response.data
        listed = response.candidate.anchor if response.candidate else ""
        self._site.has_reliable_titles |= bool(listed) and listed == data.title
        title = better_title(listed or thread.title, data, self._site.has_reliable_titles)
        if title != thread.title:
            thread.title = title
            self._state.posts.touch(thread.id)
        trail, current = trail_above(self._site, data, title), self._repo.board(thread.board)
        if not trail and not (current and current.name):
            trail = linked_board(self._site, data)
        if board := trail and self._board_of(trail, current, response):
            thread.board = board.id
        self._repo.save_thread(thread)

    def _board_of(
        self, trail: list[Crumb], current: StoredBoard | None, response: ForumResult
    ) -> StoredBoard | None:
        """The board that the breadcrumbs name. A thread may be listed in several."""
        crumb = trail[-1]
        if crumb.url is None or (current and current.name == crumb.text):
            return None
        known = self._repo.board_at(crumb.url)
        if known := known or next(iter(self._repo.boards_named(crumb.text)), None):
            return known if known.name else None
        if current and current.name and self._site.role_of(crumb.url) != "index":
            return None
        board = self._repo.get_or_add_board(crumb.url, crumb.text)
        board.path = [each.text for each in trail[:-1]]
        self._repo.save_board(board)
        link_type = f"{GUESSED}boards named in breadcrumbs"
        forum, is_secondary = self._state.forum, self._site.is_flat
        request = ForumRequest(forum, "index", board.id, 1, link_type, is_secondary)
        self._queue.add(crumb.url, request, response.candidate, crumb.text)
        return board


def _has_counts(thread: StoredThread) -> bool:
    return bool(thread.activity and thread.activity.numbers)


def _is_titled(data: ForumPageData, title: str) -> bool:
    return not data.title or title in data.window_title or data.title in title
