"""The first stage of discovery: which sites there are, which to enter, and which are on topic."""

import math
import re
from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from salticid.core.actions import is_action
from salticid.core.crawl import FetchedPage
from salticid.core.page import Link, PageContent
from salticid.core.url import origin_of
from salticid.crawlers.databases.discovery.learning import (
    LogisticModel,
    TextFeatures,
    log_odds,
    probability_of,
)
from salticid.crawlers.databases.discovery.site import Inlink, SiteState, site_name
from salticid.ml.url_features import url_features
from salticid.ml.vectors import Floats

_SENTENCE_END = re.compile(r"[.!?:|\n\t。]")
_TEXT = 6_000
_PASSAGES = 200
_BEST_PASSAGES = 3
_NEAR = 0.33
_SHARE_OF_THE_BEST = 0.78
_STEMS = 200
_LEAST_EXAMPLES = 3
_MOST_EVIDENCE = 2.5

# Each feature's weight at the start.
_PRIOR = {
    "good referrers": 1.0,
    "databases that its referrers cite": 0.2,
    "bias": -2.0,
    "link on topic": 5.0,
    "name on topic": 3.0,
    "says something": -0.7,
    "in main text": 0.3,
}
_VARIANCE = 1.5
_EXAMPLES = 2_000
_CACHED = 20_000
_WORTH_OF_ENTERING = 0.1
"""Even a site on the topic takes some ten requests to give its database."""
_LOW_PRIORITY = 0.1
_LEAST_WEIGHT = 0.2
_DESPITE_OTHER_TOPICS = 0.3
_REFERRERS = 20
_SITES_PER_PAGE = 500
_HUB_SITES = 3
_DIRECTORY_SITES = 5
_FILE = re.compile(r"\.(?![sx]?html?$|php|aspx?$|jsp$|cgi$|cfm$|do$)[a-z]\w{1,3}$", re.IGNORECASE)


class SiteLocator:
    """Keeps the known sites, and decides which to enter next."""

    def __init__(self, text: TextFeatures, sites: Iterable[SiteState], has_topic: bool) -> None:
        self.sites = {site.name: site for site in sites}
        self.changed: set[str] = set()
        """The sites to be saved."""
        self.ranker = SiteRanker(text, self.sites)
        self.classifier = SiteClassifier(text)
        self.crosses_sites = has_topic
        """Whether to leave the seeds' sites. Without a topic, only a directory leads away."""
        self._has_topic = has_topic
        for site in self.sites.values():
            if site.probability is not None:
                self.learn(site)
        self.changed.clear()

    def enter(self, fetched: FetchedPage, inlink: Inlink, relevance: float | None) -> SiteState:
        """The site of a page. A site's first page decides whether it is on the topic."""
        url, source = fetched.content.url, fetched.candidate.source
        site = self.sites.setdefault(site_name(url), SiteState(site_name(url), url, inlink))
        if source == "seed":
            site.is_seed, site.misses = True, 0
        if site.probability is None:
            site.entry = url
            # A redirect may have led away from the seeds' sites.
            site.probability = float(source == "provider" or self._may_enter(site.name))
            if relevance is not None:
                self.classifier.classify(site, fetched.content, relevance)
        return site

    def learn(self, site: SiteState) -> None:
        self.changed.add(site.name)
        if self._has_topic:
            self.classifier.learn(site)
            self.ranker.learn(site)

    def credit_referrers(self, site: SiteState) -> None:
        """Credit the sites that link to one with a database: they are likely to list others."""
        for name in site.referrers:
            self.sites[name].cites += 1
        self.changed.update(site.referrers)

    def add_links(self, source: SiteState, links: Sequence[Link]) -> tuple[list[SiteState], bool]:
        """Record links to other sites. Returns the new sites, and whether the page is a hub."""
        new, listed = [], 0
        for link in links[:_SITES_PER_PAGE]:
            if not self._may_enter(name := site_name(link.url)):
                continue
            inlink = Inlink(link.text, link.context, in_main=link.in_main)
            if name not in self.sites:
                self.sites[name] = SiteState(name, _entry(link.url), inlink)
                new.append(self.sites[name])
            site = self.sites[name]
            if source.name in site.referrers or len(site.referrers) >= _REFERRERS:
                continue
            listed += link.in_main
            site.referrers.append(source.name)
            source.cites += bool(site.databases)
            self.changed.add(name)
            if site.probability is None and _text_length(inlink) > _text_length(site.inlink):
                site.inlink = inlink
                self.ranker.forget(site)
        return new, listed >= _HUB_SITES

    def site_weight(self, site: SiteState) -> float:
        """How much a site that was entered is worth exploring, from 0 to 1."""
        if site.is_seed or site.databases or not self._has_topic:
            return 1.0
        weight = max(probability_of(self.classifier.topic_odds(site)), _LEAST_WEIGHT)
        weight *= site.probability or 0.0
        return weight * _DESPITE_OTHER_TOPICS if site.other_databases else weight

    def has_priority(self, site: SiteState) -> bool:
        """Whether a waiting site has high priority: a good site, or a search, led to it."""
        return not site.referrers or self.ranker.good_referrers(site) > 0

    def scores(self, sites: Sequence[SiteState]) -> list[float]:
        return [
            _WORTH_OF_ENTERING * probability * (1 if self.has_priority(site) else _LOW_PRIORITY)
            for site, probability in zip(sites, self.ranker.probabilities(sites), strict=True)
        ]

    def _may_enter(self, name: str) -> bool:
        """Whether the crawl may cross sites, or this is a seed's site or a subdomain of one."""
        while name and not ((site := self.sites.get(name)) and site.is_seed):
            name = name.partition(".")[2]
        return self.crosses_sites or bool(name)


