"""Joining the evidence on each candidate into one score."""

from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from salticid.ml.vectors import Floats, unit
from salticid.search.analysis import is_unspaced, main_title, words_of
from salticid.search.matching import Match, Matcher
from salticid.search.professions import ProfessionModel
from salticid.search.query import Query
from salticid.search.searcher import Searcher

# The words' BM25 score counts from 0 to 1. The other signals are weighed against it.
_MEANING = 1.2
_ANCHORS = 0.15
_AUTHORITY = 0.1
_TITLE = 0.5
_COMPANY = 0.8
_FEEDBACK = 0.9
_PROFESSION = 3.0
_INTERESTS = 0.8
_OPENED = 0.4

_CANDIDATES = 200
_NOMINATED = 50
_RELATED = 0.3
_SAME_MEANING = 0.5
"""The least similarity of a hit that has none of the query's words."""
_LEADERS = 5
_NEIGHBOURHOOD = 100
_SHARPNESS = 20
_OWN_COMPANY = 0.45
_UNLIKE, _ALIKE = 0.35, 0.7
_VAGUE = 0.8
"""A query that says no more than this, by the length of its words' vectors, has several senses."""
_NAME_SAMPLE = 3000


@dataclass
class UserProfile:
    """What is known of the reader."""

    profession: ProfessionModel | None = None
    interests: Floats | None = None
    """The vectors of what they opened."""
    opened: frozenset[int] = frozenset()
    """The documents that they opened for this same query."""


class Ranking(NamedTuple):
    """The candidates, the best first. Each one's score is the sum of its signals."""

    matches: list[Match]
    vectors: Floats
    signals: dict[str, Floats]
    total: int


def rank(query: Query, profile: UserProfile, searcher: Searcher, depth: int) -> Ranking:
    matcher = searcher.matcher(query)
    sense = searcher.embed([query.text])[0]
    titled = matcher.titled(_LEADERS)
    anchors = searcher.features.by_anchors(matcher, _CANDIDATES)
    nominated = [*titled, *profile.opened, *islice(anchors, _NOMINATED)]
    matches, total = _candidates(matcher, sense, profile, searcher, depth, nominated)
    vectors = searcher.vectors(matches)
    scores = np.array([match.score for match in matches], np.float32)
    meaning = np.maximum(vectors @ sense, 0)
    # Vectors of nonsense are alike too, so only real words may find a page by meaning alone.
    by_meaning = (meaning >= _SAME_MEANING) & all(map(searcher.embedder.is_known_word, query.words))
    numbers = [match.number for match in matches]
    named = np.array([anchors.get(number, 0) for number in numbers], np.float32)
    rows = np.flatnonzero((scores > 0) | (named > 0) | by_meaning | (not matcher.weights))
    total += int((scores[rows] == 0).sum()) if matcher.weights else 0
    numbers, vectors = [numbers[row] for row in rows], vectors[rows]

    authority = [searcher.features.authority.get(number, 0) for number in numbers]
    signals = {
        "words": _scaled(scores[rows]),
        "meaning": _MEANING * meaning[rows],
        "anchors": _ANCHORS * _scaled(named[rows]),
        "authority": _AUTHORITY * np.array(authority, np.float32),
    }
    vagueness = _vagueness(query, searcher)
    signals |= _personal(profile, numbers, vectors, vagueness)
    if matcher.weights and numbers:
        signals["title"] = _title_signal(query, titled, numbers, signals, searcher)
        signals["company"] = _company(_sum(signals), vectors, 1 - vagueness / 2)
    order = np.argsort(-_sum(signals), kind="stable")
    signals = {name: values[order] for name, values in signals.items()}
    return Ranking([matches[row] for row in rows[order]], vectors[order], signals, total)


