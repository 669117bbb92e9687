"""The crawler of `crawl(scorer=…)`: best first, by a relevance that the user's function gives."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from salticid.core.crawl import FIRST, RELEVANT, Candidate, FetchedPage, Rating
from salticid.core.errors import UsageError
from salticid.core.settings import Settings
from salticid.crawlers.site.crawler import SiteCrawler
from salticid.crawlers.topic.scorer import StopRule
from salticid.engine.crawler import Scorer
from salticid.engine.user_code import user_code
from salticid.store.folder import SCORED, Store

_DECAY = 0.5
_OUTSIDE_MAIN_TEXT = 0.5
_FIRST_CONCURRENCY = 4


@dataclass(eq=False)
class CustomScoreCrawler(SiteCrawler):
    """Rates each page with the user's function, which runs in the workers."""

    is_focused = True

    relevance: Callable[[Any], float]

    def __post_init__(self) -> None:
        super().__post_init__()
        self.extract = partial(_checked_relevance, self.relevance)  # type: ignore[method-assign]
        self.scorer = _InheritedScores()

    def on_setup(self, store: Store, settings: Settings) -> None:
        super().on_setup(store, settings)
        store.facts.put(SCORED, True)


class _InheritedScores(Scorer):
    """A link inherits the relevance of its best page, or half of what led to that page."""

    selective = True

    def __init__(self) -> None:
        self._stop_rule = StopRule()
        self._relevant: set[int] = set()

    def rate(self, fetched: FetchedPage) -> Rating:
        page, relevance = fetched.candidate, fetched.data
        inherited = max(relevance, _DECAY * page.score if page.score < FIRST else 0.0)
        for link, candidate in fetched.queued_links:
            score = inherited if link.in_main else _OUTSIDE_MAIN_TEXT * inherited
            candidate.score = max(candidate.score, score)
        if relevance >= RELEVANT and not fetched.duplicate:
            self._relevant.add(page.key)
        self._stop_rule.count(page.key)
        return Rating(relevance)

    def miss(self, candidate: Candidate) -> None:
        self._stop_rule.count(candidate.key)

    def max_concurrency(self) -> int:
        return _FIRST_CONCURRENCY + self._stop_rule.requests // 50

    def is_exhausted(self) -> bool:
        return self._stop_rule.has_run_out(self._relevant)


def _checked_relevance(function: Callable[[Any], float], page: Any, meta: Any) -> float:
    with user_code("scorer"):
        relevance = function(page)
        if isinstance(relevance, str | None) or not 0 <= float(relevance) <= 1:
            raise UsageError(f"a scorer must return a number from 0 to 1, not {relevance!r}")
        return float(relevance)
