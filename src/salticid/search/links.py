"""What links say of a page: the words of their anchors, and its authority."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import msgspec
import numpy as np
import tantivy
from numpy.typing import NDArray

from salticid.model.limits import REDIRECTS
from salticid.model.url import url_key
from salticid.search.documents import number_of, source_of
from salticid.search.index import ANALYZER, FOLDER, as_disk_errors, create_index
from salticid.search.words import spaced
from salticid.store.folder import Store

_ANCHOR_LENGTH = 100
_ANCHORS_KEPT = 30
_DAMPING = 0.85
_ROUNDS = 20
_WITHIN_A_SITE = 0.3
_HEAP_BYTES = 32_000_000

Numbers = NDArray[np.float64]


def anchors_path(folder: Path) -> Path:
    return folder / FOLDER / "anchors-1"


class LinkGraph:
    """The links among the stored pages. A near-duplicate's go to its original."""

    def __init__(self, store: Store) -> None:
        self._db = store.db
        pages = self._db.execute(
            "SELECT key, url, coalesce(duplicate_of, id) FROM pages"
        ).fetchall()
        self._ids = {key: page for key, _, page in pages}
        self._sources = {page: source_of(url) for _, url, page in pages}
        self._follow_redirects()
        self._starts, self._ends, self._weights = array("i"), array("i"), array("f")
        self._anchors: dict[int, Counter[str]] = defaultdict(Counter)

    def read(self) -> Iterator[None]:
        """Read the links, and yield after each page."""
        target_of = lru_cache(200_000)(lambda url: self._ids.get(url_key(url)))
        query = "SELECT id, links FROM pages JOIN links ON page = id WHERE duplicate_of IS NULL"
        for page, links in self._db.execute(query):
            for url, text in msgspec.json.decode(links):
                target = target_of(url)
                if target is not None and target != page:
                    self._add(page, target, text[:_ANCHOR_LENGTH].lower())
            yield None

    def authority(self) -> list[tuple[int, float]]:
        """Each linked document's number, and its PageRank on a log scale from 0 to 1."""
        if not self._starts:
            return []
        ranks = _page_rank(*map(np.asarray, (self._starts, self._ends, self._weights)))
        scaled = np.log(ranks / ranks.min())
        scaled /= max(scaled.max(), np.log(100))
        return [(number_of("page", int(page)), scaled[page]) for page in np.flatnonzero(scaled)]

    def write_anchors(self, folder: Path) -> None:
        schema = tantivy.SchemaBuilder()
        schema.add_integer_field("number", indexed=True, fast=True)
        schema.add_text_field("anchors", tokenizer_name=ANALYZER, index_option="freq")
        with as_disk_errors():
            writer = create_index(anchors_path(folder), schema.build()).writer(_HEAP_BYTES, 1)
            for page, anchors in self._anchors.items():
                entry = tantivy.Document()
                entry.add_integer("number", number_of("page", page))
                # A menu repeats one anchor on every page, which says it only a little louder.
                texts = (f"{text} " * count.bit_length() for text, count in anchors.items())
                entry.add_text("anchors", spaced("".join(texts)))
                writer.add_document(entry)
            writer.commit()
            writer.wait_merging_threads()

    def _add(self, page: int, target: int, text: str) -> None:
        self._starts.append(page)
        self._ends.append(target)
        is_inside = self._sources[page] == self._sources[target]
        self._weights.append(_WITHIN_A_SITE if is_inside else 1)
        anchors = self._anchors[target]
        if text and (text in anchors or len(anchors) < _ANCHORS_KEPT):
            anchors[text] += 1

    def _follow_redirects(self) -> None:
        query = "SELECT key, detail FROM urls WHERE state != 'queued' AND state = 'redirected'"
        redirects = {key: url_key(target or "") for key, target in self._db.execute(query)}
        for key, target in redirects.items():
            for _ in range(REDIRECTS):
                if target in self._ids:
                    self._ids.setdefault(key, self._ids[target])
                    break
                target = redirects.get(target, target)


def _page_rank(starts: NDArray[np.intc], ends: NDArray[np.intc], weights: Numbers) -> Numbers:
    """Not normalised: a page that nothing links to has the least rank."""
    size = int(max(starts.max(), ends.max())) + 1
    shares = _DAMPING * weights / np.bincount(starts, weights, size)[starts]
    ranks: Numbers = np.ones(size)
    for _ in range(_ROUNDS):
        ranks = np.bincount(ends, ranks[starts] * shares, size).astype(np.float64) + 1
    return ranks
