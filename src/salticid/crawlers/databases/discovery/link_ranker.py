"""Ranking a site's own links: which lead to a database, and which to a list of other sites."""

import math
import re
from collections.abc import Iterable

import numpy as np

from salticid.crawlers.databases.discovery.learner import SLOTS, Learner, term_vector
from salticid.crawlers.databases.discovery.site import Clue, Site, Step
from salticid.crawlers.databases.discovery.wording import Wording
from salticid.ml.url_features import url_features
from salticid.ml.vectors import Floats
from salticid.ml.words import DIMENSIONS

# What links to each kind of page tend to say. The crawl's own paths soon count for more.
_SEARCH = "search, advanced search, find, database, catalog, browse, look up, query, suche"
_CENTRE = "links, related sites, partners, resources, directory, other websites"
_CHORES = (
    "contact, about, privacy, terms, legal, log in, sign up, register, newsletter, news, press,"
    " help, cookies, cart, account"
)
# Each feature's weight at the start: toward a form, and toward a list of sites.
_GUESSES = {
    "bias": (-2.2, -2.8),
    "says search": (4.0, -1.0),
    "says centre": (-0.5, 4.0),
    "says chore": (-2.0, -1.5),
    "on topic": (2.0, 0.0),
    "context on topic": (0.5, 0.0),
    "in main text": (0.0, -0.5),
    "in a crowd": (-0.5, -0.5),
    "reads like a headline": (-1.5, -1.0),
    "is numbered": (-0.5, -0.5),
    "has a query": (-0.5, -0.5),
    "leads down": (0.3, 0.0),
    "depth": (0.0, -0.5),
}
_SIZE = len(_GUESSES) + DIMENSIONS + SLOTS
_DOUBT = 3.0
_EXAMPLES = 2_000
_NUMBERED = re.compile(r"[/=_-]\d+(?:\.\w{2,5}|/)?$")


class LinkRanker:
    def __init__(self, wording: Wording) -> None:
        self._wording = wording
        self._kinds = [wording.encode(kind.split(",")) for kind in (_SEARCH, _CENTRE, _CHORES)]
        to_form, to_sites = map(list, zip(*_GUESSES.values(), strict=True))
        self.to_form = Learner(to_form, _SIZE, _DOUBT)
        self.to_sites = Learner(to_sites, _SIZE, _DOUBT)
        self._examples: dict[str, tuple[Site, Step, Floats]] = {}

    def describe(self, url: str, clue: Clue) -> Floats:
        wording = self._wording
        words = f"{clue.anchor} {url_features(url).words}"
        own, around = wording.encode([words, clue.context])
        # Unrelated words are a little alike too.
        says = [max(float((kind @ own).max()) - 0.3, 0.0) / 0.7 for kind in self._kinds]
        features = [
            1.0,
            *says,
            *wording.nearness(np.array([own, around])).tolist(),
            clue.in_main,
            math.log(clue.crowd) / 2,
            min(max(len(clue.anchor.split()) - 3, 0) / 3, 1),
            bool(_NUMBERED.search(url)),
            "?" in url,
            clue.leads_down,
            clue.depth - 1,
        ]
        terms = term_vector(wording.stems(f"{words} {words} {clue.context}"))
        return np.concatenate([np.array(features, np.float32), own, terms])

    def note(self, site: Site, steps: Iterable[Step]) -> None:
        """Keep pages as examples. What they led to is looked up at each fit."""
        for step in steps:
            if step.clue.depth:
                self._examples[step.url] = site, step, self.describe(step.url, step.clue)
            if len(self._examples) > _EXAMPLES:
                del self._examples[next(iter(self._examples))]

    def fit(self) -> None:
        if not self._examples:
            return
        sites, steps, described = zip(*self._examples.values(), strict=True)
        rows = np.array(described)
        # Where nothing was found, there may have been nothing to find.
        trust = [1.0 if site.databases else 0.3 for site in sites]
        self.to_form.fit(rows, [step.led_to_form for step in steps], trust)
        self.to_sites.fit(rows, [step.led_to_sites for step in steps], [1.0] * len(steps))
