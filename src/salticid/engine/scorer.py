"""`Scorer`: what orders a crawl's queue, and rates its pages. A scorer does no I/O."""

from collections.abc import Sequence

from salticid.core.crawl import Candidate, FetchedPage, Rating


class Scorer:
    """Sets the `score` of candidates; a higher one is fetched sooner. This base changes none.

    Seeds and the targets of redirects are fetched first whatever their score. The target of a
    redirect inherits the score and evidence of the candidate that redirected.
    """

    selective = False
    """Scores are probabilities, and a poor link should wait while a better one's host rests."""

    def rate(self, fetched: FetchedPage) -> Rating:
        """Learn from a page and rate it. Set `score` (and `evidence`) on its queued links."""
        return Rating()

    def miss(self, candidate: Candidate) -> None:
        """Learn that a request gave no page."""

    def score_all(self, candidates: Sequence[Candidate]) -> None:
        """Score candidates, which may have no evidence: those from a sitemap have only a URL."""

    def rerank_due(self) -> bool:
        """Whether enough was learned since the last `rerank` to call it again."""
        return False

    def rerank(self, shortlist: Sequence[Candidate]) -> None:
        """Score anew the best of the queue: some thousands of candidates, in no order."""
        self.score_all(shortlist)

    def skip_reason(self, candidate: Candidate) -> str | None:
        """Why a queued URL should be skipped after all. Asked just before it is fetched."""
        return None

    def max_concurrency(self) -> int:
        """How many requests may be out at once before what they teach would come too late."""
        return 1 << 30

    def is_exhausted(self) -> bool:
        """Whether the yield has run out. Asked only in a crawl with no budget."""
        return False
