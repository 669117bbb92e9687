"""Features from a page's neighbours: in the link graph, by URL, and by meaning.

Each class is fitted to the relevance of the pages in the history. For one of those pages it leaves
the page's own relevance out, so that no page counts as evidence for itself.

The features' names are keys of the weights file. In them, `belief` is relevance, `warmth` is the
text's similarity to the topic, `billing` is the title's, and `doubt` falls as links are fetched.
"""

import numpy as np
from numpy.typing import NDArray

from salticid.crawlers.topic.history import UNKNOWN_NODE, Indexes
from salticid.crawlers.topic.topic import PageSimilarity
from salticid.ml.network import FeatureColumns
from salticid.ml.url_features import GROUP_SLOTS, URL_GROUPS
from salticid.ml.vectors import Floats

_SUMS = ("count", "belief", "warmth", "yield", "spread_belief", "doubt", "found", "billing")
_BESTS = ("belief", "warmth", "yield", "billing", "listing")
_USUAL_YIELD = 0.15
_PRIOR_PAGES = 2
_HALF_LIFE = 40
_RECENT_PAGES = 300
_NEUTRAL_RELEVANCE = 0.4


def _total(indexes: NDArray[np.integer], weights: NDArray[np.floating] | None, size: int) -> Floats:
    return np.bincount(indexes, weights, minlength=size).astype(np.float32)


