"""The second stage of discovery: which of a site's own pages to fetch next."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from salticid.core.page import Link
from salticid.crawlers.databases.discovery.learning import LogisticModel, TextFeatures
from salticid.crawlers.databases.discovery.locator import SiteLocator
from salticid.crawlers.databases.discovery.site import (
    ExploredPage,
    Inlink,
    LinkTree,
    SiteState,
    folder_of,
)
from salticid.ml.url_features import url_features
from salticid.ml.vectors import Floats

# What links to each kind of page tend to say. The crawl's own paths soon count for more.
_SEARCH = "search, advanced search, find, database, catalog, browse, look up, query, suche"
_HUB = "links, related sites, partners, resources, directory, other websites"
_UTILITY = (
    "contact, about, privacy, terms, legal, log in, sign up, register, newsletter, news, press,"
    " help, cookies, cart, account"
)
# Each feature's weight at the start: toward a form, and toward a list of sites.
_PRIOR = {
    "bias": (-2.2, -2.8),
    "says search": (4.0, -1.0),
    "says hub": (-0.5, 4.0),
    "says utility": (-2.0, -1.5),
    "on topic": (2.0, 0.0),
    "context on topic": (0.5, 0.0),
    "in main text": (0.0, -0.5),
    "links into its folder": (-0.5, -0.5),
    "reads like a headline": (-1.5, -1.0),
    "is numbered": (-0.5, -0.5),
    "has a query": (-0.5, -0.5),
    "leads down": (0.3, 0.0),
    "depth": (0.0, -0.5),
}
_VARIANCE = 3.0
_EXAMPLES = 2_000
_NUMBERED = re.compile(r"[/=_-]\d+(?:\.\w{2,5}|/)?$")
_MAX_DEPTH = 3
_LINKS_PER_PAGE = 300
_LINKS_PER_SITE = 1_500
_DECAY = 0.93
_ANOTHER_DATABASE = 0.05
_WORTH_OF_A_LIST = 0.6
_ANOTHER_LIST = 0.1


class SiteExplorer:
    """Chooses and scores the links that stay within a site."""

    def __init__(self, text: TextFeatures, locator: SiteLocator) -> None:
        self._locator = locator
        self.ranker = LinkRanker(text)
        self._trees: dict[str, LinkTree] = {}
        for site in locator.sites.values():
            self.ranker.learn(site, site.pages.values())

    def add_page(self, site: SiteState, key: int, url: str, inlink: Inlink) -> ExploredPage:
        """Record a fetched page. It counts as a miss until it is credited."""
        if key not in site.pages:
            site.pages[key] = ExploredPage(url, inlink)
            site.misses += 1
            self.ranker.learn(site, [site.pages[key]])
            self._trees.pop(site.name, None)
        return site.pages[key]

    def credit(self, site: SiteState, key: int) -> None:
        """The page has a database, so every link on the way to it was a good one."""
        site.databases += 1
        site.misses = 0
        for page in site.path_to(key):
            page.led_to_form = True
        self._trees.pop(site.name, None)

    def choose_links(
        self, site: SiteState, key: int, links: Sequence[tuple[int, Link]]
    ) -> list[tuple[str, Inlink]]:
        """The links to follow, of a page's (key, link) pairs: those that are new or now nearer."""
        page = site.pages[key]
        depth = page.inlink.depth + 1
        if depth > _MAX_DEPTH or site.stop_reason():
            return []
        per_folder = Counter(folder_of(link.url) for _, link in links)
        folder = page.url.partition("?")[0].removesuffix("/") + "/"
        chosen: list[tuple[str, Inlink]] = []
        for target, link in links:
            if len(chosen) >= _LINKS_PER_PAGE or len(site.queued) >= _LINKS_PER_SITE:
                break
            if target in site.pages or site.queued.get(target, depth + 1) <= depth:
                continue
            site.queued[target] = depth
            is_below = folder.count("/") > 3 and link.url.startswith(folder)
            siblings = per_folder[folder_of(link.url)]
            inlink = Inlink(link.text, link.context, key, depth, link.in_main, siblings, is_below)
            chosen.append((link.url, inlink))
        return chosen

    def skip_reason(self, site: SiteState, url: str, inlink: Inlink) -> str | None:
        return site.stop_reason() or self._tree(site).skip_reason(url, inlink)

    def scores(self, site: SiteState, links: Sequence[tuple[str, Floats]]) -> list[float]:
        """How many databases to expect from each link, given as its URL and its features."""
        rows = np.array([row for _, row in links])
        weight = self._locator.site_weight(site) * _DECAY**site.misses
        worth = self.ranker.to_form.probabilities(rows)
        worth *= _ANOTHER_DATABASE if site.databases else 1
        if self._locator.crosses_sites:
            of_a_list = _WORTH_OF_A_LIST * (_ANOTHER_LIST if site.is_hub else 1)
            worth += self.ranker.to_sites.probabilities(rows) * of_a_list
        tree = self._tree(site)
        shares = np.array([tree.share(url) for url, _ in links])
        return list((weight * worth * shares).tolist())

    def _tree(self, site: SiteState) -> LinkTree:
        if site.name not in self._trees:
            self._trees[site.name] = LinkTree(site)
        return self._trees[site.name]


class LinkRanker:
    """Learns which links lead to a database, and which to a list of other sites."""

    def __init__(self, text: TextFeatures) -> None:
        self._text = text
        self._kinds = [text.encode(kind.split(",")) for kind in (_SEARCH, _HUB, _UTILITY)]
        to_form, to_sites = map(list, zip(*_PRIOR.values(), strict=True))
        self.to_form = LogisticModel(to_form, _VARIANCE)
        self.to_sites = LogisticModel(to_sites, _VARIANCE)
        self._examples: dict[str, tuple[SiteState, ExploredPage, Floats]] = {}

    def features(self, url: str, inlink: Inlink) -> Floats:
        text = self._text
        words = f"{inlink.anchor} {url_features(url).words}"
        own, around = text.encode([words, inlink.context])
        # Unrelated words are a little alike too.
        says = [max(float((kind @ own).max()) - 0.3, 0.0) / 0.7 for kind in self._kinds]
        features = [
            1.0,
            *says,
            *text.similarity(np.array([own, around])).tolist(),
            inlink.in_main,
            math.log(inlink.folder_links) / 2,
            min(max(len(inlink.anchor.split()) - 3, 0) / 3, 1),
            bool(_NUMBERED.search(url)),
            "?" in url,
            inlink.leads_down,
            inlink.depth - 1,
        ]
        return text.row(features, own, f"{words} {words} {inlink.context}")

    def learn(self, site: SiteState, pages: Iterable[ExploredPage]) -> None:
        """Keep pages as examples. What they led to is looked up at each fit."""
        for page in pages:
            if page.inlink.depth:
                self._examples[page.url] = site, page, self.features(page.url, page.inlink)
            if len(self._examples) > _EXAMPLES:
                del self._examples[next(iter(self._examples))]

    def fit(self) -> None:
        if not self._examples:
            return
        sites, pages, features = zip(*self._examples.values(), strict=True)
        rows = np.array(features)
        # Where nothing was found, there may have been nothing to find.
        sample_weights = [1.0 if site.databases else 0.3 for site in sites]
        self.to_form.fit(rows, [page.led_to_form for page in pages], sample_weights)
        self.to_sites.fit(rows, [page.led_to_sites for page in pages], [1.0] * len(pages))
