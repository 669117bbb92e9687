"""Ranking the sites that wait, by the links to them and by who made those links."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from salticid.crawlers.databases.discovery.learner import SLOTS, Learner, term_vector
from salticid.crawlers.databases.discovery.site import Site
from salticid.crawlers.databases.discovery.wording import Wording
from salticid.ml.url_features import url_features
from salticid.ml.vectors import Floats
from salticid.ml.words import DIMENSIONS

_GUESSES = {
    "good referrers": 1.0,
    "databases that its referrers cite": 0.2,
    "bias": -2.0,
    "link on topic": 5.0,
    "name on topic": 3.0,
    "says something": -0.7,
    "in main text": 0.3,
}
_DOUBT = 1.5
_EXAMPLES = 2_000
_DESCRIBED = 20_000


class SiteRanker:
    def __init__(self, wording: Wording, sites: Mapping[str, Site]) -> None:
        self._wording = wording
        self._sites = sites
        self._learner = Learner(list(_GUESSES.values()), len(_GUESSES) + DIMENSIONS + SLOTS, _DOUBT)
        self._described: dict[str, Floats] = {}
        self._examples: dict[str, Site] = {}

    def chances(self, sites: Sequence[Site]) -> list[float]:
        """That each is on the topic."""
        return self._learner.chances(self._rows(sites)).tolist() if sites else []

    def good_referrers(self, site: Site) -> int:
        """Those that are on the topic, or that link to a database on it."""
        referrers = (self._sites[name] for name in site.referrers)
        return sum(bool(each.on_topic or each.cites) for each in referrers)

    def forget(self, site: Site) -> None:
        """Its clue has changed."""
        self._described.pop(site.name, None)

    def note(self, site: Site) -> None:
        if site.referrers and not site.given:
            self._examples[site.name] = site
        if len(self._examples) > _EXAMPLES:
            del self._examples[next(iter(self._examples))]

    def fit(self) -> None:
        if sites := list(self._examples.values()):
            trust = [0.5 if site.on_topic and not site.databases else 1.0 for site in sites]
            self._learner.fit(self._rows(sites), [site.on_topic for site in sites], trust)

    def _rows(self, sites: Sequence[Site]) -> Floats:
        rows = np.array([self._describe(site) for site in sites])
        rows[:, 0] = [math.log1p(self.good_referrers(site)) for site in sites]
        rows[:, 1] = [math.log1p(self._cited_beside(site)) for site in sites]
        return rows

    def _cited_beside(self, site: Site) -> int:
        cites = (self._sites[name].cites for name in site.referrers)
        return max(max(cites, default=0) - bool(site.databases), 0)

    def _describe(self, site: Site) -> Floats:
        if site.name in self._described:
            return self._described[site.name]
        if len(self._described) >= _DESCRIBED:
            self._described.clear()
        wording, clue = self._wording, site.clue
        name = wording.host_words(site.name)
        # An anchor that only repeats the name adds nothing to it.
        anchor = "" if clue.anchor.lower().strip("/") in site.entry else clue.anchor
        said = f"{anchor} {clue.context} {url_features(site.entry).words}".strip()
        vectors = wording.encode([f"{said} {' '.join(name)}", said, *name])
        near = wording.nearness(vectors)
        features = [0, 0, 1, near[1], near[2:].max(initial=0), bool(said), clue.in_main]
        terms = term_vector(wording.stems(f"{said} {' '.join(name)}"))
        row = np.concatenate([np.array(features, np.float32), vectors[0], terms])
        self._described[site.name] = row
        return row
