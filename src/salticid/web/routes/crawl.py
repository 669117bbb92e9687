"""Starting, watching, stopping and resuming crawls, and plotting their harvest rate."""

import math
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, NamedTuple

from fastapi import APIRouter, Depends, Form, Request, Response
from pydantic import BaseModel, Field

from salticid.api.crawl_spec import CrawlSpec, Kind
from salticid.store.urls import Unfetched, UnfetchedUrl
from salticid.web.context import ROWS, Authorized, Limit, Manager, Offset, RequestContext
from salticid.web.crawls import CrawlResponse, HarvestSample
from salticid.web.rendering import EXPECTED_ERRORS, html_response, redirect

_Point = tuple[float, float]

_RECENT_SHARE = 0.1
_MIN_RECENT_REQUESTS = 10
_LISTS = ("urls", "include", "exclude")
_DEFAULT_BUDGET = "200"

pages = APIRouter()
api = APIRouter(tags=["Crawls"])


class _Plot(NamedTuple):
    """The numbers of a line plot, which `plots.html` draws in a box of 100 by 100."""

    lines: list[str]
    """The `points` of each polyline."""
    right: float
    top: float


class ResumeRequest(BaseModel):
    """Which kind of crawl to resume."""

    kind: Kind = "crawl"
    max_pages: int | None = Field(default=None, ge=1, description="By default, as before.")


@api.get("/status")
def read_status(ctx: Authorized) -> Mapping[str, Any] | None:
    """What `salticid status --json` gives, or null before the first crawl."""
    return ctx.app.collection.status() if ctx.app.reader.exists() else None


@api.get("/crawl")
def watch_crawl(ctx: Authorized) -> CrawlResponse | None:
    """The latest crawl that this server started, or null."""
    job = ctx.app.crawls.job
    return job.snapshot() if job else None


@api.get("/urls")
def list_urls(
    ctx: Authorized,
    state: Unfetched = "failed",
    reason: str | None = None,
    limit: Limit = ROWS,
    offset: Offset = 0,
) -> list[UnfetchedUrl]:
    """The URLs that `status` counts as failed or as skipped."""
    return ctx.app.reader.unfetched(state, reason, limit, offset)


@api.get("/description")
def read_description(ctx: Authorized) -> Mapping[str, Any] | None:
    """What `salticid describe --json` gives, or null before the first crawl."""
    return ctx.app.collection.describe() if ctx.app.reader.exists() else None


@api.post("/crawl", status_code=202)
def start_crawl(ctx: Manager, spec: CrawlSpec) -> CrawlResponse:
    """Start a crawl. One runs at a time; while it does, the answer is 409."""
    return ctx.app.crawls.start(spec).snapshot()


@api.post("/crawl/stop", status_code=202)
def stop_crawl(ctx: Manager) -> CrawlResponse | None:
    """Ask the crawl to stop. All that it has fetched is kept."""
    ctx.app.crawls.stop()
    return watch_crawl(ctx)


@api.post("/crawl/resume", status_code=202)
def resume_crawl(ctx: Manager, params: ResumeRequest) -> CrawlResponse:
    """Resume the last crawl of a kind, wherever it was started."""
    return ctx.app.crawls.resume(params.kind, params.max_pages).snapshot()


@pages.get("/crawl")
def crawl_page(ctx: Authorized, kind: Kind = "crawl") -> Response:
    return _crawl_page(ctx, {"kind": kind, "max_pages": _DEFAULT_BUDGET})


@pages.get("/crawl/progress")
def progress_panel(ctx: Authorized) -> Response:
    return html_response(ctx, "progress.html", **_progress_values(ctx))


@pages.get("/crawl/urls")
def urls_page(
    ctx: Authorized, state: Unfetched = "failed", reason: str | None = None, offset: Offset = 0
) -> Response:
    listed, reasons = list_urls(ctx, state, reason, ROWS + 1, offset), ctx.app.reader.reasons(state)
    chosen: dict[str, Any] = {"state": state, "reason": reason, "offset": offset}
    return html_response(ctx, "urls.html", listed=listed, reasons=reasons, **chosen)


@pages.get("/description")
def description_page(ctx: Authorized) -> Response:
    if description := read_description(ctx):
        return html_response(ctx, "description.html", description=description)
    return html_response(ctx, "no_report.html", heading="Description")


