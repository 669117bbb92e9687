"""The chance that a link is worth fetching."""

import numpy as np

from salticid.crawlers.topic.judge import Judge
from salticid.crawlers.topic.memory import Indexes
from salticid.crawlers.topic.neighbours import LikePages, Parents, RecentYield, Ridge, UrlGroups
from salticid.crawlers.topic.records import Records
from salticid.crawlers.topic.topic import Topic
from salticid.ml.network import FeatureColumns
from salticid.ml.vectors import Floats, from_bytes, unit

_FACTS = (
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
_LIKE_PAGES = 64
_RECENT = 30
_USUAL_RARITY = 1.5


class Ranker:
    """Fits simple estimates to this crawl's verdicts; a trained network weighs them."""

    def __init__(self, topic: Topic, judge: Judge, node_count: int) -> None:
        self._topic = topic
        beliefs, links = judge.beliefs, judge.pages["link"]
        names = from_bytes(links["name"])
        self.parents = Parents(judge.edges, judge.nodes, node_count, beliefs, judge.traits)
        self._groups = UrlGroups(links["groups"], beliefs)
        self._recent = RecentYield(links["groups"], beliefs)
        self._like_pages = LikePages(judge.vectors, beliefs, _LIKE_PAGES)

        # A page that led to relevant ones shares their credit, so that links like its own rise.
        _, found = self.parents.children(*judge.edges, len(beliefs))
        worth = np.maximum(beliefs, 0.5 * found / (found + 5))
        trust = judge.weights * beliefs**2
        self.aim = unit(trust @ judge.vectors / (trust.sum() + 3) + 0.7 * topic.vector)
        """The topic, drawn toward the relevant pages found so far."""
        self._directions = {
            "name": topic.vector,
            "name_list": topic.lists,
            "name_aim": self.aim,
            "name_centre": trust @ names / (trust.sum() + 3),
            "name_ridge": Ridge(names, worth, judge.weights, penalty=2.0).direction,
            "page_ridge": Ridge(judge.vectors, beliefs, judge.weights, penalty=1.0).direction,
        }
        best = np.flatnonzero(beliefs > 0.5)[-_EXEMPLARS:]
        self._probes = np.vstack([*self._directions.values(), names[best]])
        self._progress = {
            "mass": np.log1p(trust.sum()),
            "mean_belief": beliefs.sum() / (len(beliefs) + 3),
            "recent_belief": beliefs[-_RECENT:].sum() / (len(beliefs[-_RECENT:]) + 3),
            "examples": topic.example_share,
            "home": topic.wording.wants_home_pages,
        }

    def features(self, links: Records, nodes: Indexes) -> FeatureColumns:
        names = from_bytes(links["name"])
        nearness = self._probes @ names.T
        parents = self.parents.features(nodes)
        return {
            **{name: links[name] for name in _FACTS},
            **dict(zip(self._directions, nearness, strict=False)),
            **self._like_pages.features(names),
            **parents,
            **self._groups.features(links["groups"]),
            **self._recent.features(links["groups"]),
            **self._topic.home_page_features(links),
            **self._progress,
            "name_alike": nearness[len(self._directions) :].max(axis=0, initial=0),
            # Near the topic, rare names are its members. Far from it, broad ones lead there.
            "rarity": (links["rarity"] - _USUAL_RARITY) * parents["parent_best_belief"],
            "sightings": np.log1p(links["sightings"]),
        }

    def score(self, links: Records, nodes: Indexes) -> Floats:
        return self._topic.network("link").predict(self.features(links, nodes), len(links))
