"""Counting what a run has done."""

import math
import time
from collections import Counter, deque

from salticid.core.crawl import RELEVANT
from salticid.core.page import PageContent
from salticid.core.progress import Find, Progress
from salticid.core.settings import Budget
from salticid.core.text import counted

BEST_FINDS = 5
_RATE_WINDOW = 20.0


class RunStats:
    """The counts of one run, and whether they have used up its budget."""

    def __init__(self, budget: Budget, has_topic: bool) -> None:
        self._budget = budget
        self._started = time.monotonic()
        self._marks: deque[tuple[float, int]] = deque()
        self.requests = 0
        self.pages = 0
        self.handled = 0
        """The pages that the crawler has taken, whether or not they were stored."""
        self.relevant = 0 if has_topic else None
        self.failed = 0
        self.skipped = 0
        self.size = 0
        """The collection's bytes at the last commit, plus a guess for what came since."""
        self.best: list[Find] = []
        self.found: dict[str, int] = {}
        self._opt_outs: Counter[str] = Counter()
        self.unselected = 0

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    @property
    def time_left(self) -> float:
        return math.inf if self._budget.seconds is None else self._budget.seconds - self.seconds

    @property
    def out_of_time(self) -> bool:
        return self.time_left <= 0

    @property
    def budget_spent(self) -> bool:
        budget = self._budget
        if budget.requests is not None and self.requests >= budget.requests:
            return True
        return self.out_of_time or (budget.size is not None and self.size >= budget.size)

    @property
    def share_spent(self) -> float:
        """Of the requests or of the time, whichever is larger. 0 where neither is limited."""
        budget = self._budget
        spent = ((self.requests, budget.requests), (self.seconds, budget.seconds))
        return max((used / most for used, most in spent if most), default=0.0)

    def count_page(self, content: PageContent, relevance: float | None, duplicate: bool) -> None:
        self.pages += 1
        self.size += 2 * len(content.text)
        self.unselected += content.lacks_selection
        if content.opt_outs:
            self._opt_outs.update(content.opt_outs)
        if self.relevant is None or relevance is None or relevance < RELEVANT:
            return
        self.relevant += 1
        if not duplicate:
            finds = [*self.best, Find(relevance, content.title, content.url)]
            self.best = sorted(finds, reverse=True)[:BEST_FINDS]

    def opt_out_notes(self) -> list[str]:
        if not self._opt_outs:
            return []
        counts = (f"{use} ({counted(pages, 'page')})" for use, pages in self._opt_outs.items())
        return [
            f"Publishers opted out of {', '.join(counts)}. "
            "`salticid export --allowed-for USE` leaves those out."
        ]

    def snapshot(self, queued: int) -> Progress:
        return Progress(
            requests=self.requests,
            pages=self.pages,
            relevant=self.relevant,
            failed=self.failed,
            skipped=self.skipped,
            queued=queued,
            seconds=self.seconds,
            seconds_left=self._seconds_left(queued),
            best=tuple(self.best),
            found=dict(self.found),
            opt_outs=dict(self._opt_outs),
        )

    def _seconds_left(self, queued: int) -> float | None:
        """At the recent rate, until the budget or the queue ends. A topic's queue need not end."""
        now = self.seconds
        if self.requests:
            self._marks.append((now, self.requests))
        while len(self._marks) > 2 and now - self._marks[1][0] > _RATE_WINDOW:
            self._marks.popleft()
        requests_left = [queued] if self.relevant is None else []
        if self._budget.requests is not None:
            requests_left.append(self._budget.requests - self.requests)
        estimates = [] if self._budget.seconds is None else [self._budget.seconds - now]
        then, requests_then = self._marks[0] if self._marks else (now, 0)
        if requests_left and self.requests > requests_then:
            estimates.append(min(requests_left) * (now - then) / (self.requests - requests_then))
        return max(0.0, min(estimates)) if estimates else None


def selection_notes(unselected: int) -> list[str]:
    pages = counted(unselected, "page")
    return [f"The selector matches no text on {pages}, whose main text was kept."] * bool(
        unselected
    )
