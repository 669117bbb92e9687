"""The topic, and how near a page's own words are to it."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from xxhash import xxh32_intdigest

from salticid.learn.addresses import read_address
from salticid.learn.encoder import Encoder
from salticid.learn.network import Features, network
from salticid.learn.records import PAGE, VERSION, WORD_MATCHES, Records
from salticid.learn.vectors import Floats, from_bytes, to_bytes, unit

LEAD_TOKENS = 56
_BODY_CHARACTERS = 6000
_LEAD_CHARACTERS = 400
_MOST_WORDS = 24
# A bare word sits apart from running text in the model's space; a phrase around it closes the gap.
_PHRASES = ("{}", "An article about {}.", "a kind of {}", "Category: {}")
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]{{1,2}}|[^\W_{_UNSPACED}]+")
# "Bakery home pages" is about bakeries: the rest says in what form they are wanted.
_HOME_PAGES = re.compile(r"\b(?:home[ -]?pages|web ?sites)\b|\b(?:home[ -]?page|web ?site)$", re.I)
_MEDIUM = re.compile(
    rf"{_HOME_PAGES.pattern}|\b(?:web ?)?pages\b(?: about\b| on\b)?|^articles (?:about|on)\b", re.I
)
_ENDING = re.compile(r"(?<=\w{4})(?:ies|es|s|y|e|ing)$")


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
        self.stamp = xxh32_intdigest(words.encode(errors="replace"))
        self.wants_home_pages = bool(_HOME_PAGES.search(words))
        subject = _MEDIUM.sub("", words).strip()
        words = subject if _WORD.search(subject) else words
        self._wording = self._embed(words)
        self.vector = self._wording
        self.example_share = 0.0
        """How much of `vector` comes from examples, which are nearer to pages than words are."""

        terms = list(dict.fromkeys(_WORD.findall(words.casefold())))[:_MOST_WORDS]
        table = encoder.table
        weights = np.array([np.linalg.norm(table.look_up(table.tokenize(t))) for t in terms])
        # A word that the table cannot spell is a rare one.
        weights = np.where(weights > 0, weights, 1).clip(max=1) ** 2
        self._weights: Floats = (weights / weights.sum()).astype(np.float32)
        self._term_vectors = table.encode(terms)
        self._stems = [_ENDING.sub("", term) for term in terms]
        self._stem_weights = list(zip(self._stems, self._weights.tolist(), strict=True))

    def _embed(self, words: str) -> Floats:
        plain: Floats = self.encoder.table.encode([words])[0]
        if not (self.encoder.has_model and plain.any()):
            return plain
        phrased = self.encoder.encode([phrase.format(words) for phrase in _PHRASES])
        return unit(plain + unit(phrased.sum(axis=0)))

    def sharpen(self, examples: Floats, counterexamples: Floats) -> None:
        """Move from the words toward these pages, and away from those."""
        self.vector, self.example_share = self._wording, 0.0
        if len(examples):
            weight = len(examples) / (len(examples) + 2)
            self.vector = unit(self._wording + weight * unit(examples.sum(axis=0)))
            self.example_share = weight / (weight + float(self._wording.any()))
        if len(counterexamples):
            # Only what sets them apart from the topic counts against a page.
            apart = counterexamples - np.outer(counterexamples @ self.vector, self.vector)
            self.vector = unit(self.vector - 0.5 * apart.sum(axis=0) / (len(apart) + 1))

    def named_in(self, text: str) -> float:
        """The share of the topic's words that a text spells out, in whatever language."""
        folded = text.casefold()
        return sum(weight for stem, weight in self._stem_weights if stem in folded)

    def read(self, url: str, title: str, text: str, refine: bool) -> Records:
        """A page's record. With `refine`, the sentence model reads its first lines."""
        table = self.encoder.table
        title = title[:200] or read_address(url).words
        text = text[:_BODY_CHARACTERS]
        title_tokens = table.tokenize(title)
        words = table.look_up(title_tokens + table.tokenize(text))
        in_title = len(title_tokens)
        parts = (words[:in_title], words[: in_title + LEAD_TOKENS], words)
        vectors = unit(np.array([np.ones(len(part), np.float32) @ part for part in parts]))
        if refine:
            lead = f"{title}. {text.removeprefix(title)[:_LEAD_CHARACTERS]}"
            vectors[1] = self.encoder.encode([lead], LEAD_TOKENS)[0]

        page = np.zeros(1, PAGE)
        page["version"], page["topic"], page["refined"] = VERSION, self.stamp, refine
        page["title"], page["lead"], page["body"] = to_bytes(vectors)
        page["length"] = math.log1p(len(words))
        if self._stems:
            for name, value in (self._meant(words, in_title) | self._spelled(title, text)).items():
                page[name] = value
        return page

    def _meant(self, words: Floats, in_title: int) -> dict[str, float]:
        """How near single words come to the topic's, which a sum of them all would blur."""
        lengths = np.sqrt(np.einsum("ij,ij->i", words, words)) + 1e-6
        matches = self._term_vectors @ words.T / lengths
        nearness = words @ self._wording / lengths
        in_lead = matches[:, : in_title + LEAD_TOKENS].max(axis=1, initial=0)
        shares = lengths / (lengths.sum() + 5)
        return {
            "title_match": matches[:, :in_title].max(axis=1, initial=0) ** 2 @ self._weights,
            "lead_match": in_lead**2 @ self._weights,
            "lead_best_match": (in_lead**2 * self._weights).max() / self._weights.max(),
            "body_match": matches.max(axis=1, initial=0) ** 2 @ self._weights,
            "near_words": math.sqrt(shares @ (nearness > 0.25)),
            "nearest_words": math.sqrt(shares @ (nearness > 0.45)),
        }

    def _spelled(self, title: str, text: str) -> dict[str, float]:
        folded = text.casefold()
        mentions = sum(weight * folded.count(stem) for stem, weight in self._stem_weights)
        places = [
            place
            for stem, weight in self._stem_weights
            if weight > 0.1 and (place := folded.find(stem)) >= 0
        ]
        return {
            "first_mention": 1 - math.log1p(min(places, default=_BODY_CHARACTERS) / 30) / 5.3,
            "title_named": self.named_in(title),
            "lead_named": self.named_in(text[:_LEAD_CHARACTERS]),
            "body_named": self.named_in(text),
            "mentions": math.log1p(2000 * mentions / (len(text) + 500)),
        }

    def features(self, pages: Records) -> Features:
        """What the pages' own words say."""
        features = {name: pages[name] for name in (*WORD_MATCHES, "length", "refined")}
        for part in ("title", "lead", "body"):
            features[part] = from_bytes(pages[part]) @ self.vector
        return {
            **features,
            "examples": self.example_share,
            "wordless": not self._stems,
            "home": self.wants_home_pages,
        }

    def traits(self, pages: Records, vectors: Floats) -> Traits:
        title, name = (
            from_bytes(part) @ self.vector for part in (pages["title"], pages["link"]["name"])
        )
        return Traits(vectors @ self.vector, np.maximum(title, name))

    def relevance(self, pages: Records) -> Floats:
        """The chance that each page is on the topic, by its own words alone."""
        return network("alone").predict(self.features(pages), len(pages))


def page_vectors(pages: Records) -> Floats:
    """One vector for each page, to compare pages with one another."""
    return unit(from_bytes(pages["body"]) + 0.5 * from_bytes(pages["lead"]))


def page_relevance(words: str, encoder: Encoder, url: str, title: str, text: str) -> float:
    """The chance that a lone page is on the topic."""
    topic = _topic(words, encoder)
    return float(topic.relevance(topic.read(url, title, text, encoder.has_model))[0])


@lru_cache(maxsize=32)
def _topic(words: str, encoder: Encoder) -> Topic:
    return Topic(words, encoder)
