"""From a ranking to results: collapsing duplicates, grouping, paging and explaining hits."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np
from msgspec import Struct

from salticid.core.text import one_line
from salticid.search.documents import IndexDocument, source_of
from salticid.search.query import Query, joined_names, parse
from salticid.search.ranking import Ranking, UserProfile, rank
from salticid.search.results import GROUPED, Group, Hit, Results, SearchRequest
from salticid.search.searcher import Searcher
from salticid.search.snippets import Highlighter
from salticid.search.spelling import correct
from salticid.search.subjects import OTHER, TEXT_LENGTH, find_subjects

_SENTENCE_WORDS = 5
_SAME_PARENT_DECAY = 0.85
# A record is so short that any word in it looks like its subject.
_KIND_WEIGHTS = {"post": 1.0, "record": 0.85}
_MIN_DUPLICATE_LENGTH = 200
_MIN_REASON_SHARE = 0.04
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
_SNIPPET_TEXT_LENGTH = 100_000


class RankedHit(Struct, array_like=True):
    """A hit without its text. The order of the fields is stored in accounts.db."""

    number: int
    score: float
    signals: list[float]
    """What the score is made of, in the order of `HitList.signals`."""
    source: str
    duplicates: list[str]
    subject: str | None = None


class HitList(Struct):
    """All the hits of a search, as they are cached. The field names are stored in accounts.db."""

    entries: list[RankedHit]
    total: int
    related: list[str]
    signals: list[str]
    correction: str | None = None
    is_corrected: bool = False
    notes: list[str] = []

    def reasons(self, entry: RankedHit) -> tuple[str, ...]:
        whole = sum(entry.signals)
        strongest = sorted(zip(entry.signals, self.signals, strict=True), reverse=True)
        reasons = tuple(
            f"{_REASONS[name]} ({part / whole:.0%})"
            for part, name in strongest
            if part > _MIN_REASON_SHARE * whole
        )
        return reasons or ("meets the query's conditions",)


def find_hits(request: SearchRequest, profile: UserProfile, searcher: Searcher) -> HitList:
    """Parse the query, correct its spelling, and rank and collapse its hits."""
    query = parse(request.text)
    correction = None
    if not request.exact:
        correction = correct(query, searcher.index.vocabulary, searcher.embedder.is_known_word)
    if correction and correction.is_sure:
        query = parse(correction.text)
    found = _hit_list(query, profile, searcher, request.depth)
    # In a long sentence, quotes may be punctuation.
    if not found.entries and len(query.loose) >= _SENTENCE_WORDS and (unquoted := query.unquoted()):
        found = _hit_list(unquoted, profile, searcher, request.depth)
        found.notes.append("Nothing holds the quoted words just so; the quotes were left out.")
    if correction:
        found.correction, found.is_corrected = correction
    if profile.profession and not profile.profession.top_documents:
        found.notes.append(
            f"The profession {request.profession!r} is only faintly like anything here, so it "
            "helps little. If it should be closer, describe your work in plainer words."
        )
    return found


def results_page(request: SearchRequest, found: HitList, searcher: Searcher) -> Results:
    """The requested page of a hit list, with its snippets."""
    entries, total, grouped = found.entries, found.total, found.entries[:GROUPED]
    if request.source or request.subject:
        entries = [
            entry
            for entry in grouped
            if request.source in (None, entry.source) and request.subject in (None, entry.subject)
        ]
        total = len(entries)
    entries = entries[request.offset : request.offset + request.limit]
    searched = found.correction if found.correction and found.is_corrected else request.text
    highlighter = highlighter_for(searched, searcher)
    documents = searcher.documents.get([entry.number for entry in entries], _SNIPPET_TEXT_LENGTH)
    return Results(
        query=request.text,
        hits=tuple(
            _hit(entry, documents[entry.number], highlighter, found.reasons(entry))
            for entry in entries
            if entry.number in documents
        ),
        total=total,
        correction=found.correction,
        is_corrected=found.is_corrected,
        sources=_groups(entry.source for entry in grouped),
        subjects=_groups(entry.subject for entry in grouped),
        related=tuple(found.related),
        profession=request.profession,
        notes=tuple(found.notes),
    )


def highlighter_for(text: str, searcher: Searcher) -> Highlighter:
    """A highlighter of all forms of the query's words."""
    query = parse(text)
    words = searcher.matcher(query).content_words()
    forms = searcher.index.vocabulary.forms
    names = {name: name for name in joined_names(query.text)}
    return Highlighter({form: word for word in words for form in forms(word)} | names)


