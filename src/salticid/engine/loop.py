"""The one loop that every crawl runs: send, receive, commit, until there is a reason to stop."""

import time
from collections.abc import Callable
from dataclasses import replace

from salticid.core.completeness import Completeness
from salticid.core.errors import SalticidError
from salticid.core.patterns import site_name
from salticid.core.progress import Find, Progress, StopReason
from salticid.core.text import counted
from salticid.engine.context import RunContext
from salticid.engine.dispatcher import Dispatcher
from salticid.engine.rendering.renderer import RenderQueue
from salticid.engine.responses import ProxyError, ResponseHandler
from salticid.engine.run import Run
from salticid.engine.runners import Runner
from salticid.engine.stats import BEST_FINDS, selection_notes
from salticid.engine.traps import trap_notes
from salticid.net.browser.base import NoBrowserError

_REPORT_SECONDS = 0.2
_BROWSER_SECONDS = 0.01  # how soon what the browser asks for, or has finished, is seen
_HOSTS_NAMED = 3
_LONGEST_COMMIT_INTERVAL = 10.0
_COMMIT_SHARE_OF_TIME = 0.05


class Monitor:
    """The caller's side of a run. This base never stops it, and does nothing with its news."""

    commit_seconds = 1.0
    """How often to commit, unless that would take too much of the time."""

    def should_stop(self) -> bool:
        return False

    def should_pause(self) -> bool:
        """Whether to send no requests for now."""
        return False

    def on_progress(self, progress: Progress) -> None:
        """Called several times a second, and once at the end."""

    def on_commit(self, run: Run) -> None:
        """Called after each commit."""

    def on_last_commit(self, report_waiting: Callable[[str], bool]) -> None:
        """A chance for slow work. `report_waiting` shows it, and says whether to go on."""

    def on_failed_start(self, run: Run) -> None:
        """A chance to undo more of a run whose seeds all failed."""

    def completeness(self, run: Run) -> Completeness:
        """What the crawler's runs have left out. Asked once, after the last commit."""
        return Completeness()


