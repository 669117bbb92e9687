"""Live search, streamed as one line of JSON for each better list."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from dataclasses import asdict
from threading import Event
from typing import Any

from fastapi import APIRouter
from fastapi.responses import StreamingResponse
from pydantic import Field

from salticid.core.errors import SalticidError
from salticid.search.results import Results
from salticid.web.errors import for_programs
from salticid.web.rendering import render
from salticid.web.routes.search import DEEPEST, Question, Search
from salticid.web.visit import Manager, Visit

pages = APIRouter()
api = APIRouter(tags=["Search"])


class Lines(StreamingResponse):
    media_type = "application/x-ndjson"


class LiveQuestion(Question):
    max_pages: int = Field(default=20, ge=1, le=1000, description="At most so many page requests.")
    max_seconds: float = Field(default=30, gt=0, le=600, description="At most so long.")


@api.post("/search/live", response_class=Lines, status_code=200)
def search_live(visit: Manager, asked: LiveQuestion) -> Lines:
    """Search, and crawl for the query too. Hanging up stops it.

    Each line is `{"results": …}`, as `/api/search` gives them, or at last `{"detail": …}` after
    a failure. A hit of the kind `link` is not fetched yet.
    """
    return Lines(_updates(visit, asked, lambda results: {"results": asdict(results)}))


@pages.post("/search/live")
def live_lists(visit: Manager, asked: LiveQuestion) -> Lines:
    search = Search(q=asked.q, personal=asked.personal, profession=asked.profession)
    # Its links lead to the plain search for the same question.
    page = {"path": "/search", "asked": search.model_dump(exclude_defaults=True), "search": search}

    def shown(results: Results) -> dict[str, Any]:
        html = render(visit, "answer.html", results=results, deepest=DEEPEST, **page)
        return {"html": html, "fetched": results.fetched}

    return Lines(_updates(visit, asked, shown))


async def _updates(
    visit: Visit, asked: LiveQuestion, shape: Callable[[Results], dict[str, Any]]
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
            send({"detail": for_programs(error.with_flags)})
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
