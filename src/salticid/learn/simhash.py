"""SimHash: a 64-bit fingerprint that changes little when the text changes little."""

import numpy as np
from numpy.typing import NDArray

_SHINGLE_BYTES = 16
_SAMPLE = 1024
_FEWEST_SHINGLES = 6


def shingles(text: str) -> NDArray[np.uint64]:
    """Sorted, distinct hashes of the 16 bytes (about three words) from each word's start."""
    data = text.encode(errors="replace").lower().replace(b"\n", b" ")
    padded = b" " + data + b" " * _SHINGLE_BYTES
    octets = np.frombuffer(padded, np.uint8, len(data) + 1)
    # Scripts of three bytes a character mostly have no spaces, so each character starts a word.
    starts = np.flatnonzero((octets[:-1] == 0x20) | (octets[1:] >= 0xE0)) + 1
    words: NDArray[np.uint64] = np.ndarray((len(padded) - 7,), "<u8", padded, strides=(1,))
    hashes = _mix(_mix(words[starts]) + words[starts + 8])
    hashes.sort()
    is_first = np.ones(len(hashes), bool)
    is_first[1:] = hashes[1:] != hashes[:-1]
    return hashes[is_first]


def fingerprint(text: str) -> int | None:
    """A signed 64-bit number, or None for a text too short to tell from others."""
    # The lowest hashes are the same sample in two texts that are alike.
    sample = shingles(text)[:_SAMPLE].astype("<u8")
    if len(sample) < _FEWEST_SHINGLES:
        return None
    # Mixed again, since the lowest hashes share their high bits.
    bits = np.unpackbits(_mix(sample).view(np.uint8)).reshape(-1, 64)
    votes = bits.sum(axis=0, dtype=np.uint16)
    return int.from_bytes(np.packbits(votes * 2 > len(sample)).tobytes(), signed=True)


def _mix(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    values = (values ^ (values >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(29))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(32))
