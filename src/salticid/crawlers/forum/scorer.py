"""The order of a forum's queue, and which queued requests to skip after all."""

from collections.abc import Sequence

from msgspec.structs import replace

from salticid.core.crawl import Candidate, FetchedPage, Rating
from salticid.crawlers.forum.extraction.template import Template
from salticid.crawlers.forum.model import GUESSED, ExtractMeta, ForumPageData, ForumRequest, Role
from salticid.crawlers.forum.site import ForumSite
from salticid.engine.crawler import Scorer
from salticid.engine.request import request_of

AVOIDED = "of a sort that has led to nothing new"
POSTPONED = "left for a run on its own forum"
LISTED_ELSEWHERE = "lists threads that are listed elsewhere"
SECONDARY_LISTS = f"{GUESSED}lists beside the main one"

_MAX_CONCURRENCY = 8
_PAGES_TO_SETTLE = 3
_TITLE_TOKENS = 32


class ForumScorer(Scorer):
    """Depth first, so that posts come early and the queue stays short. A topic outweighs that."""

    def __init__(self, topic: str | None) -> None:
        self.forum: int | None = None
        self.site: ForumSite | None = None
        self.duplicates: set[tuple[Role, int]] = set()
        """Boards and threads that were queued before their URLs were known to be duplicates."""
        self._is_testing_link = False
        self._topic = topic
        self.selective = bool(topic)
        if topic:
            from salticid.crawlers.topic.topic import Topic
            from salticid.ml.encoder import load_encoder

            self._encoder = load_encoder()
            self._model = Topic(topic, self._encoder)

    def score_titles(self, titles: Sequence[str]) -> list[float]:
        """How well each matches the topic, from 0 to 1. Good for ordering only."""
        if not (self._topic and titles):
            return [0.0] * len(titles)
        similarities = self._encoder.encode(titles, _TITLE_TOKENS) @ self._model.vector
        return [
            0.8 * max(similarity, 0.0) + 0.2 * self._model.wording.named_in(title)
            for similarity, title in zip(similarities.tolist(), titles, strict=True)
        ]

    def score(self, request: ForumRequest) -> float:
        if request.is_secondary:
            return request.topic_score - (3 if request.number > 1 else 2)
        if request.role == "thread" and request.number > 1:
            return 2 + request.topic_score
        if request.is_guess and not (self.site and self.site.has_worked(request.link_type)):
            return request.topic_score - 1
        if self._topic and request.role == "index":
            # A list is as good as the best title that it may hold.
            return request.topic_score + (0.3 if request.number == 1 else 0.1)
        rank = 3 if request.role == "thread" else 2 if request.number == 1 else 1
        return request.topic_score + rank / 1000

    def rescore(self, candidates: Sequence[Candidate]) -> None:
        """Score queued requests by a new topic."""
        scores = self.score_titles([candidate.anchor for candidate in candidates])
        for candidate, topic_score in zip(candidates, scores, strict=True):
            queued = request_of(candidate, ForumRequest)
            if queued.meta:
                queued.meta = replace(queued.meta, topic_score=topic_score)
                candidate.score, candidate.evidence = self.score(queued.meta), queued.packed_meta()

    def rate(self, fetched: FetchedPage) -> Rating:
        if not self._topic:
            return Rating()
        from salticid.crawlers.topic.topic import page_relevance

        data: ForumPageData = fetched.data
        posts = data.posts if data.kind == "thread" else []
        text = "\n".join(post.text for post in posts) or fetched.content.text
        title = data.title or fetched.content.title
        return Rating(page_relevance(self._topic, self._encoder, fetched.content.url, title, text))

    def extract_meta(self, request: ForumRequest | None) -> ExtractMeta:
        """Called as each request is sent. Attachments and the entry search have no `request`."""
        site = self.site
        self._is_testing_link = bool(request and site and not site.has_worked(request.link_type))
        return ExtractMeta(site.template if site else Template(), request.role if request else None)

    def skip_reason(self, candidate: Candidate) -> str | None:
        request = request_of(candidate, ForumRequest).meta
        return self.reason_to_skip(request) if request else None

    def reason_to_skip(self, request: ForumRequest) -> str | None:
        if self.site is None or request.forum != self.forum:
            return POSTPONED
        if request.is_secondary and request.number == 1 and self.site.avoids(SECONDARY_LISTS):
            return LISTED_ELSEWHERE
        is_duplicate = request.number == 1 and (request.role, request.owner) in self.duplicates
        return AVOIDED if is_duplicate or self.site.avoids(request.link_type) else None

    def max_concurrency(self) -> int:
        """One request at a time while a response may yet change what is fetched next."""
        is_settled = self.site is not None and self.site.template.pages >= _PAGES_TO_SETTLE
        return _MAX_CONCURRENCY if is_settled and not self._is_testing_link else 1
