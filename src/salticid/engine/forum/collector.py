"""One pass over a forum whose entry is known: each page that comes in, and each that does not."""

from msgspec.structs import replace

from salticid.engine.forum.agenda import Arrival
from salticid.engine.forum.desk import REPEATED, WIDENED, Desk
from salticid.engine.forum.gate import WITNESS, Gate
from salticid.engine.forum.lists import ListReader
from salticid.engine.forum.shelf import REFUSALS, Fate, look_again
from salticid.engine.forum.threads import ThreadReader
from salticid.learn.patterns.fields import shape_of
from salticid.model.forum_crawl import Hint, Lead, Role
from salticid.model.text import timestamp
from salticid.model.url import url_key
from salticid.store.forum_pages import ForumPage
from salticid.strategy.forum.judging import role_of_page
from salticid.strategy.forum.site import GUESSED
from salticid.strategy.forum.steering import AVOIDED, REPEATS
from salticid.strategy.forum.template import absorb, edition_of

NO_POSTS = "no posts were found on it"
_VANISHED = ("HTTP 404", "HTTP 410")
_MOST_READ_AGAIN = 500


class Collector:
    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self.gone = 0
        self._site = desk.site
        self._agenda = desk.agenda
        self._lists = ListReader(desk)
        self._threads = ThreadReader(desk)
        self._gate = Gate(desk)

    def take(self, arrival: Arrival) -> None:
        lead, sight = arrival.lead, arrival.sight
        if lead.owner == WITNESS:
            self._gate.tested(sight.is_wall)
        elif sight.is_wall:
            self._walled(lead, sight.url)
        elif self._agenda.pages.was_read_earlier(lead, url_key(sight.url), self._site.round):
            self.desk.reject(lead, sight.url, REPEATED)
        else:
            self._gate.passed()
            self._read(arrival)

    def catch_up(self) -> None:
        """Deal with the pages that need no request."""
        parts = self.desk.parts
        while self._agenda.settled:
            lead, fate = self._agenda.settled.popleft()
            page = self._agenda.pages.get(lead.role, lead.owner, lead.number)
            if page and (page.state != "queued" or page.lead.clue != lead.clue):
                continue
            hint = Hint(self._site.template, lead.role)
            if sight := fate.response and look_again(parts, fate.response, hint):
                entry = parts.urls.get(url_key(fate.url))
                source = entry and replace(entry.candidate, anchor="")
                self.take(Arrival(lead, sight, fate.response, source))
            else:
                self._miss(lead, fate)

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
            self._read_again(page, edition)
        self.catch_up()

    def _read_again(self, page: ForumPage, edition: int) -> None:
        lead, response = page.lead, page.response or 0
        sight = look_again(self.desk.parts, response, Hint(self._site.template, lead.role))
        guessed = bool(sight and any(post.date_order_guessed for post in sight.posts))
        if sight and page.reason == NO_POSTS:
            self._read(Arrival(lead, sight, response, None))
        elif sight and page.state == "read":
            arrival = Arrival(lead, sight, response, None)
            if lead.role == "thread" and sight.posts:
                self._threads.store(arrival)
            if lead.role == "thread" or not (lead.spare or self._site.mode == "refresh"):
                self.desk.flip(arrival, lead)
        self._agenda.pages.note_reading(lead, response, edition, guessed)

    def _read(self, arrival: Arrival) -> None:
        desk, lead, sight = self.desk, arrival.lead, arrival.sight
        board = desk.places.board(lead.owner) if lead.role == "index" else None
        thread = desk.places.thread(lead.owner) if lead.role == "thread" else None
        title = thread.title if thread else (board and board.name) or ""
        role = role_of_page(self._site, lead, sight, title)
        if role:
            self._site.template = absorb(self._site.template, sight.lesson)
        if board and role == "index":
            self._lists.read(arrival, board)
        elif thread and role == "thread":
            self._threads.read(arrival, thread)
        elif role and lead.number == 1:
            self._recast(arrival, title)
        elif thread and lead.number == 1 and desk.posts.count_in(thread.id) and not sight.posts:
            self._vanish(lead, sight.url, NO_POSTS)
        elif thread and self._site.expects(lead.clue) and not (lead.number > 1 and not lead.beyond):
            self._fail(lead, sight.url, NO_POSTS)
            self._agenda.pages.note_reading(
                lead, arrival.response, self._site.edition(sight.edition), False
            )
        else:
            desk.reject(lead, sight.url, "neither a list nor a thread")

    def _recast(self, arrival: Arrival, title: str) -> None:
        """What was listed as a board is a thread, or the other way round."""
        desk, lead, url = self.desk, arrival.lead, arrival.sight.url
        self._agenda.close(lead, url, "useless", "of another kind than it was listed as")
        if lead.role == "thread":
            listed = desk.places.thread(lead.owner)
            owner = desk.board_at(
                url, title, desk.places.board(listed.board if listed else None)
            ).id
        else:
            key = self._site.key("thread", url)
            thread = desk.places.thread_at(key)
            if thread is None:
                thread = desk.places.add_thread(key, self._site.shown(url), title)
                taken_for = desk.places.board(lead.owner)
                if taken_for:
                    thread.board, thread.mark = taken_for.parent, taken_for.mark
                thread.listed = self._site.round
                desk.places.save_thread(thread)
            owner = thread.id
        role: Role = "index" if lead.role == "thread" else "thread"
        clue = f"{role} {shape_of(url)}"
        self._agenda.ask(url, replace(lead, role=role, owner=owner, clue=clue), arrival.candidate)

    def _miss(self, lead: Lead, fate: Fate) -> None:
        if lead.owner == WITNESS:
            self._gate.tested(fate.reason in REFUSALS)
        elif lead.clue == WIDENED and (board := self.desk.places.board(lead.owner)):
            self._site.record(WIDENED, False)
            self._agenda.insist(board.url, replace(lead, clue=""))
        elif fate.reason in (AVOIDED, REPEATS):
            self._agenda.close(lead, fate.url, "useless", fate.reason)
        elif fate.reason in REFUSALS:
            self._walled(lead, fate.url)
        elif fate.reason in _VANISHED and self._was_read_before(lead):
            self._vanish(lead, fate.url, fate.reason)
        elif self._site.expects(lead.clue) or not fate.reason.startswith(
            ("HTTP 4", "acts", "not text")
        ):
            self._fail(lead, fate.url, fate.reason or "unreadable")
        else:
            self.desk.reject(lead, fate.url, fate.reason)

    def _walled(self, lead: Lead, url: str) -> None:
        if lead.number > 1 or not lead.clue.startswith(GUESSED):
            self._gate.walled(lead, url)
        else:
            self.desk.reject(lead, url, "asks for a login")

    def _fail(self, lead: Lead, url: str, reason: str) -> None:
        self._agenda.close(lead, url, "failed", reason)
        if lead.beyond:
            self._agenda.ask(lead.beyond, replace(lead, number=lead.number + 1, beyond=None))

    def _vanish(self, lead: Lead, url: str, reason: str) -> None:
        self._agenda.close(lead, url, "gone", reason)
        # A thread that has lost its last page has lost posts, and may have gained others.
        if earlier := lead.number > 1 and self._agenda.pages.get(
            lead.role, lead.owner, lead.number - 1
        ):
            self._agenda.ask(earlier.url, earlier.lead)

    def _was_read_before(self, lead: Lead) -> bool:
        page = self._agenda.pages.get(lead.role, lead.owner, lead.number)
        return bool(page and page.response and not lead.beyond)
