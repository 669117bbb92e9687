"""The topic, and how near a page's own words are to it."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from xxhash import xxh32_intdigest

from salticid.crawlers.topic.records import PAGE, VERSION, WORD_MATCHES, Records
from salticid.crawlers.topic.wording import BODY_CHARACTERS, LEAD_CHARACTERS, LEAD_TOKENS, Wording
from salticid.ml.encoder import Encoder
from salticid.ml.network import FeatureColumns, NeuralNetwork, load_networks
from salticid.ml.url_features import url_features
from salticid.ml.vectors import Floats, from_bytes, to_bytes, unit

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
_LONGEST_TITLE = 200
_GLANCE_CHARACTERS = 1200
_PLACE = ("is_index", "inside", "inside_relevant")
_SHORT_TOKENS = 100
_FEWEST_TOKENS = 50
# The networks learned among a focused crawl's near misses. A lone page has fewer such rivals.
_LONE_ODDS = 2
_COLD = 0.08
_LIST_WORDS = "list index directory catalog category browse members people links"


class Traits(NamedTuple):
    """What pages say for their links, even when they are not relevant themselves."""

    warmth: Floats
    """How near the text is to the topic."""
    billing: Floats
    """How near the title is, or the link that led there: high for a list of what is wanted."""


class Topic:
    """The user's words and examples. Nothing that is crawled changes it, so it cannot drift."""

    def __init__(self, words: str, encoder: Encoder) -> None:
        self.encoder = encoder
        self.stamp = xxh32_intdigest(words.casefold().encode(errors="replace"))
        self.wording = Wording(words, encoder)
        self.vector = self.wording.vector
        self.example_share = 0.0
        """How much of `vector` comes from examples, which are nearer to pages than words are."""
        self.lists: Floats = encoder.table.encode([_LIST_WORDS])[0]
        """What links to lists of other pages are called, whatever the topic."""

    def sharpen(self, examples: Floats, counterexamples: Floats) -> None:
        """Move from the words toward these pages, and away from those."""
        worded = self.wording.vector
        self.vector, self.example_share = worded, 0.0
        if len(examples):
            weight = len(examples) / (len(examples) + 2)
            self.vector = unit(worded + weight * unit(examples.sum(axis=0)))
            self.example_share = weight / (weight + float(worded.any()))
        if len(counterexamples) and self.vector.any():
            # Only what sets them apart from the topic counts against a page.
            apart = counterexamples - np.outer(counterexamples @ self.vector, self.vector)
            self.vector = unit(self.vector - 0.5 * apart.sum(axis=0) / (len(apart) + 1))

    def read(self, url: str, title: str, text: str, refine: bool, skim: bool = False) -> Records:
        """A page's record.

        With `refine`, the sentence model reads its first lines. With `skim`, a page that starts
        far from the topic is read no further.
        """
        table = self.encoder.table
        title = title[:_LONGEST_TITLE] or url_features(url).words
        text = text[:BODY_CHARACTERS]
        title_tokens = table.tokenize(title)
        cut = text.find(" ", _GLANCE_CHARACTERS) if skim else -1
        glance, rest = (text[:cut], text[cut:]) if cut > 0 else (text, "")
        words = table.look_up(title_tokens + table.tokenize(glance))
        if rest and unit(_sum(words)) @ self.vector > _COLD:
            words = np.concatenate([words, table.look_up(table.tokenize(rest))])
        else:
            text = glance
        in_title = len(title_tokens)
        parts = (words[:in_title], words[: in_title + LEAD_TOKENS], words)
        vectors = unit(np.array([_sum(part) for part in parts]))
        if refine:
            lead = f"{title}. {text.removeprefix(title)[:LEAD_CHARACTERS]}"
            vectors[1] = self.encoder.encode([lead], LEAD_TOKENS)[0]

        page = np.zeros(1, PAGE)
        page["version"], page["topic"], page["refined"] = VERSION, self.stamp, refine
        page["title"], page["lead"], page["body"] = to_bytes(vectors)
        page["brevity"] = _SHORT_TOKENS / (_SHORT_TOKENS + max(len(words), _FEWEST_TOKENS))
        if not self.wording.is_empty:
            matches = self.wording.meant(words, in_title) | self.wording.spelled(title, text)
            for name, value in matches.items():
                page[name] = value
        return page

    def features(self, pages: Records) -> FeatureColumns:
        """What the pages' own words say."""
        return {
            **{name: pages[name] for name in (*WORD_MATCHES, "brevity", "refined")},
            **{part: from_bytes(pages[part]) @ self.vector for part in ("title", "lead", "body")},
            "examples": self.example_share,
            "wordless": self.wording.is_empty,
        }

    def home_page_features(self, links: Records) -> FeatureColumns:
        """A home page tends to head its folder, and what lies inside is part of it."""
        wanted = self.wording.wants_home_pages
        return {f"home_{name}": wanted * links[name] for name in _PLACE}

    def traits(self, pages: Records, vectors: Floats) -> Traits:
        title = from_bytes(pages["title"]) @ self.vector
        name = from_bytes(pages["link"]["name"]) @ self.vector
        return Traits(vectors @ self.vector, np.maximum(title, name))

    def network(self, task: str) -> NeuralNetwork:
        """`alone` judges a page by its words, `together` by its neighbours; `link` ranks links."""
        return load_networks(WEIGHTS_FILE, np.tanh)[f"{task}_{self.wording.kind}"]

    def relevance(self, pages: Records) -> Floats:
        """The chance that each page is on the topic, by its own words alone."""
        return self.network("alone").predict(self.features(pages), len(pages))


def page_vectors(pages: Records) -> Floats:
    """One vector for each page, to compare pages with one another."""
    return unit(from_bytes(pages["body"]) + 0.5 * from_bytes(pages["lead"]))


def page_relevance(words: str, encoder: Encoder, url: str, title: str, text: str) -> float:
    """The chance that a lone page is on the topic."""
    topic = _topic(words, encoder)
    chance = float(topic.relevance(topic.read(url, title, text, encoder.has_model))[0])
    return _LONE_ODDS * chance / (_LONE_ODDS * chance + 1 - chance)


@lru_cache(maxsize=32)
def _topic(words: str, encoder: Encoder) -> Topic:
    return Topic(words, encoder)


def _sum(words: Floats) -> Floats:
    # Several times faster than `sum(axis=0)`.
    return np.ones(len(words), np.float32) @ words
