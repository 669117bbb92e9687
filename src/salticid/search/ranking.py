"""Ranking: each candidate's score is a sum of signals, such as BM25, meaning and links."""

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
_MEANING_WEIGHT = 1.2
_ANCHORS_WEIGHT = 0.15
_AUTHORITY_WEIGHT = 0.1
_TITLE_WEIGHT = 0.5
_NEIGHBOURS_WEIGHT = 0.8
_FEEDBACK_WEIGHT = 0.9
_PROFESSION_WEIGHT = 3.0
_INTERESTS_WEIGHT = 0.8
_OPENED_WEIGHT = 0.4

_CANDIDATES = 200
_EXTRA_CANDIDATES = 50
_MIN_CANDIDATE_SIMILARITY = 0.3
_MIN_HIT_SIMILARITY = 0.5
"""The least similarity of a hit that has none of the query's words."""
_TOP_HITS = 5
_NEIGHBOURHOOD = 100
_SHARPNESS = 20
_SELF_SIMILARITY = 0.45
_UNLIKE, _ALIKE = 0.35, 0.7
_AMBIGUOUS = 0.8
"""A query whose words' vectors are together no longer than this has several senses."""
_NAME_SAMPLE = 3000


@dataclass
class UserProfile:
    """What personalises a ranking."""

    profession: ProfessionModel | None = None
    interests: Floats | None = None
    """The vectors of the hits that the user opened."""
    opened: frozenset[int] = frozenset()
    """The documents that the user opened for this same query."""


class Ranking(NamedTuple):
    """The candidates, the best first, with each one's vector and signals."""

    matches: list[Match]
    vectors: Floats
    signals: dict[str, Floats]
    total: int


def rank(query: Query, profile: UserProfile, searcher: Searcher, depth: int) -> Ranking:
    """Gather enough candidates for `depth` hits, and score them."""
    matcher = searcher.matcher(query)
    query_vector = searcher.embed([query.text])[0]
    titled = matcher.by_title(_TOP_HITS)
    anchors = searcher.features.by_anchors(matcher, _CANDIDATES)
    stored = searcher.features.vectors
    similar, _ = stored.nearest(query_vector, _EXTRA_CANDIDATES, _MIN_CANDIDATE_SIMILARITY)
    extra = [*titled, *profile.opened, *islice(anchors, _EXTRA_CANDIDATES), *similar]
    matches, total = _candidates(matcher, extra, profile, depth)
    vectors = searcher.vectors(matches)
    scores = np.array([match.score for match in matches], np.float32)
    meaning = np.maximum(vectors @ query_vector, 0)
    # Vectors of nonsense are alike too, so only real words may find a page by meaning alone.
    by_meaning = (meaning >= _MIN_HIT_SIMILARITY) & all(
        map(searcher.embedder.is_known_word, query.words)
    )
    numbers = [match.number for match in matches]
    anchor_scores = np.array([anchors.get(number, 0) for number in numbers], np.float32)
    rows = np.flatnonzero((scores > 0) | (anchor_scores > 0) | by_meaning | (not matcher.weights))
    total += int((scores[rows] == 0).sum()) if matcher.weights else 0
    numbers, vectors = [numbers[row] for row in rows], vectors[rows]

    authority = [searcher.features.authority.get(number, 0) for number in numbers]
    signals = {
        "words": _scaled(scores[rows]),
        "meaning": _MEANING_WEIGHT * meaning[rows],
        "anchors": _ANCHORS_WEIGHT * _scaled(anchor_scores[rows]),
        "authority": _AUTHORITY_WEIGHT * np.array(authority, np.float32),
    }
    ambiguity = _ambiguity(query, searcher)
    signals |= _personal_signals(profile, numbers, vectors, ambiguity)
    if matcher.weights and numbers:
        signals["title"] = _title_signal(query, titled, numbers, signals, searcher)
        signals["company"] = _cluster_signal(_sum(signals), vectors, 1 - ambiguity / 2)
    order = np.argsort(-_sum(signals), kind="stable")
    signals = {name: values[order] for name, values in signals.items()}
    return Ranking([matches[row] for row in rows[order]], vectors[order], signals, total)


