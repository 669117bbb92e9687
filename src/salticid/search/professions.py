"""Modelling a user's profession, given in free text, from the documents of the collection."""

from typing import NamedTuple

import numpy as np

from salticid.ml.vectors import Floats, unit
from salticid.search.analysis import words_of
from salticid.search.query import Query
from salticid.search.searcher import Searcher

# Every profession names a person, which would attract biographies, so the mean of a few is
# subtracted. No profession is looked up here.
_COMMON_PROFESSIONS = (
    "teacher lawyer farmer nurse engineer cook pilot artist scientist plumber journalist soldier"
    " biologist banker writer manager"
)
_POOL_SIZE = 2000
_SAMPLE_SIZE = 400
_TOP_DOCUMENTS = 200
_MAX_USES = 6
_ENCODER_SHARE = 0.35
_FEEDBACK_SIZES = (20, 40)
_MIN_SIMILARITY = 0.25
_MIN_PEAK_SIMILARITY = 0.35
_PEAK_SIZE = 3
_MIN_FIT = 0.28
"""If the nearest few documents are less similar than this, the profession fits nothing."""
_OUTSIDE = 0.2
_INSIDE = 0.66
_PULL = 1.5
_SHRINKAGE = 2.0
_SHORTEST_ROOT = 7
_SUFFIX_LENGTH = 3


class ProfessionModel(NamedTuple):
    """A profession's field, as a direction among the documents' vectors."""

    direction: Floats
    max_similarity: float
    """The similarity of the nearest document to `direction`."""
    top_documents: list[int]
    """The numbers of the nearest documents, in order."""

    def affinity(self, vectors: Floats) -> Floats:
        """From 0 to 1. Flat outside the field and well inside it, so that it only picks a sense."""
        share = vectors @ self.direction / self.max_similarity
        return np.interp(share, (_OUTSIDE, _INSIDE), (0, 1)).astype(np.float32)


def model_profession(profession: str, searcher: Searcher) -> ProfessionModel:
    """Embed the profession, and move the vector towards the documents nearest to it."""
    vectors = searcher.embed([profession, *_COMMON_PROFESSIONS.split()], searcher.read(profession))
    start = unit(vectors[0] - vectors[1:].mean(axis=0)) * bool(words_of(profession))
    stored = searcher.features.vectors
    # What all documents share says nothing of a field. A small collection may be all one field.
    centre = stored.total / (stored.count + _FEEDBACK_SIZES[-1])
    if len(uses := _uses_of_rare_words(profession, start, searcher)):
        agreement = np.square(np.maximum(uses @ uses.T, 0)).sum(axis=1)
        trust = len(uses) / _MAX_USES
        start = unit(_ENCODER_SHARE * start + trust * unit(agreement @ (uses - centre)))
    numbers, pool = _pool(profession, start, searcher)
    peak = np.sort(pool @ start)[-max(1, min(_PEAK_SIZE, len(pool) // 100)) :]
    if not len(peak) or peak.mean() < _MIN_FIT:
        return ProfessionModel(np.zeros_like(start), 1, [])
    direction = start
    for count in _FEEDBACK_SIZES:
        near = _nearest(pool, direction, count)
        pull = _PULL * (len(near) / count) ** 0.5
        direction = unit(start + pull * unit((pool[near] - centre).sum(axis=0)))
    top_documents = [numbers[row] for row in _nearest(pool, direction, _TOP_DOCUMENTS)]
    direction = _discriminant(direction, pool)
    max_similarity = float((pool @ direction).max(initial=_MIN_PEAK_SIMILARITY))
    return ProfessionModel(direction, max_similarity, top_documents)


def _discriminant(direction: Floats, pool: Floats) -> Floats:
    """Fisher's: the ways in which all these documents differ say little of one field."""
    deviations = pool - pool.mean(axis=0)
    scatter = deviations.T @ deviations
    scatter *= len(direction) / max(np.trace(scatter), 1e-9)
    shrinkage = _SHRINKAGE * (1 + _SAMPLE_SIZE / len(pool))
    return unit(np.linalg.solve(scatter + shrinkage * np.eye(len(direction), dtype="f"), direction))


def _nearest(pool: Floats, direction: Floats, count: int) -> list[int]:
    similarity = pool @ direction
    return [row for row in np.argsort(-similarity)[:count] if similarity[row] > _MIN_SIMILARITY]


def _pool(profession: str, start: Floats, searcher: Searcher) -> tuple[list[int], Floats]:
    """Documents near the profession: by their vectors, or before `index` by their words."""
    stored = searcher.features.vectors
    if 2 * stored.count >= searcher.index.vocabulary.size:
        return stored.nearest(start, _POOL_SIZE)
    matcher = searcher.matcher(Query(""))
    if searcher.index.vocabulary.size <= _SAMPLE_SIZE:
        matches = matcher.everything()
    else:
        matches = matcher.by_frequency(searcher.embedder.nearest_words(start), _SAMPLE_SIZE)
    return [match.number for match in matches], searcher.vectors(matches)


def _uses_of_rare_words(profession: str, start: Floats, searcher: Searcher) -> Floats:
    """Vectors of documents that use the rare words, which an encoder may take for others."""
    roots = [
        word[:-_SUFFIX_LENGTH]
        for word in words_of(profession)
        # The root of a shorter word, such as "watch" in "watcher", is found in any field.
        if len(word) >= _SHORTEST_ROOT + _SUFFIX_LENGTH and searcher.embedder.is_rare(word)
    ]
    relatives = [
        word for root in roots for word in searcher.index.vocabulary.starting_with(root, 5)
    ]
    matches = searcher.matcher(Query("")).by_frequency(relatives, 5 * _MAX_USES)
    vectors = searcher.vectors(matches)
    scores = np.array([match.score / matches[0].score for match in matches])
    return vectors[np.argsort(-(2 * scores + vectors @ start))[:_MAX_USES]]
