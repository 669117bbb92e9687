"""Going back over earlier runs: for a refresh, a retry, or another topic."""

from msgspec.structs import replace

from salticid.engine.parts import Parts
from salticid.model.crawl import FIRST
from salticid.model.page import Reading
from salticid.model.progress import StopReason
from salticid.model.url import url_key
from salticid.store.folder import Store
from salticid.store.forms import Forms
from salticid.store.records import Answers
from salticid.strategy.databases.judge import FormJudge
from salticid.strategy.databases.site import Site
from salticid.strategy.databases.strategy import DatabaseStrategy

_REFRESHING = "forms.refreshing"


def rejudge_forms(store: Store, judge: FormJudge, sites: list[Site]) -> None:
    """Judge the stored forms for a new topic, and give each site and path its due."""
    forms, by_name = Forms(store.db), {site.name: site for site in sites}
    for site in sites:
        site.databases = site.other_databases = site.barren = site.cites = 0
        site.met.clear()
        for step in site.steps.values():
            step.led_to_form = False
    for row in list(forms.rows()):
        page, site = store.pages.stored(row.page), by_name[row.site]
        row.form.relevance = judge.relevance(row.form, row.title, page.text if page else "")
        is_database = judge.is_database(row.form, site)
        forms.rejudge(row.id, row.form.relevance, is_database)
        if is_database:
            site.databases += 1
            for step in site.path_to(row.page):
                step.led_to_form = True


class Revisit:
    def __init__(self, parts: Parts, strategy: DatabaseStrategy) -> None:
        self._parts = parts
        self._strategy = strategy
        self._forms = Forms(parts.store.db)

    def begin(self, harvests: bool) -> None:
        settings, facts = self._parts.settings, self._parts.store.facts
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
                Answers(self._parts.store.db).forget(row.id)

    def end(self, reason: StopReason) -> None:
        if reason in ("finished", "low_yield"):
            self._parts.store.facts.put(_REFRESHING, False)

    def retopic(self) -> None:
        """Judge each site anew by its stored first page, and reopen those now on the topic."""
        locator, pages = self._strategy.locator, self._parts.store.pages
        locator.changed.update(locator.sites)
        for site in locator.sites.values():
            stored = pages.stored(url_key(site.entry)) if site.chance is not None else None
            if stored is None:
                continue
            page = Reading(stored.url, stored.title, stored.text, [])
            locator.rejudge(site, page, self._strategy.relevance(page) or 0.0)
            if site.on_topic and len(site.steps) == 1:
                self._fetch_again(stored.key)

    def _recheck(self, everything: bool) -> None:
        for row in self._forms.databases():
            self._fetch_again(row.page)
        for site in self._strategy.locator.sites.values():
            for key, step in site.steps.items():
                is_seed = site.given and not step.clue.depth
                if everything or is_seed or (step.led_to_sites and site.on_topic):
                    self._fetch_again(key)

    def _fetch_again(self, key: int) -> None:
        entry = self._parts.urls.get(key)
        if entry and entry.state != "queued":
            self._parts.frontier.add([replace(entry.candidate, score=FIRST, attempts=0, hops=0)])
