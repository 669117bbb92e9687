"""A ranking made fit to show and to keep in the log: folded, grouped and explained."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from salticid.search.documents import IndexDocument, source_of
from salticid.search.library import Library
from salticid.search.query import GROUPED, SearchRequest
from salticid.search.ranking import Profile, Ranking, rank
from salticid.search.spelling import correct
from salticid.search.subjects import OTHER, TEXT_LENGTH, find_subjects
from salticid.search.syntax import Query, parse

_SENTENCE = 5
_SAME_CROWD = 0.85
# A record is so short that any word in it looks like its subject.
_SHARES = {"post": 1.0, "record": 0.85}
_LEAST_TO_COMPARE = 200
_WORTH_TELLING = 0.04
_REASONS = {
    "words": "has the query's words",
    "title": "its title is the query",
    "meaning": "close to the query in meaning",
    "anchors": "links to it use the query's words",
    "authority": "well linked",
    "profession": "fits your profession",
    "interests": "like what you opened before",
    "opened": "you opened it for this query",
    "company": "like other good hits",
}


class Entry(Struct, array_like=True):
    number: int
    score: float
    signals: list[float]
    """What the score is made of, in the order of the answer's `signals`."""
    source: str
    duplicates: list[str]
    subject: str | None = None


class Answer(Struct):
    entries: list[Entry]
    total: int
    related: list[str]
    signals: list[str]
    correction: str | None = None
    is_corrected: bool = False
    notes: list[str] = []

    def reasons(self, entry: Entry) -> tuple[str, ...]:
        whole = sum(entry.signals)
        weightiest = sorted(zip(entry.signals, self.signals, strict=True), reverse=True)
        reasons = tuple(
            f"{_REASONS[name]} ({part / whole:.0%})"
            for part, name in weightiest
            if part > _WORTH_TELLING * whole
        )
        return reasons or ("meets the query's conditions",)


def answer(request: SearchRequest, profile: Profile, library: Library) -> Answer:
    query = parse(request.text)
    mended = None
    if not request.exact:
        mended = correct(query, library.snapshot.vocabulary, library.language.is_real)
    if mended and mended.is_sure:
        query = parse(mended.text)
    found = _answer(query, rank(query, profile, library, request.depth), library, request.depth)
    # In a long sentence, quotes may be punctuation.
    if not found.entries and len(query.loose) >= _SENTENCE and (unquoted := query.unquoted()):
        ranking = rank(unquoted, profile, library, request.depth)
        found = _answer(unquoted, ranking, library, request.depth)
        found.notes.append("Nothing holds the quoted words just so; the quotes were left out.")
    if mended:
        found.correction, found.is_corrected = mended
    if profile.field and not profile.field.members:
        found.notes.append(
            f"The profession {request.profession!r} is only faintly like anything here, so it "
            "helps little. If it should be closer, describe your work in plainer words."
        )
    return found


def _answer(query: Query, ranking: Ranking, library: Library, depth: int) -> Answer:
    # A thread's page would double its posts, so it is shown only to one who asks for its kind.
    asks_for_kind = any(condition.name == "kind" for condition in query.conditions)
    hidden = frozenset() if asks_for_kind else library.snapshot.told_by_posts
    kept, seen = _fold(ranking, library, depth, hidden)
    is_whole = seen == len(ranking.matches) and ranking.total <= seen
    total = len(kept) if is_whole else max(len(kept), ranking.total - (seen - len(kept)))
    grouped = kept[:GROUPED]
    vocabulary = library.snapshot.vocabulary
    subjects = find_subjects(
        [document for _, document, _ in grouped],
        ranking.vectors[[row for row, _, _ in grouped]],
        [form for word in query.words for form in vocabulary.forms(word)],
        library.language,
    )
    for _, _, entry in grouped:
        entry.subject = OTHER
    for subject in subjects:
        for row in subject.rows:
            grouped[row][2].subject = subject.label
    related = [f"{query.typed} {subject.words[0]}" for subject in subjects]
    return Answer([entry for _, _, entry in kept], total, related, list(ranking.signals))


def _fold(
    ranking: Ranking, library: Library, depth: int, hidden: frozenset[int]
) -> tuple[list[tuple[int, IndexDocument, Entry]], int]:
    """Row, document and entry of each distinct hit, and how many candidates were looked at."""
    kept: list[tuple[int, IndexDocument, Entry]] = []
    firsts: dict[object, Entry] = {}
    crowds: Counter[object] = Counter()
    signals = np.array(list(ranking.signals.values()), np.float64).T.round(4)
    seen = 0
    for seen, document in enumerate(_documents(ranking, library), 1):
        if document is None or document.number in hidden:
            continue
        identities = _identities(document)
        if first := next((firsts[each] for each in identities if each in firsts), None):
            first.duplicates.append(document.url)
            continue
        parts = signals[seen - 1].tolist()
        entry = Entry(document.number, round(sum(parts), 4), parts, source_of(document.url), [])
        if document.kind in _SHARES:
            # One thread's posts, or one database's records, would crowd out all else.
            crowd = document.kind, document.parent
            entry.score *= _SHARES[document.kind] * _SAME_CROWD ** min(crowds[crowd], 3)
            crowds[crowd] += 1
        firsts |= dict.fromkeys(identities, entry)
        kept.append((seen - 1, document, entry))
        if len(kept) == depth:
            break
    return sorted(kept, key=lambda hit: -hit[2].score), seen


def _documents(ranking: Ranking, library: Library) -> Iterator[IndexDocument | None]:
    for start in range(0, len(ranking.matches), GROUPED):
        numbers = [match.number for match in ranking.matches[start : start + GROUPED]]
        yield from map(library.documents.get(numbers, TEXT_LENGTH).get, numbers)


def _identities(document: IndexDocument) -> list[object]:
    """Two documents that share one of these are shown as one."""
    if document.kind == "page":
        return [("page", document.parent or document.id)]
    is_comparable = len(document.text) >= _LEAST_TO_COMPARE
    return [(document.kind, document.author, document.text)] if is_comparable else []
