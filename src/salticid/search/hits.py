"""From a ranking to a list of hits: collapsing duplicates, grouping, and explaining them."""

import time
from collections import Counter
from collections.abc import Sequence
from operator import attrgetter

import numpy as np
from msgspec import Struct

from salticid.search.documents import IndexDocument, source_of
from salticid.search.query import parse
from salticid.search.ranking import Ranking, UserProfile, rank
from salticid.search.results import SearchRequest
from salticid.search.searcher import Searcher
from salticid.search.sought import Sought
from salticid.search.spelling import correct
from salticid.search.subjects import (
    OTHER,
    SAMPLE,
    TEXT_LENGTH,
    Subject,
    find_subjects,
    nearest_subjects,
)

_SENTENCE_WORDS = 5
_SAME_PARENT_DECAY = 0.85
# A record is so short that any word in it looks like its subject.
_KIND_WEIGHTS = {"post": 1.0, "record": 0.85}
_MIN_DUPLICATE_LENGTH = 200
_MIN_REASON_SHARE = 0.04
_REASONS = {
    "words": "has the query's words",
    "passage": "one passage has them together",
    "title": "its title is the query",
    "meaning": "close to the query in meaning",
    "anchors": "links to it use the query's words",
    "authority": "well linked",
    "profession": "fits your profession",
    "interests": "like what you opened before",
    "opened": "you opened it for this query",
    "company": "like other good hits",
}


class RankedHit(Struct, array_like=True, gc=False):
    """A hit without its text. The order of the fields is stored in accounts.db."""

    number: int
    score: float
    signals: list[float]
    """What the score is made of, in the order of `HitList.signals`. Late hits have one part."""
    source: str
    duplicates: list[str]
    subject: str | None = None


class HitList(Struct):
    """All the hits of a search, as they are cached. The field names are stored in accounts.db."""

    entries: list[RankedHit]
    total: int
    related: list[str]
    signals: list[str]
    subjects: list[Subject]
    made_at: float
    vector: list[float]
    """The query's, so that a later page of hits needs no model."""
    correction: str | None = None
    is_corrected: bool = False
    notes: list[str] = []

    def labels(self) -> set[str]:
        return {OTHER, *(subject.label for subject in self.subjects)}

    def reasons(self, entry: RankedHit) -> tuple[str, ...]:
        whole = sum(entry.signals)
        strongest = sorted(zip(entry.signals, self.signals, strict=False), reverse=True)
        reasons = tuple(
            f"{_REASONS[name]} ({part / whole:.0%})"
            for part, name in strongest
            if part > _MIN_REASON_SHARE * whole
        )
        return reasons or ("meets the query's conditions",)


def find_hits(
    request: SearchRequest,
    profile: UserProfile,
    searcher: Searcher,
    subjects: Sequence[Subject] = (),
) -> HitList:
    """Correct the query's spelling, and rank, collapse and group its hits.

    `subjects` are those of an earlier answer, which then keep their names.
    """
    sought, correction = Sought(parse(request.text), searcher), None
    if not (request.exact or sought.phrase.is_foreign):
        correction = correct(
            sought.query, searcher.index.vocabulary, sought.phrase.embedder.is_known_word
        )
    if correction and correction.is_sure:
        sought = Sought(parse(correction.text), searcher)
    query = sought.query
    found = _hit_list(sought, profile, searcher, request.depth, subjects)
    # In a long sentence, quotes may be punctuation.
    if not found.entries and len(query.loose) >= _SENTENCE_WORDS and (unquoted := query.unquoted()):
        found = _hit_list(Sought(unquoted, searcher), profile, searcher, request.depth, subjects)
        found.notes.append("Nothing holds the quoted words just so; the quotes were left out.")
    if correction:
        found.correction, found.is_corrected = correction
    if profile.profession and not profile.profession.top_documents:
        found.notes.append(
            f"Nothing here fits the profession {request.profession!r}, so it is not used. "
            "If something should, describe your work in plainer words."
        )
    return found


def _hit_list(
    sought: Sought,
    profile: UserProfile,
    searcher: Searcher,
    depth: int,
    subjects: Sequence[Subject],
) -> HitList:
    query, ranking = sought.query, rank(sought, profile, searcher, depth)
    # A thread's page would double its posts, so it is shown only to one who asks for its kind.
    asks_for_kind = any(condition.name == "kind" for condition in query.conditions)
    hidden = frozenset() if asks_for_kind else searcher.index.hidden_by_default
    entries = _collapse(ranking, searcher, hidden)
    total = len(entries) + ranking.unranked
    entries = entries[:depth]
    matches = {match.number: match for match in (*ranking.matches, *ranking.rest)}
    vectors = searcher.vectors([matches[entry.number] for entry in entries])
    if not subjects:
        vocabulary = searcher.index.vocabulary
        found = searcher.documents.get([entry.number for entry in entries[:SAMPLE]], TEXT_LENGTH)
        subjects = find_subjects(
            [found[entry.number] for entry in entries[:SAMPLE]],
            vectors[:SAMPLE],
            [form for word in query.words for form in vocabulary.forms(word)],
            searcher.embedder,
        )
    for entry, label in zip(entries, nearest_subjects(subjects, vectors), strict=True):
        entry.subject = label
    related = [f"{query.typed} {subject.word}" for subject in subjects if subject.word]
    signals = list(ranking.signals)
    return HitList(
        entries, total, related, signals, list(subjects), time.time(), sought.vector.tolist()
    )


def _collapse(ranking: Ranking, searcher: Searcher, hidden: frozenset[int]) -> list[RankedHit]:
    """The distinct hits, the best first."""
    matches = [*ranking.matches, *ranking.rest]
    pages = searcher.documents.of_pages(match.number for match in matches)
    others = searcher.documents.get({match.number for match in matches} - pages.keys(), TEXT_LENGTH)
    signals = np.array(list(ranking.signals.values()), np.float64).T.round(4).tolist()
    # The rest stay below all that was ranked in full.
    ceiling = min(1.0, *map(sum, signals)) if signals else 1.0
    signals += [[ceiling * match.score] for match in ranking.rest]
    firsts: dict[object, RankedHit] = {}
    per_parent: Counter[object] = Counter()
    for (number, _, _), parts in zip(matches, signals, strict=True):
        document = others.get(number)
        if number in hidden or not (document or number in pages):
            continue
        url, key = (document.url, _duplicate_key(document)) if document else pages[number]
        if first := firsts.get(key):
            first.duplicates.append(url)
            continue
        entry = firsts[key] = RankedHit(number, sum(parts), parts, source_of(url), [])
        if document and document.kind in _KIND_WEIGHTS:
            # One thread's posts, or one form's or crawler's records, would crowd out all else.
            parent = document.kind, document.parent
            decay = _SAME_PARENT_DECAY ** min(per_parent[parent], 3)
            entry.score *= _KIND_WEIGHTS[document.kind] * decay
            per_parent[parent] += 1
    return sorted(firsts.values(), key=attrgetter("score"), reverse=True)


def _duplicate_key(document: IndexDocument) -> object:
    """Two posts, forms or records with the same key are shown as one."""
    is_comparable = len(document.text) >= _MIN_DUPLICATE_LENGTH
    return document.kind, document.author, document.text if is_comparable else document.id
