"""Rendering: which pages go to the browser, how many at once, and which version is kept."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from salticid.core.completeness import UNREAD_SCRIPTS
from salticid.core.crawl import Candidate
from salticid.core.fetch import CHALLENGE, Failure, Job, Outcome, Response
from salticid.core.patterns import enclosing_site, site_name
from salticid.core.text import counted
from salticid.core.url import host_of
from salticid.core.warc import conversion_record, parse_response
from salticid.engine.rendering.loader import ScriptCache, ScriptLoader
from salticid.engine.run import Run
from salticid.net.browser.base import (
    CrashError,
    NoBrowserError,
    Rendered,
    StuckError,
    find_chromium,
)
from salticid.page.page import ParsedPage, parse
from salticid.page.shells import BARE_TEXT, adds_content, has_scripts
from salticid.store.runs import Facts

if TYPE_CHECKING:
    from salticid.net.browser.chromium import Chromium


_FACT = "scripts.gains"
_TRIALS = 3
_TRIALS_PER_GAIN = 10
# Validators are left out too: a shell stays the same while its content changes.
_STILL_TRUE = ("content-language", "x-robots-tag", "date")
_TABS = 4
_USUAL_REQUESTS = 10

Event = Literal["rendered", "needed", "more needed", "unfinished", "barred", "stuck", "waiting"]
_DOUBTFUL: tuple[Event, ...] = ("needed", "more needed", "unfinished", "barred", "stuck")

_HOSTS_NAMED = 3
_SENTENCES: dict[Event, str] = {
    "rendered": "Ran the scripts of {pages} in a browser.",
    "needed": "Kept {pages} as served, though scripts seem to make the content. "
    "No browser could run them: {problem}. Then run again with --refresh --full.",
    "more needed": "Kept {pages} as served, though a button or scrolling seems to load more. "
    "No browser could do that: {problem}. Then run again with --refresh --full.",
    "unfinished": "Did not reach the end of the list on {pages}. A list gets half of the budget, "
    "and cannot load its next part by POST or where robots.txt bars it. With a larger budget, "
    "run again with --refresh --full.",
    "barred": "Kept {pages} as served, since robots.txt bars what the scripts load.",
    "stuck": "Kept {pages} as served, since the scripts hang or leave nothing to read.",
    "waiting": "Left {pages} in the queue, since the budget ran out before the scripts had "
    "loaded. Their requests count toward --max-pages.",
}


class RenderNotes:
    """What the summary says about rendering."""

    def __init__(self, run: Run) -> None:
        self._facts, self._fact = run.store.facts, f"{run.name}.{UNREAD_SCRIPTS}"
        if run.settings.full:
            self._facts.put(self._fact, False)
        self.problem: str | None = None
        """Why there is no browser."""
        self._hosts: dict[Event, Counter[str]] = defaultdict(Counter)

    def add(self, event: Event, url: str) -> None:
        self._hosts[event][host_of(url)] += 1
        if event in _DOUBTFUL:
            self._facts.put(self._fact, True)

    def lines(self) -> list[str]:
        return [
            sentence.format(pages=_pages(self._hosts[event]), problem=self.problem)
            for event, sentence in _SENTENCES.items()
            if event in self._hosts
        ]


def _pages(hosts: Counter[str]) -> str:
    named = ", ".join(host for host, _ in hosts.most_common(_HOSTS_NAMED))
    if len(hosts) > _HOSTS_NAMED:
        named += f" and {counted(len(hosts) - _HOSTS_NAMED, 'more host')}"
    return f"{counted(hosts.total(), 'page')} of {named}"


class _Score(Struct):
    gains: int = 0
    misses: int = 0

    @property
    def has_credit(self) -> bool:
        return self.misses < _TRIALS + _TRIALS_PER_GAIN * self.gains


class _Site(Struct):
    shells: _Score = msgspec.field(default_factory=_Score)
    others: _Score = msgspec.field(default_factory=_Score)
    lists: _Score = msgspec.field(default_factory=_Score)

    def score_of(self, page: Outcome) -> _Score:
        if page.is_shell:
            return self.shells
        return self.lists if page.offers_more else self.others


class RenderHistory:
    """Where rendering has added content.

    Empty pages and lists that load more are tried on every site. Its other pages are tried once
    an empty one has gained.
    """

    def __init__(self, facts: Facts, forget: bool) -> None:
        self._facts = facts
        self._sites = msgspec.convert(facts.get(_FACT, {}), dict[str, _Site])
        if forget:
            self._sites = {name: _Site(site.shells) for name, site in self._gaining().items()}
        self.sites = set(self._gaining())
        """The sites on which rendering has added content."""

    def is_worth_trying(self, url: str, page: Outcome) -> bool:
        site = self._sites.get(site_name(host_of(url))) or _Site()
        score = site.score_of(page)
        return score.has_credit and (score is not site.others or site.shells.gains > 0)

    def learn(self, url: str, page: Outcome, has_gained: bool) -> None:
        name = site_name(host_of(url))
        site = self._sites.setdefault(name, _Site())
        score = site.score_of(page)
        if has_gained:
            score.gains += 1
        else:
            score.misses += 1
        if site.shells.gains or site.others.gains:
            self.sites.add(name)
        self._facts.put(_FACT, self._sites)

    def _gaining(self) -> dict[str, _Site]:
        return {name: site for name, site in self._sites.items() if site.shells.gains}


class Renderer:
    """Runs a page's scripts, and chooses between the rendered and the served page."""

    def __init__(self, run: Run, history: RenderHistory, notes: RenderNotes) -> None:
        self._run = run
        self._history = history
        self._notes = notes
        self._is_always = run.settings.render == "always"
        self._cache = ScriptCache()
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
        loader = ScriptLoader(self._run, self._cache, job.url, served.hides_comments)
        try:
            rendered = await self._run_scripts(job.url, page.document.html, loader)
        except CrashError as error:
            return replace(served, failure=Failure("page", "crashes the browser", str(error)))
        except StuckError:
            self._notes.add("stuck", job.url)
            self._history.learn(job.url, served, False)
            return served
        finally:
            loader.close()
        if loader.is_cut_short and not (loader.is_loading_more and rendered.has_grown):
            return None
        if rendered.is_unfinished or (
            loader.missed_more and (served.offers_more or rendered.has_grown)
        ):
            self._notes.add("unfinished", job.url)
        shown = await asyncio.to_thread(self._read, job, response, rendered.html, served)
        return self._choose(job.url, served, shown, loader, rendered.has_grown)

    async def _run_scripts(self, url: str, html: str, loader: ScriptLoader) -> Rendered:
        if self._chromium is None:
            program = find_chromium()
            from salticid.net.browser.chromium import Chromium

            self._chromium = Chromium(program, self._run.settings.http_settings.identity)
        try:
            return await self._chromium.render(url, html, loader)
        except CrashError:
            return await self._chromium.render(url, html, loader)

    def _read(self, job: Job, original: Response, html: str, served: Outcome) -> Outcome:
        """Read the rendered page as a worker reads a served one."""
        headers = [("content-type", "text/html; charset=utf-8")]
        headers += [(name, value) for name, value in original.headers if name in _STILL_TRUE]
        response = replace(original, headers=headers, body=html.encode(errors="replace"))
        outcome = Outcome(served.id, served.seconds, response)
        record = conversion_record(response, served.record)
        self._run.reader.read(job, response, outcome)
        outcome.record = record
        return outcome

    def _choose(
        self, url: str, served: Outcome, shown: Outcome, loader: ScriptLoader, has_grown: bool
    ) -> Outcome:
        before, after = served.content, shown.content
        assert before is not None
        if shown.block_page:
            return shown
        has_gained = after is not None and (has_grown or adds_content(before, after))
        # Many pages ask who is logged in, and show their content whatever the answer.
        if loader.block_page and (
            loader.block_page.reason == CHALLENGE or (served.is_shell and not has_gained)
        ):
            return replace(served, block_page=loader.block_page)
        is_bare = served.is_shell and not (after and len(after.text) >= BARE_TEXT)
        if loader.has_failed and is_bare:
            return replace(served, failure=Failure("page", "its scripts' requests fail"))
        self._history.learn(url, served, has_gained)
        is_whole = after is not None and 2 * len(after.text) >= len(before.text)
        if loader.was_barred and served.is_shell and not has_gained:
            self._notes.add("barred", url)
        elif has_gained or (self._is_always and is_whole):
            self._notes.add("rendered", url)
            return shown
        return served


