"""Classify fetched pages as on or off the topic, using their neighbours by link, URL and meaning.

The estimators below `PageClassifier`, which `LinkScorer` uses too, are fitted to the history. For
one of its pages they leave its own relevance out, so that no page counts as evidence for itself.

The features' names are keys of the weights file. In them, `belief` is relevance, `warmth` is the
text's similarity to the topic, `billing` is the title's, and `doubt` falls as links are fetched.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from salticid.crawlers.topic.diffusion import Diffusion
from salticid.crawlers.topic.neighbourhood import Neighbourhood
from salticid.crawlers.topic.records import (
    PAGE,
    UNKNOWN_NODE,
    Indexes,
    PageHistory,
    Records,
    TrainingRecord,
)
from salticid.crawlers.topic.topic import PageSimilarity, Topic, page_vectors
from salticid.ml.network import FeatureColumns, logit, sigmoid
from salticid.ml.url_features import GROUP_SLOTS, URL_GROUPS
from salticid.ml.vectors import Floats, from_bytes, unit

_SUMS = ("count", "belief", "warmth", "yield", "spread_belief", "doubt", "found", "billing")
_BESTS = ("belief", "warmth", "yield", "billing", "listing")
_USUAL_YIELD = 0.15
_PRIOR_PAGES = 2
_HALF_LIFE = 40
_RECENT_PAGES = 300
_NEUTRAL_RELEVANCE = 0.4
_LABEL_WEIGHT = 4
_LEAST_PAGES = 6
_PEERS = 256
_LEADERS = 10
# The nearest pages set the standard, so that thousands of far ones cannot lower it.
_REFERENCE_PAGES = 600
_LINK_FIELDS = ("path", "heading", "context", "named")
# These count the page itself among its siblings.
_LEAKING_FEATURES = ("sibling_best_yield", "siblings_found")
# Below this range, linked pages are too unlike for diffusion to help; menus see to that.
_COHESION = (0.07, 0.13)
# In logits.
_DIFFUSION_SLOPE, _DIFFUSION_BIAS = 1.5, 0.3
_DENSE_VERDICT_BIAS = -0.4
"""With a sentence model, the networks for many links call too many near misses relevant."""


class PageClassifier:
    """Corrects the estimate from a page's own text by the estimates for its neighbours.

    It is fitted only to those first estimates and the user's labels, never to its own output, so
    an error cannot reinforce itself.
    """

    def __init__(self, topic: Topic, history: PageHistory, for_verdicts: bool = False) -> None:
        self._topic = topic
        self._history = history
        self._labels = dict(history.labels)
        self.keys = list(history.records)
        self.pages = history.pages()
        self.nodes = history.nodes(self.keys)
        self.edges = history.edges()
        self.vectors = page_vectors(self.pages)
        topic.learn_site(self.pages, self.vectors, for_verdicts)
        self.similarity = topic.similarity(self.pages, self.vectors)
        self.weights = np.array(
            [_LABEL_WEIGHT if key in self._labels else 1 for key in self.keys], np.float32
        )
        self._rows = {key: row for row, key in enumerate(self.keys)}
        self._estimates = estimates = self._apply_labels(self.keys, topic.relevance(self.pages))

        self._parents = ParentStatistics(
            self.edges, self.nodes, history.node_count, estimates, self.similarity
        )
        self._groups = UrlGroupYield(self.pages["link"]["groups"], estimates)
        self._neighbourhood = Neighbourhood(
            topic, self.edges, self.nodes, history.node_count, self.vectors, estimates
        )
        hosts = np.bincount(self.pages["link"]["groups"][:, URL_GROUPS.index("host")], minlength=1)
        self.site_features = {
            "cohesion": self._neighbourhood.cohesion,
            "other_hosts": 1 - (hosts.max() + 1) / (len(self.keys) + 1),
        }
        cohesion = np.interp(self._neighbourhood.cohesion, _COHESION, (0, 1))
        on_one_host = 1 - self.site_features["other_hosts"]
        self.diffusion_share = float(topic.sparseness * cohesion * on_one_host)
        """How far it is one site whose few links keep within its parts."""
        self.diffusion = None
        if self.diffusion_share:
            similarity = self.similarity.text_similarity
            self.diffusion = Diffusion(
                self.edges, self.nodes, history.node_count, self.pages, similarity
            )
        is_lenient = not topic.sparseness and topic.wording.encoder.has_model
        self._bias = _DENSE_VERDICT_BIAS if for_verdicts and is_lenient else 0.0
        self._ridge = Ridge(self.vectors, estimates, self.weights, penalty=1.0)
        self._trust = self.weights * estimates**3
        self._core = self._trust @ self.vectors + topic.vector
        # Similar pages are sought among the labelled ones and an even sample of the others.
        is_sampled = np.arange(len(self.keys)) % (len(self.keys) // _PEERS + 1) == 0
        self._peers = np.flatnonzero(is_sampled | (self.weights > 1))
        self.relevances = self._classify(self.keys, self.pages, self.edges)
        """The probability that each page of the history is on the topic."""

    def best(self, count: int) -> set[int]:
        """The keys of the most certainly relevant pages."""
        rows = np.argsort(-self.relevances)[:count].tolist()
        return {self.keys[row] for row in rows if self.relevances[row] >= 0.5}

    def relevance(self, keys: Sequence[int], records: Sequence[TrainingRecord]) -> Floats:
        """The relevance of pages, whether or not they are in the history."""
        pages = np.frombuffer(b"".join(record.page.tobytes() for record in records), PAGE)
        rows = np.repeat(np.arange(len(records)), [len(record.targets) for record in records])
        targets = self._history.nodes(key for record in records for key in record.targets.tolist())
        return self._classify(keys, pages, (rows, targets))

    def _classify(
        self, keys: Sequence[int], pages: Records, edges: tuple[Indexes, Indexes]
    ) -> Floats:
        if len(self.keys) < _LEAST_PAGES:
            return self._apply_labels(keys, self._topic.relevance(pages))
        features = self.features(keys, pages, edges)
        logits = logit(self._topic.predict("together", features, len(keys))) + self._bias
        if self.diffusion:
            values = self.diffusion.values(self._history.nodes(keys))
            logits += self.diffusion_share * (_DIFFUSION_SLOPE * values + _DIFFUSION_BIAS)
        return self._apply_labels(keys, sigmoid(logits))

    def _apply_labels(self, keys: Sequence[int], probabilities: Floats) -> Floats:
        if self._labels:
            for row, key in enumerate(keys):
                probabilities[row] = self._labels.get(key, probabilities[row])
        return probabilities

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
        reference_count = max(_REFERENCE_PAGES, len(self.keys) // 3)
        reference = np.argsort(self.similarity.text_similarity)[-reference_count:]
        text_similarity = self.similarity.text_similarity[reference]
        return {
            **self._topic.features(pages),
            **self._groups.features(link["groups"], own, member),
            **self._similar_page_features(vectors, rows),
            **{name: parents[name] for name in parents if name not in _LEAKING_FEATURES},
            **{f"link_{name}": link[name] for name in _LINK_FIELDS},
            **self._neighbourhood.features(rows, edges, vectors, estimates),
            **self.site_features,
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
        links = np.full(1, len(targets), np.float32)
        signals = _signals(relevance, similarity, links, tried, found)
        self._sums[:, targets] += np.array([signals[name] for name in _SUMS])
        bests = np.array([signals[name] for name in _BESTS])
        self._bests[:, targets] = np.maximum(self._bests[:, targets], bests)

    def children(self, rows: Indexes, targets: Indexes, pages: int) -> tuple[Floats, Floats]:
        """For each page, how many of its targets were fetched, and their summed relevance."""
        known = np.where(targets < len(self._fetched), targets, UNKNOWN_NODE)
        tried, found = self._fetched[known], self._relevances[known]
        return _total(rows, tried, pages), _total(rows, found, pages)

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
