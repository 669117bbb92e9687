"""From a profession in free text to its field in this collection."""

from typing import NamedTuple

import numpy as np

from salticid.ml.vectors import Floats, unit
from salticid.search.analysis import words_of
from salticid.search.query import Query
from salticid.search.searcher import Searcher

# What all trades have in common is that they name a person, which would draw biographies, so the
# mean of a few is subtracted. No profession is looked up here.
_SOME_TRADES = (
    "teacher lawyer farmer nurse engineer cook pilot artist scientist plumber journalist soldier"
    " biologist banker writer manager"
)
_POOL = 2000
_SAMPLE = 400
_MEMBERS = 200
_USES = 6
_ENCODER_SHARE = 0.35
_NEIGHBOURHOODS = (20, 40)
_NEAR = 0.25
_LEAST_DEPTH = 0.35
_OUTSIDE, _INSIDE = 0.25, 0.77
_SHORTEST_ROOT = 5
_ENDING = 3


class ProfessionModel(NamedTuple):
    direction: Floats
    depth: float
    """The similarity of the document that lies deepest in it."""
    members: list[int]
    """The numbers of its best documents, in order."""

    def belonging(self, vectors: Floats) -> Floats:
        """From 0 to 1. It is level outside the field and well inside: it only picks a sense."""
        share = vectors @ self.direction / self.depth
        return np.interp(share, (_OUTSIDE, _INSIDE), (0, 1)).astype(np.float32)


def model_profession(profession: str, searcher: Searcher) -> ProfessionModel:
    vectors = searcher.embed([profession, *_SOME_TRADES.split()])
    start = unit(vectors[0] - vectors[1:].mean(axis=0)) * bool(words_of(profession))
    stored = searcher.features.vectors
    # What all documents share says nothing of a field. A small collection may be all one field.
    centre = stored.total / (stored.count + _NEIGHBOURHOODS[-1])
    if len(uses := _uses_of_rare_words(profession, start, searcher)):
        agreement = np.square(np.maximum(uses @ uses.T, 0)).sum(axis=1)
        trust = len(uses) / _USES
        start = unit(_ENCODER_SHARE * start + trust * unit(agreement @ (uses - centre)))
    numbers, pool = _pool(profession, start, searcher)
    direction = start
    for count in _NEIGHBOURHOODS:
        near = _nearest(pool, direction, count)
        pull = (len(near) / count) ** 0.5
        direction = unit(start + pull * unit((pool[near] - centre).sum(axis=0)))
    depth = float((pool @ direction).max(initial=_LEAST_DEPTH))
    return ProfessionModel(
        direction, depth, [numbers[row] for row in _nearest(pool, direction, _MEMBERS)]
    )


def _nearest(pool: Floats, direction: Floats, count: int) -> list[int]:
    similarity = pool @ direction
    return [row for row in np.argsort(-similarity)[:count] if similarity[row] > _NEAR]


def _pool(profession: str, start: Floats, searcher: Searcher) -> tuple[list[int], Floats]:
    """Documents near the profession: by their vectors, or before `index` by their words."""
    stored = searcher.features.vectors
    if 2 * stored.count >= searcher.index.vocabulary.size:
        return stored.nearest(start, _POOL)
    matcher = searcher.matcher(Query(""))
    if searcher.index.vocabulary.size <= _SAMPLE:
        matches = matcher.everything()
    else:
        matches = matcher.using(searcher.embedder.associations(profession), _SAMPLE)
    return [match.number for match in matches], searcher.vectors(matches)


def _uses_of_rare_words(profession: str, start: Floats, searcher: Searcher) -> Floats:
    """An encoder may take a rare word for one that is spelled alike. Its uses tell better."""
    rare = [word for word in words_of(profession) if searcher.embedder.is_rare(word)]
    roots = [word[: max(_SHORTEST_ROOT, len(word) - _ENDING)] for word in rare]
    kin = [word for root in roots for word in searcher.index.vocabulary.starting_with(root, 5)]
    matches = searcher.matcher(Query("")).using(kin, 5 * _USES)
    vectors = searcher.vectors(matches)
    scores = np.array([match.score / matches[0].score for match in matches])
    return vectors[np.argsort(-(2 * scores + vectors @ start))[:_USES]]
