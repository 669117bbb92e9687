"""Which part of a site is most about the topic, by diffusion over its links.

One page of a manual may never name the topic, but a part as a whole names it more often than the
others do. So each page's evidence is measured against the site's, and averaged along the links
until it settles. Nothing here is trained.
"""

import numpy as np

from salticid.crawlers.topic.records import UNKNOWN_NODE, Indexes, Records
from salticid.ml.vectors import Floats

_PRIOR_PAGES = 5
_STEPS = 20
_OWN_WEIGHT = 0.5
"""How much a page's own evidence weighs, where one link weighs 1."""
_FEW_PARENTS = 3
_EXPLORING = 0.5
_ALL_WORDS = 0.9
# Of being similar to the topic, naming it, and having words near its words.
_WEIGHTS = np.array([0.3, 0.9, 0.3])
_LEAST_SPREADS = np.array([[0.02], [0.1], [0.05]])


class Diffusion:
    """A value for each node, in standard deviations above the fetched pages' mean."""

    def __init__(
        self,
        edges: tuple[Indexes, Indexes],
        nodes: Indexes,
        node_count: int,
        pages: Records,
        similarity: Floats,
    ) -> None:
        signs = _signs(pages, similarity)
        # A page in another language has other words, and another table has read it.
        in_group = np.eye(2)[pages["is_foreign"]]
        overall = _PRIOR_PAGES * signs.mean(axis=1, keepdims=True)
        self._means = (signs @ in_group + overall) / (in_group.sum(axis=0) + _PRIOR_PAGES)
        self._spread = signs.std(axis=1, keepdims=True) + _LEAST_SPREADS
        rows, targets = edges
        self._parents = np.bincount(targets, minlength=node_count).astype(float)
        weights = _link_weights(self._parents[targets])
        starts, ends = np.r_[nodes[rows], targets], np.r_[targets, nodes[rows]]
        weights = np.r_[weights, weights]
        own = np.bincount(nodes, _OWN_WEIGHT * self._evidence(pages, signs), node_count)
        self._support = np.bincount(starts, weights, node_count).astype(float)
        self._support += _OWN_WEIGHT * np.bincount(nodes, minlength=node_count)
        self._sums = own.astype(float)
        for _ in range(_STEPS):
            values = self._sums / self._support.clip(1e-9)
            self._sums = own + np.bincount(starts, weights * values[ends], node_count)

    def add(self, node: int, targets: Indexes, page: Records, similarity: Floats) -> None:
        """Count one more page, without settling anew."""
        if (lacking := targets.max(initial=node) + 1 - len(self._sums)) > 0:
            arrays = self._sums, self._support, self._parents
            self._sums, self._support, self._parents = (np.pad(a, (0, lacking)) for a in arrays)
        self._parents[targets] += 1
        weights = _link_weights(self._parents[targets])
        known = weights * (self._support[targets] > 0)
        own = _OWN_WEIGHT * self._evidence(page, _signs(page, similarity))[0]
        self._sums[node] += own + known @ self.values(targets)
        self._support[node] += _OWN_WEIGHT + known.sum()
        self._sums[targets] += weights * self._sums[node] / self._support[node]
        self._support[targets] += weights

    def values(self, nodes: Indexes) -> Floats:
        nodes = np.where(nodes < len(self._sums), nodes, UNKNOWN_NODE)
        values: Floats = (self._sums[nodes] / self._support[nodes].clip(1e-9)).astype(np.float32)
        return values

    def prospects(self, nodes: Indexes) -> Floats:
        """The values, and more where few pages link to a node: it may open another part."""
        nodes = np.where(nodes < len(self._sums), nodes, UNKNOWN_NODE)
        bonus = _EXPLORING / np.sqrt(1 + self._parents[nodes].clip(1))
        prospects: Floats = self.values(nodes) + bonus.astype(np.float32)
        return prospects

    def _evidence(self, pages: Records, signs: Floats) -> Floats:
        deviations = signs - self._means[:, pages["is_foreign"]]
        evidence: Floats = _WEIGHTS @ (deviations / self._spread)
        return evidence


def _signs(pages: Records, similarity: Floats) -> Floats:
    """A long page names many things, so it counts for less that it names the topic."""
    names_topic = (pages["body_named"] > _ALL_WORDS) * np.sqrt(pages["brevity"])
    return np.array([similarity, names_topic, pages["body_match"]])


def _link_weights(parents: Floats) -> Floats:
    """A link says little if many pages have it."""
    return np.minimum(1, _FEW_PARENTS / parents)