async def _form_fields(request: Request) -> dict[str, str]:
    fields = (await request.form()).items()
    return {name: text.strip() for name, text in fields if isinstance(text, str) and text.strip()}


@pages.post("/crawl")
def start_from_form(
    ctx: Manager, form: Annotated[dict[str, str], Depends(_form_fields)]
) -> Response:
    lists = {name: form.get(name, "").split() for name in _LISTS}
    for name in ("samples", "boards"):
        lists[name] = [line for line in form.get(name, "").splitlines() if line.strip()]
    try:
        start_crawl(ctx, CrawlSpec.model_validate(form | lists))
    except EXPECTED_ERRORS as error:
        return _crawl_page(ctx, form, error)
    return redirect("/crawl")


@pages.post("/crawl/stop")
def stop_from_form(ctx: Manager) -> Response:
    stop_crawl(ctx)
    return redirect("/crawl")


@pages.post("/crawl/resume")
def resume_from_form(ctx: Manager, params: Annotated[ResumeRequest, Form()]) -> Response:
    resume_crawl(ctx, params)
    return redirect("/crawl")


def _crawl_page(
    ctx: RequestContext, form: dict[str, str], error: Exception | None = None
) -> Response:
    return html_response(
        ctx,
        "crawl.html",
        error,
        form=form,
        default_budget=_DEFAULT_BUDGET,
        resumable=ctx.app.crawls.resumable(),
        **_progress_values(ctx),
    )


def _progress_values(ctx: RequestContext) -> dict[str, Any]:
    """The collection's totals, and this server's run unless a later one was started elsewhere."""
    latest, activity = ctx.app.crawls.job, ctx.app.reader.activity()
    job = latest.snapshot() if latest else None
    if latest and latest.ended.is_set() and activity and activity.run.id != latest.last_run:
        job = None
    is_active = bool((job and job.is_active) or (activity and activity.is_running))
    values = {
        "job": job,
        "activity": activity,
        "is_active": is_active,
        "summary": ctx.app.reader.summary(),
        "status": None if is_active else read_status(ctx),
    }
    if job is None:
        return values
    is_share = job.order.kind == "crawl"
    # While it runs, the axis reaches to the budget, so that the line grows along it.
    right = (job.is_active and job.order.max_pages) or 1
    rates = _plot(harvest_rates(job.samples), right, 1 if is_share else None)
    return values | {"rates": rates, "is_share": is_share}


def harvest_rates(samples: Sequence[HarvestSample]) -> tuple[list[_Point], list[_Point]]:
    """Finds per request: since the start, and over the last tenth of the requests."""
    start = HarvestSample(requests=0, finds=0)
    overall, recent = [], []
    for at, sample in enumerate(samples):
        since = sample.requests - max(_MIN_RECENT_REQUESTS, _RECENT_SHARE * samples[-1].requests)
        then = next((each for each in reversed(samples[:at]) if each.requests <= since), start)
        overall.append((float(sample.requests), _rate(start, sample)))
        recent.append((float(sample.requests), _rate(then, sample)))
    # The first sample stands for all requests before it.
    return [(0, y) for _, y in overall[:1]] + overall, [(0, y) for _, y in recent[:1]] + recent


def _rate(then: HarvestSample, now: HarvestSample) -> float:
    # Pages are judged again as the crawl learns, so the count may fall.
    return max(0, now.finds - then.finds) / (now.requests - then.requests)


def _plot(lines: Sequence[Sequence[_Point]], right: float = 1, top: float | None = None) -> _Plot:
    points = [point for line in lines for point in line]
    right = max([right, *(x for x, _ in points)])
    ceiling = top or _round_up(max((y for _, y in points), default=0))
    drawn = [
        " ".join(f"{100 * x / right:.2f},{100 - 100 * min(y / ceiling, 1):.2f}" for x, y in line)
        for line in lines
    ]
    return _Plot(drawn, right, ceiling)


def _round_up(value: float) -> float:
    if value <= 0:
        return 1
    unit = 10.0 ** math.floor(math.log10(value))
    return next(step * unit for step in (1, 2, 4, 6, 8, 10) if step * unit >= value)
