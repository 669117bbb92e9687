"""Everything that one search reads: documents, index, ranking features and embedder."""

import sqlite3
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from salticid.ml.encoder import load_encoder, table_encoder
from salticid.ml.models import EnglishModel, MultilingualModel
from salticid.ml.vectors import Floats
from salticid.ml.words import OTHER, MultilingualTable, WordTable, guess_language, is_english
from salticid.search.analysis import words_of
from salticid.search.documents import Documents
from salticid.search.embeddings import Embedder, embed, embedder_for
from salticid.search.features import (
    WITH_PASSAGES,
    StoredVectors,
    anchors_path,
    features_path,
    reading_features,
)
from salticid.search.index import (
    DamagedIndexError,
    IndexReader,
    as_damage_errors,
    file_stamp,
    open_index,
)
from salticid.search.matching import Match, Matcher
from salticid.search.query import Query
from salticid.search.vectors import DocumentVectors

_ENCODERS = (WordTable.name, EnglishModel.name, MultilingualTable.name, MultilingualModel.name)
_REPEAT_SATURATION = 7
"""BM25's k3: how little it adds when a query repeats a word once more."""


class Features:
    """The feature store, loaded for searching. Any part may be missing or out of date."""

    def __init__(self, folder: Path) -> None:
        self._path = features_path(folder)
        self._stamp = file_stamp(self._path)
        self._anchors = open_index(anchors_path(folder))
        self.authority: dict[int, float] = {}
        self.version: object = None
        """A value that differs between two states that may rank differently."""
        rows: list[StoredVectors] = []
        with suppress(sqlite3.Error), reading_features(folder) as features:
            rows, self.authority = features.vectors(), features.authority()
            self.version = features.models, features.linked
        names = {name: name.removesuffix(WITH_PASSAGES) for name in {row.model for row in rows}}
        self.encoders = set(names.values()).intersection(_ENCODERS)
        """The names of those that made the vectors. Vectors of any other are left out."""
        self.vectors = DocumentVectors([row for row in rows if names[row.model] in self.encoders])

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


class Phrase(NamedTuple):
    """A query or a profession, as this collection reads it."""

    embedder: Embedder
    is_foreign: bool
    """Whether it is in another language than the documents, so that its words say little."""


@dataclass(frozen=True)
class Searcher:
    """One consistent view of a collection, from `SearchEngine.with_searcher`."""

    documents: Documents
    index: IndexReader
    features: Features

    @property
    def embedder(self) -> Embedder:
        """For the language of most documents."""
        languages = self.index.vocabulary.languages
        return embedder_for(max(languages, key=languages.__getitem__, default=None))

    def matcher(self, query: Query) -> Matcher:
        embedder = self.embedder
        weights = {
            word: embedder.weight(word) * (_REPEAT_SATURATION + 1) * n / (_REPEAT_SATURATION + n)
            for word, n in Counter(query.words).items()
        }
        return Matcher(self.index, query, weights)

    def read(self, text: str) -> Phrase:
        """Jargon and typing errors are not English either, so a phrase's words must show more."""
        words = [word for word in words_of(text) if word.isalpha()]
        missing = [word for word in words if not self.index.vocabulary.is_found(word)]
        is_unfound = 2 * len("".join(missing)) > len("".join(words))
        is_in_english = guess_language(text) == "en"
        has_other_pages = not all(map(is_english, self.index.vocabulary.languages))
        if is_in_english or not (is_unfound or has_other_pages or not text.isascii()):
            return Phrase(embedder_for("en"), is_unfound and not self.embedder.is_english)
        other = embedder_for(OTHER)
        known = "".join(filter(other.is_known_word, missing))
        is_foreign = is_unfound and (4 * len(known) > len("".join(missing)) or not text.isascii())
        is_english_jargon = self.embedder.is_english and is_unfound and not is_foreign
        return Phrase(self.embedder if is_english_jargon else other, is_foreign)

    def embed(self, texts: Sequence[str], phrase: Phrase) -> Floats:
        """Embed texts in the phrase's language, in the way that most documents were embedded."""
        is_in_english = phrase.embedder.is_english and self.embedder.is_english
        language = "en" if is_in_english else OTHER
        has_model = self.features.encoders & {EnglishModel.name, MultilingualModel.name}
        # A query is no reason for a large download.
        may_download = is_in_english and EnglishModel.name in has_model
        encoder = load_encoder(language, may_download) if has_model else table_encoder(language)
        return embed(encoder, texts)

    def vectors(self, matches: Sequence[Match]) -> Floats:
        return self.features.vectors.of(matches, self.documents)

    def vectors_by_number(self, numbers: Sequence[int]) -> Floats:
        """The vectors of those documents that the index holds, in any order."""
        return self.vectors(self.matcher(Query("")).score(numbers))
