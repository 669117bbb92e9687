"""The linear model of form types that `training/train_form_types.py` trains."""

from functools import cache
from pathlib import Path
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from salticid.crawlers.databases.forms.model import FormType

TYPES: tuple[FormType, ...] = get_args(FormType)
WEIGHTS_FILE = Path(__file__).with_name("weights.npz")


class Classifier:
    """A row of weights for each feature, and a column for each type."""

    def __init__(
        self, names: list[str], weights: NDArray[np.float32], bias: NDArray[np.float32]
    ) -> None:
        self.rows = {name: row for row, name in enumerate(names)}
        self.weights = weights
        self.bias = bias

    def chances(self, features: dict[str, float]) -> dict[FormType, float]:
        known = [name for name in features if name in self.rows]
        values = np.array([features[name] for name in known], np.float32)
        logits = values @ self.weights[[self.rows[name] for name in known]] + self.bias
        odds = np.exp(logits - logits.max())
        return dict(zip(TYPES, (odds / odds.sum()).tolist(), strict=True))


@cache
def trained_classifier() -> Classifier:
    with np.load(WEIGHTS_FILE) as stored:
        names = stored["names"].tobytes().decode().split("\n")
        return Classifier(names, stored["weights"] * stored["scale"], stored["bias"])
