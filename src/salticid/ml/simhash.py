"""SimHash: a 64-bit fingerprint that changes little when the text changes little."""

import numpy as np
from numpy.typing import NDArray

_SHINGLE_BYTES = 16
_SAMPLE = 1024
_FEWEST_SHINGLES = 6
_MOST_IN_A_BYTE = 255
_FACTORS = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_HALF = np.uint64(32)
# Setting this bit of each byte makes capitals small.
_SMALL_LETTERS = np.uint64(0x2020202020202020)


def shingles(text: str) -> NDArray[np.uint64]:
    """Sorted, distinct hashes of the 16 bytes (about three words) from each word's start."""
    data = text.encode(errors="replace").replace(b"\n", b" ")
    padded = b"".join((b" ", data, b" " * _SHINGLE_BYTES))
    octets = np.frombuffer(padded, np.uint8, len(data) + 1)
    # Scripts of three bytes a character mostly have no spaces, so each character starts a word.
    starts = ((octets[:-1] == 0x20) | (octets[1:] >= 0xE0)).nonzero()[0]
    # Any type of 16 bytes would do; NumPy gathers numbers fastest.
    windows = np.ndarray(len(data), np.complex128, padded, offset=1, strides=(1,))
    halves = windows[starts].view("<u8")
    halves |= _SMALL_LETTERS
    hashes: NDArray[np.uint64] = halves[::2] * _FACTORS[0]
    hashes += halves[1::2]
    hashes *= _FACTORS[1]
    hashes.sort()
    is_first = np.ones(len(hashes), bool)
    is_first[1:] = hashes[1:] != hashes[:-1]
    return hashes[is_first]


def fingerprint(text: str) -> int | None:
    """A signed 64-bit number, or None for a text too short to tell from others."""
    # The lowest hashes are the same sample in two texts that are alike.
    sample = shingles(text)[:_SAMPLE]
    if len(sample) < _FEWEST_SHINGLES:
        return None
    # Mixed, since the lowest hashes share their high bits.
    bits = np.unpackbits(_mix(sample).astype("<u8", copy=False).view(np.uint8))
    # Eight counters of a byte each are added at once, in batches too small to overflow them.
    batches = np.arange(0, len(sample), _MOST_IN_A_BYTE)
    votes = np.add.reduceat(bits.view(np.uint64).reshape(-1, 8), batches).view(np.uint8).sum(axis=0)
    return int.from_bytes(np.packbits(votes > len(sample) // 2).tobytes(), signed=True)


def _mix(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    values = (values ^ (values >> _HALF)) * _FACTORS[0]
    values ^= values >> _HALF
    values *= _FACTORS[1]
    values ^= values >> _HALF
    return values
