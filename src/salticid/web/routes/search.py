"""Searching, and what is offered before and while typing."""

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
from salticid.search.results import Results
from salticid.web.context import Authorized, Manager, RequestContext
from salticid.web.errors import api_message
from salticid.web.rendering import html_response, redirect, render
from salticid.web.security import comes_from_another_site

pages = APIRouter()
api = APIRouter(tags=["Search"])

_MAX_OFFSET = 900


class QueryParams(BaseModel):
    q: str = Field(default="", description="Any text.")
    personal: bool = Field(
        default=True, description="False leaves out the profession and what was opened."
    )
    profession: str | None = Field(default=None, description="Stands in for the saved one.")
    limit: int = Field(default=10, ge=1, le=100, description="At most so many hits.")


class SearchParams(QueryParams):
    offset: int = Field(default=0, ge=0, le=_MAX_OFFSET, description="Skip so many hits.")
    source: str | None = Field(
        default=None, description="Keep one group of `sources`, by its label."
    )
    subject: str | None = Field(
        default=None, description="Keep one group of `subjects`, by its label."
    )
    exact: bool = Field(default=False, description="Do not correct the spelling.")
    remember: bool = Field(default=True, description="False keeps it out of the history.")


class ClickRequest(BaseModel):
    query: str
    kind: Literal["page", "post", "form", "record"]
    id: int


@api.get("/search")
def search(visit: Authorized, asked: Annotated[SearchParams, Query()]) -> Results:
    """Search pages, posts, forms and records. The answer's text is plain, and mostly crawled."""
    if not visit.site.browser.exists():
        return Results(query=asked.q, notes=("Nothing has been crawled yet.",))
    # A link on another site must not write the reader's history.
    remember = asked.remember and not comes_from_another_site(visit.request.headers)
    options = asked.model_dump(exclude={"q", "remember"})
    return visit.reader.search(asked.q, remember=remember, **options)


@api.get("/suggestions")
def suggest(
    visit: Authorized, q: Annotated[str, Query(description="What is typed.")] = ""
) -> list[str]:
    """Whole queries that go on from `q`. Without it, ones from the history and the profession."""
    return visit.reader.complete(q) if visit.site.browser.exists() else []


@api.post("/openings", status_code=204)
def note_opening(visit: Authorized, opening: ClickRequest) -> None:
    """Tell that a hit was opened. The reader's later searches learn from it."""
    visit.reader.add_click(opening.query, opening.kind, opening.id)


@pages.get("/")
def home(visit: Authorized) -> Response:
    holdings = visit.site.browser.summary()
    return html_response(
        visit, "home.html", holdings=holdings, profession=visit.reader.profession()
    )


@pages.get("/search")
def results_page(visit: Authorized, asked: Annotated[SearchParams, Query()]) -> Response:
    if not asked.q.strip():
        return redirect("/")
    return html_response(
        visit,
        "search.html",
        results=search(visit, asked),
        search=asked,
        profession=asked.profession or visit.reader.profession(),
        deepest=_MAX_OFFSET,
    )


class _JsonLines(StreamingResponse):
    media_type = "application/x-ndjson"


class LiveSearchParams(QueryParams):
    max_pages: int = Field(default=20, ge=1, le=1000, description="At most so many page requests.")
    max_seconds: float = Field(default=30, gt=0, le=600, description="At most so long.")


@api.post("/search/live", response_class=_JsonLines, status_code=200)
def search_live(visit: Manager, asked: LiveSearchParams) -> _JsonLines:
    """Search, and crawl for the query too. Hanging up stops it.

    Each line is `{"results": …}`, as `/api/search` gives them, or at last `{"detail": …}` after
    a failure. A hit of the kind `link` is not fetched yet.
    """
    return _JsonLines(_updates(visit, asked, lambda results: {"results": asdict(results)}))


@pages.post("/search/live")
def live_lists(visit: Manager, asked: LiveSearchParams) -> _JsonLines:
    search = SearchParams(q=asked.q, personal=asked.personal, profession=asked.profession)
    # Its links lead to the plain search for the same question.
    page = {"path": "/search", "asked": search.model_dump(exclude_defaults=True), "search": search}

    def shown(results: Results) -> dict[str, Any]:
        html = render(visit, "answer.html", results=results, deepest=_MAX_OFFSET, **page)
        return {"html": html, "fetched": results.fetched}

    return _JsonLines(_updates(visit, asked, shown))


async def _updates(
    visit: RequestContext, asked: LiveSearchParams, shape: Callable[[Results], dict[str, Any]]
) -> AsyncIterator[str]:
    loop, stop = asyncio.get_running_loop(), Event()
    queue: asyncio.Queue[dict[str, Any] | None] = asyncio.Queue()
    house = visit.site.house.plus(max_pages=asked.max_pages, max_time=asked.max_seconds, stop=stop)

    def send(line: dict[str, Any] | None) -> None:
        loop.call_soon_threadsafe(queue.put_nowait, line)

    def work() -> None:
        try:
            visit.reader.live(
                asked.q,
                lambda results: send(shape(results)),
                limit=asked.limit,
                profession=asked.profession,
                personal=asked.personal,
                provider=house.provider,
                **house.options,
            )
        except SalticidError as error:
            send({"detail": api_message(error.with_flags)})
        finally:
            send(None)

    visit.site.live_searches.add(stop)
    running = loop.run_in_executor(None, work)
    try:
        while line := await queue.get():
            yield f"{json.dumps(line)}\n"
        await running
    finally:
        stop.set()
        visit.site.live_searches.discard(stop)
