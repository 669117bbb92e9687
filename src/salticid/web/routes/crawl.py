"""Starting, watching, stopping and resuming crawls."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Request, Response
from pydantic import BaseModel, Field

from salticid.api.crawl_spec import CrawlSpec, Kind
from salticid.web.errors import EXPECTED, explain
from salticid.web.job import Snapshot
from salticid.web.plots import harvest_rates, plot
from salticid.web.rendering import go_to, show
from salticid.web.visit import Manager, Visit, Visitor

pages = APIRouter()
api = APIRouter(tags=["Crawls"])

_LISTS = ("urls", "include", "exclude")
_FIRST_BUDGET = "200"


class Resumption(BaseModel):
    kind: Kind = "crawl"
    max_pages: int | None = Field(default=None, ge=1, description="By default, as before.")


@api.get("/status")
def read_status(visit: Visitor) -> dict[str, Any] | None:
    """What `salticid status --json` gives, or null before the first crawl."""
    return visit.site.collection.status() if visit.site.browser.exists() else None


@api.get("/crawl")
def watch_crawl(visit: Visitor) -> Snapshot | None:
    """The latest crawl that this server started, or null."""
    job = visit.site.crawler.job
    return job.snapshot() if job else None


@api.post("/crawl", status_code=202)
def start_crawl(visit: Manager, order: CrawlSpec) -> Snapshot:
    """Start a crawl. One runs at a time; while it does, the answer is 409."""
    return visit.site.crawler.start(order).snapshot()


@api.post("/crawl/stop", status_code=202)
def stop_crawl(visit: Manager) -> Snapshot | None:
    """Ask the crawl to stop. All that it has fetched is kept."""
    visit.site.crawler.stop()
    return watch_crawl(visit)


@api.post("/crawl/resume", status_code=202)
def resume_crawl(visit: Manager, asked: Resumption) -> Snapshot:
    """Carry on the last crawl of a kind, wherever it was started."""
    return visit.site.crawler.resume(asked.kind, asked.max_pages).snapshot()


@pages.get("/crawl")
def crawl_page(visit: Visitor, kind: Kind = "crawl") -> Response:
    return _crawl_page(visit, {"kind": kind, "max_pages": _FIRST_BUDGET})


@pages.get("/crawl/progress")
def progress_panel(visit: Visitor) -> Response:
    return show(visit, "progress.html", **_watched(visit))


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
    return go_to("/crawl")


@pages.post("/crawl/stop")
def stop_from_form(visit: Manager) -> Response:
    stop_crawl(visit)
    return go_to("/crawl")


@pages.post("/crawl/resume")
def resume_from_form(visit: Manager, asked: Annotated[Resumption, Form()]) -> Response:
    resume_crawl(visit, asked)
    return go_to("/crawl")


def _crawl_page(
    visit: Visit, typed: dict[str, str], status: int = 200, error: str | None = None
) -> Response:
    return show(
        visit,
        "crawl.html",
        status,
        typed=typed,
        error=error,
        first_budget=_FIRST_BUDGET,
        holdings=visit.site.browser.holdings(),
        resumable=visit.site.crawler.resumable(),
        **_watched(visit),
    )


def _watched(visit: Visit) -> dict[str, Any]:
    job = watch_crawl(visit)
    if job is None:
        return {"job": None}
    is_share = job.order.kind == "crawl"
    # While it runs, the axis reaches to the budget, so that the line grows along it.
    right = (job.is_active and job.order.max_pages) or 1
    rates = plot(harvest_rates(job.samples), right, 1 if is_share else None)
    return {"job": job, "rates": rates, "is_share": is_share}
