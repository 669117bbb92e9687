"""Joining the search for databases, and their harvests, to the collection."""

from msgspec import Struct

from salticid.core.crawl import Candidate, FetchedPage
from salticid.core.errors import UsageError
from salticid.core.fetch import Failure, Outcome
from salticid.core.progress import StopReason
from salticid.core.settings import Settings
from salticid.core.text import counted
from salticid.core.url import host_of
from salticid.crawlers.databases.discovery.judge import form_key
from salticid.crawlers.databases.discovery.reverse_search import ReverseSearch
from salticid.crawlers.databases.discovery.site import name_of
from salticid.crawlers.databases.forms.model import Form
from salticid.crawlers.databases.harvest.harvester import Harvester
from salticid.crawlers.databases.harvest.inputs import Inputs
from salticid.crawlers.databases.results.model import Ending, ResultPage
from salticid.crawlers.databases.retopic import COMMAND, resume_strategy, save_sites
from salticid.crawlers.databases.revisit import Revisit
from salticid.crawlers.databases.scorer import DatabaseScorer
from salticid.crawlers.databases.store import Forms, Sighting
from salticid.crawlers.site import crawler
from salticid.crawlers.topic.trainer import TopicTrainer, settle_topic
from salticid.engine import seeds
from salticid.engine.crawler import Mission, Notify
from salticid.engine.provider_search import ProviderSearch
from salticid.engine.refresh import GONE
from salticid.engine.run import Run
from salticid.store.folder import Store
from salticid.store.records import Records
from salticid.store.urls import Urls

NO_SEEDS = "there is nowhere to start; give a URL or a topic, as in `salticid forms --topic hotels`"


class FormsOrder(Struct, frozen=True):
    seeds: list[str]
    topic: str | None = None
    retopic: bool = False
    provider: str | None = None
    harvest: bool = False
    allow_post: bool = False


