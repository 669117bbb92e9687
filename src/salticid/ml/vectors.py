"""Small tools for arrays of embeddings."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


def unit(vectors: Floats) -> Floats:
    """The vectors scaled to length 1 along the last axis. A zero vector stays zero."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    scaled: Floats = vectors / np.maximum(lengths, np.float32(1e-9))
    return scaled


def to_bytes(vectors: Floats) -> NDArray[np.int8]:
    """Quantise unit vectors to one byte a number. The rare number beyond a half is clipped."""
    return np.rint(vectors * 254).clip(-127, 127).astype(np.int8)


def from_bytes(vectors: NDArray[np.int8]) -> Floats:
    return np.multiply(vectors, np.float32(1 / 254), dtype=np.float32)
