"""The small networks that `training/train_forum_pages.py` trains."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]


class Network(NamedTuple):
    """One hidden layer of rectified units."""

    hidden: Array
    hidden_bias: Array
    output: Array
    output_bias: Array

    def __call__(self, rows: Sequence[Sequence[float]] | Array) -> Array:
        units = np.maximum(np.asarray(rows, np.float32) @ self.hidden + self.hidden_bias, 0)
        logits: Array = units @ self.output + self.output_bias
        return logits


@cache
def networks() -> dict[str, Network]:
    return load_networks(Path(__file__).with_name("weights.npz"))


def load_networks(path: Path) -> dict[str, Network]:
    with np.load(path) as arrays:
        return {
            name: Network(
                *(arrays[f"{name}.{part}"].astype(np.float32) for part in Network._fields)
            )
            for name in {key.partition(".")[0] for key in arrays}
        }
