"""One pass over a forum whose entry is known: each page that comes in, and each that does not."""

from msgspec.structs import replace

from salticid.core.text import timestamp
from salticid.core.url import url_key
from salticid.crawlers.forum.extraction.template import absorb, edition_of
from salticid.crawlers.forum.gate import WITNESS, Gate
from salticid.crawlers.forum.judging import role_of_page
from salticid.crawlers.forum.lists import ListReader
from salticid.crawlers.forum.misses import Misses
from salticid.crawlers.forum.model import Hint, Role
from salticid.crawlers.forum.page_queue import Arrival
from salticid.crawlers.forum.patterns.fields import shape_of
from salticid.crawlers.forum.shelf import look_again
from salticid.crawlers.forum.state import REPEATED, ForumState
from salticid.crawlers.forum.store.forums import Board
from salticid.crawlers.forum.store.pages import ForumPage
from salticid.crawlers.forum.threads import ThreadReader

NO_POSTS = "no posts were found on it"
_MOST_READ_AGAIN = 500


class Collector:
    def __init__(self, desk: ForumState) -> None:
        self.desk = desk
        self.gone = 0
        self._site = desk.site
        self._agenda = desk.agenda
        self._lists = ListReader(desk)
        self._threads = ThreadReader(desk)
        self._gate = Gate(desk)
        self._misses = Misses(desk, self._gate)

    def take(self, arrival: Arrival) -> None:
        lead, sight = arrival.lead, arrival.sight
        if lead.owner == WITNESS:
            self._gate.tested(False)
        elif self._agenda.pages.was_read_earlier(lead, url_key(sight.url), self._site.round):
            self.desk.reject(lead, sight.url, REPEATED)
        else:
            self._gate.passed()
            self._read(arrival)

    def catch_up(self) -> None:
        """Deal with the pages that need no request."""
        context = self.desk.context
        while self._agenda.settled:
            lead, fate = self._agenda.settled.popleft()
            page = self._agenda.pages.get(lead.role, lead.owner, lead.number)
            if page and (page.state != "queued" or page.lead.clue != lead.clue):
                continue
            hint = Hint(self._site.template, lead.role)
            if sight := fate.response and look_again(context, fate.response, hint):
                entry = context.urls.get(url_key(fate.url))
                source = entry and replace(entry.candidate, anchor="")
                self.take(Arrival(lead, sight, fate.response, source))
            else:
                self._misses.sort_out(lead, fate)

    def wind_up(self) -> None:
        """With nothing left in the queue, find what is still to do, or else end the pass."""
        site, pages = self._site, self._agenda.pages
        self._agenda.pursue_all()
        self.catch_up()
        if self._gate.test_at_end() or pages.in_state("queued") or site.has_lapsed:
            return
        self.read_again()
        if pages.in_state("queued"):
            return
        # A forum that is closed for repairs has not lost its threads.
        if site.mode == "full" and not site.is_complete and pages.has_read_thread(site.round):
            for page in pages.not_visited(site.round):
                self._agenda.ask(page.url, page.lead)
            self.catch_up()
            if not pages.in_state("queued"):
                self.gone = self.desk.posts.mark_gone(self.desk.forum, site.round, timestamp())
        site.is_complete = not pages.in_state("queued")

    def read_again(self) -> None:
        """What was learned on long threads serves the pages that came before them."""
        site = self._site
        edition = site.edition(edition_of(site.template))
        for page in self._agenda.pages.read_knowing_less(site.round, edition, _MOST_READ_AGAIN):
            self._read_again(page)
        self.catch_up()

    def _read_again(self, page: ForumPage) -> None:
        lead, response = page.lead, page.response or 0
        sight = look_again(self.desk.context, response, Hint(self._site.template, lead.role))
        if sight is None:
            return
        arrival = Arrival(lead, sight, response, None)
        self.desk.note_reading(arrival)
        if page.reason == NO_POSTS:
            self._read(arrival)
        elif page.state == "read":
            if lead.role == "thread" and sight.posts:
                self._threads.store(arrival)
            if lead.role == "thread" or not (lead.spare or self._site.mode == "refresh"):
                self.desk.flip(arrival, lead)

    def _read(self, arrival: Arrival) -> None:
        desk, site, lead, sight = self.desk, self._site, arrival.lead, arrival.sight
        board = desk.places.board(lead.owner) if lead.role == "index" else None
        thread = desk.places.thread(lead.owner) if lead.role == "thread" else None
        title = thread.title if thread else (board and board.name) or ""
        role = role_of_page(site, lead, sight, title)
        if role:
            site.template = absorb(site.template, sight.lesson)
        if board and role == "index":
            self._lists.read(arrival, board)
        elif thread and role == "thread":
            self._threads.read(arrival, thread)
        elif board and role:
            self._recast(arrival, "thread", self._thread_taken_for(board, sight.url))
        elif thread and role:
            lister = desk.places.board(thread.board)
            self._recast(arrival, "index", desk.board_at(sight.url, title, lister).id)
        elif thread and thread.listed < site.round and self._misses.was_read_before(lead):
            self._misses.vanished(lead, sight.url, NO_POSTS)
        elif thread and site.expects(lead.clue) and (lead.number == 1 or lead.beyond):
            self._misses.failed(lead, sight.url, NO_POSTS)
            desk.note_reading(arrival)
        else:
            desk.reject(lead, sight.url, "neither a list nor a thread")

    def _recast(self, arrival: Arrival, role: Role, owner: int) -> None:
        """What was listed as a board is a thread, or the other way round."""
        url = arrival.sight.url
        self._agenda.close(arrival.lead, url, "useless", "of another kind than it was listed as")
        lead = replace(arrival.lead, role=role, owner=owner, clue=f"{role} {shape_of(url)}")
        self._agenda.ask(url, replace(lead, spare=False), arrival.candidate)

    def _thread_taken_for(self, board: Board, url: str) -> int:
        thread = self.desk.thread_at(url, board.name or "")
        if thread.board is None:
            thread.board, thread.mark, thread.listed = board.parent, board.mark, self._site.round
            self.desk.places.save_thread(thread)
        return thread.id
