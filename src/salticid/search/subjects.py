"""Grouping hits by subject: clusters of their vectors, each labelled with its own words."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from salticid.ml.vectors import Floats, unit
from salticid.search.analysis import is_keyword, quick_tokens
from salticid.search.documents import IndexDocument
from salticid.search.embeddings import Embedder

OTHER = "Other"
TEXT_LENGTH = 240
SAMPLE = 100
"""Subjects are found among so many of the best hits."""

_MAX_SUBJECTS = 6
_HITS_PER_SUBJECT = 4
_ROUNDS = 5
_SAME_CLUSTER = 0.8
_MIN_SIMILARITY = 0.3
_LABEL_CANDIDATES = 16
_WORDS_IN_A_LABEL = 2
_SYNONYMS = 0.75


class Subject(Struct):
    """A cluster. The field names are stored in accounts.db."""

    label: str
    word: str
    """What a query would add to keep to it."""
    centre: list[float]


def find_subjects(
    documents: Sequence[IndexDocument],
    vectors: Floats,
    query_words: Collection[str],
    embedder: Embedder,
) -> list[Subject]:
    """The documents' subjects, the largest first."""
    clusters = _clusters(vectors)
    words = [quick_tokens(f"{each.title} {each.text[:TEXT_LENGTH]}") for each in documents]
    everywhere = Counter(chain.from_iterable(words))
    taken = set(query_words)
    subjects = []
    for rows in sorted(clusters, key=len, reverse=True):
        inside = Counter(chain.from_iterable(words[row] for row in rows))
        # A word names a cluster well if most of it holds the word, and little else does.
        shared = {word: n for word, n in inside.items() if n > 1 and word not in taken}
        fit = {
            word: n * n / (everywhere[word] + 1) for word, n in shared.items() if is_keyword(word)
        }
        centre = unit(vectors[rows].sum(axis=0))
        if names := _label_words(fit, centre, embedder):
            taken.update(names)
            subjects.append(Subject(", ".join(names), names[0], centre.tolist()))
    return subjects


def nearest_subjects(subjects: Sequence[Subject], vectors: Floats) -> list[str]:
    """The label of each vector's subject, or OTHER if it is like none."""
    centres = np.array([subject.centre for subject in subjects], np.float32)
    nearness = vectors @ centres.reshape(-1, vectors.shape[1]).T
    labels = [OTHER, *(subject.label for subject in subjects)]
    rows = np.column_stack([np.full(len(vectors), _MIN_SIMILARITY), nearness]).argmax(axis=1)
    return [labels[row] for row in rows]


def _clusters(vectors: Floats) -> list[NDArray[np.intp]]:
    """Spherical k-means, started from the densest places that are not yet covered."""
    if len(vectors) < 2:
        return []
    similarity = np.maximum(vectors @ vectors.T, 0)
    covered = np.zeros(len(vectors), np.float32)
    seeds = []
    for _ in range(min(_MAX_SUBJECTS, 1 + len(vectors) // _HITS_PER_SUBJECT)):
        seeds.append(int(np.maximum(similarity - covered, 0).sum(axis=1).argmax()))
        covered = np.maximum(covered, similarity[seeds[-1]])
    centres = vectors[seeds]
    for _ in range(_ROUNDS):
        is_repeat = np.triu(centres @ centres.T > _SAME_CLUSTER, 1).any(axis=0)
        nearness = vectors @ centres[~is_repeat].T
        members = (nearness == nearness.max(axis=1, keepdims=True)) & (nearness > _MIN_SIMILARITY)
        centres = unit(members.T.astype(np.float32) @ vectors)
    return [np.flatnonzero(column) for column in members.T if column.sum() > 1]


def _label_words(fit: dict[str, float], centre: Floats, embedder: Embedder) -> list[str]:
    words = sorted(fit, key=lambda word: (-fit[word], word))[:_LABEL_CANDIDATES]
    vectors = embedder.phrase_vectors(words)
    merit = np.sqrt([fit[word] for word in words]) * np.maximum(vectors @ centre, 0.01)
    chosen: list[int] = []
    for row in np.argsort(-merit, kind="stable"):
        is_new = all(vectors[row] @ vectors[other] < _SYNONYMS for other in chosen)
        if is_new and embedder.is_content_word(words[row]):
            chosen.append(row)
        if len(chosen) == _WORDS_IN_A_LABEL:
            break
    return [words[row] for row in chosen]
