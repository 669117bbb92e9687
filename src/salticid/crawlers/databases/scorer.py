"""The strategy of `forms`: locate sites, explore those on the topic, and judge their forms."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from msgspec import msgpack

from salticid.core.crawl import FIRST, Candidate, FetchedPage, Rating
from salticid.core.page import PageContent
from salticid.core.url import origin_of, url_key
from salticid.crawlers.databases.discovery.explorer import Explorer
from salticid.crawlers.databases.discovery.judge import FormJudge, is_search
from salticid.crawlers.databases.discovery.locator import Locator, is_directory
from salticid.crawlers.databases.discovery.site import Clue, Site, name_of
from salticid.crawlers.databases.discovery.wording import Wording
from salticid.crawlers.databases.forms.model import Form
from salticid.crawlers.databases.results.model import Guide, ResultPage
from salticid.crawlers.topic.topic import page_relevance
from salticid.engine.request import Request
from salticid.engine.scorer import Scorer
from salticid.ml.encoder import Encoder

NOT_NEEDED = "query is no longer needed"
HARVEST_SCORE = 0.08
"""Queries go after the links that promise a database, and before the long shots."""
_DRY_PAGES = 500


class DatabaseScorer(Scorer):
    def __init__(
        self,
        topic: str | None,
        encoder: Encoder,
        sites: Iterable[Site],
        forms: Mapping[int, float | None],
    ) -> None:
        self.selective = topic is not None
        self.queries: dict[int, Guide] = {}
        """The harvests' requests that are out, by key."""
        self.sites_waiting = 0
        """In the high queue."""
        self.encoder = encoder
        self._topic = topic
        wording = Wording(topic, encoder)
        self.locator = Locator(wording, sites, topic is not None)
        self.explorer = Explorer(wording, self.locator.sites.values())
        self.form_judge = FormJudge(topic, encoder, self.locator.classifier, forms)
        self._wants: list[Request] = []
        self._pages = self._dry = self._ranked = 0
        self._ranked_at = self._fitted_at = -1

    def rate(self, visit: FetchedPage) -> Rating:
        relevance = self.relevance(visit.content)
        if not isinstance(visit.data, ResultPage) and visit.candidate.source != "query":
            self._explore(visit, relevance)
        return Rating(relevance)

    def relevance(self, page: PageContent) -> float | None:
        if self._topic is None:
            return None
        return page_relevance(self._topic, self.encoder, page.url, page.title, page.text)

    def count_form(self, site: Site, page: int, form: Form) -> None:
        """Give the site, and the links that led to the page, their due for a new form."""
        # A site's plain search box is no reason to stop looking for its database.
        if not is_search(form) or form.site_search:
            return
        if not self.form_judge.is_database(form, site):
            site.other_databases += 1
            return
        if not site.databases:
            self.locator.credit_referrers(site)
        self.explorer.credit(site, page)
        self._dry = 0

    def score_all(self, candidates: Sequence[Candidate]) -> None:
        by_site: dict[str, list[Candidate]] = defaultdict(list)
        for candidate in candidates:
            if candidate.source == "link" and candidate.key not in self.queries:
                by_site[name_of(candidate.url)].append(candidate)
        waiting = []
        for name, own in by_site.items():
            site = self.locator.sites.get(name)
            if site and site.chance is None:
                waiting += [(site, candidate) for candidate in own]
            elif site:
                self._appraise_within(site, own)
        scores = self.locator.scores([site for site, _ in waiting])
        for (_, candidate), score in zip(waiting, scores, strict=True):
            candidate.score = score

    def rerank(self, shortlist: Sequence[Candidate]) -> None:
        if self._pages - self._fitted_at > min(self._pages // 50, 30):
            self._fitted_at = self._pages
            self.locator.ranker.fit()
            self.explorer.ranker.fit()
        self.score_all(shortlist)
        sites = map(self.locator.sites.get, {name_of(each.url) for each in shortlist})
        unseen = [site for site in sites if site and site.chance is None]
        self.sites_waiting = sum(map(self.locator.is_urgent, unseen))
        self._ranked_at, self._ranked = self._pages, len(shortlist)

    def rerank_due(self) -> bool:
        return self._pages - self._ranked_at > self._ranked // 1_000

    def take_requests(self) -> list[Request]:
        """The links that `rate` and `miss` have chosen since the last call."""
        wants, self._wants = self._wants, []
        return wants

    def skip_reason(self, candidate: Candidate) -> str | None:
        if candidate.key in self.queries:
            return None
        if candidate.source == "query":
            return NOT_NEEDED
        site = self.locator.sites.get(name_of(candidate.url))
        is_asked_for = candidate.score >= FIRST or candidate.source == "provider"
        if is_asked_for or site is None or site.chance is None:
            return None
        return self.explorer.refusal(site, candidate.url, _clue(candidate))

    def miss(self, candidate: Candidate) -> None:
        site = self.locator.sites.get(name_of(candidate.url))
        if site is None or candidate.source == "query":
            return
        self.locator.changed.add(site.name)
        home = f"{origin_of(candidate.url)}/"
        if site.chance is not None:
            site.barren += 1
        elif site.entry != home:  # links outlive the pages that they name
            site.entry = home
            self._want(candidate, [(home, site.clue)])

    def max_concurrency(self) -> int:
        # On a lone site, each page decides whether the next is needed at all.
        at_first = 2 if self.locator.roams or len(self.locator.sites) > 1 else 1
        return at_first + min(self._pages // 150, 30) + len(self.queries)

    def is_exhausted(self) -> bool:
        return self.locator.roams and self._dry >= _DRY_PAGES and not self.queries

    def _explore(self, visit: FetchedPage, relevance: float | None) -> None:
        candidate, page = visit.candidate, visit.content
        self._pages += 1
        self._dry += 1
        clue = _clue(candidate)
        site = self.locator.enter(visit, clue, relevance)
        if clue.parent not in site.steps:
            clue = Clue()
        step = self.explorer.step(site, candidate.key, page.url, clue)
        for form in self.form_judge.judge_page(visit.data, page, site):
            self.count_form(site, candidate.key, form)
        # A page that asks not to be followed comes without targets.
        links = list(zip(visit.targets, page.links, strict=False))
        inner = [(key, link) for key, link in links if name_of(link.url) == site.name]
        outer = [link for _, link in links if name_of(link.url) != site.name]
        if candidate.source in ("seed", "provider"):
            self.locator.roams |= is_directory(outer, len(links))
        new_sites, is_list = self.locator.meet(site, outer)
        step.led_to_sites |= is_list
        site.is_centre |= is_list
        self.locator.learn(site)
        leads = self.explorer.leads(site, candidate.key, inner)
        self._want(candidate, [*leads, *((each.entry, each.clue) for each in new_sites)])
        if site.closed():
            site.met.clear()

    def _want(self, page: Candidate, leads: list[tuple[str, Clue]]) -> None:
        found = [Candidate(url_key(url), url, evidence=msgpack.encode(clue)) for url, clue in leads]
        self.score_all(found)
        self._wants += [
            Request(
                each.url,
                clue,
                priority=each.score,
                parent=page.key,
                depth=page.depth + 1,
                anchor=clue.anchor,
            )
            for each, (_, clue) in zip(found, leads, strict=True)
        ]

    def _appraise_within(self, site: Site, candidates: list[Candidate]) -> None:
        if site.closed():
            for candidate in candidates:
                candidate.score, candidate.memo = 0.0, None
            return
        for candidate in candidates:
            if candidate.memo is None or candidate.memo[0] != candidate.evidence:
                row = self.explorer.ranker.describe(candidate.url, _clue(candidate))
                candidate.memo = candidate.evidence, row
        links = [(each.url, each.memo[1]) for each in candidates]
        scores = self.explorer.scores(site, links, self.locator.promise(site), self.locator.roams)
        for candidate, score in zip(candidates, scores, strict=True):
            candidate.score = score


def _clue(candidate: Candidate) -> Clue:
    return msgpack.decode(candidate.evidence, type=Clue) if candidate.evidence else Clue()
