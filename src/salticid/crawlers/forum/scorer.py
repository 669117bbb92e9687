"""The forum's strategy, as the engine sees it: the order of the queue, and second thoughts."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec

from salticid.core.crawl import Candidate, FetchedPage, Rating
from salticid.crawlers.forum.extraction.model import Template
from salticid.crawlers.forum.model import ForumPageData, ForumRequest, Hint, Role
from salticid.crawlers.forum.site import GUESSED, Site
from salticid.engine.scorer import Scorer

if TYPE_CHECKING:
    from salticid.crawlers.forum.interest import Interest

AVOIDED = "of a sort that has led to nothing new"
POSTPONED = "left for a run on its own forum"
REPEATS = "lists threads that are listed elsewhere"
SPARE_LISTS = f"{GUESSED}lists beside the main one"

_WIDTH = 8
_PAGES_TO_SETTLE = 3
_LEAD = msgspec.msgpack.Decoder(ForumRequest)


def encode(lead: ForumRequest) -> bytes:
    return msgspec.msgpack.encode(lead)


def decode(evidence: bytes) -> ForumRequest | None:
    """None for the pages of a search, and for attachments."""
    return _LEAD.decode(evidence) if evidence else None


class ForumScorer(Scorer):
    def __init__(self, interest: "Interest | None") -> None:
        self.selective = interest is not None
        self.forum: int | None = None
        self.site: Site | None = None
        self.twins: set[tuple[Role, int]] = set()
        """Boards and threads that were queued before their URLs were known for duplicates."""
        self._interest = interest
        self._is_trying = False

    def interest_in(self, titles: Sequence[str]) -> list[float]:
        return self._interest.in_titles(titles) if self._interest else [0.0] * len(titles)

    def score(self, lead: ForumRequest) -> float:
        """Depth first, so that posts come early and the queue stays short. A topic comes first."""
        if lead.spare:
            return lead.interest - (3 if lead.number > 1 else 2)
        if lead.role == "thread" and lead.number > 1:
            return 2 + lead.interest
        if lead.clue.startswith(GUESSED) and not (self.site and self.site.has_worked(lead.clue)):
            return lead.interest - 1
        if self._interest and lead.role == "index":
            # A list is as good as the best title that it may hold.
            return lead.interest + (0.3 if lead.number == 1 else 0.1)
        rank = 3 if lead.role == "thread" else 2 if lead.number == 1 else 1
        return lead.interest + rank / 1000

    def rescore(self, candidates: Sequence[Candidate]) -> None:
        """For a new topic."""
        interests = self.interest_in([candidate.anchor for candidate in candidates])
        for candidate, interest in zip(candidates, interests, strict=True):
            if lead := decode(candidate.evidence):
                lead = msgspec.structs.replace(lead, interest=interest)
                candidate.score, candidate.evidence = self.score(lead), encode(lead)

    def rate(self, visit: FetchedPage) -> Rating:
        sight: ForumPageData = visit.data
        return Rating(self._interest.in_page(visit.content, sight) if self._interest else None)

    def hint(self, lead: ForumRequest | None) -> Hint:
        self._is_trying = bool(lead and self.site and not self.site.has_worked(lead.clue))
        return Hint(self.site.template if self.site else Template(), lead.role if lead else None)

    def skip_reason(self, candidate: Candidate) -> str | None:
        lead = decode(candidate.evidence)
        return self.objection(lead) if lead else None

    def objection(self, lead: ForumRequest) -> str | None:
        if self.site is None or lead.forum != self.forum:
            return POSTPONED
        if lead.spare and lead.number == 1 and self.site.avoids(SPARE_LISTS):
            return REPEATS
        is_twin = lead.number == 1 and (lead.role, lead.owner) in self.twins
        return AVOIDED if is_twin or self.site.avoids(lead.clue) else None

    def max_concurrency(self) -> int:
        """One at a time while an answer may yet change what is asked for next."""
        is_settled = self.site is not None and self.site.template.pages >= _PAGES_TO_SETTLE
        return _WIDTH if is_settled and not self._is_trying else 1
