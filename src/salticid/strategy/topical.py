"""Best-first crawling toward a topic."""

from collections.abc import Sequence

from salticid.learn.encoder import Encoder
from salticid.learn.topic import page_relevance
from salticid.model.crawl import Candidate, StoredPage, Verdict, Visit
from salticid.strategy.base import Strategy


class TopicalStrategy(Strategy):
    selective = True

    def __init__(self, words: str, encoder: Encoder) -> None:
        self._words = words
        self._encoder = encoder
        self._topic = encoder.encode([words])[0]

    def observe(self, visit: Visit) -> Verdict:
        page = visit.reading
        relevance = page_relevance(self._words, self._encoder, page.url, page.title, page.text)
        for link, candidate in visit.leads:
            score = 0.3 * relevance + 0.7 * self._likeness(link.text)
            candidate.score = max(candidate.score, score)
        return Verdict(relevance)

    def appraise(self, candidates: Sequence[Candidate]) -> None:
        for candidate in candidates:
            candidate.score = candidate.score or 0.7 * self._likeness(candidate.url)

    def width(self) -> int:
        return 4

    def judge(self, pages: Sequence[StoredPage]) -> list[Verdict]:
        return [
            Verdict(page_relevance(self._words, self._encoder, page.url, page.title, page.text))
            for page in pages
        ]

    def _likeness(self, text: str) -> float:
        table = self._encoder.table
        return max(0.0, float(table.embed([table.tokenize(text)])[0] @ self._topic))
