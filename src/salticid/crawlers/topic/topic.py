"""The user's topic, and how similar a page's own text is to it."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from xxhash import xxh32_intdigest

from salticid.crawlers.topic.records import PAGE, VERSION, WORD_MATCHES, Records
from salticid.crawlers.topic.wording import (
    BODY_CHARACTERS,
    LEAD_CHARACTERS,
    LEAD_TOKENS,
    TopicWords,
)
from salticid.ml.encoder import Encoder, EncoderFor, encoder_at_hand
from salticid.ml.network import FeatureColumns, load_networks
from salticid.ml.url_features import url_features
from salticid.ml.vectors import Floats, from_bytes, to_bytes, unit
from salticid.ml.words import DIMENSIONS, OTHER, is_english, language_or_script, word_table

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
_LONGEST_TITLE = 200
_SKIM_CHARACTERS = 1200
_SHORT_TOKENS = 100
_FEWEST_TOKENS = 50
# The networks were trained among a focused crawl's near misses, so they underrate a lone page.
_LONE_ODDS = 2
_PRIOR_PAGES = 2
_FEW_LINKS, _MANY_LINKS = 6, 12
# The networks for few links learned mostly from simulations, so in a verdict the others keep a say.
_MOST_SPARSE_IN_VERDICTS = 0.7
_MOST_SPARSE_FOR_LINKS = 0.85
_LEAST_SIMILARITY = 0.08
_LIST_WORDS = "list index directory catalog category browse contents overview guide people"


class Readable(Protocol):
    """A page of any kind, as far as a topic reads it."""

    @property
    def url(self) -> str: ...
    @property
    def title(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def language(self) -> str | None: ...


class PageSimilarity(NamedTuple):
    """How similar pages are to the topic. Even an irrelevant page passes this on to its links."""

    text_similarity: Floats
    """How near the text is to the topic."""
    title_similarity: Floats
    """How near the title is, or the link that led there: high for a list of what is wanted."""


class Topic:
    """The user's words and examples. Nothing that is crawled changes them, so it cannot drift."""

    def __init__(self, words: str, encoder_for: EncoderFor, language: str | None = None) -> None:
        self.stamp = xxh32_intdigest(words.casefold().encode(errors="replace"))
        self._words = words
        self._encoder_for = encoder_for
        self._wordings: dict[Encoder, TopicWords] = {}
        self.wording = self.wording_for(language)
        """For the language of most pages."""
        self.vector = self.wording.vector
        self.background: Floats = np.zeros(DIMENSIONS, np.float32)
        """What the pages that are far from the topic have in common."""
        self.sparseness = 0.0
        """0 where a page links to whatever it mentions, and 1 where its few links say much."""
        self.example_share = 0.0
        """How much of `vector` comes from examples, which are nearer to pages than words are."""
        self.lists: Floats = word_table().encode([_LIST_WORDS])[0]
        """A vector for the anchors of links to lists, whatever the topic."""

    def wording_for(self, language: str | None) -> TopicWords:
        encoder = self._encoder_for(language)
        if encoder not in self._wordings:
            self._wordings[encoder] = TopicWords(self._words, encoder, self._encoder_for)
        return self._wordings[encoder]

    def learn_site(self, pages: Records, vectors: Floats, for_verdicts: bool) -> None:
        """On a site about one thing, the topic is what sets some of its pages apart."""
        if len(pages):
            links = np.median(pages["main_links"])
            most = _MOST_SPARSE_IN_VERDICTS if for_verdicts else 1
            self.sparseness = float(np.interp(links, (_FEW_LINKS, _MANY_LINKS), (most, 0)))
        further = np.argsort(vectors @ self.vector)[: len(vectors) // 2]
        self.background = vectors[further].sum(axis=0) / np.float32(len(further) + _PRIOR_PAGES)

    def contrast(self, vectors: Floats) -> Floats:
        """Each vector's similarity to the topic, with the background taken out of both."""
        shared = self.background * (self.background @ self.vector)
        shared /= self.background @ self.background + 0.1
        return unit(vectors - self.background) @ unit(self.vector - shared)

    def apply_examples(self, examples: Floats, counterexamples: Floats) -> None:
        """Move the topic's vector toward the examples, and away from the counterexamples."""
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

    def read(
        self, page: Readable, wording: TopicWords, refine: bool, skim: bool = False
    ) -> Records:
        """A page's PAGE record.

        With `refine`, the sentence model reads the first lines. With `skim`, a page that starts
        far from the topic is read no further.
        """
        table = wording.encoder.table
        title = page.title[:_LONGEST_TITLE] or url_features(page.url).words
        text = page.text[:BODY_CHARACTERS]
        title_tokens = table.tokenize(title)
        cut = text.find(" ", _SKIM_CHARACTERS) if skim else -1
        opening, rest = (text[:cut], text[cut:]) if cut > 0 else (text, "")
        words = table.look_up(title_tokens + table.tokenize(opening))
        if rest and unit(_sum(words)) @ self.vector > _LEAST_SIMILARITY:
            words = np.concatenate([words, table.look_up(table.tokenize(rest))])
        else:
            text = opening
        in_title = len(title_tokens)
        parts = (words[:in_title], words[: in_title + LEAD_TOKENS], words)
        vectors = unit(np.array([_sum(part) for part in parts]))
        if refine:
            lead = f"{title}. {text.removeprefix(title)[:LEAD_CHARACTERS]}"
            vectors[1] = wording.encoder.encode([lead], LEAD_TOKENS)[0]

        record = np.zeros(1, PAGE)
        record["version"], record["topic"], record["refined"] = VERSION, self.stamp, refine
        record["title"], record["lead"], record["body"] = to_bytes(vectors)
        record["is_foreign"] = table is not word_table()
        record["brevity"] = _SHORT_TOKENS / (_SHORT_TOKENS + max(len(words), _FEWEST_TOKENS))
        if not wording.is_empty:
            matches = wording.semantic_matches(words, in_title)
            matches |= wording.literal_matches(title, text)
            for name, value in matches.items():
                record[name] = value
        return record

    def features(self, pages: Records) -> FeatureColumns:
        """The features that come from the pages' own text."""
        return {
            **{name: pages[name] for name in (*WORD_MATCHES, "brevity", "refined")},
            **{part: from_bytes(pages[part]) @ self.vector for part in ("title", "lead", "body")},
            "contrast": self.contrast(page_vectors(pages)),
            "examples": self.example_share,
            "wordless": self.wording.is_empty,
        }

    def similarity(self, pages: Records, vectors: Floats) -> PageSimilarity:
        title = from_bytes(pages["title"]) @ self.vector
        name = from_bytes(pages["link"]["name"]) @ self.vector
        return PageSimilarity(vectors @ self.vector, np.maximum(title, name))

    def predict(self, task: str, features: FeatureColumns, rows: int) -> Floats:
        """`alone` judges a page by its words, `together` by its neighbours; `link` ranks links."""
        networks = load_networks(WEIGHTS_FILE, np.tanh)
        # A link that is plainly named for the topic is worth a request on any site.
        sparse = self.sparseness * (_MOST_SPARSE_FOR_LINKS if task == "link" else 1)
        probabilities = np.zeros(rows, np.float32)
        for kind, share in (("dense", 1 - sparse), ("sparse", sparse)):
            if share:
                probabilities += share * networks[f"{task}_{kind}"].predict(features, rows)
        return probabilities

    def relevance(self, pages: Records) -> Floats:
        """The probability that each page is on the topic, by its own text alone."""
        return self.predict("alone", self.features(pages), len(pages))


def page_vectors(pages: Records) -> Floats:
    """One vector for each page, to compare pages with one another."""
    return unit(from_bytes(pages["body"]) + 0.5 * from_bytes(pages["lead"]))


def page_relevance(words: str, page: Readable) -> float:
    """The probability that a page is on the topic, outside any crawl."""
    topic = lone_topic(words, language_or_script(page.language, page.text))
    record = topic.read(page, topic.wording, topic.wording.encoder.has_model)
    chance = float(topic.relevance(record)[0])
    return _LONE_ODDS * chance / (_LONE_ODDS * chance + 1 - chance)


def lone_topic(words: str, language: str | None) -> Topic:
    """The topic for texts of one language, with nothing learned from a crawl."""
    return _lone_topic(words, "en" if is_english(language) else OTHER, encoder_at_hand(language))


@lru_cache(maxsize=32)
def _lone_topic(words: str, language: str, _: Encoder) -> Topic:
    return Topic(words, encoder_at_hand, language)


def _sum(words: Floats) -> Floats:
    # Several times faster than `sum(axis=0)`.
    return np.ones(len(words), np.float32) @ words
