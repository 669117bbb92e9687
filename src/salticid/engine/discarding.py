"""Fetching only what is asked for, and keeping no page."""

from collections.abc import Sequence

from salticid.core.crawl import Candidate, FetchedPage, Rating
from salticid.engine.scorer import Scorer


class Discarding(Scorer):
    follows_links = False

    def __init__(self, reason: str) -> None:
        self._reason = reason

    def observe(self, visit: FetchedPage) -> Rating:
        return Rating(discard=self._reason)

    def appraise(self, candidates: Sequence[Candidate]) -> None:
        """All are equal."""
