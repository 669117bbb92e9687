"""The user's topic, and how similar a page's own text is to it."""

import math
import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from xxhash import xxh32_intdigest

from salticid.core.text import UNSPACED
from salticid.crawlers.topic.records import PAGE, VERSION, WORD_MATCHES, Records
from salticid.ml.encoder import Encoder
from salticid.ml.network import FeatureColumns, NeuralNetwork, load_networks
from salticid.ml.url_features import url_features
from salticid.ml.vectors import Floats, from_bytes, to_bytes, unit
from salticid.ml.words import SPACED

_LEAD_TOKENS = 56
_LEAD_CHARACTERS = 400
_BODY_CHARACTERS = 6000

_MOST_WORDS = 24
# A bare word sits apart from running text in the model's space; a phrase around it closes the gap.
_PHRASES = ("{}", "An article about {}.", "a kind of {}", "Category: {}")
_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|[{SPACED}]+|[^\W_{UNSPACED}]+")
_ENDING = re.compile(rf"(?<=\w{{4}})(?:ies|es|s|y|e|ing|[{SPACED}])$")
# "Bakery home pages" is about bakeries: the rest says in what form they are wanted.
_HOME_PAGES = re.compile(r"\b(?:home[ -]?pages|web ?sites)\b|\b(?:home[ -]?page|web ?site)$", re.I)
_PAGE_FORM = re.compile(
    rf"{_HOME_PAGES.pattern}|\b(?:web ?)?pages\b(?: about\b| on\b)?|^articles (?:about|on)\b", re.I
)
WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
_LONGEST_TITLE = 200
_SKIM_CHARACTERS = 1200
_HOME_PAGE_FIELDS = ("is_index", "inside", "inside_relevant")
_SHORT_TOKENS = 100
_FEWEST_TOKENS = 50
# The networks were trained among a focused crawl's near misses, so they underrate a lone page.
_LONE_ODDS = 2
_LEAST_SIMILARITY = 0.08
_LIST_WORDS = "list index directory catalog category browse members people links"


class PageSimilarity(NamedTuple):
    """How similar pages are to the topic. Even an irrelevant page passes this on to its links."""

    text_similarity: Floats
    """How near the text is to the topic."""
    title_similarity: Floats
    """How near the title is, or the link that led there: high for a list of what is wanted."""


class Topic:
    """The user's words and examples. Nothing that is crawled changes them, so it cannot drift."""

    def __init__(self, words: str, encoder: Encoder) -> None:
        self.encoder = encoder
        self.stamp = xxh32_intdigest(words.casefold().encode(errors="replace"))
        self.wording = TopicWords(words, encoder)
        self.vector = self.wording.vector
        self.example_share = 0.0
        """How much of `vector` comes from examples, which are nearer to pages than words are."""
        self.lists: Floats = encoder.table.encode([_LIST_WORDS])[0]
        """A vector for the anchors of links to lists, whatever the topic."""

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

    def read(self, url: str, title: str, text: str, refine: bool, skim: bool = False) -> Records:
        """A page's PAGE record.

        With `refine`, the sentence model reads the first lines. With `skim`, a page that starts
        far from the topic is read no further.
        """
        table = self.encoder.table
        title = title[:_LONGEST_TITLE] or url_features(url).words
        text = text[:_BODY_CHARACTERS]
        title_tokens = table.tokenize(title)
        cut = text.find(" ", _SKIM_CHARACTERS) if skim else -1
        opening, rest = (text[:cut], text[cut:]) if cut > 0 else (text, "")
        words = table.look_up(title_tokens + table.tokenize(opening))
        if rest and unit(_sum(words)) @ self.vector > _LEAST_SIMILARITY:
            words = np.concatenate([words, table.look_up(table.tokenize(rest))])
        else:
            text = opening
        in_title = len(title_tokens)
        parts = (words[:in_title], words[: in_title + _LEAD_TOKENS], words)
        vectors = unit(np.array([_sum(part) for part in parts]))
        if refine:
            lead = f"{title}. {text.removeprefix(title)[:_LEAD_CHARACTERS]}"
            vectors[1] = self.encoder.encode([lead], _LEAD_TOKENS)[0]

        page = np.zeros(1, PAGE)
        page["version"], page["topic"], page["refined"] = VERSION, self.stamp, refine
        page["title"], page["lead"], page["body"] = to_bytes(vectors)
        page["brevity"] = _SHORT_TOKENS / (_SHORT_TOKENS + max(len(words), _FEWEST_TOKENS))
        if not self.wording.is_empty:
            matches = self.wording.semantic_matches(words, in_title)
            matches |= self.wording.literal_matches(title, text)
            for name, value in matches.items():
                page[name] = value
        return page

    def features(self, pages: Records) -> FeatureColumns:
        """The features that come from the pages' own text."""
        return {
            **{name: pages[name] for name in (*WORD_MATCHES, "brevity", "refined")},
            **{part: from_bytes(pages[part]) @ self.vector for part in ("title", "lead", "body")},
            "examples": self.example_share,
            "wordless": self.wording.is_empty,
        }

    def home_page_features(self, links: Records) -> FeatureColumns:
        """Signs of a home page: it tends to be its folder's index, with its parts inside."""
        wanted = self.wording.wants_home_pages
        return {f"home_{name}": wanted * links[name] for name in _HOME_PAGE_FIELDS}

    def similarity(self, pages: Records, vectors: Floats) -> PageSimilarity:
        title = from_bytes(pages["title"]) @ self.vector
        name = from_bytes(pages["link"]["name"]) @ self.vector
        return PageSimilarity(vectors @ self.vector, np.maximum(title, name))

    def network(self, task: str) -> NeuralNetwork:
        """`alone` judges a page by its words, `together` by its neighbours; `link` ranks links."""
        return load_networks(WEIGHTS_FILE, np.tanh)[f"{task}_{self.wording.kind}"]

    def relevance(self, pages: Records) -> Floats:
        """The probability that each page is on the topic, by its own text alone."""
        return self.network("alone").predict(self.features(pages), len(pages))


