"""What documents and queries mean, as vectors."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from salticid.learn.encoder import Encoder, load_encoder
from salticid.learn.sentences import PIECES
from salticid.learn.vectors import Floats, from_bytes, unit
from salticid.learn.words import DIMENSIONS, WordTable
from salticid.search.documents import Document, Documents
from salticid.search.matching import Match
from salticid.search.words import is_unspaced

TEXT_LENGTH = 3000
"""So much of a text is embedded by `index`."""

_MODEL_TOKENS = 128
_TABLE_SHARE = 0.5
_GLANCE = 800
_ROWS = 8192
_REMEMBERED = 100_000
_ORDINARY_WORD = 0.4
"""The length of the vector of a word such as "flow" or "class"."""


def embed(encoder: Encoder, texts: Sequence[str]) -> Floats:
    """The sentence model reads the start of each text, and the word table reads further."""
    rough = encoder.table.encode(texts)
    if not encoder.has_model:
        return rough
    return unit(encoder.encode(texts, _MODEL_TOKENS) + np.float32(_TABLE_SHARE) * rough)


def gist(document: Document) -> str:
    return f"{document.title}. {document.text.removeprefix(document.title)}"


class Language:
    """What the encoder knows of words. The sentence model is loaded only if it is asked for."""

    def __init__(self, notify: Callable[[str], None]) -> None:
        self.table = WordTable()
        self._notify = notify

    def embed(self, texts: Sequence[str], with_model: bool) -> Floats:
        return embed(self._encoder if with_model else Encoder(self.table), texts)

    def weight(self, word: str) -> float:
        """How much a word says: about 0.2 for "the", and 1 for most nouns."""
        if is_unspaced(word) or not word.isalpha():
            return 1.0
        return min(1.0, max(0.1, self.specificity(word) / _ORDINARY_WORD))

    def is_telling(self, word: str) -> bool:
        return self.weight(word) > 0.6

    def specificity(self, word: str) -> float:
        return float(np.linalg.norm(self.table.look_up(self.table.tokenize(word)).sum(axis=0)))

    def is_real(self, word: str) -> bool:
        """Whether the table knows it whole, and not only by its pieces."""
        tokens = self.table.tokenize(word)
        return [self.table.vocabulary[token : token + 1] for token in tokens] == [[word]]

    def is_rare(self, word: str) -> bool:
        """Whether the sentence model knows it only by its pieces, which may mislead it."""
        tokens = self.table.tokenize(word)
        return len(tokens) > 1 or any(token >= PIECES for token in tokens)

    def associations(self, text: str, count: int = 12) -> list[str]:
        """The table's words that are nearest to a text."""
        vector, size = self.table.encode([text])[0], len(self.table.vocabulary)
        parts = (range(at, min(at + _ROWS, size)) for at in range(0, size, _ROWS))
        similarity = np.concatenate([unit(self.table.look_up(rows)) @ vector for rows in parts])
        words = [self.table.vocabulary[row] for row in np.argsort(-similarity)[: 2 * count]]
        return [word for word in words if word.isalpha()][:count]

    @cached_property
    def _encoder(self) -> Encoder:
        return load_encoder(self._notify)


class Vectors:
    """The stored vectors. A document that has none yet gets a rough one when it is met."""

    def __init__(self, rows: list[tuple[int, int, bytes]], table: WordTable) -> None:
        self.numbers = [number for number, _, _ in rows]
        self._rows = {(number, change): row for row, (number, change, _) in enumerate(rows)}
        octets = np.frombuffer(b"".join(vector for _, _, vector in rows), np.int8)
        self.matrix = from_bytes(octets.reshape(-1, DIMENSIONS))
        self._table = table
        self._rough: dict[tuple[int, int], Floats] = {}

    def nearest(self, vector: Floats, count: int, least: float) -> list[int]:
        """The numbers of up to `count` documents that are at least so similar, in order."""
        similarity = self.matrix @ vector
        rows = np.flatnonzero(similarity >= least)
        if len(rows) > count:
            rows = rows[np.argpartition(-similarity[rows], count)[:count]]
        rows = rows[np.argsort(-similarity[rows], kind="stable")]
        return [self.numbers[row] for row in rows]

    def of(self, matches: Sequence[Match], documents: Documents) -> Floats:
        keys = [(match.number, match.change) for match in matches]
        if len(self._rough) > _REMEMBERED:
            self._rough.clear()
        missing = [key for key in keys if key not in self._rows and key not in self._rough]
        found = documents.get([number for number, _ in missing], _GLANCE)
        texts = [gist(found[number]) if number in found else "" for number, _ in missing]
        self._rough.update(zip(missing, self._table.encode(texts), strict=True))
        vectors = [
            self.matrix[self._rows[key]] if key in self._rows else self._rough[key] for key in keys
        ]
        return np.array(vectors, np.float32).reshape(-1, DIMENSIONS)
