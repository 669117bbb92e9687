"""The slow part of indexing. It only reads the collection, so it may run beside a crawl."""

from collections.abc import Callable
from pathlib import Path

from filelock import FileLock, Timeout

from salticid.core.errors import BusyError
from salticid.ml.encoder import Encoder, load_encoder
from salticid.ml.vectors import to_bytes
from salticid.search.documents import KINDS, Documents
from salticid.search.extras import Extras, writing_extras
from salticid.search.index import FOLDER, open_index
from salticid.search.links import LinkGraph, anchors_path
from salticid.search.meaning import TEXT_LENGTH, embed, gist
from salticid.store.faults import storage_faults
from salticid.store.folder import reading

Report = Callable[[str, int, int], None]
"""Told the step (`words`, `links` or `meaning`), how much of it is done, and how much there is."""

_BATCH = 128
_PAGES_PER_REPORT = 200


def finish(folder: Path, report: Report, notify: Callable[[str], None]) -> int:
    """Weigh the links and embed what is new. Returns how many documents were embedded."""
    with storage_faults(folder):
        (folder / FOLDER).mkdir(exist_ok=True)
        try:
            lock = FileLock(folder / FOLDER / "extras.lock").acquire(timeout=0)
        except Timeout:
            raise BusyError(f"another salticid is indexing {folder}; wait for it") from None
        with lock, writing_extras(folder) as extras:
            _weigh_links(folder, extras, report)
            return _embed_waiting(folder, extras, load_encoder(notify), report)


def _weigh_links(folder: Path, extras: Extras, report: Report) -> None:
    with reading(folder) as store:
        change, total = store.pages.last_change(), store.pages.count()
        if change == extras.linked and open_index(anchors_path(folder)):
            return
        graph = LinkGraph(store)
        for done, _ in enumerate(graph.read()):
            if done % _PAGES_PER_REPORT == 0:
                report("links", done, total)
    graph.write_anchors(folder)
    extras.set_authority(graph.authority(), change)


def _embed_waiting(folder: Path, extras: Extras, encoder: Encoder, report: Report) -> int:
    """A batch at a time, so that a kill loses little. What a crawl adds meanwhile can wait."""
    # The sentence model replaces the word table's vectors, but not the other way round.
    model = encoder.name if encoder.has_model else None
    with reading(folder) as store:
        done, total = 0, Documents(store.db).count_changed_since(extras.embedded(model))
    for kind in KINDS:
        while done < total:
            with reading(folder) as store:
                change = extras.embedded(model)[kind]
                batch = list(Documents(store.db).changed_since(kind, change, TEXT_LENGTH, _BATCH))
            if not batch:
                break
            report("meaning", done, total)
            vectors = to_bytes(embed(encoder, [gist(document) for document in batch]))
            extras.add_vectors(encoder.name, batch, (vector.tobytes() for vector in vectors))
            done += len(batch)
    return done
