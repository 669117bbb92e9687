"""The words in which the user gave the topic, and how well a text matches each of them."""

import math
import re

import numpy as np

from salticid.core.text import UNSPACED
from salticid.ml.encoder import Encoder, EncoderFor
from salticid.ml.vectors import Floats, unit
from salticid.ml.words import OTHER, SPACED, guess_language, word_table

LEAD_TOKENS = 56
LEAD_CHARACTERS = 400
BODY_CHARACTERS = 6000

_MOST_WORDS = 24
# A bare word sits apart from running text in the model's space; a phrase around it closes the gap.
_PHRASES = ("{}", "An article about {}.", "a kind of {}", "Category: {}")
_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|[{SPACED}]+|[^\W_{UNSPACED}]+")
_ENDING = re.compile(rf"(?<=\w{{4}})(?:ies|es|s|y|e|ing|[{SPACED}])$")
# They are compared by meaning, and so stand for their like in any language.
_MEDIA = ("websites", "web pages", "pages", "articles")
_SAME_MEANING = 0.6
_SLIGHT = 0.2
"""The vector of a word such as "about" is shorter than this."""


class TopicWords:
    """The topic, as it is compared with pages that one encoder reads."""

    def __init__(self, words: str, encoder: Encoder, encoder_for: EncoderFor) -> None:
        self.encoder = encoder
        words = subject_of(words)
        terms = list(dict.fromkeys(_WORD.findall(words.casefold())))[:_MOST_WORDS]
        self.is_empty = not terms
        readers = [encoder]
        if terms and encoder.table is word_table() and guess_language(words) == OTHER:
            # In plain letters it may as well be a name or jargon, which the pages would share.
            readers = [encoder_for(OTHER), *readers[: words.isascii()]]
        self.vector: Floats = unit(np.sum([_embed(words, each) for each in readers], axis=0))
        self._term_vectors = unit(np.sum([each.table.encode(terms) for each in readers], axis=0))

        table = readers[-1].table
        weights = np.array([np.linalg.norm(table.look_up(table.tokenize(t))) for t in terms])
        # A word that the table cannot spell is a rare one.
        weights = np.where(weights > 0, weights, 1).clip(max=1) ** 2
        self._weights: Floats = (weights / weights.sum()).astype(np.float32)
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
        in_lead = matches[:, : in_title + LEAD_TOKENS].max(axis=1, initial=0)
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
        first = min(places, default=BODY_CHARACTERS)
        return {
            "first_mention": 1 - math.log1p(first / 30) / math.log1p(BODY_CHARACTERS / 30),
            "title_named": self.named_in(title),
            "lead_named": self.named_in(text[:LEAD_CHARACTERS]),
            "body_named": sum(weight for _, weight in found),
            "mentions": math.log1p(2000 * mentions / (len(text) + 500)),
        }


def subject_of(words: str) -> str:
    """The topic without words for its medium, as in "websites about owls" or "owl pages"."""
    parts = words.split()
    table = word_table(guess_language(words))

    def means(word: str, kind: tuple[str, ...]) -> bool:
        return bool((table.encode(kind) @ table.encode([word])[0]).max() > _SAME_MEANING)

    def is_slight(word: str) -> bool:
        return bool(np.linalg.norm(table.look_up(table.tokenize(word)).sum(axis=0)) < _SLIGHT)

    for length in (1, 2):
        rest = parts[length + 1 :]
        if (
            rest
            and all(means(part, _MEDIA) for part in parts[:length])
            and is_slight(parts[length])
        ):
            return " ".join(rest)
    # In "the design of websites" they are the subject.
    is_subject = len(parts) > 2 and is_slight(parts[-2])
    if len(parts) > 1 and not is_subject and means(parts[-1], _MEDIA[:3]):
        return " ".join(parts[:-1])
    return words


def _embed(words: str, encoder: Encoder) -> Floats:
    plain: Floats = encoder.table.encode([words])[0]
    if not encoder.has_model or not plain.any() or not encoder.table.can_read(words):
        return plain
    phrased = encoder.encode([phrase.format(words) for phrase in _PHRASES])
    return unit(plain + unit(phrased.sum(axis=0)))
