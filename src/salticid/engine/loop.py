"""The one loop that every crawling command runs."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from threading import Event

from salticid.core.errors import SalticidError
from salticid.core.progress import Find, Progress, StopReason
from salticid.core.text import counted
from salticid.engine.crawler import Mission
from salticid.engine.dispatcher import Dispatcher
from salticid.engine.rendering.queue import RenderQueue
from salticid.engine.responses import ProxyError, ResponseHandler
from salticid.engine.runners import make_runner
from salticid.engine.runners.base import Runner
from salticid.engine.scope import site_name
from salticid.engine.stats import BEST_FINDS
from salticid.net.browser.base import NoBrowserError
from salticid.search.indexer import Indexer

SHORTEST_SECONDS = 1.0
LONGEST_SECONDS = 10.0
_SHARE_OF_TIME = 0.05
_REPORT_SECONDS = 0.2
_BROWSER_SECONDS = 0.01  # how soon what the browser asks for, or has finished, is seen
_HOSTS_NAMED = 3


class CommitTimer:
    """Every second, unless committing would then take more than a twentieth of the time.

    In a large collection, a commit rewrites index pages all over the file, and ten seconds' work
    touches few more of them than one second's.
    """

    def __init__(self) -> None:
        self._due_at = 0.0

    def is_due(self, now: float) -> bool:
        return now >= self._due_at

    @contextmanager
    def timing(self) -> Iterator[None]:
        started = time.monotonic()
        yield
        now = time.monotonic()
        pause = (now - started) / _SHARE_OF_TIME
        self._due_at = now + min(max(pause, SHORTEST_SECONDS), LONGEST_SECONDS)


Report = Callable[[Progress], None]


async def run(mission: Mission, stop: Event, report: Report) -> Progress:
    """Crawl until there is a reason to stop. Setting `stop` is one."""
    runner = make_runner(mission.parts.settings)
    stage = RenderQueue(mission.parts)
    try:
        with Indexer(mission.parts.store) as indexer:
            return await _Loop(mission, runner, stage, indexer, stop, report).run()
    finally:
        await stage.close()
        await runner.close()


class _Loop:
    def __init__(
        self,
        mission: Mission,
        runner: Runner,
        stage: RenderQueue,
        indexer: Indexer,
        stop: Event,
        report: Report,
    ) -> None:
        self._mission = mission
        self._parts = mission.parts
        self._runner = runner
        self._stage = stage
        self._indexer = indexer
        self._stop = stop
        self._report = report
        self._dispatcher = Dispatcher(mission, runner, stage)
        self._receiver = ResponseHandler(mission, self._dispatcher, stage)
        self._cadence = CommitTimer()
        self._reported_at = 0.0

    async def run(self) -> Progress:
        self._mission.begin()
        self._commit()
        try:
            reason = await self._crawl()
        except (ProxyError, NoBrowserError):
            self._commit("interrupted")
            raise
        return self._finish(reason)

    async def _crawl(self) -> StopReason:
        parts = self._parts
        while True:
            is_drained = await self._replenish()
            now = time.monotonic()
            try_again = None if self._yield_ran_out() else self._dispatcher.dispatch(now)
            if reason := self._stop_reason(is_drained):
                return reason
            if self._is_idle():
                continue
            wait = _REPORT_SECONDS if try_again is None else try_again - time.monotonic()
            longest = _BROWSER_SECONDS if self._stage.pages else _REPORT_SECONDS
            for outcome in await self._runner.collect(min(max(wait, 0.0), longest)):
                self._receiver.receive(outcome)
            if self._stage.pages:
                self._receiver.receive_rendered()
            if parts.strategy.rerank_due():
                parts.frontier.rerank()
            parts.frontier.tidy()
            self._keep_time()

    async def _replenish(self) -> bool:
        """Returns whether there is nothing left to do, even so."""
        parts = self._parts
        if self._is_idle():
            self._receiver.wind_up()
        parts.intake.heed_strategy()
        await self._mission.replenish(self._is_idle())
        parts.intake.heed_strategy()
        return self._is_idle()

    def _is_idle(self) -> bool:
        is_waiting = self._dispatcher.in_flight or self._stage.pages
        return not (is_waiting or self._dispatcher.has_work(time.monotonic()))

    def _keep_time(self) -> None:
        now = time.monotonic()
        if self._cadence.is_due(now):
            self._commit()
        if now - self._reported_at >= _REPORT_SECONDS:
            self._reported_at = now
            self._report(self._parts.tally.snapshot(self._parts.frontier.size))

    def _yield_ran_out(self) -> bool:
        return self._parts.settings.budget.unlimited and self._parts.strategy.exhausted()

    def _stop_reason(self, is_drained: bool) -> StopReason | None:
        parts = self._parts
        if self._stop.is_set():
            return "interrupted"
        if parts.tally.out_of_time:
            return "budget"
        if self._dispatcher.in_flight:
            return None
        if is_drained:
            return "blocked" if self._mission.is_blocked() or self._is_blocked() else "finished"
        if parts.tally.budget_spent and not self._stage.pages:
            return "budget"
        return "low_yield" if self._yield_ran_out() else None

    def _is_blocked(self) -> bool:
        """Whether a site that the user named turned us away, or went down while we read it."""
        scheduler, sites = self._parts.scheduler, self._parts.scope.sites
        return any(
            site_name(host) in sites and (trouble.blocked or scheduler.pace(host).has_served)
            for host, trouble in scheduler.troubles.items()
        )

    def _commit(self, reason: StopReason | None = None) -> None:
        parts = self._parts
        parts.intake.heed_strategy()
        self._mission.before_commit()
        parts.save(is_last=reason is not None)
        parts.store.runs.note(parts.run, parts.tally.requests, reason)
        with self._cadence.timing():
            parts.store.commit()
        self._indexer.follow()
        if parts.settings.budget.size is not None:
            parts.tally.size = parts.store.size()

    def _finish(self, reason: StopReason) -> Progress:
        parts = self._parts
        self._commit()
        notes = self._mission.end(reason)
        self._commit(reason)
        if failure := self._mission.failure(reason):
            raise SalticidError(". ".join([failure, *self._stage.notes()[:1]]).removesuffix("."))
        tally, pages = parts.tally, parts.store.pages
        if tally.relevant is not None:
            tally.relevant = pages.count_relevant(parts.run)
            tally.best = [Find(*row) for row in pages.best(BEST_FINDS, parts.run)]
        progress = replace(
            tally.snapshot(parts.frontier.size),
            seconds_left=None,
            stop_reason=reason,
            notes=(*notes, *self._receiver.notes(), *self._stage.notes(), *self._trouble_notes()),
        )
        self._report(progress)
        return progress

    def _trouble_notes(self) -> list[str]:
        sites = self._parts.scope.sites
        troubles = self._parts.scheduler.troubles
        hosts = sorted(troubles, key=lambda host: (site_name(host) not in sites, host))
        notes = [f"Set aside {host}: {troubles[host].cause}." for host in hosts[:_HOSTS_NAMED]]
        if others := hosts[_HOSTS_NAMED:]:
            notes.append(f"Set aside {counted(len(others), 'more host')}; see `salticid status`.")
        return notes
