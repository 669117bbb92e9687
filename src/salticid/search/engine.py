"""Searching one collection, with what is slow to load kept between searches."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock

from xxhash import xxh3_128_hexdigest

from salticid.core.blas import one_thread
from salticid.core.text import one_line
from salticid.core.version import __version__
from salticid.search.answer import Answer, Entry, answer
from salticid.search.documents import Documents, IndexDocument
from salticid.search.index import damage_noticed
from salticid.search.knowledge import Knowledge
from salticid.search.library import Library
from salticid.search.meaning import Language
from salticid.search.profession import Field, field_of
from salticid.search.query import GROUPED, SearchRequest
from salticid.search.ranking import Profile
from salticid.search.results import Group, Hit, Results
from salticid.search.snapshot import Snapshot
from salticid.search.snippets import Highlighter
from salticid.search.syntax import joined_names, parse
from salticid.store.folder import Store

_SNIPPET_SOURCE = 100_000
_FIELDS_KEPT = 100


class SearchEngine:
    """Any thread may call it; searches take turns."""

    def __init__(self, folder: Path, notify: Callable[[str], None]) -> None:
        self._folder = folder
        self._turn = RLock()
        self.language = Language(notify)
        self._snapshot: Snapshot | None = None
        self._knowledge: Knowledge | None = None
        self._fields: dict[str, Field] = {}

    @contextmanager
    def library(self, store: Store) -> Iterator[Library]:
        """The newest state of the index. Raises DamagedIndexError if that cannot be read."""
        with self._turn, one_thread(), damage_noticed():
            if not (self._snapshot and self._snapshot.is_current(store)):
                self._snapshot = Snapshot(store)
                self._fields.clear()
            if not (self._knowledge and self._knowledge.is_current()):
                self._knowledge = Knowledge(self._folder, self.language.table)
                self._fields.clear()
            yield Library(Documents(store.db), self._snapshot, self._knowledge, self.language)

    def unload(self) -> None:
        with self._turn:
            self._snapshot = self._knowledge = None

    def field(self, profession: str, library: Library) -> Field:
        if profession not in self._fields:
            if len(self._fields) >= _FIELDS_KEPT:
                self._fields.clear()
            self._fields[profession] = field_of(profession, library)
        return self._fields[profession]

    def answer(self, request: SearchRequest, library: Library) -> Answer:
        profile = Profile(self.field(request.profession, library) if request.profession else None)
        if request.openings:
            profile.interests = library.vectors_by_number([n for _, n in request.openings])
            profile.opened = frozenset(n for text, n in request.openings if text == request.text)
        return answer(request, profile, library)


def conditions(request: SearchRequest, library: Library) -> str:
    """A digest of all that an answer depends on, but for the query."""
    asked = request.depth, request.profession, request.openings, request.exact
    snapshot = library.snapshot
    state = __version__, snapshot.changes, hash(snapshot.withheld), library.knowledge.version
    return xxh3_128_hexdigest(repr((asked, state)).encode())


def present(request: SearchRequest, found: Answer, library: Library) -> Results:
    """The page of the answer that was asked for, with its snippets."""
    entries, total, grouped = found.entries, found.total, found.entries[:GROUPED]
    if request.source or request.subject:
        entries = [
            entry
            for entry in grouped
            if request.source in (None, entry.source) and request.subject in (None, entry.subject)
        ]
        total = len(entries)
    entries = entries[request.offset : request.offset + request.limit]
    sought = found.correction if found.correction and found.is_corrected else request.text
    highlighter = highlighter_for(sought, library)
    documents = library.documents.get([entry.number for entry in entries], _SNIPPET_SOURCE)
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
        sources=groups(entry.source for entry in grouped),
        subjects=groups(entry.subject for entry in grouped),
        related=tuple(found.related),
        profession=request.profession,
        notes=tuple(found.notes),
    )


def highlighter_for(text: str, library: Library) -> Highlighter:
    query = parse(text)
    words = library.matcher(query).telling_words()
    forms = library.snapshot.vocabulary.forms
    names = {name: name for name in joined_names(query.text)}
    return Highlighter({form: word for word in words for form in forms(word)} | names)


def _hit(
    entry: Entry, document: IndexDocument, highlighter: Highlighter, reasons: tuple[str, ...]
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


def groups(labels: Iterable[str | None]) -> tuple[Group, ...]:
    counts = Counter(label for label in labels if label)
    return tuple(Group(label, n, n / counts.total()) for label, n in counts.most_common())
