"""Going back over earlier runs: for a refresh or a retry."""

from msgspec.structs import replace

from salticid.core.crawl import FIRST
from salticid.core.progress import StopReason
from salticid.core.url import url_key
from salticid.crawlers.databases.discovery.site import name_of
from salticid.crawlers.databases.scorer import DatabaseScorer
from salticid.crawlers.databases.store import Answers, Forms
from salticid.engine.context import RunContext

_REFRESHING = "forms.refreshing"


class Revisit:
    def __init__(self, context: RunContext, scorer: DatabaseScorer) -> None:
        self._context = context
        self._scorer = scorer
        self._forms = Forms(context.store.db)
        self._redirected: list[int] = []

    def begin(self, harvests: bool) -> None:
        settings, facts = self._context.settings, self._context.store.facts
        # A refresh that was stopped goes on where it was.
        is_refresh = settings.refresh and not facts.get(_REFRESHING)
        if is_refresh:
            facts.put(_REFRESHING, True)
            self._recheck(settings.full)
        for row in self._forms.databases():
            has_failed = row.harvest in ("failed", "barred", "no records")
            is_done = row.harvest in ("complete", "little new")
            is_retried = settings.retry_failed and (has_failed or (harvests and row.harvest_detail))
            if is_retried or (is_refresh and (has_failed or (harvests and is_done))):
                self._forms.note_harvest(row.id, None)
                Answers(self._context.store.db).forget(row.id)

    def promote(self, seeds: list[str]) -> None:
        """A seed that was only a link before is read again, so that its site counts as given."""
        for url in seeds:
            entry = self._context.urls.destination(url_key(url))
            if entry and entry.state == "fetched":
                site = self._scorer.locator.sites.get(name_of(entry.candidate.url))
                if site and not site.given:
                    self._context.requeue(replace(entry.candidate, source="seed", score=FIRST))

    def note_redirect(self, key: int) -> None:
        """A page that has moved has lost its forms, but this redirect may yet end at a wall."""
        self._redirected.append(key)

    def end(self, reason: StopReason) -> None:
        urls = self._context.urls
        for entry in list(urls.find(self._redirected)):
            last = urls.destination(entry.candidate.key)
            if entry.state == "redirected" and last and last.state != "queued":
                self._forms.leave_page(entry.candidate.key)
        if reason in ("finished", "low_yield"):
            self._context.store.facts.put(_REFRESHING, False)

    def _recheck(self, everything: bool) -> None:
        for row in self._forms.databases():
            self._fetch_again(row.page)
        for site in self._scorer.locator.sites.values():
            for key, step in site.steps.items():
                is_seed = site.given and not step.clue.depth
                if everything or is_seed or (step.led_to_sites and site.on_topic):
                    self._fetch_again(key)

    def _fetch_again(self, key: int) -> None:
        entry = self._context.urls.get(key)
        if entry and entry.state != "queued":
            again = replace(entry.candidate, score=FIRST, attempts=0, hops=0)
            if again.source == "query":  # a search led back to the page of its form
                again.source = "link"
            self._context.requeue(again)
