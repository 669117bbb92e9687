"""Fitting the small networks of `salticid.crawlers.forum.extraction`."""

from collections.abc import Callable

import numpy as np

from salticid.ml.network import NeuralNetwork
from salticid.ml.vectors import Floats

Gradient = Callable[[Floats], Floats]
"""From the logits of all rows, the gradient of the loss on them."""


def fit(
    rows: Floats, outputs: int, gradient: Gradient, decay: float, members: int = 5, units: int = 16
) -> NeuralNetwork:
    """Several networks from different starts, joined into one that gives their mean."""
    mean, spread = rows.mean(0), np.maximum(rows.std(0), 0.25)
    scaled = (rows - mean) / spread
    fitted = [_fit_one(scaled, outputs, gradient, decay, units, seed) for seed in range(members)]
    hidden = np.hstack([each.hidden for each in fitted]) / spread[:, None]
    return NeuralNetwork(
        hidden,
        np.hstack([each.hidden_bias for each in fitted]) - mean @ hidden,
        np.vstack([each.output for each in fitted]) / members,
        np.mean([each.output_bias for each in fitted], 0),
    )


def _fit_one(
    rows: Floats, outputs: int, gradient: Gradient, decay: float, units: int, seed: int
) -> NeuralNetwork:
    """Adam on the whole set, with a tenth of the inputs dropped at each step."""
    chance = np.random.default_rng(seed)
    shapes = [(rows.shape[1], units), (units,), (units, outputs), (outputs,)]
    weights = [chance.normal(0, 0.1, shape).astype(np.float32) for shape in shapes]
    means = [np.zeros_like(each) for each in weights]
    squares = [np.zeros_like(each) for each in weights]
    dropped = [rows * (chance.random(rows.shape, np.float32) > 0.1) for _ in range(7)]
    steps = 250
    for step in range(1, steps + 1):
        inputs = dropped[step % len(dropped)]
        active = np.maximum(inputs @ weights[0] + weights[1], 0)
        error = gradient(active @ weights[2] + weights[3]).astype(np.float32)
        back = np.dot(error, weights[2].T) * (active > 0)
        slopes = [
            inputs.T @ back + decay * weights[0],
            back.sum(0),
            active.T @ error + decay * weights[2],
            error.sum(0),
        ]
        rate = 0.03 * (1.02 - step / steps)
        for weight, mean, square, slope in zip(weights, means, squares, slopes, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            weight -= rate * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-7)
    return NeuralNetwork(*weights)


def class_gradient(allowed: Floats, weights: Floats) -> Gradient:
    """Softmax over a row's outputs; `allowed` is 1 for its right class."""
    shares = (weights / weights.sum())[:, None]

    def gradient(logits: Floats) -> Floats:
        odds = np.exp(logits - logits.max(1, keepdims=True))
        return (odds / odds.sum(1, keepdims=True) - allowed) * shares

    return gradient


def choice_gradient(groups: Floats, right: Floats, weights: Floats) -> Gradient:
    """Softmax over the rows of a group and "none of them", whose logit is 0.

    Any of a group's right rows will do. A group of one row is logistic regression.
    """
    shares = (weights / weights.sum())[groups]

    def gradient(logits: Floats) -> Floats:
        odds = np.exp(np.clip(logits[:, 0], -30, 30).astype(np.float64))
        everything = np.bincount(groups, odds) + 1
        wanted = np.bincount(groups, odds * right) + 1e-20
        return ((odds / everything[groups] - odds * right / wanted[groups]) * shares)[:, None]

    return gradient
