"""The tool that crawls. Its docstring is what the assistant is told."""

import asyncio
from threading import Event
from typing import Annotated, Any

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from salticid.api.collection import Collection
from salticid.api.crawl_spec import CrawlSpec, Kind, ServerSettings
from salticid.api.rewording import reworded
from salticid.core.errors import SalticidError, UsageError
from salticid.core.progress import Progress
from salticid.core.text import counted, one_line
from salticid.mcp.untrusted import fenced

_REPORT_SECONDS = 1
_ARGUMENTS = {"--max-pages": "`max_pages`", "--topic": "`topic`"}
_ENDINGS = {
    "finished": "Finished: nothing is left to fetch.",
    "budget": "The budget is spent. The same call again goes on from here.",
    "low_yield": "Stopped: the yield has run out.",
    "blocked": "Stopped: the site turned the crawler away.",
    "interrupted": "Interrupted. The same call again goes on from here.",
}


class CrawlingTools:
    """The tool `crawl`, which refuses a budget above `max_pages`."""

    def __init__(self, collection: Collection, settings: ServerSettings, max_pages: int) -> None:
        self._collection = collection
        self._settings = settings
        self._max_pages = max_pages

    async def crawl(
        self,
        context: Context[Any, Any],
        max_pages: Annotated[int, Field(ge=1, description="The budget, in page requests.")],
        urls: Annotated[tuple[str, ...], Field(description="Where to start.")] = (),
        topic: Annotated[str | None, Field(description="By default, the collection's.")] = None,
        kind: Annotated[
            Kind,
            Field(description="`crawl`: pages. `forum`: one forum's posts. `forms`: databases."),
        ] = "crawl",
        max_seconds: Annotated[int, Field(ge=1, le=3600)] = 50,
    ) -> str:
        """Fetch pages from the web into the collection, politely and within a budget.

        With a topic it follows the links that lead toward it; without, it stays on the given
        sites. A collection holds one topic. What arrives can be searched at once.
        """
        if max_pages > self._max_pages:
            raise UsageError(f"the user allows at most {self._max_pages} pages a crawl")
        spec = CrawlSpec(
            kind=kind, urls=list(urls), topic=topic, max_pages=max_pages, max_time=f"{max_seconds}s"
        )
        stop, requests = Event(), 0

        def note(progress: Progress) -> None:
            nonlocal requests
            requests = progress.requests

        # A crawled page may have dictated these seeds, so they open no private address.
        settings = self._settings.plus(stop=stop, on_progress=note, trust_seeds=False)
        running = asyncio.create_task(asyncio.to_thread(spec.run, self._collection, settings))
        try:
            reported = 0
            while not (await asyncio.wait([running], timeout=_REPORT_SECONDS))[0]:
                if requests > reported:
                    reported = requests
                    await context.report_progress(reported, max_pages)
        finally:
            stop.set()  # a cancelled call ends its crawl
        try:
            return _summary(running.result())
        except UsageError:
            raise
        except SalticidError as error:  # it may quote the site
            raise ToolError(
                f"The crawl failed.\n{fenced(for_assistant(error.with_flags))}"
            ) from error


def for_assistant(message: str) -> str:
    """Name the tool's arguments in place of flags."""
    return reworded(message, _ARGUMENTS, "mcp")


def _summary(progress: Progress) -> str:
    counts = [counted(progress.requests, "request"), f"{counted(progress.pages, 'page')} stored"]
    if progress.relevant is not None:
        counts.append(f"{progress.relevant} relevant")
    counts += [counted(number, noun) for noun, number in progress.found.items()]
    counts += [f"{progress.failed} failed", f"{progress.queued} queued"]
    lines = [_ENDINGS[progress.stop_reason or "finished"], f"{', '.join(counts)}."]
    finds = [one_line(f"Best find: {find.title} {find.url}") for find in progress.best]
    if details := [*map(for_assistant, progress.notes), *finds]:
        lines.append(fenced("\n".join(details)))
    return "\n".join(lines)
