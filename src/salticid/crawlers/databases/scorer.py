"""The scorer of `forms`: it rates pages and forms, chooses the links to follow, and orders them."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from msgspec import msgpack

from salticid.core.crawl import FIRST, RELEVANT, Candidate, FetchedPage, Rating
from salticid.core.page import PageContent
from salticid.core.url import origin_of, url_key
from salticid.crawlers.databases.discovery.explorer import SiteExplorer
from salticid.crawlers.databases.discovery.learning import TextFeatures, log_odds, probability_of
from salticid.crawlers.databases.discovery.locator import SiteLocator, is_directory
from salticid.crawlers.databases.discovery.site import Inlink, SiteState, site_name
from salticid.crawlers.databases.forms.model import Form, form_key
from salticid.crawlers.databases.forms.relevance import form_relevance
from salticid.crawlers.topic.topic import page_relevance
from salticid.engine.crawler import Scorer
from salticid.engine.request import Request
from salticid.ml.encoder import Encoder, encoder_at_hand
from salticid.page.listing.model import ListTemplate

_MOST_FOR, _MOST_AGAINST = 2.5, 4.0
"""The most log odds that a form's few words count for."""
_PAGES_WITHOUT_A_FIND = 500
"""A crawl across sites ends after this many pages with no new database."""


