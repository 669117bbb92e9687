"""Estimate the probability that a link is worth fetching."""

import numpy as np

from salticid.crawlers.topic.history import Indexes
from salticid.crawlers.topic.neighbours import (
    ParentStatistics,
    RecentYield,
    Ridge,
    SimilarPages,
    UrlGroupYield,
)
from salticid.crawlers.topic.page_classifier import PageClassifier
from salticid.crawlers.topic.records import Records
from salticid.crawlers.topic.topic import Topic
from salticid.ml.network import FeatureColumns
from salticid.ml.vectors import Floats, from_bytes, unit

_LINK_FIELDS = (
    "refined",
    "depth",
    "in_main",
    "named",
    "path",
    "best_anchor",
    "best_context",
    "context",
    "heading",
    "best_parent",
)
_EXEMPLARS = 32
_SIMILAR_PAGES = 64
_RECENT = 30
_USUAL_RARITY = 1.5


class LinkScorer:
    """Fits simple estimates to the pages classified so far. A trained network combines them."""

    def __init__(self, topic: Topic, classifier: PageClassifier, node_count: int) -> None:
        self._topic = topic
        relevances, links = classifier.relevances, classifier.pages["link"]
        names = from_bytes(links["name"])
        self.parents = ParentStatistics(
            classifier.edges, classifier.nodes, node_count, relevances, classifier.similarity
        )
        self._groups = UrlGroupYield(links["groups"], relevances)
        self._recent = RecentYield(links["groups"], relevances)
        self._similar_pages = SimilarPages(classifier.vectors, relevances, _SIMILAR_PAGES)

        # A page that led to relevant ones shares their credit, so that links like its own rise.
        _, found = self.parents.children(*classifier.edges, len(relevances))
        worth = np.maximum(relevances, 0.5 * found / (found + 5))
        trust = classifier.weights * relevances**2
        self.expanded_topic = unit(
            trust @ classifier.vectors / (trust.sum() + 3) + 0.7 * topic.vector
        )
        """The topic, drawn toward the relevant pages found so far."""
        self._directions = {
            "name": topic.vector,
            "name_list": topic.lists,
            "name_aim": self.expanded_topic,
            "name_centre": trust @ names / (trust.sum() + 3),
            "name_ridge": Ridge(names, worth, classifier.weights, penalty=2.0).direction,
            "page_ridge": Ridge(
                classifier.vectors, relevances, classifier.weights, penalty=1.0
            ).direction,
        }
        best = np.flatnonzero(relevances > 0.5)[-_EXEMPLARS:]
        self._probes = np.vstack([*self._directions.values(), names[best]])
        self._progress = {
            "mass": np.log1p(trust.sum()),
            "mean_belief": relevances.sum() / (len(relevances) + 3),
            "recent_belief": relevances[-_RECENT:].sum() / (len(relevances[-_RECENT:]) + 3),
            "examples": topic.example_share,
            "home": topic.wording.wants_home_pages,
        }

    def features(self, links: Records, nodes: Indexes) -> FeatureColumns:
        names = from_bytes(links["name"])
        similarities = self._probes @ names.T
        parents = self.parents.features(nodes)
        return {
            **{name: links[name] for name in _LINK_FIELDS},
            **dict(zip(self._directions, similarities, strict=False)),
            **self._similar_pages.features(names),
            **parents,
            **self._groups.features(links["groups"]),
            **self._recent.features(links["groups"]),
            **self._topic.home_page_features(links),
            **self._progress,
            "name_alike": similarities[len(self._directions) :].max(axis=0, initial=0),
            # Near the topic, rare names are its members. Far from it, broad ones lead there.
            "rarity": (links["rarity"] - _USUAL_RARITY) * parents["parent_best_belief"],
            "sightings": np.log1p(links["sightings"]),
        }

    def score(self, links: Records, nodes: Indexes) -> Floats:
        return self._topic.network("link").predict(self.features(links, nodes), len(links))
