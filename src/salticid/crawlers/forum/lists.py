"""Reading a list: what its board is called, its rows, and whether to turn the page."""

from msgspec.structs import replace
from xxhash import xxh32_intdigest

from salticid.crawlers.forum import changes
from salticid.crawlers.forum.judging import better_title, trail_above
from salticid.crawlers.forum.listing import Item, items_of, shown_totals
from salticid.crawlers.forum.model import ForumRequest, Role
from salticid.crawlers.forum.page_queue import Arrival
from salticid.crawlers.forum.patterns.fields import session_atoms
from salticid.crawlers.forum.rows import Rows
from salticid.crawlers.forum.scorer import SPARE_LISTS
from salticid.crawlers.forum.shelf import fate_of
from salticid.crawlers.forum.state import REPEATED, WIDENED, ForumState
from salticid.crawlers.forum.store.forums import Board

_BOARDS_SHARE = 0.3


class ListReader:
    def __init__(self, desk: ForumState) -> None:
        self._desk = desk
        self._site = desk.site
        self._places = desk.places
        self._agenda = desk.agenda

    def read(self, arrival: Arrival, board: Board) -> None:
        lead, sight = arrival.lead, arrival.sight
        if self._widen(arrival):
            return
        if board.name is None and lead.number == 1:
            self._study_entry(arrival)
        items = items_of(self._site, sight, self._known_role)
        keys = sorted(self._site.key(item.role, item.url) for item in items if item.mark)
        rows = xxh32_intdigest("\n".join(keys).encode(errors="replace"))
        if lead.number > 1 and (rows == lead.previous or not keys):
            self._desk.reject(lead, sight.url, REPEATED)
            return
        if lead.number == 1 and board.name is not None and not self._name(arrival, board, items):
            self._desk.reject(lead, sight.url, REPEATED)
            return
        self._desk.confirm(arrival)
        self._follow(arrival, board, items, replace(lead, previous=rows))

    def _follow(
        self, arrival: Arrival, board: Board, items: list[Item], lead: ForumRequest
    ) -> None:
        site, rows = self._site, Rows(self._desk, board, arrival.candidate)
        interests = self._desk.scorer.interest_in([item.title for item in items])
        threads: list[tuple[Item, bool]] = []
        for item, interest in zip(items, interests, strict=True):
            if item.role == "index":
                rows.note_board(item, interest)
            else:
                interest += _BOARDS_SHARE * (lead.interest - interest)
                threads.append((item, rows.note_thread(item, interest)))
        lists_threads = any(item.mark for item, _ in threads)
        if lead.spare:
            if lead.number == 1 and lists_threads:
                site.record(SPARE_LISTS, rows.has_news)
            if lists_threads and not rows.has_news:
                return
            lead = replace(lead, spare=False)
        elif board.name is None and lead.number == 1 and not site.is_flat:
            lead = replace(lead, spare=lists_threads)
        if site.mode != "refresh" or changes.may_hide_changes(threads):
            best = max(interests, default=0.0)
            self._desk.flip(arrival, replace(lead, interest=(lead.interest + best) / 2))

    def _known_role(self, url: str) -> Role | None:
        pages = self._agenda.pages
        thread = self._places.thread_at(self._site.key("thread", url))
        if thread and pages.last_of_thread(thread.id):
            return "thread"
        board = self._places.board_at(self._site.key("index", url))
        page = board and pages.get("index", board.id)
        return "index" if page and page.state != "useless" else None

    def _study_entry(self, arrival: Arrival) -> None:
        site, sight = self._site, arrival.sight
        sessions = session_atoms(
            (link.url for link in sight.links), [row.url for row in sight.rows]
        )
        for role, idle in site.idle.items():
            if not sessions <= idle:
                idle |= sessions
                self._places.rekey(role, site.key)
        if site.is_entry(sight.url):
            site.totals = shown_totals(sight)

    def _widen(self, arrival: Arrival) -> bool:
        lead, wider = arrival.lead, arrival.sight.wider
        if wider is None:
            return False
        has_failed = fate_of(self._desk.context, wider, self._site.round).state == "failed"
        if has_failed or lead.clue == WIDENED or self._site.avoids(WIDENED):
            self._site.hides_old_threads = True
            return False
        self._desk.confirm(arrival)
        self._agenda.insist(wider, replace(lead, clue=WIDENED), arrival.candidate)
        return True

    def _name(self, arrival: Arrival, board: Board, items: list[Item]) -> bool:
        """Settle a board's name and place. Returns False if it is another board's twin."""
        site, sight = self._site, arrival.sight
        board.name = better_title(board.name or "", sight)
        if trail := trail_above(site, sight, board.name):
            board.path = [crumb.text for crumb in trail]
        for twin in self._places.boards_named(board.name):
            if twin.id == board.id:
                continue
            if twin.path == board.path and self._has_moved(twin, board):
                self._places.hand_over(twin, board)
            elif self._repeats(twin, board, items):
                self._desk.learn_twins("index", twin.url, board.url)
                return False
        self._places.save_board(board)
        return True

    def _has_moved(self, old: Board, new: Board) -> bool:
        """Whether a list now gives a row to a new URL, and the old one was not read for it."""
        page = self._agenda.pages.get("index", old.id)
        return bool(new.mark and page and page.round < self._site.round and old.id < new.id)

    def _repeats(self, twin: Board, board: Board, items: list[Item]) -> bool:
        """Whether a board lists nothing new, and is where another of its name is."""
        rows = [item for item in items if item.mark]
        if not all(self._is_known(item) for item in rows):
            return False
        keys = (self._site.key("thread", item.url) for item in rows if item.role == "thread")
        homes = {thread.board for key in keys if (thread := self._places.thread_at(key))}
        return twin.id in homes if homes else twin.path == board.path

    def _is_known(self, item: Item) -> bool:
        find = self._places.board_at if item.role == "index" else self._places.thread_at
        return find(self._site.key(item.role, item.url)) is not None