class TopicWords:
    """The words in which the user gave the topic, and how well a text matches each of them."""

    def __init__(self, words: str, encoder: Encoder) -> None:
        self.wants_home_pages = bool(_HOME_PAGES.search(words))
        self.kind = "home" if self.wants_home_pages else "subject"
        subject = _PAGE_FORM.sub("", words).strip()
        words = subject if _WORD.search(subject) else words
        terms = list(dict.fromkeys(_WORD.findall(words.casefold())))[:_MOST_WORDS]
        self.is_empty = not terms
        self.vector = _embed(words, encoder)

        table = encoder.table
        weights = np.array([np.linalg.norm(table.look_up(table.tokenize(t))) for t in terms])
        # A word that the table cannot spell is a rare one.
        weights = np.where(weights > 0, weights, 1).clip(max=1) ** 2
        self._weights: Floats = (weights / weights.sum()).astype(np.float32)
        self._term_vectors = table.encode(terms)
        stems = (_ENDING.sub("", term) for term in terms)
        self._stems = list(zip(stems, self._weights.tolist(), strict=True))

    def named_in(self, text: str) -> float:
        """The weighted share of the topic's words that occur in a text."""
        folded = text.casefold()
        return sum(weight for stem, weight in self._stems if stem in folded)

    def semantic_matches(self, words: Floats, in_title: int) -> dict[str, float]:
        """How near a page's single words come to the topic's, which a sum of them would blur."""
        lengths = np.sqrt(np.einsum("ij,ij->i", words, words)) + 1e-6
        matches = self._term_vectors @ words.T / lengths
        similarities = words @ self.vector / lengths
        in_lead = matches[:, : in_title + _LEAD_TOKENS].max(axis=1, initial=0)
        shares = lengths / (lengths.sum() + 5)
        return {
            "title_match": matches[:, :in_title].max(axis=1, initial=0) ** 2 @ self._weights,
            "lead_match": in_lead**2 @ self._weights,
            "lead_best_match": (in_lead**2 * self._weights).max() / self._weights.max(),
            "body_match": matches.max(axis=1, initial=0) ** 2 @ self._weights,
            "near_words": math.sqrt(shares @ (similarities > 0.25)),
            "nearest_words": math.sqrt(shares @ (similarities > 0.45)),
        }

    def literal_matches(self, title: str, text: str) -> dict[str, float]:
        """Where, and how often, a page uses the topic's own words."""
        folded = text.casefold()
        found = [(stem, weight) for stem, weight in self._stems if stem in folded]
        mentions = sum(weight * folded.count(stem) for stem, weight in found)
        places = (folded.find(stem) for stem, weight in found if weight > 0.1)
        first = min(places, default=_BODY_CHARACTERS)
        return {
            "first_mention": 1 - math.log1p(first / 30) / math.log1p(_BODY_CHARACTERS / 30),
            "title_named": self.named_in(title),
            "lead_named": self.named_in(text[:_LEAD_CHARACTERS]),
            "body_named": sum(weight for _, weight in found),
            "mentions": math.log1p(2000 * mentions / (len(text) + 500)),
        }


def page_vectors(pages: Records) -> Floats:
    """One vector for each page, to compare pages with one another."""
    return unit(from_bytes(pages["body"]) + 0.5 * from_bytes(pages["lead"]))


def page_relevance(words: str, encoder: Encoder, url: str, title: str, text: str) -> float:
    """The probability that a page is on the topic, outside any crawl."""
    topic = _topic(words, encoder)
    chance = float(topic.relevance(topic.read(url, title, text, encoder.has_model))[0])
    return _LONE_ODDS * chance / (_LONE_ODDS * chance + 1 - chance)


_topic = lru_cache(maxsize=32)(Topic)


def _embed(words: str, encoder: Encoder) -> Floats:
    plain: Floats = encoder.table.encode([words])[0]
    if not encoder.has_model or not plain.any() or not encoder.table.can_read(words):
        return plain
    phrased = encoder.encode([phrase.format(words) for phrase in _PHRASES])
    return unit(plain + unit(phrased.sum(axis=0)))


def _sum(words: Floats) -> Floats:
    # Several times faster than `sum(axis=0)`.
    return np.ones(len(words), np.float32) @ words
