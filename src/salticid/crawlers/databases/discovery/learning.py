"""The features and the model that the rankers of sites and of links share."""

import math
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import Stemmer
from xxhash import xxh32_intdigest

from salticid.ml.encoder import Encoder
from salticid.ml.network import sigmoid
from salticid.ml.vectors import Floats, unit
from salticid.ml.words import DIMENSIONS

_SLOTS = 256
"""How many features the stems of a text are hashed into."""
_STEPS = 40
_WORD = re.compile(r"[^\W\d_]{2,30}")
_STOP_WORDS = (
    "an and are as at be but by for from had has have he her his in into is it its not of on or"
    " our she that the their they this to us was we were will with you your www html htm php"
)
_STOPS = frozenset(_STOP_WORDS.split())
_SHORTEST_PART = 4


class TextFeatures:
    """Turns the words of links and pages into vectors and stems."""

    def __init__(self, topic: str | None, encoder: Encoder) -> None:
        self.encode = encoder.table.encode
        self._topic = self.encode([topic or ""])[0]
        self._vocabulary = frozenset(encoder.table.vocabulary)
        self._stemmer = Stemmer.Stemmer("english")

    def similarity(self, vectors: Floats) -> Floats:
        """The similarity of each vector to the topic. Zero without a topic."""
        similarity: Floats = (vectors @ self._topic).clip(0)
        return similarity

    def stems(self, text: str) -> list[str]:
        words = [word for word in _WORD.findall(text.lower()) if word not in _STOPS]
        return list(self._stemmer.stemWords(words))

    def row(self, named: Sequence[float], vector: Floats, text: str) -> Floats:
        """A model's input: named features, an embedding, and the text's hashed stems."""
        terms = np.zeros(_SLOTS, np.float32)
        for stem, count in Counter(self.stems(text)).items():
            digest = xxh32_intdigest(stem.encode(errors="replace"))
            terms[digest % _SLOTS] += (1 + math.log(count)) * (1 if digest >> 31 else -1)
        return np.concatenate([np.array(named, np.float32), vector, unit(terms)])

    def host_words(self, name: str) -> list[str]:
        """The words that a host's name runs together: the longest at each end of each part."""
        words: list[str] = []
        for part in _WORD.findall(name.rpartition(".")[0]):
            lengths = range(len(part), _SHORTEST_PART - 1, -1)
            for pieces in ([part[:n] for n in lengths], [part[-n:] for n in lengths]):
                words += [piece for piece in pieces if piece in self._vocabulary][:1]
        return list(dict.fromkeys(words))


class LogisticModel:
    """Logistic regression that starts from prior weights, and leaves them as examples come."""

    def __init__(self, prior: list[float], variance: float) -> None:
        """`prior` weighs the named features of `TextFeatures.row`; the others start at zero."""
        self._prior = np.zeros(len(prior) + DIMENSIONS + _SLOTS, np.float32)
        self._prior[: len(prior)] = prior
        self._weights = self._prior.copy()
        self._variance = variance

    def probabilities(self, rows: Floats) -> Floats:
        return sigmoid(rows @ self._weights)

    def fit(self, rows: Floats, labels: list[bool], sample_weights: list[float]) -> None:
        """Accelerated gradient descent, from the last fit."""
        targets, counted = np.array(labels, np.float32), np.array(sample_weights, np.float32)
        # Each weight's step is bounded by its own row of the loss's greatest curvature.
        sizes = np.abs(rows)
        step = 1 / (0.25 * (counted * sizes.sum(axis=1)) @ sizes + 1 / self._variance)
        weights = ahead = self._weights
        for number in range(_STEPS):
            errors = (sigmoid(rows @ ahead) - targets) * counted
            moved = ahead - step * (errors @ rows + (ahead - self._prior) / self._variance)
            weights, ahead = moved, moved + number / (number + 3) * (moved - weights)
        self._weights = weights.astype(np.float32)


def log_odds(probability: float, limit: float) -> float:
    odds = math.log((probability + 1e-9) / (1 - probability + 1e-9))
    return min(max(odds, -limit), limit)


def probability_of(odds: float) -> float:
    return 1 / (1 + math.exp(-odds))
