"""The word tables that ship with the package: a vector for each word or word piece.

One is for English, and the other for some fifty languages. Their vectors share a space, so a text
can be compared with one in another language. In a script that a table does not know, each stem
gets a random vector instead, and texts are similar when they share words.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from hashlib import shake_128
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import CompiledTokenizer, Tokenizer, models, normalizers, pre_tokenizers
from xxhash import xxh32_intdigest

from salticid.core.text import HANGUL, UNSPACED
from salticid.ml.vectors import Floats, unit
from salticid.ml.wordpiece import WordPiece, tokenize

TABLE_FILE = Path(__file__).with_name("words.npz")
MULTILINGUAL_FILE = Path(__file__).with_name("multilingual.npz")
DIMENSIONS = 160
PIECES = 30_522
"""The size of the English model's vocabulary. The English table's starts with the same pieces."""
WORD_START = "▁"
OTHER = "mul"
"""Stands for a language that is not English, where it is not known which."""
_LANGUAGE_CODES = (
    "ar bg bs ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko lt lv mk mn mr"
    " ms nl no pl pt ro ru sk sl sq sr sv th tr uk ur vi zh"
)
LANGUAGES = frozenset(_LANGUAGE_CODES.split())
"""The languages that the models know."""
_BATCH = 32

# Scripts other than Latin that put spaces between words.
SPACED = f"\u0370-\u0dff\u0f00-\u0fff\u10a0-\u177f\u1800-\u1dff\u1f00-\u1fff{HANGUL}"
_FOREIGN_WORD = re.compile(f"([{UNSPACED}]+|[{SPACED}]+)")
_FOREIGN_LETTER = re.compile(f"[{UNSPACED}{SPACED}]")
_IS_UNSPACED = re.compile(f"[{UNSPACED}]")
# From Bengali to Gurmukhi, from Oriya to Sinhala, from Lao to Myanmar, and from Ethiopic on.
_UNKNOWN_SCRIPTS = "\u0980-\u0a7f\u0b00-\u0dff\u0e80-\u109f\u1200-\u1cff"
_LETTERS = re.compile(r"[^\W\d_]{2,}")
_ENGLISH_ENDING = re.compile(r"(?<=...)(?:i?es|i?ed|ings?|i?ly|i?ness|i?est|i?ers?)$")
_WORDS_TO_GUESS = 60
_UNKNOWN_SHARE = 0.4
_SLOTS = 8192
_STEM = 4
_HANGUL_STEM = 2
_SHORT_WEIGHT = 0.3

Tokenize = Callable[[str], list[int]]


class WordTable:
    """Embeds a text as the sum of its words. This one, for English, is `distil_words.py`'s."""

    file = TABLE_FILE
    name = "builtin/1"
    _unknown_word = _FOREIGN_WORD
    _unknown_letter = _FOREIGN_LETTER

    def __init__(self) -> None:
        with np.load(self.file) as stored:
            self.vocabulary: list[str] = stored["vocabulary"].tobytes().decode().split("\n")
            rows, scales = _foreign_rows(DIMENSIONS)
            self._table: NDArray[np.int8] = np.concatenate([stored["table"], rows])
            self._scales: Floats = np.concatenate([stored["scales"], scales])
            self._centre: Floats = stored["centre"]
            self._axes: Floats = stored["axes"].astype(np.float32)
            self._tokenize = self._make_tokenizer(stored)

    def _make_tokenizer(self, stored: Mapping[str, NDArray[Any]]) -> Tokenize:
        ids = dict(zip(self.vocabulary, count()))
        self._model_tokenizer = WordPiece(ids, PIECES)
        return WordPiece(ids, len(self.vocabulary)).encode

    def tokenize(self, text: str) -> list[int]:
        # Looking for a letter takes a sixth of the time that splitting does.
        if text.isascii() or not self._unknown_letter.search(text):
            return self._tokenize(text)
        tokens, first_foreign = [], len(self.vocabulary)
        for place, part in enumerate(self._unknown_word.split(text)):
            if place % 2:
                tokens += [first_foreign + row for row in _foreign_tokens(part)]
            elif part != " ":
                tokens += self._tokenize(part)
        return tokens

    def can_read(self, text: str) -> bool:
        """Whether most of a text is in scripts that the table and its sentence model know."""
        return text.isascii() or 3 * sum(map(len, self._unknown_word.findall(text))) <= len(text)

    def model_tokens(self, text: str) -> list[int]:
        """The text as the sentence model reads it."""
        return self._model_tokenizer.encode(text)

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
            rows, columns = np.unique(tokens, return_inverse=True)
            owners = np.repeat(np.arange(len(batch)), [len(text) for text in batch])
            counts = np.bincount(owners * len(rows) + columns, minlength=len(batch) * len(rows))
            weights = counts.reshape(len(batch), -1).astype(np.float32) * self._scales.take(rows)
            vectors = self._table.take(rows, axis=0).astype(np.float32)
            sums.append(weights @ vectors)
        return unit(np.concatenate(sums))

    def project(self, embeddings: Floats) -> Floats:
        """The sentence model's vectors in the table's space, where the two can be compared."""
        return unit((embeddings - self._centre) @ self._axes)


