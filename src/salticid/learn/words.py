"""The word table that ships with the package: a vector for each word piece."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tokenizers import CompiledTokenizer, Tokenizer, models, normalizers, pre_tokenizers

from salticid.learn.vectors import Floats, unit

TABLE_FILE = Path(__file__).parent / "weights" / "words.npz"


def make_tokenizer(vocabulary: Sequence[str]) -> CompiledTokenizer:
    """BERT's uncased tokenizer, which the table and the sentence model share."""
    tokenizer = Tokenizer(models.WordPiece({piece: i for i, piece in enumerate(vocabulary)}))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    return tokenizer.compile()


class WordTable:
    """Embeds a text as the sum of its pieces. Made by `training/distil_words.py`."""

    def __init__(self) -> None:
        with np.load(TABLE_FILE) as stored:
            self._tokenizer = make_tokenizer(stored["vocabulary"].tobytes().decode().split("\n"))
            self._vectors: Floats = stored["table"] * stored["scales"]
            self._centre: Floats = stored["centre"]
            self._axes: Floats = stored["axes"]

    def tokenize(self, text: str) -> list[int]:
        try:
            return self._tokenizer.encode(text).ids
        except (TypeError, UnicodeError):  # Half of a surrogate pair.
            return self._tokenizer.encode(text.encode(errors="replace").decode()).ids

    def embed(self, texts: Sequence[Sequence[int]]) -> Floats:
        """Unit vectors for tokenised texts; zero for a text with no known piece."""
        sums = np.zeros((len(texts), self._vectors.shape[1]), np.float32)
        for row, tokens in enumerate(texts):
            if tokens:
                np.add.reduce(self._vectors.take(tokens, axis=0), axis=0, out=sums[row])
        return unit(sums)

    def project(self, embeddings: Floats) -> Floats:
        """The sentence model's vectors in the table's space, where the two can be compared."""
        return unit((embeddings - self._centre) @ self._axes)
