"""Grouping hits by subject.

Each hit is compared by meaning with the common subjects in `subjects.txt`. Where one of those would
take most hits, as in a specialist's collection, they are clustered and named from their titles.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from salticid.ml.vectors import Floats, unit
from salticid.ml.words import word_table
from salticid.search.analysis import as_written, is_keyword, quick_tokens
from salticid.search.documents import IndexDocument
from salticid.search.embeddings import Embedder

OTHER = "Other"
TEXT_LENGTH = 240
SAMPLE = 100
"""Subjects are found among so many of the best hits."""

_MAX_SUBJECTS = 7
_HITS_PER_SUBJECT = 4
_ROUNDS = 5
_SAME_CLUSTER = 0.8
_MIN_SIMILARITY = 0.3
_MIN_FIT = 0.2
_NEARLY_BEST = 0.8
_TOO_BROAD = 0.7
_CANDIDATES = 30


class Subject(Struct):
    """A group's name. The field names are stored in accounts.db."""

    label: str
    word: str
    """What a query would add to keep to it. Empty if its documents share no such word."""
    centre: list[float] = []
    """A cluster's vector. A common subject has none."""


class _Words:
    """The words of each text, and how many texts hold each word."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.each = list(map(quick_tokens, texts))
        self.holders = Counter(chain.from_iterable(self.each))


def find_subjects(
    documents: Sequence[IndexDocument],
    vectors: Floats,
    query_words: Collection[str],
    embedder: Embedder,
) -> list[Subject]:
    """The documents' subjects, the largest first."""
    labels, directions = _common_subjects()
    subjects = [Subject(labels[row], "") for row in _covering(_fits(vectors))]
    nearest = np.array(nearest_subjects(subjects, vectors))
    words = _Words(f"{each.title} {each.text[:TEXT_LENGTH]}" for each in documents)
    taken = set(query_words)
    for subject in subjects:
        rows = np.flatnonzero(nearest == subject.label)
        direction = directions[labels.index(subject.label)]
        subject.word = _best_word(words, rows, taken, direction, embedder)
        taken.add(subject.word)
    if max(Counter(nearest).values(), default=0) <= _TOO_BROAD * len(documents):
        return subjects
    titles = _Words(each.title for each in documents)
    clusters = _named_clusters(vectors, titles, words, set(query_words), embedder)
    return clusters if len(clusters) > 1 else subjects


def nearest_subjects(subjects: Sequence[Subject], vectors: Floats) -> list[str]:
    """The label of each vector's subject, or OTHER if it fits none."""
    if subjects and subjects[0].centre:
        nearness = vectors @ np.array([subject.centre for subject in subjects], np.float32).T
        nearness[nearness < _MIN_SIMILARITY] = 0
    else:
        common, _ = _common_subjects()
        nearness = _fits(vectors)[:, [common.index(subject.label) for subject in subjects]]
    labels = [OTHER, *(subject.label for subject in subjects)]
    rows = np.column_stack([np.zeros(len(vectors)), nearness]).argmax(axis=1)
    return [labels[row] for row in rows]


@cache
def _common_subjects() -> tuple[list[str], Floats]:
    text = Path(__file__).with_name("subjects.txt").read_text("utf-8")
    lines = [line for line in text.splitlines() if not line.startswith("#")]
    return [line.partition(":")[0] for line in lines], word_table().encode(lines)


def _fits(vectors: Floats) -> Floats:
    """Each vector's similarity to each common subject; 0 where another fits it much better."""
    similarity: Floats = vectors @ _common_subjects()[1].T
    least = np.maximum(_NEARLY_BEST * similarity.max(axis=1, keepdims=True), _MIN_FIT)
    similarity[similarity < least] = 0
    return similarity


def _covering(fits: Floats) -> list[int]:
    """The few subjects that fit the most documents, each with two or more of its own."""
    chosen: list[int] = []
    while len(chosen) < _MAX_SUBJECTS:
        best = int(fits.sum(axis=0).argmax())
        if np.count_nonzero(fits[:, best]) < 2:
            break
        chosen.append(best)
        fits = fits[fits[:, best] == 0]
    return chosen


def _named_clusters(
    vectors: Floats,
    titles: _Words,
    words: _Words,
    taken: set[str],
    embedder: Embedder,
) -> list[Subject]:
    subjects = []
    for rows in sorted(_clusters(vectors), key=len, reverse=True):
        centre = unit(vectors[rows].sum(axis=0))
        # The words of titles are mostly nouns, as names are.
        word = _best_word(titles, rows, taken, centre, embedder)
        if word := word or _best_word(words, rows, taken, centre, embedder):
            taken.add(word)
            subjects.append(Subject(word.capitalize(), word, centre.tolist()))
    return subjects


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


def _best_word(
    words: _Words,
    rows: NDArray[np.intp],
    taken: Collection[str],
    direction: Floats,
    embedder: Embedder,
) -> str:
    """The word of this meaning that most of a group's documents hold, and few others."""
    inside = Counter(chain.from_iterable(words.each[row] for row in rows))
    commonest = sorted((-count, word) for word, count in inside.items() if count > 1)
    shared = [
        word
        for _, word in commonest[:_CANDIDATES]
        if word not in taken and is_keyword(word) and embedder.is_content_word(word)
    ]
    fit = [inside[word] ** 2 / words.holders[word] for word in shared]
    merit = np.sqrt(fit) * np.maximum(embedder.phrase_vectors(shared) @ direction, 0.01) ** 2
    return as_written(shared[merit.argmax()]) if shared else ""
