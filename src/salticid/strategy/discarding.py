"""Fetching only what is asked for, and keeping no page."""

from collections.abc import Sequence

from salticid.model.crawl import Candidate, Verdict, Visit
from salticid.strategy.base import Strategy


class Discarding(Strategy):
    follows_links = False

    def __init__(self, reason: str) -> None:
        self._reason = reason

    def observe(self, visit: Visit) -> Verdict:
        return Verdict(discard=self._reason)

    def appraise(self, candidates: Sequence[Candidate]) -> None:
        """All are equal."""
