"""The slow part of indexing: PageRank, anchor texts and embeddings.

This only reads the collection, so it may run beside a crawl.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
import tantivy
from filelock import FileLock, Timeout

from salticid.core.errors import BusyError
from salticid.ml.centrality import page_rank
from salticid.ml.encoder import Encoder, load_encoder
from salticid.ml.vectors import to_bytes
from salticid.search.analysis import pretokenize
from salticid.search.documents import KINDS, Documents, number_of, source_of
from salticid.search.embeddings import TEXT_LENGTH, embed, embedding_text
from salticid.search.features import FeatureStore, anchors_path, writing_features
from salticid.search.index import ANALYZER, FOLDER, as_disk_errors, create_index, open_index
from salticid.store.folder import Store, reading, storage_errors
from salticid.store.link_map import LinkMap

_ANCHOR_LENGTH = 100
_MAX_ANCHORS = 30
_WELL_LINKED = 100
"""Full authority takes at least this many times the rank of a page that nothing links to."""
_SAME_SITE_WEIGHT = 0.3
_HEAP_BYTES = 32_000_000
_BATCH = 128
_PAGES_PER_REPORT = 200

OnProgress = Callable[[str, int, int], None]
"""Called with the step (`words`, `links` or `meaning`), the amount done, and the total."""


def index_features(folder: Path, on_progress: OnProgress) -> int:
    """Analyse the links and embed what is new. Returns how many documents were embedded."""
    with storage_errors(folder):
        (folder / FOLDER).mkdir(exist_ok=True)
        try:
            lock = FileLock(folder / FOLDER / "extras.lock").acquire(timeout=0)
        except Timeout:
            raise BusyError(f"another salticid is indexing {folder}; wait for it") from None
        with lock, writing_features(folder) as features:
            _index_links(folder, features, on_progress)
            return _embed_pending(folder, features, load_encoder(), on_progress)


def _index_links(folder: Path, features: FeatureStore, on_progress: OnProgress) -> None:
    with reading(folder) as store:
        change, total = store.pages.last_change(), store.pages.count()
        if change == features.linked and open_index(anchors_path(folder)):
            return
        graph = _LinkGraph(store)
        graph.read(lambda done: on_progress("links", done, total))
    graph.write_anchors(folder)
    features.set_authority(graph.authority(), change)


def _embed_pending(
    folder: Path, features: FeatureStore, encoder: Encoder, on_progress: OnProgress
) -> int:
    """Embed in batches, so that a kill loses little. What a crawl adds meanwhile can wait."""
    # The sentence model replaces the word table's vectors, but not the other way round.
    model = encoder.name if encoder.has_model else None
    with reading(folder) as store:
        done, total = 0, Documents(store.db).count_changed_since(features.embedded(model))
    for kind in KINDS:
        while done < total:
            with reading(folder) as store:
                change = features.embedded(model)[kind]
                batch = list(Documents(store.db).changed_since(kind, change, TEXT_LENGTH, _BATCH))
            if not batch:
                break
            on_progress("meaning", done, total)
            vectors = to_bytes(embed(encoder, [embedding_text(document) for document in batch]))
            features.add_vectors(encoder.name, batch, (vector.tobytes() for vector in vectors))
            done += len(batch)
    return done


class _LinkGraph:
    """The links among the stored pages. A link to a near-duplicate counts for its original."""

    def __init__(self, store: Store) -> None:
        self._map = LinkMap(store.db)
        pages = list(store.db.execute("SELECT key, url, coalesce(duplicate_of, id) FROM pages"))
        self._ids = {key: page for key, _, page in pages}
        self._sources = {page: source_of(url) for _, url, page in pages}
        self._starts, self._ends, self._weights = array("i"), array("i"), array("d")
        self._anchors: dict[int, Counter[str]] = defaultdict(Counter)

    def read(self, on_progress: Callable[[int], None]) -> None:
        """Read the links. A near-duplicate's links are ignored."""
        for done, (page, _, links) in enumerate(self._map.links()):
            for url, text in links if page in self._sources else ():
                key = self._map.key(url)
                target = self._ids.get(key) or self._ids.get(self._map.destination(key))
                if target is not None and target != page:
                    self._add(page, target, text[:_ANCHOR_LENGTH].lower())
            if done % _PAGES_PER_REPORT == 0:
                on_progress(done)

    def authority(self) -> list[tuple[int, float]]:
        """Each linked document's number, and its PageRank on a log scale from 0 to 1."""
        if not self._starts:
            return []
        starts, ends, weights = map(np.asarray, (self._starts, self._ends, self._weights))
        ranks = page_rank(starts, ends, max(self._sources) + 1, weights)
        scaled = np.log(ranks / ranks.min())
        scaled /= max(scaled.max(), np.log(_WELL_LINKED))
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
                # A menu repeats one anchor on every page, so repeats count on a log scale.
                texts = (f"{text} " * count.bit_length() for text, count in anchors.items())
                entry.add_text("anchors", pretokenize("".join(texts)))
                writer.add_document(entry)
            writer.commit()
            writer.wait_merging_threads()

    def _add(self, page: int, target: int, text: str) -> None:
        self._starts.append(page)
        self._ends.append(target)
        is_inside = self._sources[page] == self._sources[target]
        self._weights.append(_SAME_SITE_WEIGHT if is_inside else 1)
        anchors = self._anchors[target]
        if text and (text in anchors or len(anchors) < _MAX_ANCHORS):
            anchors[text] += 1
