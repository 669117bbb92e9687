"""What sets one crawling command apart from another."""

from collections.abc import Callable

from salticid.core.crawl import Candidate, FetchedPage
from salticid.core.fetch import Failure, Outcome, Sitemap
from salticid.core.progress import StopReason
from salticid.engine.run import Run
from salticid.store.urls import State

Notify = Callable[[str], None]


class Mission:
    """Joins a strategy, which does no I/O, to the collection.

    Whatever it writes to the store is committed together with the responses that led to it.
    """

    def __init__(self, parts: Run) -> None:
        self.parts = parts

    def begin(self) -> None:
        """Resume the strategy and queue the seeds."""

    def headers_for(self, candidate: Candidate) -> dict[str, str]:
        """Validators, which make the request conditional."""
        return {}

    def after_unchanged(self, candidate: Candidate) -> None:
        """A conditional request was answered with 304."""
        state: State = "read" if candidate.source == "sitemap file" else "fetched"
        self.parts.frontier.settle(candidate, state)

    def after_failure(self, candidate: Candidate, failure: Failure) -> None:
        """The URL is given up."""

    def after_wall(self, candidate: Candidate, outcome: Outcome) -> None:
        """A wall was served in place of the page."""

    def after_sitemap(self, sitemap: Sitemap) -> None:
        """Its pages are in the queue, unless they were fetched before."""

    def before_page(self, visit: FetchedPage, response: int) -> None:
        """A page is about to take the place of its earlier version, if it has one."""

    def after_page(self, visit: FetchedPage, response: int) -> None:
        """A page was observed, and stored under this response's number."""

    def after_file(self, candidate: Candidate, response: int) -> None:
        """An attachment was archived under this response's number."""

    def after_redirect(self, candidate: Candidate, target: str) -> None:
        """The target is fetched next, unless it was before or is out of scope."""

    async def replenish(self, is_idle: bool) -> None:
        """A chance to queue more, on every turn. An idle run ends unless it is taken."""

    def is_blocked(self) -> bool:
        """Whether a run that has nothing left to fetch was in fact turned away."""
        return False

    def before_commit(self) -> None:
        """Write what the strategy must remember."""

    def end(self, reason: StopReason) -> list[str]:
        """Finish, and return notes for the user."""
        return []

    def failure(self, reason: StopReason) -> str | None:
        """The one line that says why the whole run came to nothing, if it did."""
        return None
