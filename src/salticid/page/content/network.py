"""The network that picks a page's main text. Blocks and their regions exchange messages."""

from collections.abc import Callable, Mapping
from functools import cache
from importlib.resources import files

import numpy as np

from salticid.core.blas import one_thread
from salticid.page.content.features import BlockFeatures, Floats, Integers, Keys, look_up

ROUNDS = 2
WINDOW = 8
PATH_SCALE = 0.25


class MainTextEnsemble:
    """Several networks from `training/main_text_network.py`, run together in NumPy.

    The first axis of every array is the network. They share their vocabularies.
    """

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._words: Keys = arrays["word_keys"][0]
        self._names: Keys = arrays["name_keys"][0]
        self._weights = {
            name: np.ascontiguousarray(array.mT if name.endswith(".weight") else array, np.float32)
            for name, array in arrays.items()
            if not name.endswith("_keys")
        }

    def choose(self, page: BlockFeatures) -> list[bool]:
        """Keep the likeliest blocks: as many as give the best expected F1, and at least one."""
        with one_thread():
            scores = self._score(page)
        probabilities = (1 + np.tanh(scores / 2)) / 2
        order, sizes = (-scores).argsort(), page.weights**2
        wanted = probabilities * sizes
        expected = wanted[order].cumsum() / (sizes[order].cumsum() + wanted.sum())
        kept: list[bool] = (scores >= scores[order[expected.argmax()]]).tolist()
        return kept

    def _score(self, page: BlockFeatures) -> Floats:
        """A number for each block, above zero if it belongs to the main content."""
        count, region_count = len(page.blocks), len(page.starts)
        words = _bags(self._weights["words"], *look_up(self._words, page.words), count)
        names = _bags(self._weights["names"], *look_up(self._names, page.names), region_count)
        blocks = self._layer("block", page.blocks[None].repeat(len(words), 0), words)
        regions = self._layer("region", page.regions[None].repeat(len(names), 0), names)
        order = np.arange(count)
        neighbours = np.array([order - 1, order + 1, page.headings]).T
        starts = np.concatenate([page.starts, np.maximum(order - WINDOW, 0), order])
        ends = np.concatenate([page.ends, order + 1, np.minimum(order + WINDOW + 1, count)])
        average, path_sums = _averager(page.weights, starts, ends), _path_summer(page)
        for step in range(ROUNDS):
            means = average(blocks)
            inside = means[:, :region_count]
            above, below = means[:, region_count:-count], means[:, -count:]
            regions = self._layer(f"up.{step}", regions, inside, inside - inside[:, :1])
            around = blocks.take(neighbours, 1, mode="clip").reshape(len(blocks), count, -1)
            home, path = regions.take(page.block_regions, 1), path_sums(regions)
            blocks += self._layer(f"down.{step}", blocks, home, path, around, above, below)
        scores: Floats = (blocks @ self._weights["verdict.weight"])[:, :, 0]
        scores += self._weights["verdict.bias"]
        mean: Floats = scores.sum(axis=0) / len(scores)
        return mean

    def _layer(self, name: str, *inputs: Floats) -> Floats:
        sums: Floats = np.concatenate(inputs, axis=2) @ self._weights[f"{name}.weight"]
        sums += self._weights[f"{name}.bias"][:, None]
        return np.maximum(sums, 0, out=sums)


@cache
def trained_ensemble() -> MainTextEnsemble:
    with files(__package__).joinpath("weights.npz").open("rb") as file, np.load(file) as arrays:
        return MainTextEnsemble(dict(arrays))


def _prefix_sums(rows: Floats) -> Floats:
    """Sums of the first 0, 1, 2... rows."""
    sums = np.zeros((len(rows), rows.shape[1] + 1, rows.shape[2]), np.float32)
    # NumPy adds one number at a time here, and a complex number is two.
    rows.view(np.complex64).cumsum(axis=1, out=sums.view(np.complex64)[:, 1:])
    return sums


def _bags(vectors: Floats, places: Integers, owners: Integers, count: int) -> Floats:
    bounds = owners.searchsorted(np.arange(count + 1))
    sums = _prefix_sums(vectors.take(places, 1)).take(bounds, 1)
    scale = np.sqrt(np.maximum(bounds[1:] - bounds[:-1], 1), dtype=np.float32)
    bags: Floats = (sums[:, 1:] - sums[:, :-1]) / scale[:, None]
    return bags


def _averager(weights: Floats, starts: Integers, ends: Integers) -> Callable[[Floats], Floats]:
    """Gives the weighted mean of the blocks in each range."""
    totals = np.zeros(len(weights) + 1)
    weights.cumsum(dtype=float, out=totals[1:])
    scale = (1 / (totals[ends] - totals[starts])).astype(np.float32)[:, None]

    def average(blocks: Floats) -> Floats:
        sums = _prefix_sums(blocks * weights[:, None])
        means = sums.take(ends, 1)
        means -= sums.take(starts, 1)
        means *= scale
        return means

    return average


def _path_summer(page: BlockFeatures) -> Callable[[Floats], Floats]:
    """Gives, for each block, the sum of the regions that hold it: those begun, less those ended."""
    bounds = np.concatenate([page.starts, page.ends])
    order = bounds.argsort(kind="stable")
    passed = bounds[order].searchsorted(np.arange(len(page.blocks)), "right")

    def path_sums(regions: Floats) -> Floats:
        changes = np.concatenate([regions, -regions], axis=1).take(order, 1)
        sums: Floats = _prefix_sums(changes).take(passed, 1) * PATH_SCALE
        return sums

    return path_sums