class SiteRanker:
    """Ranks the sites that wait, by the links to them and by who made those links."""

    def __init__(self, text: TextFeatures, sites: Mapping[str, SiteState]) -> None:
        self._text = text
        self._sites = sites
        self._model = LogisticModel(list(_PRIOR.values()), _VARIANCE)
        self._cached_features: dict[str, Floats] = {}
        self._examples: dict[str, SiteState] = {}

    def probabilities(self, sites: Sequence[SiteState]) -> list[float]:
        """The probability that each site is on the topic."""
        return self._model.probabilities(self._rows(sites)).tolist() if sites else []

    def good_referrers(self, site: SiteState) -> int:
        """How many of the sites that link here are on the topic, or link to a database on it."""
        referrers = (self._sites[name] for name in site.referrers)
        return sum(bool(each.on_topic or each.cites) for each in referrers)

    def forget(self, site: SiteState) -> None:
        """Drop a site's cached features, since its inlink has changed."""
        self._cached_features.pop(site.name, None)

    def learn(self, site: SiteState) -> None:
        if site.referrers and not site.is_seed:
            self._examples[site.name] = site
        if len(self._examples) > _EXAMPLES:
            del self._examples[next(iter(self._examples))]

    def fit(self) -> None:
        if sites := list(self._examples.values()):
            weights = [0.5 if site.on_topic and not site.databases else 1.0 for site in sites]
            self._model.fit(self._rows(sites), [site.on_topic for site in sites], weights)

    def _rows(self, sites: Sequence[SiteState]) -> Floats:
        rows = np.array([self._features(site) for site in sites])
        rows[:, 0] = [math.log1p(self.good_referrers(site)) for site in sites]
        rows[:, 1] = [math.log1p(self._cited_beside(site)) for site in sites]
        return rows

    def _cited_beside(self, site: SiteState) -> int:
        cites = (self._sites[name].cites for name in site.referrers)
        return max(max(cites, default=0) - bool(site.databases), 0)

    def _features(self, site: SiteState) -> Floats:
        if site.name in self._cached_features:
            return self._cached_features[site.name]
        if len(self._cached_features) >= _CACHED:
            self._cached_features.clear()
        text, inlink = self._text, site.inlink
        name = text.host_words(site.name)
        # An anchor that only repeats the name adds nothing to it.
        anchor = "" if inlink.anchor.lower().strip("/") in site.entry else inlink.anchor
        said = f"{anchor} {inlink.context} {url_features(site.entry).words}".strip()
        words = f"{said} {' '.join(name)}"
        vectors = text.encode([words, said, *name])
        near = text.similarity(vectors)
        features = [0, 0, 1, near[1], near[2:].max(initial=0), bool(said), inlink.in_main]
        row = self._cached_features[site.name] = text.row(features, vectors[0], words)
        return row


