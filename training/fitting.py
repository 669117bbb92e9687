"""Fitting the small networks of `salticid.crawlers.topic`."""

from typing import NamedTuple

import numpy as np

from salticid.ml.network import FeatureColumns, as_matrix


class Batch(NamedTuple):
    """Rows of features, with a target between 0 and 1 for each."""

    names: list[str]
    inputs: np.ndarray
    targets: np.ndarray
    weight: float

    @staticmethod
    def of(features: FeatureColumns, targets: np.ndarray, weight: float) -> "Batch":
        names = list(features)
        return Batch(names, as_matrix(features, names, len(targets)), targets, weight)


def fit(
    batches: list[Batch], hidden: int, decay: float, least: dict[str, float], steps: int = 3000
) -> dict:
    """A network's weights, by Adam on the cross-entropy.

    `least` bounds a feature's slope from below, in logits per standard deviation. The default is
    zero: more of it never lowers the output, which keeps a network sensible on other webs.
    """
    inputs = np.concatenate([batch.inputs for batch in batches])
    targets = np.concatenate([batch.targets for batch in batches])
    weights = np.concatenate([np.full(len(batch.targets), batch.weight) for batch in batches])
    low, high = np.quantile(inputs, [0.0005, 0.9995], axis=0).astype(np.float32)
    inputs = inputs.clip(low, high)
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + 1e-3
    inputs = (inputs - mean) / spread
    chance = np.random.default_rng(0)
    net = {
        "hidden": chance.normal(0, 0.1, (len(mean), hidden)),
        "hidden_bias": chance.normal(0, 0.5, hidden),
        "output": np.full(hidden, 0.2),
        "direct": np.zeros(len(mean)),
        "bias": np.zeros(1),
    }
    net = {name: value.astype(np.float32) for name, value in net.items()}
    speed = {name: np.zeros_like(value) for name, value in net.items()}
    energy = {name: np.zeros_like(value) for name, value in net.items()}
    floors = np.array([least.get(name, 0) for name in batches[0].names], np.float32)
    draws = chance.choice(len(targets), (steps, 512), p=weights / weights.sum())
    for step, rows in enumerate(draws, 1):
        rate = 0.01 * (1 - step / steps) * (1 - 0.99**step) ** 0.5
        for name, slope in _slopes(net, inputs[rows], targets[rows].astype(np.float32)).items():
            slope += 0 if name.endswith("bias") else decay * net[name]
            speed[name] += 0.1 * (slope - speed[name])
            energy[name] += 0.01 * (slope**2 - energy[name])
            net[name] -= rate * speed[name] / (np.sqrt(energy[name]) + 1e-8)
        net["hidden"] = np.maximum(net["hidden"], np.minimum(floors, 0)[:, None])
        net["direct"] = np.maximum(net["direct"], floors)
        net["output"] = np.maximum(net["output"], 0)

    # Fold the scaling of the inputs into the weights.
    net["hidden"] /= spread[:, None]
    net["direct"] /= spread
    net["hidden_bias"] -= mean @ net["hidden"]
    net["bias"] -= mean @ net["direct"]
    return {**net, "names": np.array(batches[0].names), "low": low, "high": high}


def _slopes(net: dict, inputs: np.ndarray, targets: np.ndarray) -> dict[str, np.ndarray]:
    hidden = np.tanh(inputs @ net["hidden"] + net["hidden_bias"])
    logits = inputs @ net["direct"] + hidden @ net["output"] + net["bias"]
    errors = (1 / (1 + np.exp(-logits)) - targets) / len(targets)
    hidden_errors = np.outer(errors, net["output"]) * (1 - hidden**2)
    return {
        "hidden": inputs.T @ hidden_errors,
        "hidden_bias": hidden_errors.sum(axis=0),
        "output": errors @ hidden,
        "direct": errors @ inputs,
        "bias": errors.sum(keepdims=True),
    }


def linear(bias: float, **direct: float) -> dict[str, np.ndarray]:
    """A network with the given weights and no hidden layer."""
    count = len(direct)
    net = {
        "hidden": np.zeros((count, 0)),
        "hidden_bias": [],
        "output": [],
        "direct": list(direct.values()),
        "bias": [bias],
        "low": -np.inf,
        "high": np.inf,
    }
    arrays = {name: np.array(value, np.float32) for name, value in net.items()}
    return {**arrays, "names": np.array(list(direct))}