def _candidates(
    matcher: Matcher,
    sense: Floats,
    profile: UserProfile,
    searcher: Searcher,
    depth: int,
    nominated: list[int],
) -> tuple[list[Match], int]:
    numbers, total = matcher.best(max(_CANDIDATES, 2 * depth))
    if matcher.weights:
        numbers += nominated
        numbers += searcher.features.vectors.nearest(sense, _NOMINATED, _RELATED)[0]
        if profile.profession and total > _CANDIDATES:
            numbers += profile.profession.members
    places = {number: place for place, number in enumerate(dict.fromkeys(numbers))}
    return sorted(matcher.score(list(places)), key=lambda match: places[match.number]), total


def _vagueness(query: Query, searcher: Searcher) -> float:
    """1 for a word such as "class". A query that settles its own sense needs no help."""
    said = sum(searcher.embedder.specificity(word) for word in set(query.words))
    return (_VAGUE / max(said, _VAGUE)) ** 3


def _personal(
    profile: UserProfile, numbers: list[int], vectors: Floats, vagueness: float
) -> dict[str, Floats]:
    signals = {}
    if profile.profession:
        signals["profession"] = np.float32(_PROFESSION * vagueness) * profile.profession.belonging(
            vectors
        )
    if profile.interests is not None and len(profile.interests):
        likeness = np.interp(vectors @ profile.interests.T, (_UNLIKE, _ALIKE), (0, 1))
        # One opened page is a hint, and three of a kind are a habit.
        habit = np.sqrt(np.minimum(likeness.sum(axis=1), 3) / 3).astype(np.float32)
        signals["interests"] = np.float32(_INTERESTS * vagueness) * habit
        signals["opened"] = np.float32(_OPENED) * np.isin(numbers, list(profile.opened))
    return signals


def _title_signal(
    query: Query,
    titled: list[int],
    numbers: list[int],
    signals: dict[str, Floats],
    searcher: Searcher,
) -> Floats:
    """A page whose title is the query comes first, unless the reader may mean something else."""
    signal = np.zeros(len(numbers), np.float32)
    found = searcher.documents.get(set(titled).intersection(numbers), _NAME_SAMPLE)
    personal = signals.get("profession", signal) + signals.get("interests", signal)
    # "Mercury (element)" is a rival of "Mercury", but a page that mentions Denmark is none.
    rival = max((personal[numbers.index(number)] for number in found), default=0)
    lead = personal.max() - rival
    for number, document in found.items():
        if query.words in map(words_of, (document.title, main_title(document.title))):
            is_name = _is_name(query, document.text, searcher)
            signal[numbers.index(number)] = _TITLE + (lead if is_name else 0)
    return signal


def _is_name(query: Query, text: str, searcher: Searcher) -> bool:
    """Several words, a technical term, or a word that its own page always capitalises."""
    word, *more = query.words
    if more and not is_unspaced(word):
        return True
    is_capitalised = word not in text and text.count(word.title()) > 1
    return is_capitalised or searcher.embedder.specificity(word) > _VAGUE


def _company(scores: Floats, vectors: Floats, strength: float) -> Floats:
    """Relevant documents resemble one another, so each gains by its neighbours and the leaders."""
    best = np.argsort(-scores, kind="stable")[:_NEIGHBOURHOOD]
    similarity = vectors[best] @ vectors[best].T
    # A document with no near neighbour keeps its own company.
    np.fill_diagonal(similarity, _OWN_COMPANY)
    nearness = np.exp(_SHARPNESS * similarity)
    above_last = scores[best] - scores[best[-1]]
    leaders = best[:_LEADERS]
    centre = unit((above_last[:_LEADERS] + np.float32(1e-3)) @ vectors[leaders])
    signal: Floats = np.float32(_FEEDBACK) * np.maximum(vectors @ centre, 0)
    signal[best] += _COMPANY * (nearness @ above_last) / nearness.sum(axis=1)
    signal *= strength
    return signal


def _sum(signals: dict[str, Floats]) -> Floats:
    total: Floats = np.sum(list(signals.values()), axis=0, dtype=np.float32)
    return total


def _scaled(values: Floats) -> Floats:
    return values / np.float32(values.max(initial=1e-9))
