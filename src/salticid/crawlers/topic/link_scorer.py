"""Estimate the probability that a link is worth fetching, from the LINK record that it carries."""

from collections.abc import Sequence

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
from salticid.ml.network import FeatureColumns
from salticid.ml.url_features import folder_of, url_features
from salticid.ml.vectors import Floats, from_bytes, to_bytes, unit
from salticid.ml.words import PIECES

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


class LinkScorer:
    """Fits simple estimates to the pages classified so far. A trained network combines them."""

    def __init__(self, topic: Topic, classifier: PageClassifier, node_count: int) -> None:
        self._topic = topic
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
            **{name: links[name] for name in _LINK_FEATURES},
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


def load_evidence(topic: Topic, candidates: Sequence[Candidate]) -> Records:
    """The candidates' records. Those without one for this topic get one from URL and anchor."""
    stored = (c.evidence if len(c.evidence) == LINK.itemsize else _BLANK for c in candidates)
    links = np.frombuffer(bytearray().join(stored), LINK)
    stale = np.flatnonzero((links["version"] != VERSION) | (links["topic"] != topic.stamp))
    if len(stale):
        newcomers = [candidates[row] for row in stale.tolist()]
        links[stale] = fresh = _first_evidence(topic, newcomers)
        save_evidence(fresh, newcomers)
    return links


def save_evidence(links: Records, candidates: Sequence[Candidate]) -> None:
    for candidate, packed in zip(candidates, links.view(_PACKED).tolist(), strict=True):
        candidate.evidence = packed


def _first_evidence(topic: Topic, candidates: Sequence[Candidate]) -> Records:
    addresses = [url_features(candidate.url) for candidate in candidates]
    names = [_name(c.anchor, a.words) for c, a in zip(candidates, addresses, strict=True)]
    links = np.zeros(len(candidates), LINK)
    links["version"], links["topic"] = VERSION, topic.stamp
    paths = list({address.path_words for address in addresses})
    tokens = [topic.encoder.table.tokenize(text) for text in names + paths]
    vectors = topic.encoder.table.encode_tokens(tokens)
    by_path = dict(zip(paths, (vectors[len(names) :] @ topic.vector).tolist(), strict=True))
    links["name"] = to_bytes(vectors[: len(names)])
    links["rarity"] = _rarity(tokens[: len(names)])
    links["path"] = [by_path[address.path_words] for address in addresses]
    links["named"] = [topic.wording.named_in(name) for name in names]
    for field in ("groups", "is_index"):
        links[field] = [getattr(address, field) for address in addresses]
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
    url: str,
    relevance: float,
    expanded_topic: Floats,
) -> None:
    """Add one page's anchors, contexts and headings to the records of its links."""
    headings = list({link.heading for link in seen})
    texts = [*(link.text for link in seen), *(link.context for link in seen), *headings]
    vectors = topic.encoder.table.encode([text[:_LONGEST_TEXT] for text in texts])
    count = len(seen)
    anchors, contexts = vectors[:count], vectors[count : 2 * count] @ expanded_topic
    by_heading = dict(zip(headings, (vectors[2 * count :] @ topic.vector).tolist(), strict=True))
    folder = folder_of(url)
    inside = np.array([link.url.startswith(folder) for link in seen], np.float32)

    links["sightings"] += 1
    share = 1 / links["sightings"]
    links["name"] = to_bytes(unit(from_bytes(links["name"]) + 0.5 * share[:, None] * anchors))
    means = {
        "context": contexts,
        "heading": [by_heading[link.heading] for link in seen],
        "inside": inside,
        "in_main": [link.in_main for link in seen],
    }
    for field, values in means.items():
        links[field] += share * (values - links[field])
    bests: dict[str, Floats | float] = {
        "best_anchor": anchors @ expanded_topic,
        "best_context": contexts,
        "best_parent": relevance,
        "inside_relevant": inside * relevance,
    }
    for field, best in bests.items():
        links[field] = np.maximum(links[field], best)


def refine_names(topic: Topic, links: Records, candidates: Sequence[Candidate]) -> None:
    """Embed the links' names with the sentence model, which knows phrases and more words."""
    names = [_name(c.anchor, url_features(c.url).words) for c in candidates]
    refined = topic.encoder.encode(names, _NAME_TOKENS)
    links["name"] = to_bytes(unit(refined + 0.5 * from_bytes(links["name"])))
    links["refined"] = True
    save_evidence(links, candidates)
