"""Logistic regression that starts from a guess, and leaves it as the examples grow."""

import math
from collections import Counter
from collections.abc import Iterable

import numpy as np
from xxhash import xxh32_intdigest

from salticid.ml.vectors import Floats, unit

SLOTS = 256
_STEPS = 40


class Learner:
    def __init__(self, guess: list[float], size: int, doubt: float) -> None:
        """`guess` weighs the first features. `doubt` is the variance allowed to each weight."""
        self._guess = np.zeros(size, np.float32)
        self._guess[: len(guess)] = guess
        self._weights = self._guess.copy()
        self._doubt = doubt

    def chances(self, rows: Floats) -> Floats:
        return _logistic(rows @ self._weights)

    def fit(self, rows: Floats, labels: list[bool], trust: list[float]) -> None:
        """Accelerated gradient descent, from the last fit."""
        wanted, counted = np.array(labels, np.float32), np.array(trust, np.float32)
        # Each weight's step is bounded by its own row of the loss's greatest curvature.
        sizes = np.abs(rows)
        step = 1 / (0.25 * (counted * sizes.sum(axis=1)) @ sizes + 1 / self._doubt)
        weights = ahead = self._weights
        for number in range(_STEPS):
            errors = (_logistic(rows @ ahead) - wanted) * counted
            moved = ahead - step * (errors @ rows + (ahead - self._guess) / self._doubt)
            weights, ahead = moved, moved + number / (number + 3) * (moved - weights)
        self._weights = weights.astype(np.float32)


def term_vector(terms: Iterable[str]) -> Floats:
    """Hashed terms, each weighing 1 + log of its count."""
    vector = np.zeros(SLOTS, np.float32)
    for term, count in Counter(terms).items():
        digest = xxh32_intdigest(term.encode(errors="replace"))
        vector[digest % SLOTS] += (1 + math.log(count)) * (1 if digest >> 31 else -1)
    return unit(vector)


def log_odds(chance: float, limit: float) -> float:
    odds = math.log((chance + 1e-9) / (1 - chance + 1e-9))
    return min(max(odds, -limit), limit)


def chance_of(odds: float) -> float:
    return 1 / (1 + math.exp(-odds))


def _logistic(logits: Floats) -> Floats:
    chances: Floats = 1 / (1 + np.exp(-logits.clip(-30, 30)))
    return chances