class ParentStatistics:
    """What the pages that link to a node are like, and how their other links turned out."""

    def __init__(
        self,
        edges: tuple[Indexes, Indexes],
        nodes: Indexes,
        size: int,
        relevances: Floats,
        similarity: PageSimilarity,
    ) -> None:
        rows, targets = edges
        self._fetched = _total(nodes, None, size)
        self._relevances = _total(nodes, relevances, size)
        pages = len(nodes)
        tried = _total(rows, self._fetched[targets], pages)
        found = _total(rows, self._relevances[targets], pages)
        signals = _signals(relevances, similarity, _total(rows, None, pages), tried, found)
        self._sums = np.array([_total(targets, signals[name][rows], size) for name in _SUMS])
        self._bests = np.zeros((len(_BESTS), size), np.float32)
        for best, name in zip(self._bests, _BESTS, strict=True):
            np.maximum.at(best, targets, signals[name][rows])

    def add(self, targets: Indexes, relevance: Floats, similarity: PageSimilarity) -> None:
        """Count one more page, without fitting anew."""
        if (lacking := targets.max(initial=0) + 1 - self._sums.shape[1]) > 0:
            room = ((0, 0), (0, lacking + self._sums.shape[1] // 4))
            self._sums, self._bests = np.pad(self._sums, room), np.pad(self._bests, room)
        tried, found = self.children(np.zeros_like(targets), targets, 1)
        signals = _signals(
            relevance, similarity, np.full(1, len(targets), np.float32), tried, found
        )
        self._sums[:, targets] += np.array([signals[name] for name in _SUMS])
        bests = np.array([signals[name] for name in _BESTS])
        self._bests[:, targets] = np.maximum(self._bests[:, targets], bests)

    def children(self, rows: Indexes, targets: Indexes, pages: int) -> tuple[Floats, Floats]:
        """For each page, how many of its targets were fetched, and their summed relevance."""
        known = np.where(targets < len(self._fetched), targets, UNKNOWN_NODE)
        return _total(rows, self._fetched[known], pages), _total(
            rows, self._relevances[known], pages
        )

    def features(self, nodes: Indexes, own: Floats | float = 0.0) -> FeatureColumns:
        nodes = np.where(nodes < self._sums.shape[1], nodes, UNKNOWN_NODE)
        sums = dict(zip(_SUMS, self._sums.take(nodes, axis=1), strict=True))
        bests = dict(zip(_BESTS, self._bests.take(nodes, axis=1), strict=True))
        parents = np.maximum(sums["count"], 1)
        return {
            "parents": np.log1p(sums["count"]),
            "parent_beliefs": np.log1p(sums["belief"]),
            "parent_belief": sums["belief"] / parents,
            "parent_best_belief": bests["belief"],
            "parent_spread_belief": np.sqrt(sums["spread_belief"]),
            "parent_warmth": sums["warmth"] / parents,
            "parent_best_warmth": bests["warmth"],
            "parent_billing": sums["billing"] / parents,
            "parent_best_billing": bests["billing"],
            "parent_listing": bests["listing"],
            "sibling_yield": (sums["yield"] - own * sums["doubt"]) / parents,
            "sibling_best_yield": bests["yield"],
            "sibling_doubt": sums["doubt"] / parents,
            "siblings_found": np.log1p(sums["found"] / parents),
        }


def _signals(
    relevance: Floats, similarity: PageSimilarity, links: Floats, tried: Floats, found: Floats
) -> dict[str, Floats]:
    """What each page passes on to its targets."""
    doubt = 1 / (tried + _PRIOR_PAGES)
    return {
        "count": np.ones_like(relevance),
        "belief": relevance,
        "warmth": similarity.text_similarity,
        "billing": similarity.title_similarity,
        "listing": similarity.title_similarity * links / (links + 15),
        "yield": (found + _PRIOR_PAGES * (_USUAL_YIELD + 0.3 * relevance)) * doubt,
        "spread_belief": relevance / (links + 5),
        "doubt": doubt,
        "found": found,
    }


class UrlGroupYield:
    """How much better than the rest the pages of one host, folder or shape of URL have been."""

    def __init__(self, groups: NDArray[np.uint16], relevances: Floats) -> None:
        self._mean = (float(relevances.sum()) + _USUAL_YIELD) / (len(relevances) + 1)
        self._counts = _total(groups.ravel(), None, GROUP_SLOTS)
        gains = np.repeat(relevances - self._mean, len(URL_GROUPS))
        self._gains = _total(groups.ravel(), gains, GROUP_SLOTS)

    def features(
        self, groups: NDArray[np.uint16], own: Floats | float = 0.0, member: Floats | float = 0.0
    ) -> FeatureColumns:
        counts = self._counts.take(groups.T) - member + 2
        gains = (self._gains.take(groups.T) - member * (own - self._mean)) / counts
        return {f"{name}_gain": gain for name, gain in zip(URL_GROUPS, gains, strict=True)}


class RecentYield:
    """The recent yield of a host, folder or shape of URL, which falls as its best pages go."""

    def __init__(self, groups: NDArray[np.uint16], relevances: Floats) -> None:
        groups, relevances = groups[::-1][:_RECENT_PAGES], relevances[::-1][:_RECENT_PAGES]
        weights = np.repeat(0.5 ** (np.arange(len(relevances)) / _HALF_LIFE), len(URL_GROUPS))
        found = weights * np.repeat(relevances, len(URL_GROUPS))
        self._tried = _total(groups.ravel(), weights, GROUP_SLOTS)
        self._found = _total(groups.ravel(), found, GROUP_SLOTS)

    def features(self, groups: NDArray[np.uint16]) -> FeatureColumns:
        tried, found = self._tried.take(groups.T), self._found.take(groups.T)
        rates = np.log((found + 0.3) / (tried + 1))
        return {f"{name}_of_late": rate for name, rate in zip(URL_GROUPS, rates, strict=True)}


class SimilarPages:
    """The relevance of the pages most similar to a link's name: a nearest-neighbour estimate."""

    def __init__(self, vectors: Floats, relevances: Floats, most: int) -> None:
        finds = np.flatnonzero(relevances > 0.5)[-most:]
        misses = np.flatnonzero(relevances <= 0.5)[-most:]
        rows = np.concatenate([finds, misses])
        self._vectors, relevances = vectors[rows], relevances[rows]
        self._relevances = relevances[:, None]
        self._votes = np.array([relevances - _NEUTRAL_RELEVANCE, np.ones_like(relevances)])

    def features(self, names: Floats) -> FeatureColumns:
        similarity = self._vectors @ names.T
        np.maximum(similarity, 0, out=similarity)
        gain, support = self._votes @ np.square(np.square(similarity))
        return {
            "like_gain": gain / (support + 0.02),
            "like_support": np.log(support + 0.02),
            "like_find": (similarity * self._relevances).max(axis=0, initial=0),
        }


class Ridge:
    """Ridge regression from a vector to relevance, relative to the mean."""

    def __init__(
        self, vectors: Floats, relevances: Floats, weights: Floats, penalty: float
    ) -> None:
        self._mean = float(weights @ relevances) / (float(weights.sum()) + 1)
        weighted = vectors.T * weights
        ridge = penalty * np.eye(vectors.shape[1], dtype=np.float32)
        self._inverse = np.linalg.inv(weighted @ vectors + ridge)
        self.direction: Floats = self._inverse @ (weighted @ (relevances - self._mean))

    def left_out(self, vectors: Floats, own: Floats, weights: Floats) -> Floats:
        """The leave-one-out estimate for each vector, given its own relevance and weight."""
        leverage = weights * np.einsum("ij,ij->i", vectors @ self._inverse, vectors)
        others = vectors @ self.direction - leverage * (own - self._mean)
        estimates: Floats = others / (1 - leverage)
        return estimates
