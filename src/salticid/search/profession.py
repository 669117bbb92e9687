"""From a profession in free text to its field in this collection: a direction among the vectors."""

import numpy as np

from salticid.learn.vectors import Floats, unit
from salticid.learn.words import DIMENSIONS
from salticid.search.library import Library
from salticid.search.syntax import Query
from salticid.search.words import words_of

# What any trades have in common is that they name a person, which would draw biographies. Their
# mean is subtracted. The choice does not matter, and no profession is looked up here.
_SOME_TRADES = (
    "teacher lawyer farmer nurse engineer cook pilot artist scientist plumber journalist soldier"
    " biologist banker writer manager"
)
_SAMPLE = 400
_USES = 6
_ENCODER_SHARE = 0.35
_NEIGHBOURHOODS = (20, 40)
_NEAR = 0.25
_INSIDE = 0.35
_SHORTEST_ROOT = 5
_ENDING = 3


def field_of(profession: str, library: Library) -> Floats:
    """A unit vector, or zero for a profession without words."""
    if not words_of(profession):
        return np.zeros(DIMENSIONS, np.float32)
    vectors = library.embed([profession, *_SOME_TRADES.split()])
    start = unit(vectors[0] - vectors[1:].mean(axis=0))
    _, pool = _pool(profession, library)
    if not len(pool):
        return start
    # What all documents share says nothing of a field. A small collection may be all one field.
    centre = pool.sum(axis=0) / (len(pool) + _NEIGHBOURHOODS[-1])
    if len(uses := _uses_of_rare_words(profession, start, library)):
        agreement = np.square(np.maximum(uses @ uses.T, 0)).sum(axis=1)
        trust = np.float32(len(uses) / _USES)
        start = unit(_ENCODER_SHARE * start + trust * unit(agreement @ (uses - centre)))
    field = start
    for count in _NEIGHBOURHOODS:
        similarity = pool @ field
        best = np.argsort(-similarity)[:count]
        near = best[similarity[best] > _NEAR]
        pull = np.float32(np.sqrt(len(near) / count))
        field = unit(start + pull * unit((pool[near] - centre).sum(axis=0)))
    return field


def heart_of(profession: str, field: Floats, library: Library, count: int) -> list[int]:
    """The numbers of the documents that lie deepest in the field."""
    numbers, vectors = _pool(profession, library)
    similarity = vectors @ field
    return [numbers[row] for row in np.argsort(-similarity)[:count] if similarity[row] > _INSIDE]


def _pool(profession: str, library: Library) -> tuple[list[int], Floats]:
    """The stored vectors; or before `index`, rough ones for documents near the profession."""
    stored = library.knowledge.vectors
    if 2 * len(stored.numbers) >= library.snapshot.vocabulary.size:
        return stored.numbers, stored.matrix
    words = library.language.associations(profession)
    matches = library.matcher(Query("")).using(words, _SAMPLE)
    return [match.number for match in matches], library.vectors(matches)


def _uses_of_rare_words(profession: str, start: Floats, library: Library) -> Floats:
    """The encoder takes "ornithologist" for a dinosaur. The pages that use it know better."""
    rare = [word for word in words_of(profession) if library.language.is_rare(word)]
    roots = [word[: max(_SHORTEST_ROOT, len(word) - _ENDING)] for word in rare]
    kin = [word for root in roots for word in library.snapshot.vocabulary.starting_with(root, 5)]
    matches = library.matcher(Query("")).using(kin, 5 * _USES)
    vectors = library.vectors(matches)
    scores = np.array([match.score / matches[0].score for match in matches])
    return vectors[np.argsort(-(2 * scores + vectors @ start))[:_USES]]
