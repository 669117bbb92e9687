"""Estimates from a page's neighbours: in the link graph, by URL, and by meaning.

Each is fitted to beliefs about the remembered pages. Asked about one of those, it leaves that
page's own belief out, so that no page vouches for itself.
"""

import numpy as np
from numpy.typing import NDArray

from salticid.crawlers.topic.memory import NOWHERE, Indexes
from salticid.crawlers.topic.topic import Traits
from salticid.ml.network import FeatureColumns
from salticid.ml.url_features import GROUP_SLOTS, URL_GROUPS
from salticid.ml.vectors import Floats

_SUMS = ("count", "belief", "warmth", "yield", "spread_belief", "doubt", "found", "billing")
_BESTS = ("belief", "warmth", "yield", "billing", "listing")
_USUAL_YIELD = 0.15
_YIELD_DOUBT = 2
_HALF_LIFE = 40
_RECENT_PAGES = 300
_EVEN_BELIEF = 0.4


def _total(indexes: NDArray[np.integer], weights: NDArray[np.floating] | None, size: int) -> Floats:
    return np.bincount(indexes, weights, minlength=size).astype(np.float32)


class Parents:
    """What the pages that link to a node are like, and how their other links turned out."""

    def __init__(
        self,
        edges: tuple[Indexes, Indexes],
        nodes: Indexes,
        size: int,
        beliefs: Floats,
        traits: Traits,
    ) -> None:
        rows, targets = edges
        self._fetched = _total(nodes, None, size)
        self._beliefs = _total(nodes, beliefs, size)
        pages = len(nodes)
        tried = _total(rows, self._fetched[targets], pages)
        found = _total(rows, self._beliefs[targets], pages)
        signals = _signals(beliefs, traits, _total(rows, None, pages), tried, found)
        self._sums = np.array([_total(targets, signals[name][rows], size) for name in _SUMS])
        self._bests = np.zeros((len(_BESTS), size), np.float32)
        for best, name in zip(self._bests, _BESTS, strict=True):
            np.maximum.at(best, targets, signals[name][rows])

    def add(self, targets: Indexes, belief: Floats, traits: Traits) -> None:
        """Count one more page, without fitting anew."""
        if (lacking := targets.max(initial=0) + 1 - self._sums.shape[1]) > 0:
            room = ((0, 0), (0, lacking + self._sums.shape[1] // 4))
            self._sums, self._bests = np.pad(self._sums, room), np.pad(self._bests, room)
        tried, found = self.children(np.zeros_like(targets), targets, 1)
        signals = _signals(belief, traits, np.full(1, len(targets), np.float32), tried, found)
        self._sums[:, targets] += np.array([signals[name] for name in _SUMS])
        bests = np.array([signals[name] for name in _BESTS])
        self._bests[:, targets] = np.maximum(self._bests[:, targets], bests)

    def children(self, rows: Indexes, targets: Indexes, pages: int) -> tuple[Floats, Floats]:
        """For each page, how many of its targets were fetched, and the sum of their beliefs."""
        known = np.where(targets < len(self._fetched), targets, NOWHERE)
        return _total(rows, self._fetched[known], pages), _total(rows, self._beliefs[known], pages)

    def features(self, nodes: Indexes, own: Floats | float = 0.0) -> FeatureColumns:
        nodes = np.where(nodes < self._sums.shape[1], nodes, NOWHERE)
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
    belief: Floats, traits: Traits, links: Floats, tried: Floats, found: Floats
) -> dict[str, Floats]:
    """What each page passes on to its targets."""
    doubt = 1 / (tried + _YIELD_DOUBT)
    return {
        "count": np.ones_like(belief),
        "belief": belief,
        "warmth": traits.warmth,
        "billing": traits.billing,
        "listing": traits.billing * links / (links + 15),
        "yield": (found + _YIELD_DOUBT * (_USUAL_YIELD + 0.3 * belief)) * doubt,
        "spread_belief": belief / (links + 5),
        "doubt": doubt,
        "found": found,
    }


class UrlGroups:
    """How much better than the rest the pages of one host, folder or shape of URL have been."""

    def __init__(self, groups: NDArray[np.uint16], beliefs: Floats) -> None:
        self._mean = (float(beliefs.sum()) + _USUAL_YIELD) / (len(beliefs) + 1)
        self._counts = _total(groups.ravel(), None, GROUP_SLOTS)
        gains = np.repeat(beliefs - self._mean, len(URL_GROUPS))
        self._gains = _total(groups.ravel(), gains, GROUP_SLOTS)

    def features(
        self, groups: NDArray[np.uint16], own: Floats | float = 0.0, member: Floats | float = 0.0
    ) -> FeatureColumns:
        counts = self._counts.take(groups.T) - member + 2
        gains = (self._gains.take(groups.T) - member * (own - self._mean)) / counts
        return {f"{name}_gain": gain for name, gain in zip(URL_GROUPS, gains, strict=True)}


class RecentYield:
    """How a host, folder or shape of URL has paid of late. Its best pages were taken first."""

    def __init__(self, groups: NDArray[np.uint16], beliefs: Floats) -> None:
        groups, beliefs = groups[::-1][:_RECENT_PAGES], beliefs[::-1][:_RECENT_PAGES]
        weights = np.repeat(0.5 ** (np.arange(len(beliefs)) / _HALF_LIFE), len(URL_GROUPS))
        found = weights * np.repeat(beliefs, len(URL_GROUPS))
        self._tried = _total(groups.ravel(), weights, GROUP_SLOTS)
        self._found = _total(groups.ravel(), found, GROUP_SLOTS)

    def features(self, groups: NDArray[np.uint16]) -> FeatureColumns:
        tried, found = self._tried.take(groups.T), self._found.take(groups.T)
        rates = np.log((found + 0.3) / (tried + 1))
        return {f"{name}_of_late": rate for name, rate in zip(URL_GROUPS, rates, strict=True)}


class LikePages:
    """What came of the pages that a link's name is most like. No one direction can tell that."""

    def __init__(self, vectors: Floats, beliefs: Floats, most: int) -> None:
        finds = np.flatnonzero(beliefs > 0.5)[-most:]
        misses = np.flatnonzero(beliefs <= 0.5)[-most:]
        rows = np.concatenate([finds, misses])
        self._vectors, beliefs = vectors[rows], beliefs[rows]
        self._beliefs = beliefs[:, None]
        self._votes = np.array([beliefs - _EVEN_BELIEF, np.ones_like(beliefs)])

    def features(self, names: Floats) -> FeatureColumns:
        likeness = self._vectors @ names.T
        np.maximum(likeness, 0, out=likeness)
        gain, support = self._votes @ np.square(np.square(likeness))
        return {
            "like_gain": gain / (support + 0.02),
            "like_support": np.log(support + 0.02),
            "like_find": (likeness * self._beliefs).max(axis=0, initial=0),
        }


class Ridge:
    """A linear estimate of belief from a vector, relative to the mean."""

    def __init__(self, vectors: Floats, beliefs: Floats, weights: Floats, penalty: float) -> None:
        self._mean = float(weights @ beliefs) / (float(weights.sum()) + 1)
        weighted = vectors.T * weights
        ridge = penalty * np.eye(vectors.shape[1], dtype=np.float32)
        self._inverse = np.linalg.inv(weighted @ vectors + ridge)
        self.direction: Floats = self._inverse @ (weighted @ (beliefs - self._mean))

    def left_out(self, vectors: Floats, own: Floats, weights: Floats) -> Floats:
        """The estimate for each vector had its own belief, of that weight, not been fitted."""
        leverage = weights * np.einsum("ij,ij->i", vectors @ self._inverse, vectors)
        others = vectors @ self.direction - leverage * (own - self._mean)
        estimates: Floats = others / (1 - leverage)
        return estimates
