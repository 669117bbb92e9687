"""What documents and queries mean, as vectors."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

import numpy as np

from salticid.ml.encoder import Encoder, load_encoder
from salticid.ml.sentences import PIECES
from salticid.ml.vectors import Floats, unit
from salticid.ml.words import DIMENSIONS, WordTable
from salticid.search.documents import IndexDocument
from salticid.search.words import is_unspaced

TEXT_LENGTH = 3000
"""So much of a text is embedded by `index`."""

_MODEL_TOKENS = 128
_AT_ONCE = 8
_TABLE_SHARE = 0.5
_ROWS = 8192
_PHRASES_REMEMBERED = 20_000
_REMEMBERED = 50_000
_ORDINARY_WORD = 0.4
"""The length of the vector of a word such as "flow" or "class"."""


def embed(encoder: Encoder, texts: Sequence[str]) -> Floats:
    """The sentence model reads the start of each text, and the word table reads further."""
    rough = encoder.table.encode(texts)
    if not encoder.has_model:
        return rough
    # A few at a time, since the model needs megabytes for each text that it holds.
    parts = [texts[start : start + _AT_ONCE] for start in range(0, len(texts), _AT_ONCE)]
    exact = np.concatenate([encoder.encode(part, _MODEL_TOKENS) for part in parts])
    return unit(exact + np.float32(_TABLE_SHARE) * rough)


def gist(document: IndexDocument) -> str:
    return f"{document.title}. {document.text.removeprefix(document.title)}"


class Language:
    """What the encoder knows of words. The sentence model is loaded only if it is asked for."""

    def __init__(self, notify: Callable[[str], None]) -> None:
        self.table = WordTable()
        self._notify = notify
        self.specificity = lru_cache(_REMEMBERED)(self._specificity)
        self._phrases: dict[str, Floats] = {}

    def phrase_vectors(self, phrases: Sequence[str]) -> Floats:
        """The table's vectors of short texts that come again and again, such as past queries."""
        known = self._phrases if len(self._phrases) < _PHRASES_REMEMBERED else {}
        if new := [phrase for phrase in phrases if phrase not in known]:
            known.update(zip(new, self.table.encode(new), strict=True))
        self._phrases = known
        return np.array([known[phrase] for phrase in phrases], np.float32).reshape(-1, DIMENSIONS)

    def embed(self, texts: Sequence[str], with_model: bool) -> Floats:
        return embed(self._encoder if with_model else Encoder(self.table), texts)

    def weight(self, word: str) -> float:
        """How much a word says: about 0.2 for "the", and 1 for most nouns."""
        if is_unspaced(word) or not word.isalpha():
            return 1.0
        return min(1.0, max(0.1, self.specificity(word) / _ORDINARY_WORD))

    def is_telling(self, word: str) -> bool:
        return self.weight(word) > 0.6

    def _specificity(self, word: str) -> float:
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
