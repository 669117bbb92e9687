"""The word table that ships with the package: a vector for each word or word piece.

The English models cannot read other scripts: to them all Russian looks alike. So each stem in such
a script gets a random vector instead, and texts are similar when they share words.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from hashlib import shake_128
from itertools import chain, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import CompiledTokenizer, Tokenizer, models, normalizers, pre_tokenizers
from xxhash import xxh32_intdigest

from salticid.core.text import HANGUL, UNSPACED
from salticid.ml.vectors import Floats, unit

TABLE_FILE = Path(__file__).with_name("words.npz")
DIMENSIONS = 160
_BATCH = 32

# Scripts other than Latin that put spaces between words.
SPACED = f"\u0370-\u0dff\u0f00-\u0fff\u10a0-\u177f\u1800-\u1dff\u1f00-\u1fff{HANGUL}"
_FOREIGN_WORD = re.compile(f"([{UNSPACED}]+|[{SPACED}]+)")
_FOREIGN_LETTER = re.compile(f"[{UNSPACED}{SPACED}]")
_IS_UNSPACED = re.compile(f"[{UNSPACED}]")
_SLOTS = 8192
_STEM = 4
_HANGUL_STEM = 2
_SHORT_WEIGHT = 0.3


class WordTable:
    """Embeds a text as the sum of its words. Made by `training/distil_words.py`."""

    def __init__(self) -> None:
        with np.load(TABLE_FILE) as stored:
            self.vocabulary: list[str] = stored["vocabulary"].tobytes().decode().split("\n")
            rows, scales = _foreign_rows(DIMENSIONS)
            self._table: NDArray[np.int8] = np.concatenate([stored["table"], rows])
            self._scales: Floats = np.concatenate([stored["scales"], scales])
            self._centre: Floats = stored["centre"]
            self._axes: Floats = stored["axes"]
        self._tokenizer = make_tokenizer(self.vocabulary)

    def tokenize(self, text: str) -> list[int]:
        # Looking for a letter takes a sixth of the time that splitting does.
        if text.isascii() or not _FOREIGN_LETTER.search(text):
            return tokenize(self._tokenizer, text)
        tokens, first_foreign = [], len(self.vocabulary)
        for place, part in enumerate(_FOREIGN_WORD.split(text)):
            if place % 2:
                tokens += [first_foreign + row for row in _foreign_tokens(part)]
            elif part != " ":
                tokens += tokenize(self._tokenizer, part)
        return tokens

    def look_up(self, tokens: Sequence[int]) -> Floats:
        """The tokens' vectors. A more informative word has a longer vector."""
        rows = np.array(tokens, np.intp)
        vectors = self._table.take(rows, axis=0).astype(np.float32)
        vectors *= self._scales.take(rows)[:, None]
        return vectors

    def encode(self, texts: Sequence[str]) -> Floats:
        """Unit vectors; zero for a text with no known word."""
        return self.encode_tokens(map(self.tokenize, texts))

    def encode_tokens(self, texts: Iterable[Sequence[int]]) -> Floats:
        """As `encode`, for texts that are tokenised already."""
        sums, remaining = [np.zeros((0, DIMENSIONS), np.float32)], iter(texts)
        while batch := list(islice(remaining, _BATCH)):
            tokens = np.fromiter(chain.from_iterable(batch), np.intp)
            # One product of matrices is several times faster than a sum for each text.
            weights = np.zeros((len(batch), len(tokens)), np.float32)
            owners = np.repeat(np.arange(len(batch)), [len(text) for text in batch])
            weights[owners, np.arange(len(tokens))] = self._scales.take(tokens)
            vectors = self._table.take(tokens, axis=0).astype(np.float32)
            sums.append(weights @ vectors)
        return unit(np.concatenate(sums))

    def project(self, embeddings: Floats) -> Floats:
        """The sentence model's vectors in the table's space, where the two can be compared."""
        return unit((embeddings - self._centre) @ self._axes)


word_table = cache(WordTable)
"""The table, read once in a process."""


def make_tokenizer(vocabulary: Sequence[str]) -> CompiledTokenizer:
    """BERT's uncased tokenizer, over the given vocabulary."""
    tokenizer = Tokenizer(models.WordPiece({piece: i for i, piece in enumerate(vocabulary)}))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    return tokenizer.compile()


def tokenize(tokenizer: CompiledTokenizer, text: str) -> list[int]:
    try:
        return tokenizer.encode(text).ids
    except (TypeError, UnicodeError):  # Half of a surrogate pair.
        return tokenizer.encode(text.encode(errors="replace").decode()).ids


def is_foreign(text: str) -> bool:
    """Whether much of a text is in a script that the English models cannot read."""
    return not text.isascii() and 3 * sum(map(len, _FOREIGN_WORD.findall(text))) > len(text)


def _foreign_rows(dimensions: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Random rows and their scales: first those for long words, then those for short ones."""
    noise = np.frombuffer(shake_128(b"salticid").digest(2 * _SLOTS * dimensions), np.int8)
    scales = np.repeat([1, _SHORT_WEIGHT], _SLOTS) / (noise[:10_000].std() * dimensions**0.5)
    return noise.reshape(-1, dimensions), scales.astype(np.float32)


def _foreign_tokens(word: str) -> Iterator[int]:
    """The rows that stand for a word in another script. Short words are mostly grammar."""
    if _IS_UNSPACED.match(word):
        for start, character in enumerate(word):
            yield _SLOTS + _slot(character)
            if start:
                yield _slot(word[start - 1 : start + 1])
    else:
        length = _HANGUL_STEM if word >= "\uac00" else _STEM
        yield (len(word) < length) * _SLOTS + _slot(word[:length].casefold())


def _slot(stem: str) -> int:
    return xxh32_intdigest(stem.encode()) % _SLOTS
