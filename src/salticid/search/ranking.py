"""Ranking: each candidate's score is a sum of signals, such as BM25, meaning and links."""

from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from salticid.ml.vectors import Floats
from salticid.search.analysis import is_unspaced, main_title, words_of
from salticid.search.matching import Match
from salticid.search.passages import TEXT_LENGTH
from salticid.search.professions import ProfessionModel
from salticid.search.query import Query
from salticid.search.searcher import Searcher
from salticid.search.sought import Sought

# The words' BM25 score counts from 0 to 1. The other signals are weighed against it.
_MEANING_WEIGHT = 2.0
_PASSAGE_WEIGHT = 0.5
_ANCHORS_WEIGHT = 0.15
_AUTHORITY_WEIGHT = 0.1
_TITLE_WEIGHT = 0.5
_NEIGHBOURS_WEIGHT = 1.3
_PROFESSION_WEIGHT = 3.0
_INTERESTS_WEIGHT = 0.8
_OPENED_WEIGHT = 0.4

_CANDIDATES = 200
_EXTRA_CANDIDATES = 50
_UNEMBEDDED = 2000
_DOCUMENTS_READ = 10
_MIN_SIMILARITY = 0.2
_PASSAGE_SHARE = 0.6
_TOP_HITS = 5
_NEIGHBOURHOOD = 100
_CLEAR_LEAD = 0.95
_SHARPNESS = 30
_SELF_SIMILARITY = 0.7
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
    """The candidates, the best first, with each one's signals."""

    matches: list[Match]
    signals: dict[str, Floats]
    rest: list[Match]
    """Further matches, ranked by their words alone. The best match of all would score 1."""
    unranked: int
    """How many match beyond those."""


def rank(sought: Sought, profile: UserProfile, searcher: Searcher, depth: int) -> Ranking:
    """Score the best candidates. How they rank does not depend on `depth`."""
    query, matcher, stored = sought.query, sought.matcher, searcher.features.vectors
    by_words, total = matcher.best(max(depth, _CANDIDATES))
    titled = matcher.by_title(_TOP_HITS)
    anchors = searcher.features.by_anchors(matcher, _CANDIDATES)
    numbers = [match.number for match in by_words[:_CANDIDATES]]
    if matcher.weights:
        numbers += [*titled, *profile.opened, *islice(anchors, _EXTRA_CANDIDATES)]
        numbers += stored.with_nearest_passages(sought.vector, _EXTRA_CANDIDATES, _MIN_SIMILARITY)
        if sought.phrase.is_foreign and not stored.count:
            numbers += [match.number for match in matcher.everything()[:_UNEMBEDDED]]
        if profile.profession and total > _CANDIDATES:
            numbers += profile.profession.top_documents
    places = {number: place for place, number in enumerate(dict.fromkeys(numbers))}
    matches = sorted(matcher.score(list(places)), key=lambda match: places[match.number])
    vectors = searcher.vectors(matches)
    scores = np.array([match.score for match in matches], np.float32)
    similarity = vectors @ sought.vector
    closest = stored.closest_passages(matches, sought.vector, otherwise=similarity)
    meaning = np.maximum(similarity + _PASSAGE_SHARE * (closest - similarity), 0)
    anchor_scores = np.array([anchors.get(match.number, 0) for match in matches], np.float32)
    by_meaning = np.maximum(similarity, closest) >= sought.least_similarity
    rows = np.flatnonzero((scores > 0) | (anchor_scores > 0) | by_meaning | (not matcher.weights))
    matches, vectors = [matches[row] for row in rows], vectors[rows]
    numbers = [match.number for match in matches]

    authority = [searcher.features.authority.get(number, 0) for number in numbers]
    signals = {
        "words": np.float32(sought.share_found) * _scaled(scores[rows]),
        "meaning": _MEANING_WEIGHT * meaning[rows],
        "anchors": _ANCHORS_WEIGHT * _scaled(anchor_scores[rows]),
        "authority": _AUTHORITY_WEIGHT * np.array(authority, np.float32),
    }
    ambiguity = _ambiguity(query, searcher)
    signals |= _personal_signals(profile, numbers, vectors, ambiguity)
    if matcher.weights and numbers:
        signals["passage"] = _passage_signal(sought, numbers, _sum(signals), searcher)
        signals["title"] = _title_signal(query, titled, numbers, signals, searcher)
        signals["company"] = _cluster_signal(_sum(signals), vectors, 1 - ambiguity / 2)
    order = np.argsort(-_sum(signals), kind="stable")
    best = (by_words[0].score if by_words else 0) or 1
    rest = [Match(*each[:2], each.score / best) for each in by_words if each.number not in places]
    with_words = np.count_nonzero(scores) if matcher.weights else len(matches)
    return Ranking(
        [matches[row] for row in order],
        {name: values[order] for name, values in signals.items()},
        rest,
        max(0, total - int(with_words) - len(rest)),
    )


def _passage_signal(
    sought: Sought, numbers: list[int], scores: Floats, searcher: Searcher
) -> Floats:
    """How much of the query stands together in one passage, for the best few documents."""
    signal = np.zeros(len(numbers), np.float32)
    if len(sought.matcher.content_words()) > 1:
        best = np.argsort(-scores, kind="stable")[:_DOCUMENTS_READ]
        found = searcher.documents.get([numbers[row] for row in best], TEXT_LENGTH)
        for row in best:
            if document := found.get(numbers[row]):
                signal[row] = _PASSAGE_WEIGHT * sought.passages.best_word_score(document.text)
    return signal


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
    """Relevant documents resemble one another, so each gains by the scores of its neighbours."""
    best = np.argsort(-scores, kind="stable")[:_NEIGHBOURHOOD]
    similarity = vectors[best] @ vectors[best].T
    # A document with no near neighbour counts as its own.
    np.fill_diagonal(similarity, _SELF_SIMILARITY)
    nearness = np.exp(_SHARPNESS * similarity)
    above_last = scores[best] - scores[best[-1]]
    signal = np.zeros(len(scores), np.float32)
    signal[best] = strength * _NEIGHBOURS_WEIGHT * (nearness @ above_last) / nearness.sum(axis=1)
    # A hit that leads clearly needs no company: it may be the one answer.
    if len(best) > 1 and scores[best[1]] < _CLEAR_LEAD * scores[best[0]]:
        signal[best[0]] = signal.max()
    return signal


def _sum(signals: dict[str, Floats]) -> Floats:
    total: Floats = np.sum(list(signals.values()), axis=0, dtype=np.float32)
    return total


def _scaled(values: Floats) -> Floats:
    return values / np.float32(values.max(initial=1e-9))