def _candidates(
    matcher: Matcher, extra: list[int], profile: UserProfile, depth: int
) -> tuple[list[Match], int]:
    numbers, total = matcher.best(max(_CANDIDATES, 2 * depth))
    if matcher.weights:
        numbers += extra
        if profile.profession and total > _CANDIDATES:
            numbers += profile.profession.top_documents
    places = {number: place for place, number in enumerate(dict.fromkeys(numbers))}
    return sorted(matcher.score(list(places)), key=lambda match: places[match.number]), total


def _ambiguity(query: Query, searcher: Searcher) -> float:
    """From 0 to 1, which is for a word such as "class". It scales the personal signals."""
    specificity = sum(searcher.embedder.specificity(word) for word in set(query.words))
    return (_AMBIGUOUS / max(specificity, _AMBIGUOUS)) ** 3


def _personal_signals(
    profile: UserProfile, numbers: list[int], vectors: Floats, ambiguity: float
) -> dict[str, Floats]:
    signals = {}
    if profile.profession:
        affinity = profile.profession.affinity(vectors)
        signals["profession"] = np.float32(_PROFESSION_WEIGHT * ambiguity) * affinity
    if profile.interests is not None and len(profile.interests):
        similarity = np.interp(vectors @ profile.interests.T, (_UNLIKE, _ALIKE), (0, 1))
        # The boost grows with the number of similar pages opened, up to three.
        interest = np.sqrt(np.minimum(similarity.sum(axis=1), 3) / 3).astype(np.float32)
        signals["interests"] = np.float32(_INTERESTS_WEIGHT * ambiguity) * interest
        signals["opened"] = np.float32(_OPENED_WEIGHT) * np.isin(numbers, list(profile.opened))
    return signals


def _title_signal(
    query: Query,
    titled: list[int],
    numbers: list[int],
    signals: dict[str, Floats],
    searcher: Searcher,
) -> Floats:
    """A page whose title is the query comes first, unless the user may mean something else."""
    signal = np.zeros(len(numbers), np.float32)
    found = searcher.documents.get(set(titled).intersection(numbers), _NAME_SAMPLE)
    personal = signals.get("profession", signal) + signals.get("interests", signal)
    # "Mercury (element)" is a rival of "Mercury", but a page that mentions Denmark is none.
    rival = max((personal[numbers.index(number)] for number in found), default=0)
    margin = personal.max() - rival
    for number, document in found.items():
        if query.words in map(words_of, (document.title, main_title(document.title))):
            is_name = _is_name(query, document.text, searcher)
            signal[numbers.index(number)] = _TITLE_WEIGHT + (margin if is_name else 0)
    return signal


def _is_name(query: Query, text: str, searcher: Searcher) -> bool:
    """Several words, a technical term, or a word that its own page always capitalises."""
    word, *more = query.words
    if more and not is_unspaced(word):
        return True
    is_capitalised = word not in text and text.count(word.title()) > 1
    return is_capitalised or searcher.embedder.specificity(word) > _AMBIGUOUS


def _cluster_signal(scores: Floats, vectors: Floats, strength: float) -> Floats:
    """Relevant documents resemble one another, so each gains by its neighbours and the top hits."""
    best = np.argsort(-scores, kind="stable")[:_NEIGHBOURHOOD]
    similarity = vectors[best] @ vectors[best].T
    # A document with no near neighbour counts as its own.
    np.fill_diagonal(similarity, _SELF_SIMILARITY)
    nearness = np.exp(_SHARPNESS * similarity)
    above_last = scores[best] - scores[best[-1]]
    top = best[:_TOP_HITS]
    centre = unit((above_last[:_TOP_HITS] + np.float32(1e-3)) @ vectors[top])
    signal: Floats = np.float32(_FEEDBACK_WEIGHT) * np.maximum(vectors @ centre, 0)
    signal[best] += _NEIGHBOURS_WEIGHT * (nearness @ above_last) / nearness.sum(axis=1)
    signal *= strength
    return signal


def _sum(signals: dict[str, Floats]) -> Floats:
    total: Floats = np.sum(list(signals.values()), axis=0, dtype=np.float32)
    return total


def _scaled(values: Floats) -> Floats:
    return values / np.float32(values.max(initial=1e-9))
