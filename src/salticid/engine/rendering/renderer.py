"""Taking one fetched page through the browser, to the outcome that is kept."""

import asyncio
from typing import TYPE_CHECKING

from msgspec.structs import replace

from salticid.core.blocking import CHALLENGE
from salticid.core.fetch import Failure, Job, Outcome, Response
from salticid.core.warc import conversion_record, parse_response
from salticid.engine.rendering.history import RenderHistory
from salticid.engine.rendering.loader import Cache, Loader
from salticid.engine.rendering.notes import Notes
from salticid.engine.run import Run
from salticid.engine.workers.reader import ResponseReader
from salticid.net.browser.base import CrashError, StuckError, find_chromium
from salticid.page.page import ParsedPage
from salticid.page.responses import parse
from salticid.page.shells import BARE_TEXT, adds_content, has_scripts

if TYPE_CHECKING:
    from salticid.net.browser.chromium import Chromium

# Validators are left out too: a shell stays the same while its content changes.
_STILL_TRUE = ("content-language", "x-robots-tag", "date")


class Renderer:
    def __init__(self, run: Run, history: RenderHistory, notes: Notes) -> None:
        self._run = run
        self._history = history
        self._notes = notes
        self._is_always = run.settings.render == "always"
        self._cache = Cache()
        self._chromium: Chromium | None = None

    async def close(self) -> None:
        if self._chromium:
            await self._chromium.close()

    async def render(self, job: Job, served: Outcome) -> Outcome | None:
        """None if the page must wait for a later turn. Raises NoBrowserError."""
        response = parse_response(served.record)
        page = parse(response, ParsedPage)
        if page.document is None or not has_scripts(page):
            return served
        loader = Loader(self._run, self._cache, job.url)
        try:
            html = await self._run_scripts(job.url, page.document.html, loader)
        except CrashError as error:
            return replace(served, failure=Failure("page", "crashes the browser", str(error)))
        except StuckError:
            self._notes.add("stuck", job.url)
            self._history.learn(job.url, served.is_shell, False)
            return served
        finally:
            loader.close()
        if loader.is_cut_short:
            return None
        shown = await asyncio.to_thread(
            _read, self._run.reader, job, _rendered(response, html), served
        )
        return self._choose(job.url, served, shown, loader)

    async def _run_scripts(self, url: str, html: str, loader: Loader) -> str:
        if self._chromium is None:
            program = find_chromium()
            from salticid.net.browser.chromium import Chromium

            self._chromium = Chromium(program, self._run.settings.http_settings.user_agent)
        try:
            return await self._chromium.render(url, html, loader.load)
        except CrashError:
            return await self._chromium.render(url, html, loader.load)

    def _choose(self, url: str, served: Outcome, shown: Outcome, loader: Loader) -> Outcome:
        before, after = served.content, shown.content
        assert before is not None
        if shown.block_page:
            return shown
        has_gained = after is not None and adds_content(before, after)
        # Many pages ask who is logged in, and show their content whatever the answer.
        if loader.block_page and (
            loader.block_page.reason == CHALLENGE or (served.is_shell and not has_gained)
        ):
            return replace(served, block_page=loader.block_page)
        is_bare = served.is_shell and not (after and len(after.text) >= BARE_TEXT)
        if loader.has_failed and is_bare:
            return replace(served, failure=Failure("page", "its scripts' requests fail"))
        self._history.learn(url, served.is_shell, has_gained)
        is_whole = after is not None and 2 * len(after.text) >= len(before.text)
        if loader.was_barred and served.is_shell and not has_gained:
            self._notes.add("barred", url)
        elif has_gained or (self._is_always and is_whole):
            self._notes.add("rendered", url)
            return shown
        return served


def _rendered(served: Response, html: str) -> Response:
    headers = [("content-type", "text/html; charset=utf-8")]
    headers += [(name, value) for name, value in served.headers if name in _STILL_TRUE]
    return replace(served, headers=headers, body=html.encode(errors="replace"))


def _read(reader: ResponseReader, job: Job, response: Response, served: Outcome) -> Outcome:
    outcome = Outcome(served.id, served.seconds, response)
    record = conversion_record(response, served.record)
    reader.read(job, response, outcome)
    outcome.record = record
    return outcome
