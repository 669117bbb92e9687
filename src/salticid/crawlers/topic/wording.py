"""The words in which the user gave the topic, and how a text matches them one by one."""

import math
import re

import numpy as np

from salticid.core.text import UNSPACED
from salticid.ml.encoder import Encoder
from salticid.ml.vectors import Floats, unit
from salticid.ml.words import SPACED, is_foreign

LEAD_TOKENS = 56
LEAD_CHARACTERS = 400
BODY_CHARACTERS = 6000

_MOST_WORDS = 24
# A bare word sits apart from running text in the model's space; a phrase around it closes the gap.
_PHRASES = ("{}", "An article about {}.", "a kind of {}", "Category: {}")
_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|[{SPACED}]+|[^\W_{UNSPACED}]+")
_ENDING = re.compile(rf"(?<=\w{{4}})(?:ies|es|s|y|e|ing|[{SPACED}])$")
# "Bakery home pages" is about bakeries: the rest says in what form they are wanted.
_HOME_PAGES = re.compile(r"\b(?:home[ -]?pages|web ?sites)\b|\b(?:home[ -]?page|web ?site)$", re.I)
_MEDIUM = re.compile(
    rf"{_HOME_PAGES.pattern}|\b(?:web ?)?pages\b(?: about\b| on\b)?|^articles (?:about|on)\b", re.I
)


class Wording:
    def __init__(self, words: str, encoder: Encoder) -> None:
        self.wants_home_pages = bool(_HOME_PAGES.search(words))
        self.kind = "home" if self.wants_home_pages else "subject"
        subject = _MEDIUM.sub("", words).strip()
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
        """The share of the words that a text spells out."""
        folded = text.casefold()
        return sum(weight for stem, weight in self._stems if stem in folded)

    def meant(self, words: Floats, in_title: int) -> dict[str, float]:
        """How near a page's single words come, which the sum of them all would blur."""
        lengths = np.sqrt(np.einsum("ij,ij->i", words, words)) + 1e-6
        matches = self._term_vectors @ words.T / lengths
        nearness = words @ self.vector / lengths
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

    def spelled(self, title: str, text: str) -> dict[str, float]:
        """Where, and how often, a page uses the very words."""
        folded = text.casefold()
        found = [(stem, weight) for stem, weight in self._stems if stem in folded]
        mentions = sum(weight * folded.count(stem) for stem, weight in found)
        places = (folded.find(stem) for stem, weight in found if weight > 0.1)
        first = min(places, default=BODY_CHARACTERS)
        return {
            "first_mention": 1 - math.log1p(first / 30) / math.log1p(BODY_CHARACTERS / 30),
            "title_named": self.named_in(title),
            "lead_named": self.named_in(text[:LEAD_CHARACTERS]),
            "body_named": sum(weight for _, weight in found),
            "mentions": math.log1p(2000 * mentions / (len(text) + 500)),
        }


def _embed(words: str, encoder: Encoder) -> Floats:
    plain: Floats = encoder.table.encode([words])[0]
    if not encoder.has_model or not plain.any() or is_foreign(words):
        return plain
    phrased = encoder.encode([phrase.format(words) for phrase in _PHRASES])
    return unit(plain + unit(phrased.sum(axis=0)))
