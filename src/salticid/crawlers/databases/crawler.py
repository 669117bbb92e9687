"""The crawler of `forms`: it finds databases, stores their forms and runs their harvests."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from salticid.core.crawl import FIRST, FetchedPage
from salticid.core.errors import UsageError
from salticid.core.fetch import Outcome
from salticid.core.progress import StopReason
from salticid.core.settings import Settings
from salticid.core.text import counted
from salticid.core.url import url_key
from salticid.crawlers.databases.discovery.reverse_search import ReverseSearch
from salticid.crawlers.databases.discovery.site import Inlink, site_name
from salticid.crawlers.databases.forms.classifier import read_forms
from salticid.crawlers.databases.forms.model import Form, form_key
from salticid.crawlers.databases.harvest.harvester import Harvester
from salticid.crawlers.databases.harvest.paginator import FormInputs
from salticid.crawlers.databases.harvest.record_pages import RecordPages
from salticid.crawlers.databases.results.model import ResultPage
from salticid.crawlers.databases.results.reader import read_results
from salticid.crawlers.databases.retopic import COMMAND, resume_scorer, save_sites
from salticid.crawlers.databases.scorer import DatabaseScorer, opens_database
from salticid.crawlers.databases.store import LAST_OPENED, Forms, HarvestStatus, ResponseLog
from salticid.crawlers.topic.trainer import adopt_topic
from salticid.crawlers.wanted import Wanted
from salticid.engine.crawler import Crawler, Policy
from salticid.engine.provider_search import ProviderSearch
from salticid.engine.refresh import GONE
from salticid.engine.request import Request
from salticid.page.listing.model import ListTemplate
from salticid.page.page import ParsedPage
from salticid.store.folder import Store
from salticid.store.records import Records

NO_SEEDS = "there is nowhere to start; give a URL, or a --topic such as hotels"
_REFRESHING = "forms.refreshing"


@dataclass(eq=False)
class DatabaseCrawler(Crawler):
    """Finds the forms that open databases, and with `harvest`, queries them for their records."""

    name = COMMAND
    policy = Policy(refresh="own", catches_errors=False)
    meta_type = Inlink

    seeds: list[str]
    topic: str | None
    retopic: bool
    provider: str | None
    harvest: bool
    allow_post: bool
    wanted: Wanted | None = None
    scorer: DatabaseScorer = field(init=False)
    _harvester: Harvester | None = None
    _record_pages: RecordPages | None = None
    _has_searched: bool = False
    _login_sites: set[str] = field(default_factory=set)
    _redirected: list[int] = field(default_factory=list)

    def start(self) -> Iterator[Request]:
        return map(Request, self.seeds)

    @staticmethod
    def extract(page: ParsedPage, meta: ListTemplate | None) -> list[Form] | ResultPage:
        """A page's forms, or its records if it answers a query."""
        if meta is None:
            return read_forms(page.document) if page.document else []
        return read_results(page.document, meta) if page.document else ResultPage()

    def on_setup(self, store: Store, settings: Settings) -> None:
        adopt_topic(store, self.topic, self.retopic)
        has_seeds = bool(self.seeds or store.facts.get(f"{COMMAND}.hosts"))
        if not (has_seeds or store.topic):  # a topic of examples alone says nothing of forms
            raise UsageError(NO_SEEDS)
        self.scorer = resume_scorer(store)
        self.scorer.locator.crosses_sites |= store.facts.get("forms.roams", False)
        self._forms = Forms(store.db)
        self._provider = None
        if self.provider or not has_seeds:
            self._provider = ProviderSearch(self.provider, settings.http_settings)

    def on_open(self) -> None:
        self._reverse_search = ReverseSearch(self.context, self.scorer, self._provider)
        self._promote_seeds()
        self._begin_refresh_or_retry()
        if self.harvest:
            self._harvester = Harvester(self.context, self.scorer, self.allow_post)
            self._record_pages = RecordPages(self.context, self.wanted)

    def worker_meta(self, request: Request) -> ListTemplate | None:
        return self.scorer.queries.get(request.candidate.key)

    def on_page(self, request: Request, data: list[Form] | ResultPage) -> list[Request]:
        if isinstance(data, ResultPage):
            if self._harvester and self._harvester.awaits(request.candidate):
                self._harvester.take_page(request.fetched, data)
        elif request.source not in ("query", "record"):
            requests = self.scorer.explore(request.fetched, request.meta or Inlink())
            self._store_forms(request.fetched)
            return requests
        return []

    def on_redirect(self, request: Request, target: str) -> None:
        if self._harvester and self._harvester.awaits(request.candidate):
            self._harvester.follow(request.candidate, target)
        else:
            self._redirected.append(request.candidate.key)

    def on_block_page(self, request: Request, outcome: Outcome) -> None:
        """Keep a site's login form, although the login page that shows it is not stored."""
        page, response = outcome.content, outcome.response
        if not (page and response and isinstance(outcome.data, list)):
            return
        site = site_name(page.url)
        is_new = site in self.scorer.locator.sites and site not in self._login_sites
        if is_new and not self.context.has_login(page.url):
            self._login_sites.add(site)
            for form in outcome.data:
                if form.type == "login":
                    form.relevance = 0.0 if self.context.store.topic else None
                    self._forms.put(form, False, request.candidate.key, page, response.fetched_at)

    def on_failure(self, request: Request, reason: str) -> None:
        if reason in GONE:
            self._forms.unlink_page(request.candidate.key)
        self.context.enqueue(*self.scorer.explore_after_failure(request.candidate))

    async def on_turn(self, is_idle: bool) -> None:
        queued = self.context.queue_size
        if not self._has_searched:
            self._has_searched = True
            await self._reverse_search.start(self.seeds)
        if self._harvester:
            self._harvester.turn(is_idle)
        if self._record_pages and is_idle and self.context.queue_size == queued:
            self._record_pages.advance()
        await self._reverse_search.replenish(is_idle and self.context.queue_size == queued)

    def on_commit(self) -> None:
        store = self.context.store
        save_sites(store, self.scorer)
        if store.topic is None:
            store.facts.put("forms.roams", self.scorer.locator.crosses_sites)
        found = self.context.stats.found
        found["database"] = sum(self._forms.count_databases().values())
        if self._harvester:
            found["record"] = Records(store.db).count()

    def on_close(self, reason: StopReason) -> list[str]:
        self._drop_moved_pages()
        if reason in ("finished", "low_yield"):
            self.context.store.facts.put(_REFRESHING, False)
        notes, states = list(self._reverse_search.notes), self._forms.count_databases()
        if barred := states.get("barred"):
            notes.append(f"robots.txt bars the searches of {counted(barred, 'database')}.")
        if self._harvester and (posted := states.get("needs POST")):
            notes.append(f"{counted(posted, 'database')} can only be harvested with --allow-post.")
        return [*notes, *(self._record_pages.notes() if self._record_pages else ())]

    def why_failed(self) -> str | None:
        context = self.context
        if context.stats.pages:
            return None
        if self.seeds:
            return context.why_none_was_fetched(self.seeds)
        if self.scorer.locator.sites or context.stats.budget_spent:
            return None
        notes = " ".join(self._reverse_search.notes)
        cause = notes or "no page that was found could be fetched; give a URL"
        return f"there is nowhere to start: {cause}"

    def _store_forms(self, fetched: FetchedPage) -> None:
        key, page = fetched.candidate.key, fetched.content
        site = self.scorer.locator.sites[site_name(page.url)]
        forms: dict[int, Form] = {form_key(form): form for form in reversed(fetched.data)}
        kept = []
        for form in reversed(forms.values()):
            is_database = opens_database(form, site)
            number, is_shown = self._forms.put(form, is_database, key, page, fetched.fetched_at)
            kept.append(number)
            if is_database and is_shown:
                self._on_database(number, form)
        self._forms.unlink_page(key, but=kept)

    def _on_database(self, number: int, form: Form) -> None:
        if form.fault:
            self._forms.set_harvest_status(number, HarvestStatus("skipped", form.fault))
        elif self.context.is_barred(FormInputs(form).request({}).url):
            self._forms.set_harvest_status(number, HarvestStatus("barred"))
        elif self._harvester and (row := self._forms.get(number)):
            self._harvester.offer(row)

    def _begin_refresh_or_retry(self) -> None:
        """Queue the pages to check again, and reset the harvests that are to be made again."""
        settings, facts = self.context.settings, self.context.store.facts
        # A refresh that was stopped goes on where it was.
        is_refresh = settings.refresh and not facts.get(_REFRESHING)
        if is_refresh:
            facts.put(_REFRESHING, True)
            self._recheck(settings.full)
            facts.put(LAST_OPENED, 0)
        harvests = self.harvest
        for row in self._forms.databases():
            has_failed = row.harvest in ("failed", "barred", "no records")
            is_done = row.harvest in ("complete", "little new")
            is_short = row.harvest_detail and row.harvest != "complete"
            is_retried = settings.retry_failed and (has_failed or (harvests and is_short))
            if is_retried or (is_refresh and (has_failed or (harvests and is_done))):
                self._forms.set_harvest_status(row.id, None)
                ResponseLog(self.context.store.db).forget(row.id)

    def _promote_seeds(self) -> None:
        """A seed that was only a link before is read again, so that its site counts as a seed."""
        for url in self.seeds:
            entry = self.context.urls.destination(url_key(url))
            if entry and entry.state == "fetched":
                site = self.scorer.locator.sites.get(site_name(entry.candidate.url))
                if site and not site.is_seed:
                    self.context.requeue(replace(entry.candidate, source="seed", score=FIRST))

    def _drop_moved_pages(self) -> None:
        """A page that has moved loses its forms, unless its redirect may yet end at a login."""
        urls = self.context.urls
        for entry in list(urls.find(self._redirected)):
            last = urls.destination(entry.candidate.key)
            if entry.state == "redirected" and last and last.state != "queued":
                self._forms.unlink_page(entry.candidate.key)

    def _recheck(self, everything: bool) -> None:
        for row in self._forms.databases():
            self._fetch_again(row.page)
        for site in self.scorer.locator.sites.values():
            for key, explored in site.pages.items():
                is_seed = site.is_seed and not explored.inlink.depth
                if everything or is_seed or (explored.led_to_sites and site.on_topic):
                    self._fetch_again(key)

    def _fetch_again(self, key: int) -> None:
        entry = self.context.urls.get(key)
        if entry and entry.state != "queued":
            again = replace(entry.candidate, score=FIRST, attempts=0, hops=0)
            if again.source == "query":  # a search led back to the page of its form
                again.source = "link"
            self.context.requeue(again)
