"""The slow part of indexing: PageRank, anchor texts and embeddings.

This only reads the collection, so it may run beside a crawl.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import tantivy
from filelock import FileLock, Timeout

from salticid.core.errors import BusyError
from salticid.ml.centrality import page_rank
from salticid.ml.encoder import Encoder, Encoders, table_encoder
from salticid.ml.models import EnglishModel, MultilingualModel
from salticid.ml.vectors import to_bytes
from salticid.ml.words import is_english
from salticid.search.analysis import pretokenize
from salticid.search.documents import KINDS, Documents, IndexDocument, number_of, source_of
from salticid.search.embeddings import embed_documents, language_of
from salticid.search.features import (
    WITH_PASSAGES,
    FeatureStore,
    StoredVectors,
    anchors_path,
    writing_features,
)
from salticid.search.index import ANALYZER, FOLDER, as_disk_errors, create_index, open_index
from salticid.search.passages import TEXT_LENGTH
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
            return _embed_pending(folder, features, on_progress)


def _index_links(folder: Path, features: FeatureStore, on_progress: OnProgress) -> None:
    with reading(folder) as store:
        change, total = store.pages.last_change(), store.pages.count()
        if change == features.linked and open_index(anchors_path(folder)):
            return
        graph = _LinkGraph(store)
        graph.read(lambda done: on_progress("links", done, total))
    graph.write_anchors(folder)
    features.set_authority(graph.authority(), change)


def _embed_pending(folder: Path, features: FeatureStore, on_progress: OnProgress) -> int:
    """Embed in batches, so that a kill loses little. What a crawl adds meanwhile can wait."""
    with reading(folder) as store:
        encoders = _encoders_for(Documents(store.db).languages())
        choice = " and ".join(sorted(each.name for each in encoders.values())) + WITH_PASSAGES
        total = Documents(store.db).count_changed_since(features.embedded(choice))
    done = embedded = 0
    for kind in KINDS:
        while done < total:
            with reading(folder) as store:
                change = features.embedded(choice)[kind]
                batch = list(Documents(store.db).changed_since(kind, change, TEXT_LENGTH, _BATCH))
            if not batch:
                break
            on_progress("meaning", done, total)
            rows = list(_new_vectors(batch, encoders, features))
            features.add_vectors(choice, batch[-1], rows)
            done, embedded = done + len(batch), embedded + len(rows)
    return embedded


def _encoders_for(languages: Counter[str | None]) -> dict[bool, Encoder]:
    """The encoders that these documents need, by whether they are the one for English."""
    encoders = Encoders()
    for language, count in languages.items():
        encoders.count(language, count)
    return {is_english(language): encoders.of(language) for language in languages}


def _new_vectors(
    batch: list[IndexDocument], encoders: dict[bool, Encoder], features: FeatureStore
) -> Iterator[StoredVectors]:
    groups = defaultdict(list)
    for document in batch:
        language = language_of(document)
        encoder = encoders.get(is_english(language)) or table_encoder(language)
        # A sentence model replaces a word table's vectors, but not the other way round.
        better = () if encoder.has_model else (EnglishModel.name, MultilingualModel.name)
        good = [name + WITH_PASSAGES for name in (encoder.name, *better)]
        if features.model_of(document) not in good:
            groups[encoder].append(document)
    for encoder, documents in groups.items():
        for document, vectors in zip(documents, embed_documents(encoder, documents), strict=True):
            octets = to_bytes(vectors).tobytes()
            model = encoder.name + WITH_PASSAGES
            yield StoredVectors(document.number, document.change, model, octets)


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
