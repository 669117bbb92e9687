"""Reading a page of a thread: storing its posts, and asking for the next."""

from collections import Counter
from html import escape

from msgspec.structs import replace

from salticid.core.url import url_key
from salticid.crawlers.forum import changes
from salticid.crawlers.forum.extraction.model import Crumb, Post
from salticid.crawlers.forum.flipping import first_page
from salticid.crawlers.forum.judging import better_title, linked_board, trail_above
from salticid.crawlers.forum.model import ForumPageData, ForumRequest
from salticid.crawlers.forum.page_queue import Arrival
from salticid.crawlers.forum.site import GUESSED
from salticid.crawlers.forum.state import REPEATED, ForumState
from salticid.crawlers.forum.store.forums import Board, Thread
from salticid.crawlers.forum.store.pages import fetched_at
from salticid.crawlers.forum.store.post_matching import Showing, twin_thread


class ThreadReader:
    def __init__(self, desk: ForumState) -> None:
        self._desk = desk
        self._site = desk.site
        self._places = desk.places
        self._agenda = desk.agenda
        self._tried_starts: set[tuple[int, int]] = set()

    def read(self, arrival: Arrival, thread: Thread) -> None:
        lead, sight = arrival.lead, arrival.sight
        if lead.number == 1:
            if self._go_to_start(arrival, thread) or self._is_twin(arrival, thread):
                return
        elif not self._site.has_worked(lead.clue) and not _is_titled(sight, thread.title):
            self._desk.reject(lead, sight.url, "belongs to another thread")
            return
        added = self._desk.posts.added
        if not self.store(arrival):
            self._desk.reject(lead, sight.url, REPEATED)
            return
        self._desk.confirm(arrival)
        self._site.witness = sight.url
        is_from_list = bool(arrival.candidate and arrival.candidate.anchor)
        if lead.number == 1 or is_from_list:
            self._describe(arrival, thread)
        if not self._desk.flip(arrival, lead):
            self._finish(lead, thread, is_in_vain=is_from_list and self._desk.posts.added == added)

    def store(self, arrival: Arrival) -> int:
        """Returns how many of the page's posts are its own."""
        lead, sight = arrival.lead, arrival.sight
        at = Showing(lead.owner, lead.number, self._site.round, arrival.response)
        uses = Counter(post.id for post in sight.posts)
        posts = [self._tidied(post, sight, uses[post.id] == 1) for post in sight.posts]
        files = [url for post in posts for url in post.attachments]
        self._desk.attached.append((files, arrival.candidate))
        moment = fetched_at(self._desk.context.store.db, arrival.response)
        return self._desk.posts.put_page(at, posts, sight.language, moment)

    def _finish(self, lead: ForumRequest, thread: Thread, is_in_vain: bool) -> None:
        self._agenda.pages.forget_after(lead, self._site.round)
        if thread.mark is None:
            return
        posts = self._desk.posts.count_in(thread.id)
        first = self._agenda.pages.get("thread", thread.id)
        if not is_in_vain:
            changes.learn_count(self._site, thread.mark, posts)
        elif first and changes.counts_more(self._site, thread.mark, posts):
            # It has changed, but not at its end: it may be sorted by votes, or newest first.
            self._agenda.ask(first.url, first.lead)

    def _tidied(self, post: Post, sight: ForumPageData, has_own_id: bool) -> Post:
        shown = self._site.shown
        url = post.permalink or sight.url + (f"#{post.anchor}" if post.anchor else "")
        html = post.html
        for link in (*post.links, *post.attachments, *(q.url for q in post.quotes if q.url)):
            if shown(link) != link:
                html = html.replace(escape(link), escape(shown(link)))
        return replace(
            post,
            id=post.id if has_own_id else None,
            permalink=shown(url),
            html=html,
            links=[shown(link) for link in post.links],
            attachments=[shown(link) for link in post.attachments],
        )

    def _go_to_start(self, arrival: Arrival, thread: Thread) -> bool:
        """Some lists link to a thread's latest post, or to the first one unread."""
        lead, url = arrival.lead, first_page(self._site, arrival.sight)
        if url is None or (thread.id, url_key(url)) in self._tried_starts:
            return False
        self._tried_starts.add((thread.id, url_key(url)))
        thread.url = self._site.shown(url)
        self._places.save_thread(thread)
        self._agenda.insist(url, lead, arrival.candidate, thread.title)
        return True

    def _is_twin(self, arrival: Arrival, thread: Thread) -> bool:
        """Whether it is a known thread under another URL. If that is its new one, it moves."""
        desk, lead, sight = self._desk, arrival.lead, arrival.sight
        if desk.posts.count_in(thread.id):
            return False
        title = better_title(thread.title, sight)
        found = twin_thread(desk.context.store.db, desk.forum, thread.id, sight.posts[0], title)
        twin = self._places.thread(found) if found else None
        if twin is None:
            return False
        old_url = twin.url
        has_better_row = _has_counts(thread) and not _has_counts(twin)
        if thread.mark and (twin.listed < self._site.round or has_better_row):
            self._places.drop_thread(thread.id)
            twin.key, twin.url, twin.mark = thread.key, thread.url, thread.mark
            twin.listed = thread.listed
            self._places.save_thread(twin)
            moved = replace(lead, owner=twin.id)
            self._agenda.pages.put(moved, thread.url, self._site.round, "queued")
            twin.title, old_title = thread.title, twin.title
            self.read(arrival._replace(lead=moved), twin)
            if twin.title != old_title:
                desk.posts.touch(twin.id)
        elif _has_counts(thread):
            # A full row has led to a thread, so nothing speaks against links of its sort.
            self._agenda.close(lead, sight.url, "useless", REPEATED)
        else:
            desk.reject(lead, sight.url, REPEATED)
        desk.learn_twins("thread", old_url, thread.url)
        return True

    def _describe(self, arrival: Arrival, thread: Thread) -> None:
        sight = arrival.sight
        listed = arrival.candidate.anchor if arrival.candidate else ""
        self._site.names_threads |= bool(listed) and listed == sight.title
        title = better_title(listed or thread.title, sight, self._site.names_threads)
        if title != thread.title:
            thread.title = title
            self._desk.posts.touch(thread.id)
        trail, home = trail_above(self._site, sight, title), self._places.board(thread.board)
        if not trail and not (home and home.name):
            trail = linked_board(self._site, sight)
        if board := trail and self._board_of(trail, home, arrival):
            thread.board = board.id
        self._places.save_thread(thread)

    def _board_of(self, trail: list[Crumb], home: Board | None, arrival: Arrival) -> Board | None:
        """A thread may be listed in several places, but its breadcrumbs name one."""
        crumb = trail[-1]
        if crumb.url is None or (home and home.name == crumb.text):
            return None
        known = self._places.board_at(self._site.key("index", crumb.url))
        if known := known or next(iter(self._places.boards_named(crumb.text)), None):
            return known if known.name else None
        if home and home.name and self._site.role_of(crumb.url) != "index":
            return None
        board = self._desk.board_at(crumb.url, crumb.text, None)
        board.path = [each.text for each in trail[:-1]]
        self._places.save_board(board)
        clue = f"{GUESSED}boards named in breadcrumbs"
        lead = ForumRequest(
            self._desk.forum, "index", board.id, clue=clue, spare=self._site.is_flat
        )
        self._agenda.ask(crumb.url, lead, arrival.candidate, crumb.text)
        return board


def _has_counts(thread: Thread) -> bool:
    return bool(thread.mark and thread.mark.numbers)


def _is_titled(sight: ForumPageData, title: str) -> bool:
    return not sight.title or title in sight.window_title or sight.title in title