class SiteClassifier:
    """Rates a site by its first page, so that one off the topic costs one request.

    The topic's words give the prior. Naive Bayes on stems adds what the crawl has learned.
    """

    def __init__(self, text_features: TextFeatures) -> None:
        self._text = text_features
        self._labels: dict[str, bool] = {}
        self._counts: dict[bool, Counter[str]] = {True: Counter(), False: Counter()}
        self._similarities: list[tuple[float, str]] = []
        """The similarities of the sites that are near to the topic, in rising order."""
        self._sizes: Counter[bool] = Counter()

    def classify(self, site: SiteState, page: PageContent, relevance: float) -> None:
        text = _text_of(page)
        site.stems = list(dict.fromkeys(self._text.stems(text)))[:_STEMS]
        site.similarity = self._best_passages(text)
        odds = 12 * (site.similarity - _NEAR) + 0.4 * log_odds(relevance, 4)
        site.probability = probability_of(odds + self._evidence(site.stems))

    def topic_odds(self, site: SiteState, page: PageContent | None = None) -> float:
        """Log odds that a site, or this page of it, is on the topic and not on one beside it.

        Car dealers are near to "car rental", but much less so than the crawl's best sites.
        """
        similarity = max(site.similarity, self._best_passages(_text_of(page)) if page else 0.0)
        bar = _NEAR
        if len(self._similarities) > _LEAST_EXAMPLES:
            high, _ = self._similarities[len(self._similarities) * 4 // 5]
            bar = max(bar, _SHARE_OF_THE_BEST * high)
        odds = min(max(25 * (similarity - bar), -5.0), 3.5)
        return max(odds, 0.0) if site.is_seed else odds

    def learn(self, site: SiteState) -> None:
        """Learn from a site, or learn anew if it has turned out otherwise."""
        self.forget(site)
        if site.similarity >= _NEAR:
            insort(self._similarities, (site.similarity, site.name))
        if (label := _label(site)) is not None:
            self._labels[site.name] = label
            self._counts[label].update(site.stems)
            self._sizes[label] += 1

    def forget(self, site: SiteState) -> None:
        at = bisect_left(self._similarities, (site.similarity, site.name))
        if self._similarities[at : at + 1] == [(site.similarity, site.name)]:
            del self._similarities[at]
        if (label := self._labels.pop(site.name, None)) is not None:
            self._counts[label].subtract(site.stems)
            self._sizes[label] -= 1

    def _best_passages(self, text: str) -> float:
        passages = [each for each in dict.fromkeys(_SENTENCE_END.split(text)) if each.strip()]
        similarity = self._text.similarity(self._text.encode(passages[:_PASSAGES]))
        return float(np.sort(similarity)[-_BEST_PASSAGES:].mean()) if passages else 0.0

    def _evidence(self, stems: list[str]) -> float:
        good, bad = self._sizes[True], self._sizes[False]
        if min(good, bad) < _LEAST_EXAMPLES:
            return 0.0
        total = 0.0
        for stem in stems:
            in_good, in_bad = self._counts[True][stem], self._counts[False][stem]
            if in_good + in_bad >= _LEAST_EXAMPLES:
                usual = 2 * (in_good + in_bad) / (good + bad)
                total += math.log((in_good + usual) / (good + 2) * (bad + 2) / (in_bad + usual))
        # Words are far from independent, so their sum overstates the case.
        return min(max(2 * total / math.sqrt(len(stems) + 1), -_MOST_EVIDENCE), _MOST_EVIDENCE)


def _text_of(page: PageContent) -> str:
    # A shop's home page says what it sells in its menu, and little in its main text.
    anchors = "\n".join(link.text for link in page.links[:100])
    return f"{page.title}\n{page.description or ''}\n{page.text[:_TEXT]}\n{anchors}"


def _label(site: SiteState) -> bool | None:
    """Whether the site is on the topic, if a form or a plainly unrelated page settles that."""
    if site.databases:
        return True
    is_far = site.probability is not None and site.probability < 0.2 and not site.is_seed
    return False if site.other_databases or is_far else None


def is_directory(outer: list[Link], links: int) -> bool:
    """Whether a page is mostly a list of other sites. `links` counts all of its links."""
    listed = {site_name(link.url) for link in outer if link.in_main}
    return len(listed) >= _DIRECTORY_SITES and 2 * len(outer) > links


def _entry(url: str) -> str:
    """The link itself, unless it names a file or acts: then the site's home page."""
    is_file = _FILE.search(url[url.index("/", 8) :].partition("?")[0])
    return f"{origin_of(url)}/" if is_file or is_action(url) else url


def _text_length(inlink: Inlink) -> int:
    return len(inlink.anchor) + len(inlink.context)
