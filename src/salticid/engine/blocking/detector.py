"""Telling a few closed pages from a host that has closed altogether."""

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
    """A request that was answered with a block page."""

    candidate: Candidate
    block_page: BlockPage
    request: int
    """Requests are numbered as they are sent."""
    weight: float
    section: str | None
    """Only a page of this section can clear it. None if any page can."""


class BlockDetector:
    """One host's blocked requests that no later page has yet shown to be exceptions.

    A block page counts in full in a section where pages could be read. Elsewhere it counts
    for less, since that section may never have been open to us.
    """

    def __init__(self, read: Iterable[str]) -> None:
        self.pending: list[BlockedRequest] = []
        self._cleared: deque[BlockedRequest] = deque(maxlen=_OVERTAKEN)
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
        self.pending.append(BlockedRequest(candidate, block_page, request, weight, section))

    def clear(self, url: str, request: int) -> list[BlockedRequest]:
        """A page was read. Returns the blocked requests that it shows to be exceptions."""
        sections = None, self._count_page(url)
        cleared = [
            each for each in self.pending if each.request < request and each.section in sections
        ]
        if cleared:
            self.pending = [each for each in self.pending if each not in cleared]
            self._cleared += cleared
        return cleared

    def is_sure(self) -> bool:
        """Whether to suspend the host now. URLs that did so before do not count again."""
        fresh = (each.weight for each in self.pending if not each.candidate.attempts)
        return sum(fresh) >= BLOCKS_TO_SUSPEND

    def is_likely(self) -> bool:
        """Whether to suspend it when nothing else is left. One 403 may be a page for the staff."""
        weights = (
            each.weight if _is_certain(each) else each.weight / _REFUSALS_AT_THE_END
            for each in self.pending
        )
        return round(sum(weights), 6) >= 1

    def cleared_too_soon(self) -> list[BlockedRequest]:
        """The requests cleared by a page that the server answered out of order."""
        first = min(each.request for each in self.pending)
        return [each for each in self._cleared if each.request >= first - _OVERTAKEN]

    def _count_page(self, url: str) -> str:
        section = _section(url)
        self._pages += 1
        if len(self._sections) < _SECTIONS_REMEMBERED:
            self._sections.add(section)
        return section


def _is_certain(blocked: BlockedRequest) -> bool:
    return blocked.block_page.reason in (CHALLENGE, LOGIN) or blocked.candidate.source == "query"


def _section(url: str) -> str:
    """The first folder, or else the script that takes the query."""
    path, _, query = url.split("/", 3)[3].partition("?")
    first, _, rest = path.partition("/")
    return _DIGITS.sub("0", first) if rest or query else ""
