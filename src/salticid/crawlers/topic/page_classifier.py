"""Classify the fetched pages as on or off the topic, using their neighbours."""

from collections.abc import Sequence

import numpy as np

from salticid.crawlers.topic.history import Indexes, PageHistory
from salticid.crawlers.topic.neighbours import ParentStatistics, Ridge, UrlGroupYield
from salticid.crawlers.topic.records import Records, TrainingRecord
from salticid.crawlers.topic.topic import Topic, page_vectors
from salticid.ml.network import FeatureColumns
from salticid.ml.vectors import Floats, from_bytes, unit

_LABEL_WEIGHT = 4
_LEAST_PAGES = 6
_PEERS = 256
_LEADERS = 10
# The nearest pages set the standard, so that thousands of far ones cannot lower it.
_REFERENCE_PAGES = 600
_LINK_FIELDS = ("path", "heading", "context", "named")
# These count the page itself among its siblings.
_LEAKING_FEATURES = ("sibling_best_yield", "siblings_found")


class PageClassifier:
    """Corrects the estimate from a page's own text by the estimates for its neighbours.

    It is fitted only to those first estimates and the user's labels, never to its own output, so
    an error cannot reinforce itself.
    """

    def __init__(self, topic: Topic, history: PageHistory) -> None:
        self._topic = topic
        self._history = history
        self._labels = dict(history.labels)
        self.keys = history.keys()
        self.pages = history.pages()
        self.nodes = history.nodes(self.keys)
        self.edges = history.edges()
        self.vectors = page_vectors(self.pages)
        self.similarity = topic.similarity(self.pages, self.vectors)
        self.weights = np.array(
            [_LABEL_WEIGHT if key in self._labels else 1 for key in self.keys], np.float32
        )
        self._rows = {key: row for row, key in enumerate(self.keys)}
        self._estimates = self._apply_labels(self.keys, topic.relevance(self.pages))

        estimates = self._estimates
        self._parents = ParentStatistics(
            self.edges, self.nodes, history.node_count, estimates, self.similarity
        )
        self._groups = UrlGroupYield(self.pages["link"]["groups"], estimates)
        self._ridge = Ridge(self.vectors, estimates, self.weights, penalty=1.0)
        self._trust = self.weights * estimates**3
        self._core = self._trust @ self.vectors + topic.vector
        self._peers = self._choose_peers()
        self.relevances = self._classify(self.keys, self.pages, self.edges)
        """The probability that each page of the history is on the topic."""

    def best(self, count: int) -> set[int]:
        """The keys of the most certainly relevant pages."""
        rows = np.argsort(-self.relevances)[:count].tolist()
        return {self.keys[row] for row in rows if self.relevances[row] >= 0.5}

    def relevance(self, keys: Sequence[int], records: Sequence[TrainingRecord]) -> Floats:
        """The relevance of pages, whether or not they are in the history."""
        pages = np.frombuffer(
            b"".join(record.page.tobytes() for record in records), self.pages.dtype
        )
        rows = np.repeat(np.arange(len(records)), [len(record.targets) for record in records])
        targets = self._history.nodes(key for record in records for key in record.targets.tolist())
        return self._classify(keys, pages, (rows, targets))

    def _classify(
        self, keys: Sequence[int], pages: Records, edges: tuple[Indexes, Indexes]
    ) -> Floats:
        if len(self.keys) < _LEAST_PAGES:
            return self._apply_labels(keys, self._topic.relevance(pages))
        together = self._topic.network("together")
        probabilities = together.predict(self.features(keys, pages, edges), len(keys))
        return self._apply_labels(keys, probabilities)

    def _apply_labels(self, keys: Sequence[int], probabilities: Floats) -> Floats:
        if self._labels:
            for row, key in enumerate(keys):
                probabilities[row] = self._labels.get(key, probabilities[row])
        return probabilities

    def _choose_peers(self) -> Indexes:
        """The labelled pages and an even sample of the others, among which to find similar ones."""
        step = len(self.keys) // _PEERS + 1
        rows = np.arange(len(self.keys))
        return np.flatnonzero((rows % step == 0) | (self.weights > 1))

    def features(
        self, keys: Sequence[int], pages: Records, edges: tuple[Indexes, Indexes]
    ) -> FeatureColumns:
        rows = np.array([self._rows.get(key, -1) for key in keys], np.intp)
        member = (rows >= 0).astype(np.float32)
        own = member * self._estimates[rows]
        vectors = page_vectors(pages)
        estimates = self._topic.relevance(pages)
        tried, found = self._parents.children(*edges, len(keys))
        parents = self._parents.features(self._history.nodes(keys), own)
        link = pages["link"]

        own_trust: Floats = member * self._trust[rows]
        cores = unit(self._core - own_trust[:, None] * vectors)
        centrality = np.einsum("ij,ij->i", vectors, cores)
        mass = float(self._trust.sum())
        tightness = float(np.linalg.norm(self._core)) / (mass + 1)
        reference = np.argsort(self.similarity.text_similarity)[
            -max(_REFERENCE_PAGES, len(self.keys) // 3) :
        ]
        text_similarity = self.similarity.text_similarity[reference]
        return {
            **self._topic.features(pages),
            **self._groups.features(link["groups"], own, member),
            **self._similar_page_features(vectors, rows),
            **{name: parents[name] for name in parents if name not in _LEAKING_FEATURES},
            **{f"link_{name}": link[name] for name in _LINK_FIELDS},
            **self._topic.home_page_features(link),
            "mean_warmth": float(text_similarity.mean()),
            "centrality": centrality,
            "title_centrality": np.einsum("ij,ij->i", from_bytes(pages["title"]), cores),
            "lead_centrality": np.einsum("ij,ij->i", from_bytes(pages["lead"]), cores),
            "ridge": self._ridge.left_out(vectors, own, member * self.weights[rows]),
            "child_belief": (found + estimates) / (tried + 1),
            "name": from_bytes(link["name"]) @ self._topic.vector,
            "mass": np.log1p(mass),
            "tightness": tightness,
            "leaders": float(text_similarity[-_LEADERS:].mean()),
            "mean_opinion": float(self._estimates[reference].mean()),
        }

    def _similar_page_features(self, vectors: Floats, rows: Indexes) -> FeatureColumns:
        similarity = vectors @ self.vectors[self._peers].T
        similarity[rows[:, None] == self._peers] = 0
        pull = similarity.clip(0) ** 2
        pull = pull * pull * pull * self.weights[self._peers]
        estimates = self._estimates[self._peers]
        support = pull.sum(axis=1) + 0.005
        return {
            "alike_gain": pull @ (estimates - 0.3) / support,
            "alike_support": np.log(support),
            "alike_best": (similarity * estimates).max(axis=1),
        }
