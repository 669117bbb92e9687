"""Sort pages into sections, by their URLs, and into subjects, by their words."""

from collections import Counter
from collections.abc import Sequence
from urllib.parse import unquote

import numpy as np

from salticid.core.url import host_of
from salticid.ml.vectors import unit
from salticid.search.documents import Documents, IndexDocument, number_of
from salticid.search.embeddings import Embedder
from salticid.search.subjects import OTHER, TEXT_LENGTH, find_subjects
from salticid.store.folder import Store

MOST_GROUPS = 14
_MAX_SHARE = 0.8
_DEEPEST = 6
_SAMPLE = 1_000
_BATCH = 500
_MIN_SIMILARITY = 0.15


def sections(urls: Sequence[str]) -> list[str]:
    """Each URL's host, or else folder. A section with most pages is split at its next level."""
    is_one_host = len({host_of(url) for url in urls}) == 1
    folders = [_folders(url, with_host=not is_one_host) for url in urls]
    labels = ["".join(each[:1]) for each in folders]
    for level in range(2, _DEEPEST + 1):
        for largest, count in Counter(labels).most_common(1):
            if count > _MAX_SHARE * len(urls):
                labels = [
                    "".join(each[:level]) if label == largest else label
                    for label, each in zip(labels, folders, strict=True)
                ]
    kept = {label for label, _ in Counter(labels).most_common(MOST_GROUPS - 1)}
    return [label if label in kept else OTHER for label in labels]


def subjects(store: Store, pages: Sequence[int]) -> list[str]:
    """Each page's subject. They are found in a sample, and every page joins the nearest."""
    embedder, documents = Embedder(), Documents(store.db)

    def read(some: Sequence[int]) -> list[IndexDocument]:
        found = documents.get([number_of("page", page) for page in some], TEXT_LENGTH)
        return [found[number_of("page", page)] for page in some]

    def texts(some: list[IndexDocument]) -> list[str]:
        return [f"{each.title} {each.text}" for each in some]

    sample = read(pages[:: len(pages) // _SAMPLE + 1])
    vectors = embedder.table.encode(texts(sample))
    found = find_subjects(sample, vectors, (), embedder)
    if not found:
        return [OTHER] * len(pages)
    centres = unit(np.stack([vectors[subject.rows].sum(axis=0) for subject in found]))
    labels = []
    for start in range(0, len(pages), _BATCH):
        nearness = embedder.table.encode(texts(read(pages[start : start + _BATCH]))) @ centres.T
        labels += [
            found[row.argmax()].label if row.max() > _MIN_SIMILARITY else OTHER for row in nearness
        ]
    return labels


def _folders(url: str, with_host: bool) -> list[str]:
    _, _, host, *path = url.partition("?")[0].split("/")
    return [f"{host}/" if with_host else "/", *(f"{unquote(name)}/" for name in path[:-1])]