class FormsMission(Mission):
    def __init__(
        self, parts: Run, strategy: DatabaseScorer, order: FormsOrder, seeder: ProviderSearch | None
    ) -> None:
        super().__init__(parts)
        self._strategy = strategy
        self._order = order
        self._forms = Forms(parts.store.db)
        self._scout = ReverseSearch(parts, strategy, seeder)
        self._revisit = Revisit(parts, strategy)
        self._harvester: Harvester | None = None
        self._has_asked = False
        self._walled_sites: set[str] = set()

    def begin(self) -> None:
        parts = self.parts
        seeds.queue_seeds(parts, self._order.seeds, "seed")
        self._revisit.promote(self._order.seeds)
        self._revisit.begin(self._order.harvest)
        parts.frontier.warm_up()
        if self._order.harvest:
            self._harvester = Harvester(parts, self._strategy, self._order.allow_post)

    def after_page(self, visit: FetchedPage, response: int) -> None:
        if isinstance(visit.findings, ResultPage):
            if self._harvester and self._harvester.awaits(visit.candidate):
                self._harvester.take_page(visit, visit.findings)
        elif visit.candidate.source != "query":
            self._keep_forms(visit)

    def after_redirect(self, candidate: Candidate, target: str) -> None:
        if self._harvester and self._harvester.awaits(candidate):
            self._harvester.follow(candidate, target)
        else:
            self._revisit.note_redirect(candidate.key)

    def after_wall(self, candidate: Candidate, outcome: Outcome) -> None:
        """A stranger's login wall is no page, but it may be the only sight of the login form."""
        page, response = outcome.reading, outcome.response
        if not (page and response and isinstance(outcome.findings, list)):
            return
        site = name_of(page.url)
        is_new = site in self._strategy.locator.sites and site not in self._walled_sites
        if is_new and not self.parts.cookies.has_login(host_of(page.url)):
            self._walled_sites.add(site)
            at = Sighting(site, candidate.key, page, response.fetched_at)
            for form in outcome.findings:
                if form.type == "login":
                    form.relevance = 0.0 if self.parts.store.topic else None
                    self._forms.put(form_key(form), form, False, at)

    def after_failure(self, candidate: Candidate, failure: Failure) -> None:
        if failure.reason in GONE:
            self._forms.leave_page(candidate.key)

    async def replenish(self, is_idle: bool) -> None:
        queued = self.parts.frontier.size
        if not self._has_asked:
            self._has_asked = True
            await self._scout.start(self._order.seeds)
        if self._harvester:
            self._harvester.turn(is_idle)
        await self._scout.replenish(is_idle and self.parts.frontier.size == queued)

    def before_commit(self) -> None:
        store = self.parts.store
        save_sites(store, self._strategy)
        if store.topic is None:
            store.facts.put("forms.roams", self._strategy.locator.roams)
        found = self.parts.tally.found
        found["database"] = sum(self._forms.count_databases().values())
        if self._harvester:
            found["record"] = Records(store.db).count()

    def end(self, reason: StopReason) -> list[str]:
        self._revisit.end(reason)
        notes, states = list(self._scout.notes), self._forms.count_databases()
        if barred := states.get("barred"):
            notes.append(f"robots.txt bars the searches of {counted(barred, 'database')}.")
        if self._harvester and (posted := states.get("needs POST")):
            notes.append(f"{counted(posted, 'database')} can only be harvested with --allow-post.")
        return notes

    def failure(self, reason: StopReason) -> str | None:
        parts = self.parts
        if parts.tally.pages or reason in ("interrupted", "blocked"):
            return None
        if self._order.seeds:
            return seeds.why_none_was_fetched(parts, self._order.seeds)
        if self._strategy.locator.sites or reason == "budget":
            return None
        cause = " ".join(self._scout.notes) or "no page that was found could be fetched; give a URL"
        return f"there is nowhere to start: {cause}"

    def _keep_forms(self, visit: FetchedPage) -> None:
        site = self._strategy.locator.sites[name_of(visit.reading.url)]
        at = Sighting(site.name, visit.candidate.key, visit.reading, visit.fetched_at)
        forms: dict[int, Form] = {form_key(form): form for form in reversed(visit.findings)}
        kept = []
        for key, form in reversed(forms.items()):
            is_database = self._strategy.form_judge.is_database(form, site)
            number, is_shown = self._forms.put(key, form, is_database, at)
            kept.append(number)
            if is_database and is_shown:
                self._take_database(number, form)
        self._forms.leave_page(at.key, but=kept)

    def _take_database(self, number: int, form: Form) -> None:
        url, _ = Inputs(form).request({})
        rules = self.parts.robots.rules(url)
        if form.fault:
            self._forms.note_harvest(number, Ending("skipped", form.fault))
        elif rules and not rules.allows(url):
            self._forms.note_harvest(number, Ending("barred"))
        elif self._harvester and (row := self._forms.get(number)):
            self._harvester.offer(row)


def prepare(store: Store, order: FormsOrder, settings: Settings, notify: Notify) -> FormsMission:
    facts, held_topic = store.facts, store.topic
    settle_topic(store, order.topic, order.retopic)
    topic = store.topic or None  # examples alone say nothing of forms
    has_seeds = bool(order.seeds or facts.get(f"{COMMAND}.hosts"))
    if not (has_seeds or topic):
        raise UsageError(NO_SEEDS)
    if store.topic != held_topic and store.pages.count():
        TopicTrainer(store, crawler.make_strategy(topic, notify)).resume(
            Urls(store.db, crawler.COMMAND)
        )
    strategy = resume_strategy(store, notify)
    strategy.locator.roams |= facts.get("forms.roams", False)
    bounds = seeds.remembered_bounds(store, COMMAND, settings.bounds, not order.seeds)
    scope = seeds.open_scope(store, COMMAND, bounds, order.seeds)
    parts = Run(store, COMMAND, strategy, settings, scope)
    seeder = (
        ProviderSearch(order.provider, settings.manners)
        if order.provider or not has_seeds
        else None
    )
    return FormsMission(parts, strategy, order, seeder)
