"""Many strings as one array of bytes, so that no Python code runs per word."""

import string

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Integers = NDArray[np.intp]
Keys = NDArray[np.uint64]

_KINDS = (" ", string.ascii_lowercase, string.ascii_uppercase, string.digits, ".", ",", "?!", ":")
_KINDS_OF_SIGNS = ("\n", "$%", "|/>", "(){};=_", "\"'")
_LOWER, _UPPER = 1, 2
_OTHER = len(_KINDS) + len(_KINDS_OF_SIGNS)
_NOT_ASCII = _OTHER + 1
KIND_COUNT = _NOT_ASCII + 1
_KEY_BYTES = 8
# Setting this bit of each byte makes capitals small.
_SMALL_LETTERS = 0x2020202020202020
_KEY_MASKS = np.array([(1 << 8 * size) - 1 for size in range(_KEY_BYTES + 1)], np.uint64)


def _kind_table() -> bytes:
    table = bytearray([_OTHER] * 128 + [_NOT_ASCII] * 128)
    for kind, characters in enumerate(_KINDS + _KINDS_OF_SIGNS):
        for character in characters:
            table[ord(character)] = kind
    return bytes(table)


_KIND_OF_BYTE = _kind_table()


class PackedStrings:
    """Strings without a NUL, each followed by one in `data`."""

    def __init__(self, strings: list[str]) -> None:
        self.data = "\0".join([*strings, ""]).encode(errors="replace")
        self.ends = (np.frombuffer(self.data, np.uint8) == 0).nonzero()[0]
        self.sizes = _steps(self.ends + 1)
        self.kinds = np.frombuffer(self.data.translate(_KIND_OF_BYTE), np.uint8)

    def kind_counts(self) -> Integers:
        """How many letters, digits, commas and so on each string has."""
        cells = len(self.sizes) * KIND_COUNT
        rows = np.arange(0, cells, KIND_COUNT).repeat(self.sizes)
        rows += self.kinds
        return np.bincount(rows, minlength=cells).reshape(-1, KIND_COUNT)

    def words(self) -> tuple[Keys, Integers]:
        """Each word's first eight letters as a number, and its string. camelCase is two words."""
        lower, upper = self.kinds == _LOWER, self.kinds == _UPPER
        letter = lower | upper
        goes_on = (letter[:-1] & lower[1:]) | (upper[:-1] & upper[1:])
        lasts = (letter[:-1] & ~goes_on).nonzero()[0]
        letter[1:] &= ~goes_on
        starts = letter.nonzero()[0]
        keys = self._keys(starts, lasts + 1, _SMALL_LETTERS)
        return keys, np.arange(len(self.ends)).repeat(_steps(starts.searchsorted(self.ends)))

    def part(self, start: int, end: int) -> Keys:
        """Each string's bytes from `start` up to `end`, eight at most, as a number."""
        starts = self.ends + 1 - self.sizes
        return self._keys(
            np.minimum(starts + start, self.ends), np.minimum(starts + end, self.ends)
        )

    def _keys(self, starts: Integers, ends: Integers, set_bits: int = 0) -> Keys:
        padded = self.data + bytes(_KEY_BYTES)
        windows: Keys = np.ndarray(len(self.data), "<u8", padded, strides=(1,))
        return (windows[starts] | np.uint64(set_bits)) & _KEY_MASKS.take(ends - starts, mode="clip")


def _steps(totals: Integers) -> Integers:
    """The amounts whose running sum is `totals`."""
    steps = totals.copy()
    steps[1:] -= totals[:-1]
    return steps


def look_up(vocabulary: Keys, words: tuple[Keys, Integers]) -> tuple[Integers, Integers]:
    """The indexes of the known words in a sorted vocabulary, and the string that each is from."""
    keys, owners = words
    places = vocabulary[:-1].searchsorted(keys)
    known = vocabulary[places] == keys
    return places[known], owners[known]
