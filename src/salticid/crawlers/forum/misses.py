"""The pages that did not come: walled, gone, failed, or never the forum's."""

from msgspec.structs import replace

from salticid.core.blocking import MISSING
from salticid.crawlers.forum.gate import WITNESS, Gate
from salticid.crawlers.forum.model import ForumRequest
from salticid.crawlers.forum.scorer import AVOIDED, REPEATS
from salticid.crawlers.forum.shelf import REFUSALS, Fate
from salticid.crawlers.forum.site import GUESSED
from salticid.crawlers.forum.state import WIDENED, ForumState
from salticid.engine.refresh import GONE
from salticid.engine.scope import ACTS, NOT_TEXT, OTHER_SITE

_VANISHED = (*GONE, MISSING)
_LASTING = ("HTTP 4", MISSING, ACTS, NOT_TEXT)


class Misses:
    def __init__(self, desk: ForumState, gate: Gate) -> None:
        self._desk = desk
        self._agenda = desk.agenda
        self._gate = gate

    def sort_out(self, lead: ForumRequest, fate: Fate) -> None:
        site, url, reason = self._desk.site, fate.url, fate.reason
        if lead.owner == WITNESS:
            self._gate.tested(reason in REFUSALS)
        elif lead.clue == WIDENED and (board := self._desk.places.board(lead.owner)):
            site.record(WIDENED, False)
            self._agenda.insist(board.url, replace(lead, clue=""))
        elif reason in (AVOIDED, REPEATS, OTHER_SITE):
            self._agenda.close(lead, url, "useless", reason)
        elif reason in REFUSALS:
            self.walled(lead, url)
        elif reason in _VANISHED and self.was_read_before(lead):
            self.vanished(lead, url, reason)
        elif site.expects(lead.clue) or not reason.startswith(_LASTING):
            self.failed(lead, url, reason or "unreadable")
        else:
            self._desk.reject(lead, url, reason)

    def walled(self, lead: ForumRequest, url: str) -> None:
        if lead.number > 1 or not lead.clue.startswith(GUESSED):
            self._gate.walled(lead, url)
        else:
            self._desk.reject(lead, url, "asks for a login")

    def failed(self, lead: ForumRequest, url: str, reason: str) -> None:
        self._agenda.close(lead, url, "failed", reason)
        if lead.beyond:
            self._agenda.ask(lead.beyond, replace(lead, number=lead.number + 1, beyond=None))

    def vanished(self, lead: ForumRequest, url: str, reason: str) -> None:
        self._agenda.close(lead, url, "gone", reason)
        # A thread that has lost its last page has lost posts, and may have gained others.
        if earlier := self._agenda.pages.get(lead.role, lead.owner, lead.number - 1):
            self._agenda.ask(earlier.url, earlier.lead)

    def was_read_before(self, lead: ForumRequest) -> bool:
        """Not so of a page in the middle, whose thread is plainly there."""
        page = self._agenda.pages.get(lead.role, lead.owner, lead.number)
        return bool(page and page.response and not lead.beyond)
