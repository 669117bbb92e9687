"""Which pages go to the browser, and how many at once."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from salticid.core.crawl import Candidate
from salticid.core.fetch import Job, Outcome
from salticid.core.url import host_of
from salticid.engine.rendering.renderer import Renderer, RenderHistory, RenderNotes
from salticid.engine.run import Run
from salticid.engine.scope import site_name
from salticid.net.browser.base import NoBrowserError

_TABS = 4
_USUAL_REQUESTS = 10


class RenderedPage(NamedTuple):
    """A page that the browser is done with."""

    candidate: Candidate
    served: Outcome
    kept: Outcome
    """The rendered page, or else the served one."""


class RenderQueue:
    """The pages in the browser. None is stored until it is done, so a kill doubles nothing."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._mode = run.settings.render
        self._history = RenderHistory(run.store.facts, forget=run.settings.full)
        self._notes = RenderNotes()
        self._renderer = Renderer(run, self._history, self._notes)
        self._tabs = asyncio.Semaphore(_TABS)
        self._hosts: Counter[str] = Counter()
        self.pages: dict[asyncio.Task[Outcome | None], tuple[Candidate, Outcome]] = {}
        """The pages that are in the browser, or wait for it."""
        self.is_in_use = self._mode == "always" or (
            self._mode == "auto" and bool(self._history.sites)
        )
        """Until the browser is in use, only empty pages need be shown to `takes`."""

    def takes(self, candidate: Candidate, job: Job, outcome: Outcome) -> bool:
        """Whether the page goes to the browser. If so, it comes back from `finished`."""
        is_page = outcome.content is not None and not (outcome.failure or outcome.block_page)
        if not is_page or candidate.source == "check" or not self._wants(job.url, outcome):
            return False
        self.is_in_use = True
        self._hosts[host_of(job.url)] += 1
        self.pages[asyncio.create_task(self._render(job, outcome))] = candidate, outcome
        return True

    def holds(self, host: str) -> bool:
        """Whether the host's next page must wait, so that the budget is not spent on shells."""
        run, most = self._run, self._run.settings.budget.requests
        is_rendered = self._mode == "always" or site_name(host) in self._history.sites
        pace = run.scheduler.pace(host)
        own = self._hosts[host] + (pace.in_flight if is_rendered else 0)
        begun = max(own, len(self.pages))
        is_short = most is not None and most - run.stats.requests < _USUAL_REQUESTS * (begun + 1)
        if is_short and begun:
            return True
        if is_rendered and len(self.pages) >= 2 * _TABS:
            return True
        return own >= (_TABS if is_rendered and not pace.delay else 1)

    def finished(self) -> Iterator[RenderedPage]:
        for task in [task for task in self.pages if task.done()]:
            candidate, served = self.pages.pop(task)
            self._hosts -= Counter([host_of(candidate.url)])
            self._run.scheduler.release()
            if kept := task.result():
                yield RenderedPage(candidate, served, kept)
                continue
            self._run.frontier.give_back(candidate)
            if self._run.stats.budget_spent:
                self._notes.add("waiting", candidate.url)

    def notes(self) -> list[str]:
        return self._notes.lines()

    async def close(self) -> None:
        for task in self.pages:
            task.cancel()
        await asyncio.gather(*self.pages, return_exceptions=True)
        await self._renderer.close()

    def _wants(self, url: str, outcome: Outcome) -> bool:
        if self._mode != "auto":
            return self._mode == "always"
        is_wanted = self._history.is_worth_trying(url, outcome.is_shell)
        if is_wanted and self._notes.problem and outcome.is_shell:
            self._notes.add("needed", url)
        return is_wanted and not self._notes.problem

    async def _render(self, job: Job, served: Outcome) -> Outcome | None:
        async with self._tabs:
            # The pages before it may have shown that rendering does not pay here.
            while self._wants(job.url, served):
                try:
                    return await self._renderer.render(job, served)
                except NoBrowserError as error:
                    if self._mode == "always":
                        raise
                    self._notes.problem = error.with_flags
            return served
