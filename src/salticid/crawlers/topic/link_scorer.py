"""Estimate the probability that a link is worth fetching, from the LINK record that it carries."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from salticid.core.crawl import Candidate
from salticid.core.page import Link
from salticid.crawlers.topic.page_classifier import (
    PageClassifier,
    ParentStatistics,
    RecentYield,
    Ridge,
    SimilarPages,
    UrlGroupYield,
)
from salticid.crawlers.topic.records import LINK, VERSION, Indexes, Records
from salticid.crawlers.topic.topic import Topic
from salticid.crawlers.topic.wording import TopicWords
from salticid.ml.network import FeatureColumns, logit, sigmoid
from salticid.ml.url_features import url_features
from salticid.ml.vectors import Floats, from_bytes, to_bytes, unit
from salticid.ml.words import OTHER, PIECES, word_table

_NAME_TOKENS = 12
_LONGEST_TEXT = 200
_DEEPEST = 8
# The first whole word of the vocabulary. Signs and single letters come before it.
_FIRST_WORD = 1996
_BLANK = bytes(LINK.itemsize)
_PACKED = np.dtype((np.void, LINK.itemsize))
_LINK_FEATURES = (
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
_EXPLORING = 0.3
_STUCK = 0.15
"""The crawl explores unless three of its latest pages are this relevant."""
_DEPTH_DECAY = 0.7
_LEAST_LIST = 0.3
_LEAST_NOVELTY = 0.3
# Where diffusion leads, the network only decides among links that it finds alike. In logits.
_DIFFUSION_SLOPE, _DIFFUSION_BIAS, _NETWORK_SLOPE = 4, -2, 0.03


class LinkScorer:
    """Fits simple estimates to the pages classified so far. A trained network combines them."""

    def __init__(self, topic: Topic, classifier: PageClassifier, node_count: int) -> None:
        self._topic = topic
        self.diffusion, self._diffusion_share = classifier.diffusion, classifier.diffusion_share
        relevances, links = classifier.relevances, classifier.pages["link"]
        names, vectors = from_bytes(links["name"]), classifier.vectors
        self.parents = ParentStatistics(
            classifier.edges, classifier.nodes, node_count, relevances, classifier.similarity
        )
        self._groups = UrlGroupYield(links["groups"], relevances)
        self._recent = RecentYield(links["groups"], relevances)
        self._similar_pages = SimilarPages(vectors, relevances, _SIMILAR_PAGES)

        # A page that led to relevant ones shares their credit, so that links like its own rise.
        _, found = self.parents.children(*classifier.edges, len(relevances))
        worth = np.maximum(relevances, 0.5 * found / (found + 5))
        trust = classifier.weights * relevances**2
        self.expanded_topic = unit(trust @ vectors / (trust.sum() + 3) + 0.7 * topic.vector)
        """The topic, drawn toward the relevant pages found so far."""
        self._directions = {
            "name": topic.vector,
            "name_list": topic.lists,
            "name_aim": self.expanded_topic,
            "name_centre": trust @ names / (trust.sum() + 3),
            "name_ridge": Ridge(names, worth, classifier.weights, penalty=2.0).direction,
            "page_ridge": Ridge(vectors, relevances, classifier.weights, penalty=1.0).direction,
        }
        best = np.flatnonzero(relevances > 0.5)[-_EXEMPLARS:]
        self._probes = np.vstack([*self._directions.values(), names[best]])
        recent = np.sort(relevances[-_RECENT:])[-3] if len(relevances) >= _RECENT else 1
        self._exploring = np.float32(_EXPLORING * max(0, 1 - recent / _STUCK))
        self._progress = {
            "mass": np.log1p(trust.sum()),
            "mean_belief": relevances.sum() / (len(relevances) + 3),
            "recent_belief": relevances[-_RECENT:].sum() / (len(relevances[-_RECENT:]) + 3),
            "examples": topic.example_share,
            **classifier.site_features,
        }

    def features(self, links: Records, nodes: Indexes) -> FeatureColumns:
        names = from_bytes(links["name"])
        similarities = self._probes @ names.T
        parents = self.parents.features(nodes)
        return {
            **{name: links[name] for name in _LINK_FEATURES},
            **dict(zip(self._directions, similarities, strict=False)),
            **self._similar_pages.features(names),
            **parents,
            **self._groups.features(links["groups"]),
            **self._recent.features(links["groups"]),
            "name_contrast": self._topic.contrast(names),
            **self._progress,
            "name_alike": similarities[len(self._directions) :].max(axis=0, initial=0),
            # Near the topic, rare names are its members. Far from it, broad ones lead there.
            "rarity": (links["rarity"] - _USUAL_RARITY) * parents["parent_best_belief"],
            "sightings": np.log1p(links["sightings"]),
        }

    def score(self, links: Records, nodes: Indexes) -> Floats:
        features = self.features(links, nodes)
        scores = self._topic.predict("link", features, len(links))
        if self.diffusion:
            own, prospects = logit(scores), self.diffusion.prospects(nodes)
            led = _DIFFUSION_SLOPE * prospects + _DIFFUSION_BIAS + _NETWORK_SLOPE * own
            scores = sigmoid(own + self._diffusion_share * (led - own))
        if not self._exploring:
            return scores
        return scores + (1 - scores) * self._exploring * _promise(features)


def _promise(features: FeatureColumns) -> Floats:
    """From 0 to 1, whatever the topic: near the start, like a list, and unlike what was fetched."""
    nearness = _DEPTH_DECAY ** features["depth"].astype(np.float32)
    as_list = np.interp(features["name_list"], (0.1, 0.5), (_LEAST_LIST, 1))
    novelty = np.interp(features["like_support"], (-3, 1), (1, _LEAST_NOVELTY))
    promise: Floats = (nearness * as_list * novelty).astype(np.float32)
    return promise


def load_evidence(
    topic: Topic, candidates: Sequence[Candidate], wording: TopicWords | None = None
) -> Records:
    """The candidates' records. Those without one for this topic get one from URL and anchor.

    `wording` is for the language of the page that links to them, if that is known.
    """
    stored = (c.evidence if len(c.evidence) == LINK.itemsize else _BLANK for c in candidates)
    links = np.frombuffer(bytearray().join(stored), LINK)
    stale = np.flatnonzero((links["version"] != VERSION) | (links["topic"] != topic.stamp))
    if len(stale):
        newcomers = [candidates[row] for row in stale.tolist()]
        links[stale] = fresh = _first_evidence(topic, newcomers, wording or topic.wording)
        save_evidence(fresh, newcomers)
    return links


def save_evidence(links: Records, candidates: Sequence[Candidate]) -> None:
    for candidate, packed in zip(candidates, links.view(_PACKED).tolist(), strict=True):
        candidate.evidence = packed


def _first_evidence(topic: Topic, candidates: Sequence[Candidate], wording: TopicWords) -> Records:
    table = wording.encoder.table
    addresses = [url_features(candidate.url) for candidate in candidates]
    names = [_name(c.anchor, a.words) for c, a in zip(candidates, addresses, strict=True)]
    links = np.zeros(len(candidates), LINK)
    links["version"], links["topic"] = VERSION, topic.stamp
    paths = list({address.path_words for address in addresses})
    tokens = [table.tokenize(text) for text in names + paths]
    vectors = table.encode_tokens(tokens)
    by_path = dict(zip(paths, (vectors[len(names) :] @ topic.vector).tolist(), strict=True))
    links["name"] = to_bytes(vectors[: len(names)])
    links["is_foreign"] = is_foreign = table is not word_table()
    links["rarity"] = _USUAL_RARITY if is_foreign else _rarity(tokens[: len(names)])
    links["path"] = [by_path[address.path_words] for address in addresses]
    links["named"] = [wording.named_in(name) for name in names]
    links["groups"] = [address.groups for address in addresses]
    links["depth"] = [min(candidate.depth, _DEEPEST) for candidate in candidates]
    links["in_main"] = 1
    return links


def _rarity(names: Sequence[Sequence[int]]) -> Floats:
    """The rarity of each name's rarest word. The vocabulary is in order of frequency."""
    ranks = np.array([max(tokens, default=0) for tokens in names], np.float32)
    rarity: Floats = np.log(ranks.clip(_FIRST_WORD, PIECES) / _FIRST_WORD)
    return rarity