class CrawlLoop:
    """Runs one crawler to its end."""

    def __init__(self, run: Run, runner: Runner, monitor: Monitor) -> None:
        self._run = run
        self._crawler = run.crawler
        self._runner = runner
        self._render_queue = RenderQueue(run)
        self._monitor = monitor
        self._dispatcher = Dispatcher(run, runner, self._render_queue)
        self._handler = ResponseHandler(run, self._dispatcher, self._render_queue)
        self._commit_due_at = 0.0
        self._reported_at = 0.0

    async def crawl(self) -> Progress:
        self._crawler.context = RunContext(self._run, self._report_waiting)
        try:
            self._run.frontier.warm_up()
            self._run.enqueuer.add_seeds(self._run.seeds)
            self._crawler.on_open()
            if self._run.scorer.selective and not self._run.defers_tdm:
                self._run.robots.fetch_unread_tdm_files(None)
            self._commit()
            return self._finish(await self._until_stopped())
        except (ProxyError, NoBrowserError):
            self._commit("interrupted")
            raise
        finally:
            del self._crawler.context
            await self._render_queue.close()
            await self._runner.close()

    async def _until_stopped(self) -> StopReason:
        run = self._run
        while True:
            if self._is_idle():
                self._handler.blocks.resolve_pending()
            await self._crawler.on_turn(self._is_idle())
            if run.defers_tdm and self._is_idle():
                self._spend_the_rest_on_tdm_files()
            is_drained = self._is_idle()
            may_send = not (self._yield_ran_out() or self._monitor.should_pause())
            try_again = self._dispatcher.dispatch(time.monotonic()) if may_send else None
            if reason := self._stop_reason(is_drained):
                return reason
            if self._is_idle():
                continue
            wait = _REPORT_SECONDS if try_again is None else try_again - time.monotonic()
            longest = _BROWSER_SECONDS if self._render_queue.pages else _REPORT_SECONDS
            for outcome in await self._runner.collect(min(max(wait, 0.0), longest)):
                self._handler.receive(outcome)
            if self._render_queue.pages:
                self._handler.receive_rendered()
            if run.scorer.rerank_due():
                run.frontier.rerank()
            run.frontier.tidy()
            self._commit_and_report_if_due()

    def _spend_the_rest_on_tdm_files(self) -> None:
        run = self._run
        run.defers_tdm = False
        run.robots.fetch_unread_tdm_files((run.settings.budget.requests or 0) - run.stats.requests)

    def _is_idle(self) -> bool:
        is_waiting = self._dispatcher.in_flight or self._render_queue.pages
        return not (is_waiting or self._dispatcher.has_work(time.monotonic()))

    def _commit_and_report_if_due(self) -> None:
        now = time.monotonic()
        if now >= self._commit_due_at:
            self._commit()
        if now - self._reported_at >= _REPORT_SECONDS:
            self._reported_at = now
            self._monitor.on_progress(self._run.stats.snapshot(self._run.frontier.size))

    def _report_waiting(self, activity: str) -> bool:
        progress = self._run.stats.snapshot(self._run.frontier.size)
        self._monitor.on_progress(replace(progress, waiting=activity))
        return not self._monitor.should_stop()

    def _yield_ran_out(self) -> bool:
        return self._run.settings.budget.unlimited and self._run.scorer.is_exhausted()

    def _stop_reason(self, is_drained: bool) -> StopReason | None:
        stats = self._run.stats
        if self._monitor.should_stop():
            return "interrupted"
        if stats.out_of_time:
            return "budget"
        if self._dispatcher.in_flight:
            return None
        if is_drained:
            return "blocked" if self._crawler.is_blocked() or self._is_blocked() else "finished"
        if stats.budget_spent and not self._render_queue.pages:
            return "budget"
        return "low_yield" if self._yield_ran_out() else None

    def _is_blocked(self) -> bool:
        """Whether a site that the user named turned us away, or went down while we read it."""
        scheduler, sites = self._run.scheduler, self._run.scope.sites
        return any(
            site_name(host) in sites and (suspension.blocked or scheduler.pace(host).has_served)
            for host, suspension in scheduler.suspensions.items()
        )

    def _commit(self, reason: StopReason | None = None) -> None:
        run = self._run
        self._crawler.on_commit()
        run.save(is_last=reason is not None)
        run.store.runs.note(run.number, run.stats.requests, reason)
        started = time.monotonic()
        run.store.commit()
        now = time.monotonic()
        # In a large collection a commit rewrites index pages all over the file, and ten seconds'
        # work touches few more of them than one second's. So slow commits are spaced further apart.
        pause = max((now - started) / _COMMIT_SHARE_OF_TIME, self._monitor.commit_seconds)
        self._commit_due_at = now + min(pause, _LONGEST_COMMIT_INTERVAL)
        self._monitor.on_commit(run)
        if run.settings.budget.size is not None:
            run.stats.size = sum(run.store.disk_use().values())

    def _finish(self, reason: StopReason) -> Progress:
        run, stats = self._run, self._run.stats
        self._commit()
        notes = self._crawler.on_close(reason)
        self._commit(reason)
        self._monitor.on_last_commit(self._report_waiting)
        if reason not in ("interrupted", "blocked") and (failure := self._conclude()):
            causes = [failure.removesuffix("."), *self._render_queue.notes.lines()[:1]]
            raise SalticidError(". ".join(causes).removesuffix("."))
        if stats.relevant is not None:
            on_arrival, stats.relevant = stats.relevant, run.store.pages.count_relevant(run.number)
            if stats.relevant != on_arrival:
                notes.append(
                    f"Judged again by all that was learned, {stats.relevant:,} of this run's pages "
                    f"count as relevant, where {on_arrival:,} did as they came."
                )
            stats.best = [Find(*row) for row in run.store.pages.best(BEST_FINDS, run.number)]
        notes += [*run.start.notes, *run.waiting_notes()]
        notes += trap_notes(run.urls, run.number)
        notes += run.refresh.notes() if run.refresh else []
        notes += [*run.errors.notes(), *self._handler.notes(), *self._render_queue.notes.lines()]
        notes += [*stats.opt_out_notes(), *selection_notes(stats.unselected), *run.robots.notes()]
        completeness = self._monitor.completeness(run)
        progress = replace(
            stats.snapshot(run.frontier.size),
            seconds_left=None,
            stop_reason=reason,
            complete=completeness.complete,
            missing=tuple(completeness.missing),
            notes=(*notes, *self._suspension_notes()),
        )
        self._monitor.on_progress(progress)
        return progress

    def _conclude(self) -> str | None:
        """Why the run failed, if it did. Seeds that all failed leave the saved crawl as it was."""
        run, failure = self._run, self._why_failed()
        if run.start.undo_if_failed(run.scheduler.suspensions):
            if failure:
                self._monitor.on_failed_start(run)
            run.store.commit()
        return failure

    def _why_failed(self) -> str | None:
        if (errors := self._run.errors.notes()) and not self._run.stats.handled:
            return f"every request failed. {' '.join(errors)}"
        return self._crawler.why_failed()

    def _suspension_notes(self) -> list[str]:
        sites = self._run.scope.sites
        suspensions = self._run.scheduler.suspensions
        hosts = sorted(suspensions, key=lambda host: (site_name(host) not in sites, host))
        notes = [f"Set aside {host}: {suspensions[host].cause}." for host in hosts[:_HOSTS_NAMED]]
        if others := hosts[_HOSTS_NAMED:]:
            notes.append(f"Set aside {counted(len(others), 'more host')}; see `salticid status`.")
        return notes
