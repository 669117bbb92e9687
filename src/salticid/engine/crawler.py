"""`Crawler`: the protocol that every crawl runs on, ours and users' alike.

The engine calls a crawler in this order:

    start           once, before the collection is opened
    on_setup        once, before the queue is read from disk
    make_scope      once
    on_open         once, with `context` set and the seeds queued
    on_turn         before each round of sending
    worker_meta     as each request is sent
    extract         in a worker, for each page that comes
    on_page         for each page; or else on_file, on_redirect, on_block_page or on_failure
    on_commit       before each commit
    on_close        once, before the last commit
    why_failed      once, after it

All but `start` and `extract` run on the writer's thread, one at a time. Whatever they queue or
store is committed together with the response that led to it.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal

from msgspec import Struct

from salticid.core.crawl import Candidate, FetchedPage, Rating
from salticid.core.fetch import Outcome
from salticid.core.page import Link
from salticid.core.progress import StopReason
from salticid.core.settings import Bounds, Settings
from salticid.engine.request import Request
from salticid.engine.scope import Scope, stored_scope
from salticid.store.folder import Store

if TYPE_CHECKING:
    from salticid.engine.context import RunContext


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


class Policy(Struct, frozen=True, kw_only=True):
    """What the engine does on a crawler's behalf."""

    follows_links: bool = False
    """Queue every link in scope, for the scorer to order. Otherwise only requests are queued."""
    link_filter: Callable[[Link], object] | None = None
    """Which of those links to follow."""
    link_context: bool = True
    """Read the words around each link, and the heading above it."""
    discard: str | None = None
    """Why the pages are not to be stored, if they are not. Responses are archived all the same."""
    refresh: Literal["refetch", "conditional", "own"] = "refetch"
    """How `refresh` revisits: every page in full; with validators; or as the crawler sees fit."""
    detects_logout: bool = True
    """Suspend a host when its login pages suggest that the user's login has lapsed."""
    catches_errors: bool = True
    """An exception in `extract` or `on_page` fails only its request, and nothing that was yielded
    counts. A crawler that writes to the store by itself must instead end the run, uncommitted."""


class Crawler:
    """A kind of crawl. Subclass it, write `start`, `extract` and `on_page`, and pass an instance
    to `Collection.run`. The engine sees to robots.txt, pace, budgets, the archive and resuming.
    """

    name: str = ""
    """Names the crawler's queue and its rows. By default, it is the name of the class."""

    policy: Policy = Policy()
    scorer: Scorer | None = None
    """Orders the queue and rates the pages. Without one, each request's priority holds."""
    meta_type: Any = Any
    """The class of the requests' meta, if it is a TypedMeta. None if they have no meta."""
    context: "RunContext"
    """The run, from `on_open` until it ends."""

    def start(self) -> Iterable[Request]:
        """The first requests. Each run calls it; those that were fetched before are dropped."""
        return ()

    @staticmethod
    def extract(page: Any, meta: Any) -> Any:
        """Turn a `Page` into plain data. This runs in a worker, perhaps on another machine."""
        return None

    def on_page(self, request: Request, data: Any) -> Iterable[Request | dict[str, Any]] | None:
        """Take what `extract` returned. Yield requests, and dicts: rows of `export records`."""
        return None

    def on_setup(self, store: Store, settings: Settings) -> None:
        """Read the collection's state, and choose the scorer."""

    def make_scope(self, store: Store, bounds: Bounds, seeds: Sequence[Request]) -> Scope:
        """Which URLs may be fetched."""
        return stored_scope(store, name_of(self), bounds, seeds)

    def on_open(self) -> None:
        """Take up the work that an earlier run left."""

    async def on_turn(self, is_idle: bool) -> None:
        """A chance to queue more. An idle run ends unless something is queued."""

    def worker_meta(self, request: Request) -> Any:
        """What `extract` gets as `meta`. It may add what has been learned since the request."""
        return request.meta

    def on_file(self, request: Request, response: int) -> None:
        """An attachment was archived as the response of this number."""

    def on_redirect(self, request: Request, target: str) -> None:
        """The target is fetched next, unless it was fetched before or is out of scope."""

    def on_block_page(self, request: Request, outcome: Outcome) -> None:
        """A challenge, a login page or a soft 404 was served in place of the page."""

    def on_failure(self, request: Request, reason: str) -> None:
        """The request is given up."""

    def on_commit(self) -> None:
        """Store what is only in memory."""

    def is_blocked(self) -> bool:
        """Whether a run that has nothing left to fetch was in fact turned away."""
        return False

    def on_close(self, reason: StopReason) -> list[str]:
        """Finish, and return notes for the summary."""
        return self.context.unfetched_notes()

    def why_failed(self) -> str | None:
        """Why the whole run came to nothing, if it did. The run then raises it as an error."""
        return self.context.why_nothing_came()


def name_of(crawler: Crawler) -> str:
    return crawler.name or type(crawler).__name__
