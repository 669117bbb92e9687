"""Searching, suggestions, and live search."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from dataclasses import asdict
from threading import Event
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from salticid.core.errors import SalticidError
from salticid.core.text import counted
from salticid.search.results import LISTED, Results
from salticid.web.context import Authorized, Manager, RequestContext
from salticid.web.rendering import api_message, html_response, redirect, render
from salticid.web.security import comes_from_another_site

pages = APIRouter()
api = APIRouter(tags=["Search"])


class QueryParams(BaseModel):
    """The parameters of every search."""

    q: str = Field(default="", description="Any text.")
    personal: bool = Field(
        default=True, description="False leaves out the profession and what was opened."
    )
    profession: str | None = Field(default=None, description="Stands in for the saved one.")
    limit: int = Field(default=10, ge=1, le=100, description="At most so many hits.")
    source: str | None = Field(
        default=None, description="Keep one group of `sources`, by its label."
    )
    subject: str | None = Field(
        default=None, description="Keep one group of `subjects`, by its label."
    )


class SearchParams(QueryParams):
    """The parameters of a search of what is stored."""

    offset: int = Field(default=0, ge=0, lt=LISTED, description="Skip so many hits.")
    exact: bool = Field(default=False, description="Do not correct the spelling.")
    remember: bool = Field(default=True, description="False keeps it out of the history.")
    resume: bool = Field(
        default=False,
        description="Go on reading the last answer to this query, as an offset or a filter does.",
    )


class LiveSearchParams(QueryParams):
    """A live search's query and budget."""

    max_pages: int = Field(default=20, ge=1, le=1000, description="At most so many page requests.")
    max_seconds: float = Field(default=30, gt=0, le=600, description="At most so long.")


class ClickRequest(BaseModel):
    """The hit that was opened, and the query that found it."""

    query: str
    kind: Literal["page", "post", "form", "record"]
    id: int


class _JsonLines(StreamingResponse):
    media_type = "application/x-ndjson"


@api.get("/search")
def search(ctx: Authorized, params: Annotated[SearchParams, Query()]) -> Results:
    """Search pages, posts, forms and records. The results' text is plain, and mostly crawled."""
    if not ctx.app.reader.exists():
        return Results(query=params.q, notes=("Nothing has been crawled yet.",))
    # A link on another site must not write the user's history.
    remember = params.remember and not comes_from_another_site(ctx.request.headers)
    options = params.model_dump(exclude={"q", "remember"})
    return ctx.user.search(params.q, remember=remember, **options)


@api.get("/suggestions")
def suggest(
    ctx: Authorized, q: Annotated[str, Query(description="What is typed.")] = ""
) -> list[str]:
    """Whole queries that go on from `q`. Without it, ones from the history and the profession."""
    return ctx.user.complete(q) if ctx.app.reader.exists() else []


@api.post("/openings", status_code=204)
def note_opening(ctx: Authorized, click: ClickRequest) -> None:
    """Record that a hit was opened. The user's later searches learn from it."""
    ctx.user.add_click(click.query, click.kind, click.id)


@api.post("/search/live", response_class=_JsonLines, status_code=200)
def search_live(ctx: Manager, params: LiveSearchParams) -> _JsonLines:
    """Search, and crawl for the query too. Hanging up stops it.

    Each line is `{"results": …}`, as `/api/search` gives them, or at last `{"detail": …}` after
    a failure. A hit of the kind `link` is not fetched yet.
    """
    return _JsonLines(_updates(ctx, params, lambda results: {"results": asdict(results)}))


@pages.get("/")
def home(ctx: Authorized) -> Response:
    summary = ctx.app.reader.summary()
    return html_response(ctx, "home.html", summary=summary, profession=ctx.user.profession())


@pages.get("/search")
def results_page(ctx: Authorized, params: Annotated[SearchParams, Query()]) -> Response:
    if not params.q.strip():
        return redirect("/")
    return html_response(
        ctx,
        "search.html",
        results=search(ctx, params),
        search=params,
        profession=params.profession or ctx.user.profession(),
        params=dict(ctx.request.query_params, resume="true"),
        is_live=False,
    )


@pages.post("/search/live")
def live_lists(ctx: Manager, params: LiveSearchParams) -> _JsonLines:
    search = SearchParams(**params.model_dump(exclude={"max_pages", "max_seconds"}), resume=True)
    # Its links lead to the plain search for the same query.
    page = {"path": "/search", "params": search.model_dump(exclude_defaults=True), "search": search}

    def as_html(results: Results) -> dict[str, Any]:
        html = render(ctx, "results.html", results=results, is_live=True, **page)
        state = f"{counted(results.fetched, 'page')} opened, {counted(results.total, 'result')}"
        return {"html": html, "fetched": results.fetched, "state": state}

    return _JsonLines(_updates(ctx, params, as_html))


async def _updates(
    ctx: RequestContext, params: LiveSearchParams, to_line: Callable[[Results], dict[str, Any]]
) -> AsyncIterator[str]:
    """Run a live search on a thread, and yield a line of JSON for each better list."""
    loop, stop = asyncio.get_running_loop(), Event()
    queue: asyncio.Queue[dict[str, Any] | None] = asyncio.Queue()
    settings = ctx.app.settings.plus(
        max_pages=params.max_pages, max_time=params.max_seconds, stop=stop
    )

    def send(line: dict[str, Any] | None) -> None:
        loop.call_soon_threadsafe(queue.put_nowait, line)

    def work() -> None:
        try:
            ctx.user.live(
                params.q,
                lambda results: send(to_line(results)),
                limit=params.limit,
                profession=params.profession,
                personal=params.personal,
                source=params.source,
                subject=params.subject,
                provider=settings.provider,
                **settings.options,
            )
        except SalticidError as error:
            send({"detail": api_message(error.with_flags)})
        finally:
            send(None)

    ctx.app.live_searches.add(stop)
    running = loop.run_in_executor(None, work)
    try:
        while line := await queue.get():
            yield f"{json.dumps(line)}\n"
        await running
    finally:
        stop.set()
        ctx.app.live_searches.discard(stop)