class DatabaseScorer(Scorer):
    """Joins the two stages of discovery: locating sites, and exploring within each."""

    def __init__(
        self,
        topic: str | None,
        encoder: Encoder,
        sites: list[SiteState],
        forms: dict[int, float | None],
    ) -> None:
        self.selective = topic is not None
        self.queries: dict[int, ListTemplate] = {}
        """The template for each harvest request that is queued or in flight, by its key."""
        self.sites_waiting = 0
        """How many sites of high priority wait to be entered."""
        self.encoder = encoder
        self._topic = topic
        text_features = TextFeatures(topic, encoder)
        self.locator = SiteLocator(text_features, sites, topic is not None)
        self.explorer = SiteExplorer(text_features, self.locator)
        self._form_relevance = forms
        """The relevance of each form that is known, by its key."""
        self._last_relevance: float | None = None
        self._pages = self._pages_since_find = self._ranked = 0
        self._ranked_at = self._fitted_at = -1

    def rate(self, fetched: FetchedPage) -> Rating:
        self._last_relevance = self.relevance(fetched.content)
        return Rating(self._last_relevance)

    def relevance(self, page: PageContent) -> float | None:
        if self._topic is None:
            return None
        return page_relevance(self._topic, page)

    def rate_form(self, form: Form, page: PageContent, site: SiteState) -> None:
        """Set the form's relevance, from its own words and from its site."""
        if self._topic is None:
            form.relevance = None
        elif not _is_search(form) or form.site_search:
            form.relevance = 0.0
        else:
            encoder = encoder_at_hand(page.language)
            own = form_relevance(self._topic, encoder, form, page.title, page.text)
            odds = min(log_odds(own, _MOST_AGAINST), _MOST_FOR)
            odds += self.locator.classifier.topic_odds(site, page)
            form.relevance = round(probability_of(odds), 4)
        self._form_relevance[form_key(form)] = form.relevance

    def count_form(self, site: SiteState, page: int, form: Form) -> None:
        """Credit a new form to its site, and to the links that led to its page."""
        # A site's plain search box is no reason to stop looking for its database.
        if not _is_search(form) or form.site_search:
            return
        if not opens_database(form, site):
            site.other_databases += 1
            return
        if not site.databases:
            self.locator.credit_referrers(site)
        self.explorer.credit(site, page)
        self._pages_since_find = 0

    def score_all(self, candidates: Sequence[Candidate]) -> None:
        by_site: dict[str, list[Candidate]] = defaultdict(list)
        for candidate in candidates:
            if candidate.source == "link" and candidate.key not in self.queries:
                by_site[site_name(candidate.url)].append(candidate)
        waiting = []
        for name, own in by_site.items():
            site = self.locator.sites.get(name)
            if site and site.probability is None:
                waiting += [(site, candidate) for candidate in own]
            elif site:
                self._score_within(site, own)
        scores = self.locator.scores([site for site, _ in waiting])
        for (_, candidate), score in zip(waiting, scores, strict=True):
            candidate.score = score

    def rerank(self, shortlist: Sequence[Candidate]) -> None:
        if self._pages - self._fitted_at > min(self._pages // 50, 30):
            self._fitted_at = self._pages
            self.locator.ranker.fit()
            self.explorer.ranker.fit()
        self.score_all(shortlist)
        sites = map(self.locator.sites.get, {site_name(each.url) for each in shortlist})
        unseen = [site for site in sites if site and site.probability is None]
        self.sites_waiting = sum(map(self.locator.has_priority, unseen))
        self._ranked_at, self._ranked = self._pages, len(shortlist)

    def rerank_due(self) -> bool:
        return self._pages - self._ranked_at > self._ranked // 1_000

    def skip_reason(self, candidate: Candidate) -> str | None:
        if candidate.key in self.queries or candidate.source == "record":
            return None
        if candidate.source == "query":
            return "query is no longer needed"
        site = self.locator.sites.get(site_name(candidate.url))
        is_asked_for = candidate.score >= FIRST or candidate.source == "provider"
        if is_asked_for or site is None or site.probability is None:
            return None
        return self.explorer.skip_reason(site, candidate.url, _inlink_of(candidate))

    def explore_after_failure(self, candidate: Candidate) -> list[Request]:
        """Count a failed page against its site. If it was the way in, try the home page."""
        site = self.locator.sites.get(site_name(candidate.url))
        if site is None or candidate.source in ("query", "record"):
            return []
        self.locator.changed.add(site.name)
        home = f"{origin_of(candidate.url)}/"
        if site.probability is not None:
            site.misses += 1
        elif site.entry != home:  # links outlive the pages that they name
            site.entry = home
            return self._requests(candidate, [(home, site.inlink)])
        return []

    def max_concurrency(self) -> int:
        # On a lone site, each page decides whether the next is needed at all.
        at_first = 2 if self.locator.crosses_sites or len(self.locator.sites) > 1 else 1
        return at_first + min(self._pages // 150, 30) + len(self.queries)

    def is_exhausted(self) -> bool:
        has_run_dry = self._pages_since_find >= _PAGES_WITHOUT_A_FIND
        return self.locator.crosses_sites and has_run_dry and not self.queries

    def explore(self, fetched: FetchedPage, inlink: Inlink) -> list[Request]:
        """Learn from the page that was just rated, rate its forms, and choose links to follow."""
        candidate, page = fetched.candidate, fetched.content
        self._pages += 1
        self._pages_since_find += 1
        site = self.locator.enter(fetched, inlink, self._last_relevance)
        if inlink.parent not in site.pages:
            inlink = Inlink()
        explored = self.explorer.add_page(site, candidate.key, page.url, inlink)
        new_forms = []
        for form in fetched.data:
            if (key := form_key(form)) in self._form_relevance:
                form.relevance = self._form_relevance[key]
            else:
                self.rate_form(form, page, site)
                new_forms.append(form)
        for form in new_forms:
            self.count_form(site, candidate.key, form)
        # A page that asks not to be followed comes without targets.
        links = list(zip(fetched.targets, page.links, strict=False))
        inner = [(key, link) for key, link in links if site_name(link.url) == site.name]
        outer = [link for _, link in links if site_name(link.url) != site.name]
        if candidate.source in ("seed", "provider"):
            self.locator.crosses_sites |= is_directory(outer, len(links))
        new_sites, is_hub = self.locator.add_links(site, outer)
        explored.led_to_sites |= is_hub
        site.is_hub |= is_hub
        self.locator.learn(site)
        chosen = self.explorer.choose_links(site, candidate.key, inner)
        chosen += [(each.entry, each.inlink) for each in new_sites]
        requests = self._requests(candidate, chosen)
        if site.stop_reason():
            site.queued.clear()
        return requests

    def _requests(self, page: Candidate, chosen: list[tuple[str, Inlink]]) -> list[Request]:
        found = [
            Candidate(url_key(url), url, evidence=msgpack.encode(inlink)) for url, inlink in chosen
        ]
        self.score_all(found)
        follow = partial(Request, parent=page.key, depth=page.depth + 1)
        return [
            follow(each.url, inlink, priority=each.score, anchor=inlink.anchor)
            for each, (_, inlink) in zip(found, chosen, strict=True)
        ]

    def _score_within(self, site: SiteState, candidates: list[Candidate]) -> None:
        if site.stop_reason():
            for candidate in candidates:
                candidate.score, candidate.memo = 0.0, None
            return
        for candidate in candidates:
            if candidate.memo is None or candidate.memo[0] != candidate.evidence:
                row = self.explorer.ranker.features(candidate.url, _inlink_of(candidate))
                candidate.memo = candidate.evidence, row
        scores = self.explorer.scores(site, [(each.url, each.memo[1]) for each in candidates])
        for candidate, score in zip(candidates, scores, strict=True):
            candidate.score = score


def opens_database(form: Form, site: SiteState) -> bool:
    """Whether a rated form counts as a database: one on the topic, or without a topic, any."""
    if form.relevance is not None:
        return form.relevance >= RELEVANT
    return _is_search(form) and (site.is_seed or not form.site_search)


def _is_search(form: Form) -> bool:
    """Whether the form takes a query. Lone checkboxes only set how something is shown."""
    takes_query = any(field.kind != "checkbox" or field.options[1:] for field in form.inputs)
    return form.searchable and takes_query


def _inlink_of(candidate: Candidate) -> Inlink:
    return msgpack.decode(candidate.evidence, type=Inlink) if candidate.evidence else Inlink()
