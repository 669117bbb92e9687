"""Joining the search for databases, and their harvests, to the collection."""

from collections.abc import Iterator
from typing import NamedTuple

from salticid.core.crawl import FetchedPage
from salticid.core.errors import UsageError
from salticid.core.fetch import Outcome
from salticid.core.progress import StopReason
from salticid.core.settings import Settings
from salticid.core.text import counted
from salticid.crawlers.databases import extraction
from salticid.crawlers.databases.discovery.judge import form_key
from salticid.crawlers.databases.discovery.reverse_search import ReverseSearch
from salticid.crawlers.databases.discovery.site import Clue, name_of
from salticid.crawlers.databases.forms.model import Form
from salticid.crawlers.databases.harvest.harvester import Harvester
from salticid.crawlers.databases.harvest.inputs import Inputs
from salticid.crawlers.databases.results.model import Ending, Guide, ResultPage
from salticid.crawlers.databases.retopic import COMMAND, resume_scorer, save_sites
from salticid.crawlers.databases.revisit import Revisit
from salticid.crawlers.databases.scorer import DatabaseScorer
from salticid.crawlers.databases.store import Forms, Sighting
from salticid.crawlers.topic.trainer import adopt_topic
from salticid.engine.crawler import Crawler, Policy
from salticid.engine.provider_search import ProviderSearch
from salticid.engine.refresh import GONE
from salticid.engine.request import Request
from salticid.store.folder import Store
from salticid.store.records import Records

NO_SEEDS = "there is nowhere to start; give a URL, or a --topic such as hotels"


class DatabaseSpec(NamedTuple):
    """What the user asked of `forms`."""

    seeds: list[str]
    topic: str | None = None
    retopic: bool = False
    provider: str | None = None
    harvest: bool = False
    allow_post: bool = False


class DatabaseCrawler(Crawler):
    """Finds the forms that open databases, and with `harvest`, queries them for their records."""

    name = COMMAND
    policy = Policy(refresh="own", catches_errors=False)
    meta_type = Clue
    scorer: DatabaseScorer

    def __init__(self, spec: DatabaseSpec) -> None:
        self._spec = spec
        self._harvester: Harvester | None = None
        self._has_asked = False
        self._walled_sites: set[str] = set()

    def start(self) -> Iterator[Request]:
        return map(Request, self._spec.seeds)

    extract = staticmethod(extraction.extract)

    def on_setup(self, store: Store, settings: Settings) -> None:
        spec = self._spec
        adopt_topic(store, spec.topic, spec.retopic)
        has_seeds = bool(spec.seeds or store.facts.get(f"{COMMAND}.hosts"))
        if not (has_seeds or store.topic):  # a topic of examples alone says nothing of forms
            raise UsageError(NO_SEEDS)
        self.scorer = resume_scorer(store)
        self.scorer.locator.roams |= store.facts.get("forms.roams", False)
        self._forms = Forms(store.db)
        self._provider = None
        if spec.provider or not has_seeds:
            self._provider = ProviderSearch(spec.provider, settings.http_settings)

    def on_open(self) -> None:
        self._scout = ReverseSearch(self.context, self.scorer, self._provider)
        self._revisit = Revisit(self.context, self.scorer)
        self._revisit.promote(self._spec.seeds)
        self._revisit.begin(self._spec.harvest)
        if self._spec.harvest:
            self._harvester = Harvester(self.context, self.scorer, self._spec.allow_post)

    def worker_meta(self, request: Request) -> Guide | None:
        return self.scorer.queries.get(request.candidate.key)

    def on_page(self, request: Request, data: list[Form] | ResultPage) -> list[Request]:
        if isinstance(data, ResultPage):
            if self._harvester and self._harvester.awaits(request.candidate):
                self._harvester.take_page(request.fetched, data)
        elif request.source != "query":
            self._keep_forms(request.fetched)
        return self.scorer.take_requests()

    def on_redirect(self, request: Request, target: str) -> None:
        if self._harvester and self._harvester.awaits(request.candidate):
            self._harvester.follow(request.candidate, target)
        else:
            self._revisit.note_redirect(request.candidate.key)

    def on_block_page(self, request: Request, outcome: Outcome) -> None:
        """A stranger's login page is not stored, but may be the only sight of the login form."""
        page, response = outcome.content, outcome.response
        if not (page and response and isinstance(outcome.data, list)):
            return
        site = name_of(page.url)
        is_new = site in self.scorer.locator.sites and site not in self._walled_sites
        if is_new and not self.context.has_login(page.url):
            self._walled_sites.add(site)
            at = Sighting(site, request.candidate.key, page, response.fetched_at)
            for form in outcome.data:
                if form.type == "login":
                    form.relevance = 0.0 if self.context.store.topic else None
                    self._forms.put(form_key(form), form, False, at)

    def on_failure(self, request: Request, reason: str) -> None:
        if reason in GONE:
            self._forms.leave_page(request.candidate.key)
        self.context.enqueue(*self.scorer.take_requests())

    async def on_turn(self, is_idle: bool) -> None:
        queued = self.context.queue_size
        if not self._has_asked:
            self._has_asked = True
            await self._scout.start(self._spec.seeds)
        if self._harvester:
            self._harvester.turn(is_idle)
        await self._scout.replenish(is_idle and self.context.queue_size == queued)

    def on_commit(self) -> None:
        store = self.context.store
        save_sites(store, self.scorer)
        if store.topic is None:
            store.facts.put("forms.roams", self.scorer.locator.roams)
        found = self.context.stats.found
        found["database"] = sum(self._forms.count_databases().values())
        if self._harvester:
            found["record"] = Records(store.db).count()

    def on_close(self, reason: StopReason) -> list[str]:
        self._revisit.end(reason)
        notes, states = list(self._scout.notes), self._forms.count_databases()
        if barred := states.get("barred"):
            notes.append(f"robots.txt bars the searches of {counted(barred, 'database')}.")
        if self._harvester and (posted := states.get("needs POST")):
            notes.append(f"{counted(posted, 'database')} can only be harvested with --allow-post.")
        return notes

    def why_failed(self) -> str | None:
        context = self.context
        if context.stats.pages:
            return None
        if self._spec.seeds:
            return context.why_none_was_fetched(self._spec.seeds)
        if self.scorer.locator.sites or context.stats.budget_spent:
            return None
        cause = " ".join(self._scout.notes) or "no page that was found could be fetched; give a URL"
        return f"there is nowhere to start: {cause}"

    def _keep_forms(self, visit: FetchedPage) -> None:
        site = self.scorer.locator.sites[name_of(visit.content.url)]
        at = Sighting(site.name, visit.candidate.key, visit.content, visit.fetched_at)
        forms: dict[int, Form] = {form_key(form): form for form in reversed(visit.data)}
        kept = []
        for key, form in reversed(forms.items()):
            is_database = self.scorer.form_judge.is_database(form, site)
            number, is_shown = self._forms.put(key, form, is_database, at)
            kept.append(number)
            if is_database and is_shown:
                self._take_database(number, form)
        self._forms.leave_page(at.key, but=kept)

    def _take_database(self, number: int, form: Form) -> None:
        url, _ = Inputs(form).request({})
        if form.fault:
            self._forms.note_harvest(number, Ending("skipped", form.fault))
        elif self.context.is_barred(url):
            self._forms.note_harvest(number, Ending("barred"))
        elif self._harvester and (row := self._forms.get(number)):
            self._harvester.offer(row)
