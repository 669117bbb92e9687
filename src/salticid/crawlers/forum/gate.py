"""Telling a few private boards from a login that has lapsed."""

from salticid.core.blocking import LAPSED, LOGIN, LOGIN_WANTED
from salticid.core.crawl import FIRST
from salticid.crawlers.forum.model import ForumRequest
from salticid.crawlers.forum.state import ForumState
from salticid.engine.request import Request

WITNESS = 0
"""The owner of a request that only tests the login."""

_FIRST_TEST = 3


class Gate:
    """After several walls in a row, a thread that could be read before is asked for again."""

    def __init__(self, desk: ForumState) -> None:
        self._desk = desk
        self._site = desk.site
        self._walls = 0
        self._next_test = _FIRST_TEST

    def passed(self) -> None:
        self._walls = 0

    def walled(self, lead: ForumRequest, url: str) -> None:
        self._desk.agenda.close(lead, url, "walled", LOGIN)
        self._walls += 1
        board = self._desk.places.board(lead.owner) if lead.role == "index" else None
        if board and board.name is None and lead.number == 1:
            self._lapse()
        elif self._walls >= self._next_test:
            self._test()

    def test_at_end(self) -> bool:
        """Returns whether there is a request to wait for."""
        has_login = self._desk.context.settings.http_settings.cookies is not None
        return bool(self._walls and has_login and not self._site.has_lapsed and self._test())

    def tested(self, is_walled: bool) -> None:
        if is_walled:
            self._lapse()

    def _test(self) -> bool:
        self._walls = 0
        self._next_test *= 2
        if self._site.witness:
            meta = ForumRequest(self._desk.forum, "thread", WITNESS)
            want = Request(self._site.witness, meta, priority=FIRST, again=True)
            self._desk.context.enqueue(want)
        return self._site.witness is not None

    def _lapse(self) -> None:
        self._site.has_lapsed = True
        context = self._desk.context
        cause = LAPSED if context.settings.http_settings.cookies else LOGIN_WANTED
        context.suspend(self._site.entry, cause)
