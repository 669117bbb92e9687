"""Embeddings of words, queries and documents, for searching by meaning."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from salticid.ml.encoder import Encoder, load_encoder
from salticid.ml.vectors import Floats, from_bytes, unit
from salticid.ml.words import DIMENSIONS, PIECES, WordTable, word_table
from salticid.search.analysis import is_unspaced
from salticid.search.documents import Documents, IndexDocument
from salticid.search.matching import Match

TEXT_LENGTH = 3000
"""How many characters of a text `index` embeds."""

_MODEL_TOKENS = 128
_MODEL_BATCH = 8
_TABLE_SHARE = 0.5
_ROWS = 8192
_CACHED_PHRASES = 20_000
_CACHED_WORDS = 50_000
_ORDINARY_WORD = 0.4
"""The length of the vector of a word such as "flow" or "class"."""
_ROUGH_TEXT_LENGTH = 800
_CACHED_VECTORS = 100_000
_PREFILTER_DIMENSIONS = 48
_SHORTLIST = 2000


def embed(encoder: Encoder, texts: Sequence[str]) -> Floats:
    """The sentence model reads the start of each text, and the word table reads further."""
    rough = encoder.table.encode(texts)
    if not encoder.has_model:
        return rough
    # A few at a time, since the model needs megabytes for each text that it holds.
    parts = [texts[start : start + _MODEL_BATCH] for start in range(0, len(texts), _MODEL_BATCH)]
    exact = np.concatenate([encoder.encode(part, _MODEL_TOKENS) for part in parts])
    return unit(exact + np.float32(_TABLE_SHARE) * rough)


def embedding_text(document: IndexDocument) -> str:
    return f"{document.title}. {document.text.removeprefix(document.title)}"


class Embedder:
    """Embeds texts and weighs words. The sentence model is loaded only if it is asked for."""

    def __init__(self) -> None:
        self.table = word_table()
        self.specificity = lru_cache(_CACHED_WORDS)(self._specificity)
        self._phrases: dict[str, Floats] = {}

    def phrase_vectors(self, phrases: Sequence[str]) -> Floats:
        """The table's vectors of short texts that come again and again, such as past queries."""
        known = self._phrases if len(self._phrases) < _CACHED_PHRASES else {}
        if new := [phrase for phrase in phrases if phrase not in known]:
            known.update(zip(new, self.table.encode(new), strict=True))
        self._phrases = known
        return np.array([known[phrase] for phrase in phrases], np.float32).reshape(-1, DIMENSIONS)

    def embed(self, texts: Sequence[str], with_model: bool) -> Floats:
        return embed(self._encoder if with_model else Encoder(self.table), texts)

    def weight(self, word: str) -> float:
        """How specific a word is: about 0.2 for "the", and 1 for most nouns."""
        if is_unspaced(word) or not word.isalpha():
            return 1.0
        return min(1.0, max(0.1, self.specificity(word) / _ORDINARY_WORD))

    def is_content_word(self, word: str) -> bool:
        return self.weight(word) > 0.6

    def _specificity(self, word: str) -> float:
        return float(np.linalg.norm(self.table.look_up(self.table.tokenize(word)).sum(axis=0)))

    def is_known_word(self, word: str) -> bool:
        """Whether the word table has the word whole, and not only its pieces."""
        tokens = self.table.tokenize(word)
        return [self.table.vocabulary[token : token + 1] for token in tokens] == [[word]]

    def is_rare(self, word: str) -> bool:
        """Whether the sentence model knows the word only by its pieces, which may mislead it."""
        tokens = self.table.tokenize(word)
        return len(tokens) > 1 or any(token >= PIECES for token in tokens)

    def nearest_words(self, text: str, count: int = 12) -> list[str]:
        """The table's words that are nearest to a text."""
        vector, size = self.table.encode([text])[0], len(self.table.vocabulary)
        parts = (range(at, min(at + _ROWS, size)) for at in range(0, size, _ROWS))
        similarity = np.concatenate([unit(self.table.look_up(rows)) @ vector for rows in parts])
        words = [self.table.vocabulary[row] for row in np.argsort(-similarity)[: 2 * count]]
        return [word for word in words if word.isalpha()][:count]

    @cached_property
    def _encoder(self) -> Encoder:
        return load_encoder()


class DocumentVectors:
    """The stored vectors, in memory. A document without one gets a rough one on demand."""

    def __init__(self, rows: list[tuple[int, int, bytes]], table: WordTable) -> None:
        self.count = len(rows)
        self._numbers = np.array([number for number, _, _ in rows], np.int64)
        self._rows = {(number, change): row for row, (number, change, _) in enumerate(rows)}
        octets = b"".join(vector for _, _, vector in rows)
        self._matrix = np.frombuffer(octets, np.int8).reshape(-1, DIMENSIONS)
        self.total: Floats = from_bytes(self._matrix.sum(axis=0))
        # The axes are ordered by variance, so the first few are enough for a shortlist.
        first_axes = self._matrix[:, :_PREFILTER_DIMENSIONS]
        self._prefilter = from_bytes(np.ascontiguousarray(first_axes.T))
        self._table = table
        self._rough: dict[tuple[int, int], Floats] = {}

    def nearest(
        self, vector: Floats, count: int, min_similarity: float = -1
    ) -> tuple[list[int], Floats]:
        """The numbers and vectors of the most similar documents, the best first."""
        rows = np.arange(self.count)
        if self.count > _SHORTLIST:
            rough = vector[:_PREFILTER_DIMENSIONS] @ self._prefilter
            rows = np.argpartition(rough, -_SHORTLIST)[-_SHORTLIST:]
        vectors = from_bytes(self._matrix[rows])
        similarity = vectors @ vector
        best = np.argsort(-similarity)[:count]
        best = best[similarity[best] >= min_similarity]
        return self._numbers[rows[best]].tolist(), vectors[best]

    def of(self, matches: Sequence[Match], documents: Documents) -> Floats:
        keys = [(match.number, match.change) for match in matches]
        rows = np.array([self._rows.get(key, -1) for key in keys], np.intp)
        vectors = np.zeros((len(keys), DIMENSIONS), np.float32)
        vectors[rows >= 0] = from_bytes(self._matrix[rows[rows >= 0]])
        if unstored := [key for key in keys if key not in self._rows]:
            vectors[rows < 0] = self._rough_vectors(unstored, documents)
        return vectors

    def _rough_vectors(self, keys: list[tuple[int, int]], documents: Documents) -> list[Floats]:
        if len(self._rough) > _CACHED_VECTORS:
            self._rough.clear()
        new = [key for key in keys if key not in self._rough]
        found = documents.get([number for number, _ in new], _ROUGH_TEXT_LENGTH)
        texts = [embedding_text(found[number]) if number in found else "" for number, _ in new]
        self._rough.update(zip(new, self._table.encode(texts), strict=True))
        return [self._rough[key] for key in keys]
