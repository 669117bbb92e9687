"""Everything that one search reads: documents, index, ranking features and embedder."""

import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from salticid.ml.encoder import Encoder
from salticid.ml.vectors import Floats
from salticid.ml.words import WordTable
from salticid.search.documents import Documents
from salticid.search.embeddings import DocumentVectors, Embedder
from salticid.search.features import anchors_path, features_path, reading_features
from salticid.search.index import (
    DamagedIndexError,
    IndexReader,
    as_damage_errors,
    file_stamp,
    open_index,
)
from salticid.search.matching import Match, Matcher
from salticid.search.query import Query


class Features:
    """The feature store, loaded for searching. Any part may be missing or out of date."""

    def __init__(self, folder: Path, table: WordTable) -> None:
        self._path = features_path(folder)
        self._stamp = file_stamp(self._path)
        self._anchors = open_index(anchors_path(folder))
        self.authority: dict[int, float] = {}
        self.version: object = None
        """A value that differs between two states that may rank differently."""
        self.has_model = False
        """Whether the sentence model made any of the vectors."""
        rows = []
        with suppress(sqlite3.Error), reading_features(folder) as features:
            rows, self.authority = features.vectors(), features.authority()
            self.version = features.models, features.linked
            self.has_model = bool(features.models.keys() - {Encoder(table).name})
        self.vectors = DocumentVectors(rows, table)

    def is_current(self) -> bool:
        return file_stamp(self._path) == self._stamp

    def by_anchors(self, matcher: Matcher, count: int) -> dict[int, float]:
        """The documents whose anchor texts best match the query, in order, with their scores."""
        if self._anchors is None:
            return {}
        query = matcher.anchor_query(self._anchors.schema)
        with suppress(DamagedIndexError), as_damage_errors():
            searcher = self._anchors.searcher()
            hits = searcher.search(query, count, count=False).hits
            numbers = searcher.fast_field_values("number", [address for _, address in hits])
            return {int(n or 0): score for n, (score, _) in zip(numbers, hits, strict=True)}
        return {}


@dataclass(frozen=True)
class Searcher:
    """One consistent view of a collection, from `SearchEngine.with_searcher`."""

    documents: Documents
    index: IndexReader
    features: Features
    embedder: Embedder

    def matcher(self, query: Query) -> Matcher:
        weights = {word: self.embedder.weight(word) for word in query.words}
        return Matcher(self.index, query, weights)

    def embed(self, texts: Sequence[str]) -> Floats:
        """Embed texts in the way that the documents were embedded."""
        return self.embedder.embed(texts, self.features.has_model)

    def vectors(self, matches: Sequence[Match]) -> Floats:
        return self.features.vectors.of(matches, self.documents)

    def vectors_by_number(self, numbers: Sequence[int]) -> Floats:
        """The vectors of those documents that the index holds, in any order."""
        return self.vectors(self.matcher(Query("")).score(numbers))