def _name(anchor: str, url_words: str) -> str:
    """The anchor, with the words of the URL that it lacks."""
    anchor = anchor[:_LONGEST_TEXT]
    folded = anchor.lower()
    if folded in url_words:
        return url_words
    return " ".join([anchor, *(word for word in url_words.split() if word not in folded)])


def add_occurrences(
    topic: Topic,
    links: Records,
    seen: Sequence[Link],
    wording: TopicWords,
    relevance: float,
    expanded_topic: Floats,
) -> None:
    """Add one page's anchors, contexts and headings to the records of its links."""
    headings = list({link.heading for link in seen})
    texts = [*(link.text for link in seen), *(link.context for link in seen), *headings]
    vectors = wording.encoder.table.encode([text[:_LONGEST_TEXT] for text in texts])
    count = len(seen)
    anchors, contexts = vectors[:count], vectors[count : 2 * count] @ expanded_topic
    by_heading = dict(zip(headings, (vectors[2 * count :] @ topic.vector).tolist(), strict=True))

    links["sightings"] += 1
    share = 1 / links["sightings"]
    links["name"] = to_bytes(unit(from_bytes(links["name"]) + 0.5 * share[:, None] * anchors))
    means = {
        "context": contexts,
        "heading": [by_heading[link.heading] for link in seen],
        "in_main": [link.in_main for link in seen],
    }
    for field, values in means.items():
        links[field] += share * (values - links[field])
    bests: dict[str, Floats | float] = {
        "best_anchor": anchors @ expanded_topic,
        "best_context": contexts,
        "best_parent": relevance,
    }
    for field, best in bests.items():
        links[field] = np.maximum(links[field], best)


def refine_names(topic: Topic, links: Records, candidates: Sequence[Candidate]) -> None:
    """Embed the links' names with the sentence model, which knows phrases and more words."""
    names = [_name(c.anchor, url_features(c.url).words) for c in candidates]
    for language, rows in (("en", links["is_foreign"] == 0), (OTHER, links["is_foreign"] != 0)):
        if rows.any() and (encoder := topic.wording_for(language).encoder).has_model:
            refined = encoder.encode(list(compress(names, rows)), _NAME_TOKENS)
            links["name"][rows] = to_bytes(unit(refined + 0.5 * from_bytes(links["name"][rows])))
            links["refined"][rows] = True
    save_evidence(links, candidates)
