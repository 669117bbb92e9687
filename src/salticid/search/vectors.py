"""The stored vectors of documents and of their passages, loaded for searching."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from salticid.ml.vectors import Floats, from_bytes
from salticid.ml.words import DIMENSIONS
from salticid.search.documents import Documents
from salticid.search.embeddings import rough_vectors
from salticid.search.features import StoredVectors
from salticid.search.matching import Match

_ROUGH_TEXT_LENGTH = 800
_CACHED_VECTORS = 100_000
_SIGN_BITS = 128
_SHORTLIST = 3000
_PASSAGES_READ_WHOLE = 3
"""The vector of a document this short says more than those of its passages."""

Rows = NDArray[np.intp]


class DocumentVectors:
    """A document that has no stored vector gets a rough one on demand."""

    def __init__(self, stored: Sequence[StoredVectors]) -> None:
        self.count = len(stored)
        self._numbers = np.array([each.number for each in stored], np.int64)
        self._places = {(each.number, each.change): at for at, each in enumerate(stored)}
        self._sizes = np.array([len(each.octets) // DIMENSIONS for each in stored], np.intp)
        self._starts = np.cumsum(self._sizes) - self._sizes
        octets = b"".join(each.octets for each in stored)
        self._matrix = np.frombuffer(octets, np.int8).reshape(-1, DIMENSIONS)
        self.total: Floats = from_bytes(self._matrix[self._starts].sum(axis=0))
        self._signs = _signs(self._matrix)
        self._rough: dict[tuple[int, int], Floats] = {}

    def nearest(self, vector: Floats, count: int) -> tuple[list[int], Floats]:
        """The numbers and vectors of the most similar documents, the best first."""
        places = _shortlist(self._signs[:, self._starts], vector)
        vectors = from_bytes(self._matrix[self._starts[places]])
        best = np.argsort(-(vectors @ vector))[:count]
        return self._numbers[places[best]].tolist(), vectors[best]

    def with_nearest_passages(self, vector: Floats, count: int, least: float) -> list[int]:
        """The numbers of the documents that are, or hold, what is most similar."""
        rows = _shortlist(self._signs, vector)
        similarity = from_bytes(self._matrix[rows]) @ vector
        best = np.argsort(-similarity)
        owners = np.searchsorted(self._starts, rows[best[similarity[best] >= least]], "right") - 1
        return list(dict.fromkeys(self._numbers[owners[: 10 * count]].tolist()))[:count]

    def of(self, matches: Sequence[Match], documents: Documents) -> Floats:
        places = self._places_of(matches)
        vectors = np.zeros((len(matches), DIMENSIONS), np.float32)
        vectors[places >= 0] = from_bytes(self._matrix[self._starts[places[places >= 0]]])
        if unstored := [match[:2] for match in compress(matches, places < 0)]:
            vectors[places < 0] = self._rough_vectors(unstored, documents)
        return vectors

    def closest_passages(
        self, matches: Sequence[Match], vector: Floats, otherwise: Floats
    ) -> Floats:
        """The similarity of each long document's best passage."""
        places = self._places_of(matches)
        long = np.flatnonzero(places >= 0)
        long = long[self._sizes[places[long]] > 1 + _PASSAGES_READ_WHOLE]
        counts = self._sizes[places[long]] - 1
        firsts = np.cumsum(counts) - counts
        rows = np.arange(counts.sum()) + np.repeat(self._starts[places[long]] + 1 - firsts, counts)
        closest = otherwise.copy()
        closest[long] = np.maximum.reduceat(from_bytes(self._matrix[rows]) @ vector, firsts)
        return closest

    def of_passages(self, number: int, change: int) -> Floats | None:
        """None for a document that is one passage, or is not embedded yet."""
        place = self._places.get((number, change))
        if place is None or self._sizes[place] == 1:
            return None
        start = self._starts[place]
        return from_bytes(self._matrix[start + 1 : start + self._sizes[place]])

    def _places_of(self, matches: Sequence[Match]) -> Rows:
        return np.array([self._places.get(match[:2], -1) for match in matches], np.intp)

    def _rough_vectors(self, keys: list[tuple[int, int]], documents: Documents) -> list[Floats]:
        if len(self._rough) > _CACHED_VECTORS:
            self._rough.clear()
        new = [key for key in keys if key not in self._rough]
        found = documents.get([number for number, _ in new], _ROUGH_TEXT_LENGTH)
        new = [key for key in new if key[0] in found]
        vectors = rough_vectors([found[number] for number, _ in new])
        self._rough.update(zip(new, vectors, strict=True))
        nothing = np.zeros(DIMENSIONS, np.float32)
        return [self._rough.get(key, nothing) for key in keys]


def _signs(vectors: NDArray[np.int8] | Floats) -> NDArray[np.uint64]:
    """Each column has one vector's signs, which are enough to find its likely neighbours."""
    packed = np.packbits(vectors[:, :_SIGN_BITS] > 0, axis=1)
    return np.ascontiguousarray(packed.view(np.uint64).T)


def _shortlist(signs: NDArray[np.uint64], vector: Floats) -> Rows:
    if signs.shape[1] <= _SHORTLIST:
        return np.arange(signs.shape[1])
    low, high = map(np.bitwise_count, signs ^ _signs(vector[None]))
    distances = low + high
    # Counting in a sample is several times quicker than partitioning.
    step = len(distances) // (10 * _SHORTLIST) + 1
    limit = np.searchsorted(np.bincount(distances[::step]).cumsum(), _SHORTLIST // step)
    rows = np.flatnonzero(distances <= np.uint8(limit))
    return rows[np.argsort(distances[rows], kind="stable")[:_SHORTLIST]]
