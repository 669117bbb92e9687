"""Starting, watching, stopping and resuming crawls."""

import math
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, NamedTuple

from fastapi import APIRouter, Depends, Form, Request, Response
from pydantic import BaseModel, Field

from salticid.api.crawl_spec import CrawlSpec, Kind
from salticid.web.context import Authorized, Manager, RequestContext
from salticid.web.crawls import CrawlResponse, HarvestSample
from salticid.web.errors import EXPECTED, explain
from salticid.web.rendering import html_response, redirect

Point = tuple[float, float]

_RECENT_SHARE = 0.1
_LEAST_RECENT = 10


class _Plot(NamedTuple):
    lines: list[str]
    """The `points` of each polyline."""
    right: float
    top: float


def _plot(lines: Sequence[Sequence[Point]], right: float = 1, top: float | None = None) -> _Plot:
    points = [point for line in lines for point in line]
    right = max([right, *(x for x, _ in points)])
    ceiling = top or _round_up(max((y for _, y in points), default=0))
    drawn = [
        " ".join(f"{100 * x / right:.2f},{100 - 100 * min(y / ceiling, 1):.2f}" for x, y in line)
        for line in lines
    ]
    return _Plot(drawn, right, ceiling)


def harvest_rates(samples: Sequence[HarvestSample]) -> tuple[list[Point], list[Point]]:
    """Finds a request: since the start, and over the last tenth of the requests."""
    start = HarvestSample(requests=0, finds=0)
    overall, recent = [], []
    for at, sample in enumerate(samples):
        since = sample.requests - max(_LEAST_RECENT, _RECENT_SHARE * samples[-1].requests)
        then = next((each for each in reversed(samples[:at]) if each.requests <= since), start)
        overall.append((float(sample.requests), _rate(start, sample)))
        recent.append((float(sample.requests), _rate(then, sample)))
    # The first sample stands for all requests before it.
    return [(0, y) for _, y in overall[:1]] + overall, [(0, y) for _, y in recent[:1]] + recent


def _rate(then: HarvestSample, now: HarvestSample) -> float:
    # Pages are judged again as the crawl learns, so the count may fall.
    return max(0, now.finds - then.finds) / (now.requests - then.requests)


def _round_up(value: float) -> float:
    if value <= 0:
        return 1
    unit = 10.0 ** math.floor(math.log10(value))
    return next(step * unit for step in (1, 2, 4, 6, 8, 10) if step * unit >= value)


pages = APIRouter()
api = APIRouter(tags=["Crawls"])

_LISTS = ("urls", "include", "exclude")
_FIRST_BUDGET = "200"


class ResumeRequest(BaseModel):
    kind: Kind = "crawl"
    max_pages: int | None = Field(default=None, ge=1, description="By default, as before.")


@api.get("/status")
def read_status(visit: Authorized) -> Mapping[str, Any] | None:
    """What `salticid status --json` gives, or null before the first crawl."""
    return visit.site.collection.status() if visit.site.browser.exists() else None


@api.get("/crawl")
def watch_crawl(visit: Authorized) -> CrawlResponse | None:
    """The latest crawl that this server started, or null."""
    job = visit.site.crawler.job
    return job.snapshot() if job else None


@api.post("/crawl", status_code=202)
def start_crawl(visit: Manager, order: CrawlSpec) -> CrawlResponse:
    """Start a crawl. One runs at a time; while it does, the answer is 409."""
    return visit.site.crawler.start(order).snapshot()


@api.post("/crawl/stop", status_code=202)
def stop_crawl(visit: Manager) -> CrawlResponse | None:
    """Ask the crawl to stop. All that it has fetched is kept."""
    visit.site.crawler.stop()
    return watch_crawl(visit)


@api.post("/crawl/resume", status_code=202)
def resume_crawl(visit: Manager, asked: ResumeRequest) -> CrawlResponse:
    """Carry on the last crawl of a kind, wherever it was started."""
    return visit.site.crawler.resume(asked.kind, asked.max_pages).snapshot()


@pages.get("/crawl")
def crawl_page(visit: Authorized, kind: Kind = "crawl") -> Response:
    return _crawl_page(visit, {"kind": kind, "max_pages": _FIRST_BUDGET})


@pages.get("/crawl/progress")
def progress_panel(visit: Authorized) -> Response:
    return html_response(visit, "progress.html", **_watched(visit))


async def _filled_in(request: Request) -> dict[str, str]:
    fields = (await request.form()).items()
    return {name: text.strip() for name, text in fields if isinstance(text, str) and text.strip()}


@pages.post("/crawl")
def start_from_form(
    visit: Manager, typed: Annotated[dict[str, str], Depends(_filled_in)]
) -> Response:
    lists = {name: typed.get(name, "").split() for name in _LISTS}
    try:
        start_crawl(visit, CrawlSpec.model_validate(typed | lists))
    except EXPECTED as error:
        return _crawl_page(visit, typed, *explain(error))
    return redirect("/crawl")


@pages.post("/crawl/stop")
def stop_from_form(visit: Manager) -> Response:
    stop_crawl(visit)
    return redirect("/crawl")


@pages.post("/crawl/resume")
def resume_from_form(visit: Manager, asked: Annotated[ResumeRequest, Form()]) -> Response:
    resume_crawl(visit, asked)
    return redirect("/crawl")


def _crawl_page(
    visit: RequestContext, typed: dict[str, str], status: int = 200, error: str | None = None
) -> Response:
    return html_response(
        visit,
        "crawl.html",
        status,
        typed=typed,
        error=error,
        first_budget=_FIRST_BUDGET,
        holdings=visit.site.browser.summary(),
        resumable=visit.site.crawler.resumable(),
        **_watched(visit),
    )


def _watched(visit: RequestContext) -> dict[str, Any]:
    job = watch_crawl(visit)
    if job is None:
        return {"job": None}
    is_share = job.order.kind == "crawl"
    # While it runs, the axis reaches to the budget, so that the line grows along it.
    right = (job.is_active and job.order.max_pages) or 1
    rates = _plot(harvest_rates(job.samples), right, 1 if is_share else None)
    return {"job": job, "rates": rates, "is_share": is_share}
