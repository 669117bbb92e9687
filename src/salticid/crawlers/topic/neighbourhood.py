"""What the pages around a page are about, a few links away in either direction.

A table of contents says what the pages under it are about, and they say it of one another, even if
none names the topic. How far that holds on a site is measured from the pages themselves.
"""

import numpy as np

from salticid.crawlers.topic.records import Indexes
from salticid.crawlers.topic.topic import Topic
from salticid.ml.network import FeatureColumns
from salticid.ml.vectors import Floats, unit

_STEPS = 6
_KEPT = 0.15
"""How much of its own evidence a page keeps at each step."""
_PAIRS = 1500


class Neighbourhood:
    """Spreads each page's own evidence along the links among the fetched pages."""

    def __init__(
        self,
        topic: Topic,
        edges: tuple[Indexes, Indexes],
        nodes: Indexes,
        node_count: int,
        vectors: Floats,
        estimates: Floats,
    ) -> None:
        self._topic = topic
        self._row_of = np.full(node_count, -1, np.intp)
        self._row_of[nodes] = np.arange(len(nodes))
        starts, ends = self._among_fetched(edges)
        pages = len(nodes)
        # A page that all others link to, as from a menu, says little of any.
        weights = 1 / np.sqrt(np.bincount(ends, minlength=pages)[ends])
        starts, ends, weights = np.r_[starts, ends], np.r_[ends, starts], np.r_[weights, weights]
        self._support = np.bincount(starts, weights, pages)
        contrast = topic.contrast(vectors)
        own = np.array([estimates, contrast])
        self._mean = own.sum(axis=1, keepdims=True) / max(pages, 1)
        self._spread = own
        for _ in range(_STEPS):
            sums = [np.bincount(starts, weights * each[ends], pages) for each in self._spread]
            self._around = (np.array(sums) + 0.2 * own) / (self._support + 0.2)
            self._spread = _KEPT * own + (1 - _KEPT) * self._around
        self._deviation = float(np.sqrt(np.square(contrast - self._mean[1]).sum() / (pages + 1)))
        step = len(starts) // _PAIRS + 1
        centred = unit(vectors - vectors.sum(axis=0) / max(pages, 1))
        alike = np.einsum("ij,ij->i", centred[starts[::step]], centred[ends[::step]])
        self.cohesion = float(alike.sum() / (len(alike) + 10))
        """How much more alike linked pages are than any two."""

    def features(
        self, rows: Indexes, edges: tuple[Indexes, Indexes], vectors: Floats, estimates: Floats
    ) -> FeatureColumns:
        """`rows` are the pages' own in the history, or -1. Those have only their own links."""
        own = np.array([estimates, self._topic.contrast(vectors)])
        starts, ends = self._among_fetched(edges)
        count = np.bincount(starts, minlength=len(rows))
        sums = [np.bincount(starts, each[ends], len(rows)) for each in self._spread]
        around = np.where(rows >= 0, self._around[:, rows], (sums + 0.2 * own) / (count + 0.2))
        standing = (np.array([own[1], around[1]]) - self._mean[1]) / (self._deviation + 0.02)
        return {
            "around_belief": around[0],
            "around_contrast": around[1],
            "standing": standing[0],
            "around_standing": standing[1],
        }

    def _among_fetched(self, edges: tuple[Indexes, Indexes]) -> tuple[Indexes, Indexes]:
        starts, ends = edges[0], self._row_of[edges[1].clip(max=len(self._row_of) - 1)]
        is_known = (ends >= 0) & (edges[1] < len(self._row_of))
        return starts[is_known], ends[is_known]
