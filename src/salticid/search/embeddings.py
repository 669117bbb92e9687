"""Embeddings of words, queries and documents, for searching by meaning."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import compress

import numpy as np

from salticid.ml.encoder import Encoder
from salticid.ml.vectors import Floats, unit
from salticid.ml.words import (
    DIMENSIONS,
    OTHER,
    PIECES,
    WORD_START,
    is_english,
    language_or_script,
    word_table,
)
from salticid.search.analysis import is_unspaced
from salticid.search.documents import IndexDocument
from salticid.search.passages import passage_bounds, pieces

_SHORT_TEXT = 2500
_MODEL_TOKENS = 254
_OPENING_TOKENS = 30
_TABLE_SHARE = 0.5
_ROWS = 8192
_CACHED_PHRASES = 20_000
_CACHED_WORDS = 50_000
_ORDINARY_WORD = 0.4
"""The length of the vector of a word such as "flow" or "class"."""
_LETTERS_IN_A_PIECE = 3


def embed(encoder: Encoder, texts: Sequence[str]) -> Floats:
    """Vectors of short texts, by the sentence model and the word table together."""
    rough = encoder.table.encode(texts)
    if not encoder.has_model:
        return rough
    return unit(encoder.encode(texts, _MODEL_TOKENS) + np.float32(_TABLE_SHARE) * rough)


def embed_documents(encoder: Encoder, documents: Sequence[IndexDocument]) -> list[Floats]:
    """For each document its own vector, and then its passages' if it has several.

    The sentence model reads a short text whole, but only the opening of a long one.
    """
    texts = [embedding_text(document)[:_SHORT_TEXT] for document in documents]
    is_short = np.array([len(text) < _SHORT_TEXT for text in texts])
    exact = np.zeros((len(texts), DIMENSIONS), np.float32)
    for rows, tokens in ((is_short, _MODEL_TOKENS), (~is_short, _OPENING_TOKENS)):
        if encoder.has_model and rows.any():
            exact[rows] = encoder.encode(list(compress(texts, rows)), tokens)
    shares = np.where(is_short, _TABLE_SHARE, 1).astype(np.float32)[:, None]
    own = unit(exact + shares * encoder.table.encode(texts))
    embedded = []
    for vector, document, is_read in zip(own, documents, is_short, strict=True):
        parts = pieces(document.text, passage_bounds(document.text))
        passages = encoder.table.encode(parts if len(parts) > 1 else [])
        whole = vector if is_read else unit(vector + unit(passages.sum(axis=0)))
        embedded.append(np.vstack([whole, passages]))
    return embedded


def embedding_text(document: IndexDocument) -> str:
    return f"{document.title}. {document.text.removeprefix(document.title)}"


def language_of(document: IndexDocument) -> str | None:
    return language_or_script(document.language, document.text)


def rough_vectors(documents: Sequence[IndexDocument]) -> Floats:
    """Vectors by the word tables alone, each of its document's language."""
    vectors = np.zeros((len(documents), DIMENSIONS), np.float32)
    in_english = np.array([is_english(language_of(document)) for document in documents], bool)
    for language, rows in (("en", in_english), (OTHER, ~in_english)):
        if texts := list(map(embedding_text, compress(documents, rows))):
            vectors[rows] = word_table(language).encode(texts)
    return vectors


class Embedder:
    """Weighs and embeds the words of English, or of the other languages."""

    def __init__(self, language: str | None = None) -> None:
        self.table = word_table(language)
        self.is_english = is_english(language)
        self.specificity = lru_cache(_CACHED_WORDS)(self._specificity)
        self._phrases: dict[str, Floats] = {}

    def phrase_vectors(self, phrases: Sequence[str]) -> Floats:
        """The table's vectors of short texts that come again and again, such as past queries."""
        known = self._phrases if len(self._phrases) < _CACHED_PHRASES else {}
        if new := [phrase for phrase in phrases if phrase not in known]:
            known.update(zip(new, self.table.encode(new), strict=True))
        self._phrases = known
        return np.array([known[phrase] for phrase in phrases], np.float32).reshape(-1, DIMENSIONS)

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
        found = [self.table.vocabulary[token : token + 1] for token in tokens]
        return found in ([[word]], [[WORD_START + word]])

    def may_be_word(self, word: str) -> bool:
        """Whether it is known, or else made of a few long pieces, as nonsense is not."""
        if self.is_english:
            return self.is_known_word(word) or word.isdigit()
        return len(self.table.tokenize(word)) <= 1 + len(word) / _LETTERS_IN_A_PIECE

    def is_rare(self, word: str) -> bool:
        """Whether the sentence model knows the word only by its pieces, which may mislead it."""
        tokens = self.table.tokenize(word)
        return len(tokens) > 1 or (self.is_english and any(token >= PIECES for token in tokens))

    def nearest_words(self, vector: Floats, count: int = 12) -> list[str]:
        size = len(self.table.vocabulary)
        parts = (range(at, min(at + _ROWS, size)) for at in range(0, size, _ROWS))
        similarity = np.concatenate([unit(self.table.look_up(rows)) @ vector for rows in parts])
        # The multilingual table has each word in many languages, of which a collection has few.
        count *= 1 if self.is_english else 4
        nearest = (self.table.vocabulary[row] for row in np.argsort(-similarity)[: 2 * count])
        words = (word.removeprefix(WORD_START) for word in nearest)
        return [word for word in words if word.isalpha()][:count]


def embedder_for(language: str | None) -> Embedder:
    return _embedder("en" if is_english(language) else OTHER)


_embedder = lru_cache(Embedder)
