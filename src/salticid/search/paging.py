"""One page of a hit list: its filters and groups, and each hit's passage and snippet."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from salticid.core.page import Heading
from salticid.core.text import one_line, printable
from salticid.search.documents import IndexDocument
from salticid.search.hits import HitList, RankedHit
from salticid.search.passages import TEXT_LENGTH
from salticid.search.query import parse
from salticid.search.results import Group, Hit, Results, SearchRequest
from salticid.search.searcher import Searcher
from salticid.search.sought import Sought


def results_page(request: SearchRequest, found: HitList, searcher: Searcher) -> Results:
    """Each kind of group counts the hits that the other kind's filter lets through."""
    of_source = [entry for entry in found.entries if request.source in (None, entry.source)]
    of_subject = [entry for entry in found.entries if request.subject in (None, entry.subject)]
    listed = [entry for entry in of_source if request.subject in (None, entry.subject)]
    entries = listed[request.offset : request.offset + request.limit]
    searched = found.correction if found.correction and found.is_corrected else request.text
    sought = Sought(parse(searched), searcher)
    sought.vector = np.array(found.vector, np.float32)
    documents = searcher.documents.get([entry.number for entry in entries], TEXT_LENGTH)
    return Results(
        query=request.text,
        hits=tuple(
            _hit(entry, documents[entry.number], found.reasons(entry), sought, searcher)
            for entry in entries
            if entry.number in documents
        ),
        total=len(listed) if request.source or request.subject else found.total,
        listed=len(listed),
        correction=found.correction,
        is_corrected=found.is_corrected,
        sources=groups(entry.source for entry in of_subject),
        subjects=groups(entry.subject for entry in of_source),
        related=tuple(found.related),
        profession=request.profession,
        notes=(*found.notes, *_notes_on_filters(request, found)),
    )


def groups(labels: Iterable[str | None]) -> tuple[Group, ...]:
    counts = Counter(label for label in labels if label)
    return tuple(Group(label, n, n / counts.total()) for label, n in counts.most_common())


def _notes_on_filters(request: SearchRequest, found: HitList) -> list[str]:
    listed = len(found.entries)
    if found.total == listed or not (request.source or request.subject):
        return []
    advice = f"add site:{request.source} to the query" if request.source else "add a word"
    return [f"This filters the best {listed:,} of {found.total:,} hits. To reach all, {advice}."]


def _hit(
    entry: RankedHit,
    document: IndexDocument,
    reasons: tuple[str, ...],
    sought: Sought,
    searcher: Searcher,
) -> Hit:
    outline = searcher.documents.outline(document)
    vectors = searcher.features.vectors.of_passages(document.number, document.change)
    start, end = sought.passages.best(document.text, vectors, [each.offset for each in outline])
    passage = document.text[start:end]
    # A text that opens with its title would show it twice.
    snippet = sought.highlighter.snippet(passage.removeprefix(f"{document.title}\n"))
    return Hit(
        url=document.url,
        title=one_line(document.title),
        snippet=snippet.text,
        score=round(entry.score, 4),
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
        passage=printable(passage).strip(),
        anchor=_anchor_at(outline, start),
    )


def _anchor_at(outline: Sequence[Heading], offset: int) -> str | None:
    """That of the innermost section around the offset that has one."""
    level = 7
    for heading in reversed(outline[: bisect_right([each.offset for each in outline], offset)]):
        if heading.level < level and heading.anchor:
            return heading.anchor
        level = min(level, heading.level)
    return None
