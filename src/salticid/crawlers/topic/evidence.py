"""Build and update the LINK record that each queued link carries as its evidence."""

from collections.abc import Sequence

import numpy as np

from salticid.core.crawl import Candidate
from salticid.core.page import Link
from salticid.crawlers.topic.records import LINK, VERSION, Records
from salticid.crawlers.topic.topic import Topic
from salticid.ml.sentences import PIECES
from salticid.ml.url_features import folder_of, url_features
from salticid.ml.vectors import Floats, from_bytes, to_bytes, unit

_NAME_TOKENS = 12
_LONGEST_TEXT = 200
_DEEPEST = 8
# The first whole word of the vocabulary. Signs and single letters come before it.
_FIRST_WORD = 1996
_BLANK = bytes(LINK.itemsize)
_PACKED = np.dtype((np.void, LINK.itemsize))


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