class RenderQueue:
    """The pages in the browser. None is stored until it is done, so a kill doubles nothing."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._mode = run.settings.render
        self._history = RenderHistory(run.store.facts, forget=run.settings.full)
        self.notes = RenderNotes(run)
        self._renderer = Renderer(run, self._history, self.notes)
        self._tabs = asyncio.Semaphore(_TABS)
        self._hosts: Counter[str] = Counter()
        self.pages: dict[asyncio.Task[Outcome | None], tuple[Candidate, Outcome]] = {}
        """The pages that are in the browser, or wait for it."""
        self.is_in_use = self._mode == "always" or (
            self._mode == "auto" and bool(self._history.sites)
        )
        """Until the browser is in use, it is offered only empty pages and lists that load more."""

    def takes(self, candidate: Candidate, job: Job, outcome: Outcome) -> bool:
        """Whether the page goes to the browser. If so, it comes back from `finished`."""
        if outcome.offers_more and not enclosing_site(host_of(job.url), self._run.scope.sites):
            outcome.offers_more = False  # a crawl toward a topic only passes through other sites
        if not (outcome.is_shell or outcome.offers_more or self.is_in_use):
            return False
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

    def finished(self) -> Iterator[tuple[Candidate, Outcome, Outcome]]:
        """The pages that the browser is done with: each as served, and as it is to be kept."""
        for task in [task for task in self.pages if task.done()]:
            candidate, served = self.pages.pop(task)
            self._hosts -= Counter([host_of(candidate.url)])
            self._run.scheduler.release()
            if kept := task.result():
                yield candidate, served, kept
                continue
            self._run.frontier.give_back(candidate)
            if self._run.stats.budget_spent:
                self.notes.add("waiting", candidate.url)

    async def close(self) -> None:
        for task in self.pages:
            task.cancel()
        await asyncio.gather(*self.pages, return_exceptions=True)
        await self._renderer.close()

    def _wants(self, url: str, outcome: Outcome) -> bool:
        if self._mode != "auto":
            return self._mode == "always"
        is_wanted = self._history.is_worth_trying(url, outcome)
        if is_wanted and self.notes.problem and (outcome.is_shell or outcome.offers_more):
            self.notes.add("needed" if outcome.is_shell else "more needed", url)
        return is_wanted and not self.notes.problem

    async def _render(self, job: Job, served: Outcome) -> Outcome | None:
        async with self._tabs:
            # The pages before it may have shown that rendering does not pay here.
            while self._wants(job.url, served):
                try:
                    return await self._renderer.render(job, served)
                except NoBrowserError as error:
                    if self._mode == "always":
                        raise
                    self.notes.problem = error.with_flags
            return served
