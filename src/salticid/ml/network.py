"""Small neural networks, and the files that hold their weights. `training/` fits them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from salticid.ml.vectors import Floats

FeatureColumns = Mapping[str, Any]
"""Named columns, each an array with a value for every row, or one number for all rows."""
Activation = Callable[[Floats], Floats]


def relu(sums: Floats) -> Floats:
    return np.maximum(sums, 0)


def sigmoid(logits: Floats) -> Floats:
    probabilities: Floats = 1 / (1 + np.exp(-logits.clip(-30, 30)))
    return probabilities


def logit(probabilities: Floats) -> Floats:
    within = probabilities.clip(1e-6, 1 - 1e-6)
    logits: Floats = np.log(within / (1 - within))
    return logits


@dataclass(frozen=True)
class NeuralNetwork:
    """A network with one hidden layer."""

    hidden: Floats
    hidden_bias: Floats
    output: Floats
    output_bias: Floats
    activation: Activation = relu
    direct: Floats | None = None
    """Weights from the inputs straight to the output."""
    names: Sequence[str] = ()
    """The order of the inputs, where features are given by name."""
    low: Floats | None = None
    high: Floats | None = None
    """The range of each input in training. Outside it the output would be arbitrary."""

    def logits(self, rows: Sequence[Sequence[float]] | Floats) -> Floats:
        inputs = np.asarray(rows, np.float32)
        if self.low is not None:
            inputs = inputs.clip(self.low, self.high)
        sums = self.activation(inputs @ self.hidden + self.hidden_bias) @ self.output
        if self.direct is not None:
            sums += inputs @ self.direct
        logits: Floats = sums + self.output_bias
        return logits

    def predict(self, features: FeatureColumns, rows: int) -> Floats:
        """A probability for each row of named features."""
        return sigmoid(self.logits(as_matrix(features, self.names, rows)))


def as_matrix(features: FeatureColumns, names: Sequence[str], rows: int) -> Floats:
    matrix = np.empty((len(names), rows), np.float32)
    for column, name in enumerate(names):
        matrix[column] = features[name]
    return matrix.T


@cache
def load_networks(path: Path, activation: Activation = relu) -> dict[str, NeuralNetwork]:
    """The networks of a file whose keys are `NETWORK.FIELD`, read once in a process."""
    fields: dict[str, dict[str, Any]] = {}
    with np.load(path) as arrays:
        for key, array in arrays.items():
            name, field = key.replace(".bias", ".output_bias").split(".")
            value = array.tolist() if field == "names" else array.astype(np.float32)
            fields.setdefault(name, {})[field] = value
    return {name: NeuralNetwork(**each, activation=activation) for name, each in fields.items()}
