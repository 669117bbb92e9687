"""Deciding whether a site is on the topic."""

import math
import re
from bisect import bisect_left, insort
from collections import Counter

import numpy as np

from salticid.core.page import PageContent
from salticid.crawlers.databases.discovery.learning import TextFeatures, log_odds, probability_of
from salticid.crawlers.databases.discovery.site import SiteState

_SENTENCE_END = re.compile(r"[.!?:|\n\t。]")
_TEXT = 6_000
_PASSAGES = 200
_BEST_PASSAGES = 3
_NEAR = 0.33
_SHARE_OF_THE_BEST = 0.78
_STEMS = 200
_LEAST_EXAMPLES = 3
_MOST_EVIDENCE = 2.5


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