def _hit_list(query: Query, profile: UserProfile, searcher: Searcher, depth: int) -> HitList:
    ranking = rank(query, profile, searcher, depth)
    # A thread's page would double its posts, so it is shown only to one who asks for its kind.
    asks_for_kind = any(condition.name == "kind" for condition in query.conditions)
    hidden = frozenset() if asks_for_kind else searcher.index.hidden_by_default
    kept, seen = _collapse(ranking, searcher, depth, hidden)
    is_whole = seen == len(ranking.matches) and ranking.total <= seen
    total = len(kept) if is_whole else max(len(kept), ranking.total - (seen - len(kept)))
    grouped = kept[:GROUPED]
    vocabulary = searcher.index.vocabulary
    subjects = find_subjects(
        [document for _, document, _ in grouped],
        ranking.vectors[[row for row, _, _ in grouped]],
        [form for word in query.words for form in vocabulary.forms(word)],
        searcher.embedder,
    )
    for _, _, entry in grouped:
        entry.subject = OTHER
    for subject in subjects:
        for row in subject.rows:
            grouped[row][2].subject = subject.label
    related = [f"{query.typed} {subject.words[0]}" for subject in subjects]
    return HitList([entry for _, _, entry in kept], total, related, list(ranking.signals))


def _collapse(
    ranking: Ranking, searcher: Searcher, depth: int, hidden: frozenset[int]
) -> tuple[list[tuple[int, IndexDocument, RankedHit]], int]:
    """Row, document and entry of each distinct hit, and how many candidates were looked at."""
    kept: list[tuple[int, IndexDocument, RankedHit]] = []
    firsts: dict[object, RankedHit] = {}
    per_parent: Counter[object] = Counter()
    signals = np.array(list(ranking.signals.values()), np.float64).T.round(4)
    seen = 0
    for seen, document in enumerate(_documents(ranking, searcher), 1):
        if document is None or document.number in hidden:
            continue
        keys = _duplicate_keys(document)
        if first := next((firsts[each] for each in keys if each in firsts), None):
            first.duplicates.append(document.url)
            continue
        parts = signals[seen - 1].tolist()
        entry = RankedHit(document.number, round(sum(parts), 4), parts, source_of(document.url), [])
        if document.kind in _KIND_WEIGHTS:
            # One thread's posts, or one form's or crawler's records, would crowd out all else.
            parent = document.kind, document.parent
            decay = _SAME_PARENT_DECAY ** min(per_parent[parent], 3)
            entry.score *= _KIND_WEIGHTS[document.kind] * decay
            per_parent[parent] += 1
        firsts |= dict.fromkeys(keys, entry)
        kept.append((seen - 1, document, entry))
        if len(kept) == depth:
            break
    return sorted(kept, key=lambda hit: -hit[2].score), seen


def _documents(ranking: Ranking, searcher: Searcher) -> Iterator[IndexDocument | None]:
    for start in range(0, len(ranking.matches), GROUPED):
        numbers = [match.number for match in ranking.matches[start : start + GROUPED]]
        yield from map(searcher.documents.get(numbers, TEXT_LENGTH).get, numbers)


def _duplicate_keys(document: IndexDocument) -> list[object]:
    """Two documents that share one of these keys are shown as one."""
    if document.kind == "page":
        return [("page", document.parent or document.id)]
    is_comparable = len(document.text) >= _MIN_DUPLICATE_LENGTH
    return [(document.kind, document.author, document.text)] if is_comparable else []


def _hit(
    entry: RankedHit, document: IndexDocument, highlighter: Highlighter, reasons: tuple[str, ...]
) -> Hit:
    # A text that opens with its title would show it twice.
    body = document.text.removeprefix(f"{document.title}\n")
    snippet = highlighter.snippet(body)
    return Hit(
        url=document.url,
        title=one_line(document.title),
        snippet=snippet.text,
        score=entry.score,
        highlights=snippet.highlights,
        kind=document.kind,
        id=document.id,
        parent=None if document.kind == "page" else document.parent,
        author=document.author,
        date=document.date,
        source=entry.source,
        subject=entry.subject,
        duplicates=tuple(entry.duplicates),
        reasons=reasons,
    )


def _groups(labels: Iterable[str | None]) -> tuple[Group, ...]:
    counts = Counter(label for label in labels if label)
    return tuple(Group(label, n, n / counts.total()) for label, n in counts.most_common())
