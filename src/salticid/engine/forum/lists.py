"""Reading a list: noting its boards and threads, and asking for those that are new or changed."""

from msgspec.structs import replace
from xxhash import xxh32_intdigest

from salticid.engine.forum.agenda import Arrival
from salticid.engine.forum.desk import REPEATED, WIDENED, Desk
from salticid.engine.forum.shelf import fate_of
from salticid.learn.patterns.fields import session_atoms
from salticid.model.forum_crawl import Lead, Role
from salticid.store.forum_pages import fetched_at
from salticid.store.forums import Board, Thread
from salticid.strategy.forum import changes
from salticid.strategy.forum.judging import better_title, trail_above
from salticid.strategy.forum.listing import Item, items_of, shown_totals
from salticid.strategy.forum.steering import SPARE_LISTS

_BOARDS_SHARE = 0.3


class ListReader:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._site = desk.site
        self._places = desk.places
        self._agenda = desk.agenda

    def read(self, arrival: Arrival, board: Board) -> None:
        lead, sight = arrival.lead, arrival.sight
        if lead.number == 1 and self._widen(arrival):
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

    def _follow(self, arrival: Arrival, board: Board, items: list[Item], lead: Lead) -> None:
        site = self._site
        interests = self._desk.strategy.interest_in([item.title for item in items])
        threads: list[tuple[Item, bool]] = []
        has_news = False
        for item, interest in zip(items, interests, strict=True):
            if item.role == "index":
                self._note_board(item, board, arrival, interest)
                continue
            thread = self._places.thread_at(site.key("thread", item.url))
            has_news |= thread is None and item.mark is not None
            interest += _BOARDS_SHARE * (lead.interest - interest)
            threads.append((item, self._note_thread(item, thread, board, arrival, interest)))
        if lead.spare:
            if lead.number == 1 and threads:
                site.record(SPARE_LISTS, has_news)
            if not has_news and any(item.mark for item, _ in threads):
                return
            lead = replace(lead, spare=False)
        elif board.name is None and lead.number == 1 and not site.is_flat:
            lead = replace(lead, spare=any(item.mark for item, _ in threads))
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
        sessions = session_atoms(link.url for link in sight.links)
        for role, idle in site.idle.items():
            if not sessions <= idle:
                idle |= sessions
                self._places.rekey(role, site.key)
        if site.is_entry(sight.url):
            site.totals = shown_totals(sight)

    def _widen(self, arrival: Arrival) -> bool:
        lead, wider = arrival.lead, arrival.sight.wider
        if wider is None or lead.clue == WIDENED or self._site.avoids(WIDENED):
            return False
        if fate_of(self._desk.parts, wider, self._site.round).state == "failed":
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
            elif self._lists_only_threads_of(twin, items):
                self._desk.learn_twins("index", twin.url, board.url)
                return False
        self._places.save_board(board)
        return True

    def _has_moved(self, old: Board, new: Board) -> bool:
        """Whether a list now gives a row to a new URL, and the old one was not read for it."""
        page = self._agenda.pages.get("index", old.id)
        return bool(new.mark and page and page.round < self._site.round and old.id < new.id)

    def _lists_only_threads_of(self, board: Board, items: list[Item]) -> bool:
        keys = [self._site.key("thread", i.url) for i in items if i.role == "thread" and i.mark]
        threads = [self._places.thread_at(key) for key in keys]
        return all(threads) and (not keys or any(t and t.board == board.id for t in threads))

    def _note_board(self, item: Item, lister: Board, arrival: Arrival, interest: float) -> None:
        site = self._site
        parent = self._places.board_at(site.key("index", item.within)) if item.within else None
        board = self._desk.board_at(item.url, item.title, parent or lister)
        page = self._agenda.pages.get("index", board.id)
        if page and page.state == "useless" and site.mode != "full":
            return
        is_changed = changes.board_changed(board.mark, item.mark)
        if item.mark and board.parent == lister.id and board.mark != item.mark:
            board.mark = item.mark
            self._places.save_board(board)
        is_current = site.mode == "refresh" and page and page.state == "read" and not is_changed
        if not is_current or self._places.has_sub_boards(board.id):
            lead = Lead(self._desk.forum, "index", board.id, 1, item.clue, site.is_flat, interest)
            self._agenda.ask(item.url, lead, arrival.candidate, item.title)

    def _note_thread(
        self, item: Item, thread: Thread | None, lister: Board, arrival: Arrival, interest: float
    ) -> bool:
        """Returns whether it is new or changed."""
        site, pages = self._site, self._agenda.pages
        key = site.key("thread", item.url)
        thread = thread or self._places.add_thread(key, site.shown(item.url), item.title)
        first, last = pages.get("thread", thread.id), pages.last_of_thread(thread.id)
        old_mark = thread.mark
        is_comparable = self._file(thread, item, lister)
        if first and first.state == "useless" and site.mode != "full":
            return False
        lead = Lead(self._desk.forum, "thread", thread.id, clue=item.clue, interest=interest)
        if site.mode != "refresh" or last is None or last.response is None:
            self._agenda.ask(item.url, lead, arrival.candidate, item.title)
            return True
        if last.round == site.round:
            return True
        if item.mark is None or not is_comparable:
            return False
        last_read = fetched_at(self._desk.parts.store.db, last.response)
        if old_mark and not changes.thread_changed(site, old_mark, item.mark, last_read):
            return False
        lead = replace(last.lead, interest=interest, beyond=None)
        self._agenda.ask(last.url, lead, arrival.candidate, item.title)
        return True

    def _file(self, thread: Thread, item: Item, lister: Board) -> bool:
        """Note a thread's row. Returns False if its rows are kept from a list of another sort."""
        home = self._places.board(thread.board)
        label = self._places.board_at(self._site.key("index", item.within)) if item.within else None
        board = label or lister
        is_main_list = (lister.name is None) == self._site.is_flat or not (home and home.name)
        is_first_row = thread.mark is None
        if home is None or (item.mark and board.name and (is_first_row or home.name is None)):
            thread.board = board.id
        if item.mark and (is_main_list or is_first_row):
            thread.mark = item.mark
        thread.listed = self._site.round
        self._places.save_thread(thread)
        return is_main_list
