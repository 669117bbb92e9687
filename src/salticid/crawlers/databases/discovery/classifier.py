"""Judging a site by its first page, so that one off the topic costs one request."""

import math
import re
from bisect import bisect_left, insort
from collections import Counter

import numpy as np

from salticid.core.page import PageContent
from salticid.crawlers.databases.discovery.learner import chance_of, log_odds
from salticid.crawlers.databases.discovery.site import Site
from salticid.crawlers.databases.discovery.wording import Wording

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
    """The topic's words give the prior. Naive Bayes on stems adds what the crawl has proved."""

    def __init__(self, wording: Wording) -> None:
        self._wording = wording
        self._labels: dict[str, bool] = {}
        self._counts: dict[bool, Counter[str]] = {True: Counter(), False: Counter()}
        self._nearness: list[tuple[float, str]] = []
        """Of the sites that are near to the topic, in rising order."""
        self._sizes: Counter[bool] = Counter()

    def judge(self, site: Site, page: PageContent, relevance: float) -> None:
        text = _text_of(page)
        site.stems = list(dict.fromkeys(self._wording.stems(text)))[:_STEMS]
        site.nearness = self._best_passages(text)
        odds = 12 * (site.nearness - _NEAR) + 0.4 * log_odds(relevance, 4)
        site.chance = chance_of(odds + self._evidence(site.stems))

    def standing(self, site: Site, page: PageContent | None = None) -> float:
        """Log odds that a site, or this page of it, is on the topic and not on one beside it.

        Car dealers are near to "car rental", but much less so than the crawl's best sites.
        """
        nearness = max(site.nearness, self._best_passages(_text_of(page)) if page else 0.0)
        bar = _NEAR
        if len(self._nearness) > _LEAST_EXAMPLES:
            bar = max(bar, _SHARE_OF_THE_BEST * self._nearness[len(self._nearness) * 4 // 5][0])
        odds = min(max(25 * (nearness - bar), -5.0), 3.5)
        return max(odds, 0.0) if site.given else odds

    def note(self, site: Site) -> None:
        """Learn from a site, or learn anew if it has turned out otherwise."""
        self.forget(site)
        if site.nearness >= _NEAR:
            insort(self._nearness, (site.nearness, site.name))
        if (label := _label(site)) is not None:
            self._labels[site.name] = label
            self._counts[label].update(site.stems)
            self._sizes[label] += 1

    def forget(self, site: Site) -> None:
        at = bisect_left(self._nearness, (site.nearness, site.name))
        if self._nearness[at : at + 1] == [(site.nearness, site.name)]:
            del self._nearness[at]
        if (label := self._labels.pop(site.name, None)) is not None:
            self._counts[label].subtract(site.stems)
            self._sizes[label] -= 1

    def _best_passages(self, text: str) -> float:
        passages = [each for each in dict.fromkeys(_SENTENCE_END.split(text)) if each.strip()]
        nearness = self._wording.nearness(self._wording.encode(passages[:_PASSAGES]))
        return float(np.sort(nearness)[-_BEST_PASSAGES:].mean()) if passages else 0.0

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


def _label(site: Site) -> bool | None:
    """None unless a form settles it, or the page was plainly on something else."""
    if site.databases:
        return True
    is_far = site.chance is not None and site.chance < 0.2 and not site.given
    return False if site.other_databases or is_far else None
