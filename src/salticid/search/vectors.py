"""The documents' vectors, in memory."""

from collections.abc import Sequence

import numpy as np

from salticid.ml.vectors import Floats, from_bytes
from salticid.ml.words import DIMENSIONS, WordTable
from salticid.search.documents import Documents
from salticid.search.matching import Match
from salticid.search.meaning import gist

_GLANCE = 800
_REMEMBERED = 100_000
_SKETCH = 48
_SHORTLIST = 2000


class Vectors:
    """The stored vectors. A document that has none yet gets a rough one when it is met."""

    def __init__(self, rows: list[tuple[int, int, bytes]], table: WordTable) -> None:
        self.count = len(rows)
        self._numbers = np.array([number for number, _, _ in rows], np.int64)
        self._rows = {(number, change): row for row, (number, change, _) in enumerate(rows)}
        octets = b"".join(vector for _, _, vector in rows)
        self._matrix = np.frombuffer(octets, np.int8).reshape(-1, DIMENSIONS)
        self.total: Floats = from_bytes(self._matrix.sum(axis=0))
        # The axes stand in the order of their variance, so the first few make a good sieve.
        self._sketch = from_bytes(np.ascontiguousarray(self._matrix[:, :_SKETCH].T))
        self._table = table
        self._rough: dict[tuple[int, int], Floats] = {}

    def nearest(self, vector: Floats, count: int, least: float = -1) -> tuple[list[int], Floats]:
        """Numbers and vectors of up to `count` documents that are at least so similar, in order."""
        rows = np.arange(self.count)
        if self.count > _SHORTLIST:
            rows = np.argpartition(vector[:_SKETCH] @ self._sketch, -_SHORTLIST)[-_SHORTLIST:]
        vectors = from_bytes(self._matrix[rows])
        similarity = vectors @ vector
        best = np.argsort(-similarity)[:count]
        best = best[similarity[best] >= least]
        return self._numbers[rows[best]].tolist(), vectors[best]

    def of(self, matches: Sequence[Match], documents: Documents) -> Floats:
        keys = [(match.number, match.change) for match in matches]
        rows = np.array([self._rows.get(key, -1) for key in keys], np.intp)
        vectors = np.zeros((len(keys), DIMENSIONS), np.float32)
        vectors[rows >= 0] = from_bytes(self._matrix[rows[rows >= 0]])
        if unstored := [key for key in keys if key not in self._rows]:
            vectors[rows < 0] = self._glance_at(unstored, documents)
        return vectors

    def _glance_at(self, keys: list[tuple[int, int]], documents: Documents) -> list[Floats]:
        if len(self._rough) > _REMEMBERED:
            self._rough.clear()
        new = [key for key in keys if key not in self._rough]
        found = documents.get([number for number, _ in new], _GLANCE)
        texts = [gist(found[number]) if number in found else "" for number, _ in new]
        self._rough.update(zip(new, self._table.encode(texts), strict=True))
        return [self._rough[key] for key in keys]
