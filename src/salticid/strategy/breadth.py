"""Breadth first: the crawl without a topic."""

from collections.abc import Sequence

from salticid.model.crawl import Candidate, Verdict, Visit
from salticid.strategy.base import Strategy


class BreadthFirst(Strategy):
    reads_context = False

    def observe(self, visit: Visit) -> Verdict:
        self.appraise([candidate for _, candidate in visit.leads])
        return Verdict()

    def appraise(self, candidates: Sequence[Candidate]) -> None:
        for candidate in candidates:
            candidate.score = -candidate.depth