class MultilingualTable(WordTable):
    """The table for other languages, in the same space. Made by `distil_multilingual.py`."""

    file = MULTILINGUAL_FILE
    name = "builtin-multilingual/1"
    _unknown_word = re.compile(f"([{_UNKNOWN_SCRIPTS}]+)")
    _unknown_letter = re.compile(f"[{_UNKNOWN_SCRIPTS}]")

    def _make_tokenizer(self, stored: Mapping[str, NDArray[Any]]) -> Tokenize:
        self._model_tokens = stored["model_tokens"].cumsum()
        return partial(tokenize, make_unigram_tokenizer(self.vocabulary, stored["scores"].tolist()))

    def model_tokens(self, text: str) -> list[int]:
        tokens: list[int] = self._model_tokens[self._tokenize(text)].tolist()
        return tokens


def is_english(language: str | None) -> bool:
    return language in (None, "en")


def language_or_script(language: str | None, text: str) -> str | None:
    """A text's language. Where that is unknown, OTHER if the English table cannot read it."""
    return language or (None if word_table().can_read(text[:500]) else OTHER)


def word_table(language: str | None = None) -> WordTable:
    """The table for an ISO 639-1 code, read once in a process. None is taken for English."""
    return _english_table() if is_english(language) else _multilingual_table()


_english_table = cache(WordTable)
_multilingual_table = cache(MultilingualTable)


def guess_language(phrase: str) -> str:
    """`en` or OTHER, for a query or a topic, which is too short to tell more.

    A lone word that English lacks, such as a product's name, counts as OTHER.
    """
    table = word_table()
    if not table.can_read(phrase):
        return OTHER
    words = _LETTERS.findall(phrase.lower())[:_WORDS_TO_GUESS]
    unknown = sum(len(word) for word in words if not _is_english_word(word, table))
    return OTHER if unknown > _UNKNOWN_SHARE * sum(map(len, words)) else "en"


def _is_english_word(word: str, table: WordTable) -> bool:
    stem = _ENGLISH_ENDING.sub("", word)
    forms = {word, stem, word.removesuffix("s"), *([f"{stem}e", f"{stem}y"] * (stem != word))}
    return word.isascii() and any(len(table.tokenize(form)) == 1 for form in forms)


def make_unigram_tokenizer(pieces: Sequence[str], scores: Sequence[float]) -> CompiledTokenizer:
    """XLM-R's tokenizer, but uncased. The first piece is the unknown one."""
    tokenizer = Tokenizer(models.Unigram(list(zip(pieces, scores, strict=True)), unk_id=0))
    tokenizer.normalizer = normalizers.Sequence(
        [
            normalizers.NFKC(),
            normalizers.Replace("İ", "i"),
            normalizers.BertNormalizer(handle_chinese_chars=False, strip_accents=False),
            normalizers.Replace(" ", WORD_START),
            normalizers.Prepend(WORD_START),
        ]
    )
    tokenizer.pre_tokenizer = pre_tokenizers.Split(WORD_START, "merged_with_next")
    return tokenizer.compile()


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
