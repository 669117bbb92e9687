"""What `index` has worked out, loaded for searching. Any of it may be missing or out of date."""

import sqlite3
from contextlib import suppress
from pathlib import Path

from salticid.ml.encoder import Encoder
from salticid.ml.words import WordTable
from salticid.search.extras import extras_path, reading_extras
from salticid.search.index import DamagedIndexError, damage_noticed, open_index
from salticid.search.links import anchors_path
from salticid.search.matching import Matcher
from salticid.search.snapshot import stamp_of
from salticid.search.vectors import Vectors


class Knowledge:
    def __init__(self, folder: Path, table: WordTable) -> None:
        self._path = extras_path(folder)
        self._stamp = stamp_of(self._path)
        self._anchors = open_index(anchors_path(folder))
        self.authority: dict[int, float] = {}
        self.version: object = None
        """Differs between two states that may rank differently."""
        self.has_model = False
        """Whether the sentence model made any of the vectors."""
        rows = []
        with suppress(sqlite3.Error), reading_extras(folder) as extras:
            rows, self.authority = extras.vectors(), extras.authority()
            self.version = extras.models, extras.linked
            self.has_model = bool(extras.models.keys() - {Encoder(table).name})
        self.vectors = Vectors(rows, table)

    def is_current(self) -> bool:
        return stamp_of(self._path) == self._stamp

    def by_anchors(self, matcher: Matcher, count: int) -> dict[int, float]:
        """The documents that links name best by the query's words, in order, with their scores."""
        if self._anchors is None:
            return {}
        named = matcher.in_anchors(self._anchors.schema)
        with suppress(DamagedIndexError), damage_noticed():
            searcher = self._anchors.searcher()
            hits = searcher.search(named, count, count=False).hits
            numbers = searcher.fast_field_values("number", [address for _, address in hits])
            return {int(n or 0): score for n, (score, _) in zip(numbers, hits, strict=True)}
        return {}
