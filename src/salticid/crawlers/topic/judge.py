"""Judging pages in one another's company."""

from collections.abc import Sequence

import numpy as np

from salticid.crawlers.topic.memory import Indexes, Memory
from salticid.crawlers.topic.neighbours import Parents, Ridge, UrlGroups
from salticid.crawlers.topic.records import Records, TrainingRecord
from salticid.crawlers.topic.topic import Topic, page_vectors
from salticid.ml.network import FeatureColumns
from salticid.ml.vectors import Floats, from_bytes, unit

_LABEL_WEIGHT = 4
_LEAST_COMPANY = 6
_PEERS = 256
_LEADERS = 10
# The nearest pages set the standard, so that thousands of far ones cannot lower it.
_COMPANY = 600
_LINK_FACTS = ("path", "heading", "context", "named")
# These count the page itself among its siblings.
_SELF_SERVING = ("sibling_best_yield", "siblings_found")


class Judge:
    """Corrects what a page's own words say by what its neighbours' words say.

    It learns only from those first opinions and the user's, never from its own verdicts, so an
    error cannot feed on itself.
    """

    def __init__(self, topic: Topic, memory: Memory) -> None:
        self._topic = topic
        self._memory = memory
        self._labels = dict(memory.labels)
        self.keys = memory.keys()
        self.pages = memory.pages()
        self.nodes = memory.nodes(self.keys)
        self.edges = memory.edges()
        self.vectors = page_vectors(self.pages)
        self.traits = topic.traits(self.pages, self.vectors)
        self.weights = np.array(
            [_LABEL_WEIGHT if key in self._labels else 1 for key in self.keys], np.float32
        )
        self._rows = {key: row for row, key in enumerate(self.keys)}
        self._opinions = self._overrule(self.keys, topic.relevance(self.pages))

        opinions = self._opinions
        self._parents = Parents(self.edges, self.nodes, memory.node_count, opinions, self.traits)
        self._groups = UrlGroups(self.pages["link"]["groups"], opinions)
        self._ridge = Ridge(self.vectors, opinions, self.weights, penalty=1.0)
        self._trust = self.weights * opinions**3
        self._core = self._trust @ self.vectors + topic.vector
        self._peers = self._choose_peers()
        self.beliefs = self._verdicts(self.keys, self.pages, self.edges)
        """The verdict on each remembered page."""

    def best(self, count: int) -> set[int]:
        """The keys of the most surely relevant pages."""
        rows = np.argsort(-self.beliefs)[:count].tolist()
        return {self.keys[row] for row in rows if self.beliefs[row] >= 0.5}

    def relevance(self, keys: Sequence[int], lessons: Sequence[TrainingRecord]) -> Floats:
        """Verdicts on pages, remembered or not."""
        pages = np.frombuffer(
            b"".join(lesson.page.tobytes() for lesson in lessons), self.pages.dtype
        )
        rows = np.repeat(np.arange(len(lessons)), [len(lesson.targets) for lesson in lessons])
        targets = self._memory.nodes(key for lesson in lessons for key in lesson.targets.tolist())
        return self._verdicts(keys, pages, (rows, targets))

    def _verdicts(
        self, keys: Sequence[int], pages: Records, edges: tuple[Indexes, Indexes]
    ) -> Floats:
        if len(self.keys) < _LEAST_COMPANY:
            return self._overrule(keys, self._topic.relevance(pages))
        together = self._topic.network("together")
        chances = together.predict(self.features(keys, pages, edges), len(keys))
        return self._overrule(keys, chances)

    def _overrule(self, keys: Sequence[int], chances: Floats) -> Floats:
        if self._labels:
            for row, key in enumerate(keys):
                chances[row] = self._labels.get(key, chances[row])
        return chances

    def _choose_peers(self) -> Indexes:
        """The labelled pages and an even sample of the others, to look for look-alikes among."""
        step = len(self.keys) // _PEERS + 1
        rows = np.arange(len(self.keys))
        return np.flatnonzero((rows % step == 0) | (self.weights > 1))

    def features(
        self, keys: Sequence[int], pages: Records, edges: tuple[Indexes, Indexes]
    ) -> FeatureColumns:
        rows = np.array([self._rows.get(key, -1) for key in keys], np.intp)
        member = (rows >= 0).astype(np.float32)
        own = member * self._opinions[rows]
        vectors = page_vectors(pages)
        opinions = self._topic.relevance(pages)
        tried, found = self._parents.children(*edges, len(keys))
        parents = self._parents.features(self._memory.nodes(keys), own)
        link = pages["link"]

        own_trust: Floats = member * self._trust[rows]
        cores = unit(self._core - own_trust[:, None] * vectors)
        centrality = np.einsum("ij,ij->i", vectors, cores)
        mass = float(self._trust.sum())
        tightness = float(np.linalg.norm(self._core)) / (mass + 1)
        company = np.argsort(self.traits.warmth)[-max(_COMPANY, len(self.keys) // 3) :]
        warmth = self.traits.warmth[company]
        return {
            **self._topic.features(pages),
            **self._groups.features(link["groups"], own, member),
            **self._look_alikes(vectors, rows),
            **{name: parents[name] for name in parents if name not in _SELF_SERVING},
            **{f"link_{name}": link[name] for name in _LINK_FACTS},
            **self._topic.home_page_features(link),
            "mean_warmth": float(warmth.mean()),
            "centrality": centrality,
            "title_centrality": np.einsum("ij,ij->i", from_bytes(pages["title"]), cores),
            "lead_centrality": np.einsum("ij,ij->i", from_bytes(pages["lead"]), cores),
            "ridge": self._ridge.left_out(vectors, own, member * self.weights[rows]),
            "child_belief": (found + opinions) / (tried + 1),
            "name": from_bytes(link["name"]) @ self._topic.vector,
            "mass": np.log1p(mass),
            "tightness": tightness,
            "leaders": float(warmth[-_LEADERS:].mean()),
            "mean_opinion": float(self._opinions[company].mean()),
        }

    def _look_alikes(self, vectors: Floats, rows: Indexes) -> FeatureColumns:
        likeness = vectors @ self.vectors[self._peers].T
        likeness[rows[:, None] == self._peers] = 0
        pull = likeness.clip(0) ** 2
        pull = pull * pull * pull * self.weights[self._peers]
        opinions = self._opinions[self._peers]
        support = pull.sum(axis=1) + 0.005
        return {
            "alike_gain": pull @ (opinions - 0.3) / support,
            "alike_support": np.log(support),
            "alike_best": (likeness * opinions).max(axis=1),
        }
