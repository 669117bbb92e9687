"""What the engine asks of a strategy."""

from collections.abc import Iterable, Sequence
from typing import Any

from salticid.core.crawl import Candidate, FetchedPage, Rating, Request, StoredPage


class Scorer:
    """Orders the queue by setting its candidates' scores.

    Seeds and the targets of redirects are fetched first whatever their score. The target of a
    redirect inherits the score and evidence of the candidate that redirected.
    """

    selective = False
    """Scores are probabilities, and a poor link should wait while a better one's host rests."""

    follows_links = True
    """If not, a page has no leads, and only the strategy's `wants` are queued."""

    reads_context = True
    """If not, workers spare themselves each link's `context` and `heading`."""

    study: str | None = None
    """A module of `salticid.worker` whose `study(page, hint)` gives a visit's findings."""

    def observe(self, visit: FetchedPage) -> Rating:
        """Learn from a page, and set `score` (and `evidence`) on the candidates in its leads."""
        raise NotImplementedError

    def appraise(self, candidates: Sequence[Candidate]) -> None:
        """Score candidates, which may have no evidence: those from a sitemap have only a URL."""
        raise NotImplementedError

    def rerank(self, shortlist: Sequence[Candidate]) -> None:
        """Score anew the best of the queue: some thousands of candidates, in no order."""
        self.appraise(shortlist)

    def rerank_due(self) -> bool:
        """Whether enough was learned since the last `rerank` to call it again."""
        return False

    def wants(self) -> list[Request]:
        """URLs to queue, each told once. Asked after every outcome."""
        return []

    def hint(self, candidate: Candidate) -> Any:
        """What the study should know of a page. It is copied to the worker."""
        return None

    def regret(self, candidate: Candidate) -> str | None:
        """Why a queued URL should be skipped after all. Asked just before it is fetched."""
        return None

    def miss(self, candidate: Candidate) -> None:
        """Learn that a request gave no page."""

    def width(self) -> int:
        """How many requests may be out at once before what they teach would come too late."""
        return 1 << 30

    def exhausted(self) -> bool:
        """Whether the yield has run out. Asked only in a crawl with no budget."""
        return False

    def recall(self, pages: Iterable[StoredPage]) -> None:
        """Resume from the latest pages of earlier runs, oldest first."""

    def teach(self, page: StoredPage, relevant: bool) -> None:
        """Take the user's word on a page. A later word on the same page replaces it."""

    def judge(self, pages: Sequence[StoredPage]) -> list[Rating]:
        """Judge stored pages by what is known now. A lesson may be missing or out of date."""
        return [Rating() for _ in pages]
