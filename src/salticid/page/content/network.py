"""A small network in which blocks and the regions around them inform each other."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import numpy as np

from salticid.model.blas import one_thread
from salticid.page.content.features import Features
from salticid.page.content.words import Floats, Integers, Keys, look_up

ROUNDS = 2
WINDOW = 8
PATH_SCALE = 0.25


class Network:
    """The NumPy twin of the network in training/main_text_network.py."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._words: Keys = arrays["word_keys"]
        self._names: Keys = arrays["name_keys"]
        self._weights = {
            name: np.ascontiguousarray(array.T if name.endswith(".weight") else array, np.float32)
            for name, array in arrays.items()
            if not name.endswith("_keys")
        }

    def score(self, page: Features) -> Floats:
        """A number for each block, above zero if it belongs to the main content."""
        count = len(page.blocks)
        words = _bags(self._weights["words"], *look_up(self._words, page.words), count)
        names = _bags(self._weights["names"], *look_up(self._names, page.names), len(page.starts))
        blocks = self._layer("block", page.blocks, words)
        regions = self._layer("region", page.regions, names)
        order = np.arange(count)
        before, after = np.maximum(order - 1, 0), np.minimum(order + 1, count - 1)
        starts = np.concatenate([page.starts, np.maximum(order - WINDOW, 0), order])
        ends = np.concatenate([page.ends, order + 1, np.minimum(order + WINDOW + 1, count)])
        for step in range(ROUNDS):
            means = _means(blocks, page.weights, starts, ends)
            inside, above, below = np.split(means, [len(regions), len(regions) + count])
            regions = self._layer(f"up.{step}", regions, inside, inside - inside[0])
            around = [blocks[before], blocks[after], blocks[page.headings], above, below]
            path = _path_sums(regions, page) * PATH_SCALE
            blocks += self._layer(f"down.{step}", blocks, regions[page.homes], path, *around)
        scores: Floats = blocks @ self._weights["verdict.weight"] + self._weights["verdict.bias"]
        return scores[:, 0]

    def _layer(self, name: str, *inputs: Floats) -> Floats:
        sums: Floats = np.concatenate(inputs, axis=1) @ self._weights[f"{name}.weight"]
        sums += self._weights[f"{name}.bias"]
        return np.maximum(sums, 0, out=sums)


def unpack(arrays: Mapping[str, np.ndarray]) -> list[Network]:
    """Several networks, whose arrays are stacked along a first axis."""
    count = len(arrays["words"])
    return [Network({name: array[n] for name, array in arrays.items()}) for n in range(count)]


@cache
def shipped() -> list[Network]:
    with files(__package__).joinpath("weights.npz").open("rb") as file, np.load(file) as arrays:
        return unpack(dict(arrays))


def choose(networks: list[Network], page: Features) -> list[bool]:
    """The likeliest blocks, as many as give the best expected F1. That is at least one."""
    with one_thread():
        scores = np.mean([network.score(page) for network in networks], axis=0)
    chances = (1 + np.tanh(scores / 2)) / 2
    order, sizes = np.argsort(-scores), page.weights**2
    expected = np.cumsum((chances * sizes)[order]) / (np.cumsum(sizes[order]) + chances @ sizes)
    kept: list[bool] = (scores >= scores[order[expected.argmax()]]).tolist()
    return kept


def _running(rows: Floats) -> np.ndarray:
    """Sums of the first 0, 1, 2... rows, precise enough to be subtracted from each other."""
    sums = np.zeros((len(rows) + 1, rows.shape[1]))
    np.cumsum(rows, axis=0, out=sums[1:])
    return sums


def _bags(vectors: Floats, places: Integers, owners: Integers, count: int) -> Floats:
    sizes = np.bincount(owners, minlength=count)
    sums = np.diff(_running(vectors[places])[np.append(0, np.cumsum(sizes))], axis=0)
    bags: Floats = sums / np.sqrt(np.maximum(sizes, 1))[:, None]
    return bags.astype(np.float32)


def _means(rows: Floats, weights: Floats, starts: Integers, ends: Integers) -> Floats:
    sums, totals = _running(rows * weights[:, None]), _running(weights[:, None])
    means: Floats = (sums[ends] - sums[starts]) / (totals[ends] - totals[starts])
    return means.astype(np.float32)


def _path_sums(regions: Floats, page: Features) -> Floats:
    """For each block, the sum over the regions that hold it: those begun, less those ended."""
    order, by_end = np.arange(len(page.blocks)), np.argsort(page.ends)
    begun = _running(regions)[np.searchsorted(page.starts, order, "right")]
    ended = _running(regions[by_end])[np.searchsorted(page.ends[by_end], order, "right")]
    sums: Floats = (begun - ended).astype(np.float32)
    return sums
