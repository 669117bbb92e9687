"""Telling a few closed pages from a site that has closed, by the answers that come anyway."""

import re
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from salticid.core.blocking import CHALLENGE, LOGIN, BlockPage
from salticid.core.crawl import Candidate

BLOCKS_TO_SUSPEND = 8
_REFUSALS_AT_THE_END = 3
_LEAST_WEIGHT = 0.1
_SECTIONS_REMEMBERED = 10_000
_OVERTAKEN = 16
_DIGITS = re.compile(r"\d+")


class BlockedRequest(NamedTuple):
    candidate: Candidate
    block_page: BlockPage
    request: int
    """Requests are numbered as they are sent."""
    weight: float
    section: str | None
    """Only a page of this section can lift the doubt. None if any page can."""


class BlockDetector:
    """One host's URLs that met a wall, and that no later page has yet shown to be exceptions.

    A wall in a section of the site where pages could be read counts in full. One elsewhere may
    be that of a section which was never open to us.
    """

    def __init__(self, read: Iterable[str]) -> None:
        self.open: list[BlockedRequest] = []
        self._lifted: deque[BlockedRequest] = deque(maxlen=_OVERTAKEN)
        self._sections: set[str] = set()
        self._pages = 0
        for url in read:
            self._count_page(url)

    def add(self, candidate: Candidate, block_page: BlockPage, request: int) -> None:
        section: str | None = _section(candidate.url)
        weight = 1.0
        if block_page.reason == CHALLENGE or candidate.source == "query":
            section = None
        elif section not in self._sections:
            least = _LEAST_WEIGHT if block_page.reason == LOGIN else 0.0
            section, weight = None, max(least, 1 / max(self._pages, 1))
        self.open.append(BlockedRequest(candidate, block_page, request, weight, section))

    def lift(self, url: str, request: int) -> list[BlockedRequest]:
        """A page was read. Returns the doubts that it ends."""
        sections = None, self._count_page(url)
        lifted = [each for each in self.open if each.request < request and each.section in sections]
        if lifted:
            self.open = [each for each in self.open if each not in lifted]
            self._lifted += lifted
        return lifted

    def is_sure(self) -> bool:
        """URLs that paused the site before do not count, so that each run gets further."""
        fresh = (each.weight for each in self.open if not each.candidate.attempts)
        return sum(fresh) >= BLOCKS_TO_SUSPEND

    def is_likely(self) -> bool:
        """For when nothing else is left to ask. A lone refusal is a page for the staff."""
        weights = (
            each.weight if _is_plain(each) else each.weight / _REFUSALS_AT_THE_END
            for each in self.open
        )
        return round(sum(weights), 6) >= 1

    def lifted_too_soon(self) -> list[BlockedRequest]:
        """A server may answer in another order than it was asked in."""
        first = min(each.request for each in self.open)
        return [each for each in self._lifted if each.request >= first - _OVERTAKEN]

    def _count_page(self, url: str) -> str:
        section = _section(url)
        self._pages += 1
        if len(self._sections) < _SECTIONS_REMEMBERED:
            self._sections.add(section)
        return section


def _is_plain(blocked: BlockedRequest) -> bool:
    return blocked.block_page.reason in (CHALLENGE, LOGIN) or blocked.candidate.source == "query"


def _section(url: str) -> str:
    """The first folder, or else the script that takes the query."""
    path, _, query = url.split("/", 3)[3].partition("?")
    first, _, rest = path.partition("/")
    return _DIGITS.sub("0", first) if rest or query else ""
