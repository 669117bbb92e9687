"""The small trained networks that weigh the evidence on a page or a link."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from salticid.ml.vectors import Floats

NETWORKS_FILE = Path(__file__).with_name("weights.npz")

Features = Mapping[str, Any]
"""Named columns, each an array with a value for every row, or one number for all rows."""


def as_matrix(features: Features, names: list[str], rows: int) -> Floats:
    matrix = np.empty((len(names), rows), np.float32)
    for column, name in enumerate(names):
        matrix[column] = features[name]
    return matrix.T


class Network:
    """Logistic regression with one hidden layer. Made by `training/train_steering.py`."""

    def __init__(self, weights: Mapping[str, Any]) -> None:
        self._names: list[str] = weights["names"].tolist()
        self._weights = weights

    def predict(self, features: Features, rows: int) -> Floats:
        """A probability for each row."""
        weights = self._weights
        # Outside the range that it was trained on, a network says anything.
        inputs = as_matrix(features, self._names, rows).clip(weights["low"], weights["high"])
        hidden = np.tanh(inputs @ weights["hidden"] + weights["hidden_bias"])
        logits = inputs @ weights["direct"] + hidden @ weights["output"] + weights["bias"]
        chances: Floats = 1 / (1 + np.exp(-logits.clip(-30, 30)))
        return chances


@cache
def network(name: str) -> Network:
    """`alone_KIND` judges a page by its words, `together_KIND` in company; `link_KIND` ranks."""
    with np.load(NETWORKS_FILE) as stored:
        parts = [key for key in stored.files if key.startswith(f"{name}.")]
        return Network({key.partition(".")[2]: stored[key] for key in parts})
