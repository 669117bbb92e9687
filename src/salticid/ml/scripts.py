"""Words in scripts that the English models cannot read.

To those models all Russian looks alike. Here each stem stands for a random direction instead, so
that texts are near when they share words.
"""

import re
from collections.abc import Iterator
from hashlib import shake_128

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh32_intdigest

from salticid.core.text import HANGUL, UNSPACED

SPACED = f"\u0370-\u0dff\u0f00-\u0fff\u10a0-\u177f\u1800-\u1dff\u1f00-\u1fff{HANGUL}"
FOREIGN_WORD = re.compile(f"([{UNSPACED}]+|[{SPACED}]+)")
FOREIGN_LETTER = re.compile(f"[{UNSPACED}{SPACED}]")

_IS_UNSPACED = re.compile(f"[{UNSPACED}]")
_SLOTS = 8192
_STEM = 4
_HANGUL_STEM = 2
_SHORT_WEIGHT = 0.3


def foreign_rows(dimensions: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Rows and scales for the word table: those of long words, then those of short ones."""
    noise = np.frombuffer(shake_128(b"salticid").digest(2 * _SLOTS * dimensions), np.int8)
    scales = np.repeat([1, _SHORT_WEIGHT], _SLOTS) / (noise[:10_000].std() * dimensions**0.5)
    return noise.reshape(-1, dimensions), scales.astype(np.float32)


def foreign_tokens(word: str) -> Iterator[int]:
    """The rows that stand for a match of FOREIGN_WORD. Short words are mostly grammar."""
    if _IS_UNSPACED.match(word):
        for start, character in enumerate(word):
            yield _SLOTS + _slot(character)
            if start:
                yield _slot(word[start - 1 : start + 1])
    else:
        length = _HANGUL_STEM if word >= "\uac00" else _STEM
        yield (len(word) < length) * _SLOTS + _slot(word[:length].casefold())


def is_foreign(text: str) -> bool:
    return not text.isascii() and 3 * sum(map(len, FOREIGN_WORD.findall(text))) > len(text)


def _slot(stem: str) -> int:
    return xxh32_intdigest(stem.encode()) % _SLOTS
