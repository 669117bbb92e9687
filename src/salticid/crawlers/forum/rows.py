"""Noting each row of a list, and asking for its board or thread if that is new or changed."""

from msgspec.structs import replace

from salticid.core.crawl import Candidate
from salticid.crawlers.forum import changes
from salticid.crawlers.forum.listing import Item
from salticid.crawlers.forum.model import ForumRequest, Mark
from salticid.crawlers.forum.page_queue import outdoes_guess
from salticid.crawlers.forum.state import ForumState
from salticid.crawlers.forum.store.forums import Board, Thread
from salticid.crawlers.forum.store.pages import ForumPage, fetched_at


class Rows:
    """Of one page of the list of `lister`."""

    def __init__(self, desk: ForumState, lister: Board, source: Candidate | None) -> None:
        self._desk = desk
        self._site = desk.site
        self._places = desk.places
        self._pages = desk.agenda.pages
        self._lister = lister
        self._source = source
        self.has_news = False
        """Whether they have told of a thread, or of its board, for the first time."""

    def note_board(self, item: Item, interest: float) -> None:
        site = self._site
        board = self._desk.board_at(item.url, item.title, self._board_around(item))
        page = self._pages.get("index", board.id)
        if self._is_ruled_out(page, item):
            return
        is_changed = changes.board_changed(board.mark, item.mark)
        if item.mark and board.parent == self._lister.id and board.mark != item.mark:
            board.mark = item.mark
            self._places.save_board(board)
        is_current = site.mode == "refresh" and page and page.state == "read" and not is_changed
        # A row need not count what happens in the boards inside its own.
        if not is_current or self._places.has_sub_boards(board.id):
            lead = ForumRequest(
                self._desk.forum, "index", board.id, 1, item.clue, site.is_flat, interest
            )
            self._desk.agenda.ask(item.url, lead, self._source, item.title)

    def note_thread(self, item: Item, interest: float) -> bool:
        """Returns whether it is new or changed."""
        site = self._site
        thread = self._desk.thread_at(item.url, item.title)
        first, last = self._pages.get("thread", thread.id), self._pages.last_of_thread(thread.id)
        old_mark = thread.mark
        if first and outdoes_guess(first, item.clue):
            thread.url = site.shown(item.url)
        is_comparable = self._file(thread, item)
        if self._is_ruled_out(first, item):
            return False
        if site.mode != "refresh" or last is None or last.response is None:
            lead = ForumRequest(
                self._desk.forum, "thread", thread.id, clue=item.clue, interest=interest
            )
            self._desk.agenda.ask(item.url, lead, self._source, item.title)
            return True
        if last.round == site.round:
            return True
        if item.mark is None or not is_comparable:
            return False
        last_read = fetched_at(self._desk.context.store.db, last.response)
        if old_mark and not changes.thread_changed(site, old_mark, item.mark, last_read):
            return False
        lead = replace(last.lead, interest=interest, beyond=None)
        self._desk.agenda.ask(last.url, lead, self._source, item.title)
        return True

    def _is_ruled_out(self, page: ForumPage | None, item: Item) -> bool:
        if page is None or self._site.mode == "full":
            return False
        return page.state == "useless" and not outdoes_guess(page, item.clue)

    def _file(self, thread: Thread, item: Item) -> bool:
        """Returns False if the thread's marks are taken from lists of another sort."""
        home, board = self._places.board(thread.board), self._board_around(item)
        is_homeless = home is None or home.name is None
        is_first_row = thread.mark in (None, Mark()) and thread.mark != item.mark
        # A board may list the threads of the boards inside it too.
        is_nearer = is_homeless or board.parent == thread.board
        if home is None or (item.mark and board.name and (is_first_row or is_nearer)):
            self.has_news |= item.mark is not None and is_homeless
            thread.board = board.id
        is_main_list = is_homeless or (self._lister.name is None) == self._site.is_flat
        if item.mark and (is_main_list or is_first_row):
            thread.mark = item.mark
        thread.listed = self._site.round
        self._places.save_thread(thread)
        return is_main_list

    def _board_around(self, item: Item) -> Board:
        named = self._places.board_at(self._site.key("index", item.within)) if item.within else None
        return named or self._lister
