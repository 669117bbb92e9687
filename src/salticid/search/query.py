"""Answering a query by BM25."""

from dataclasses import dataclass

import tantivy

from salticid.model.limits import QUERY_LENGTH
from salticid.model.text import one_line
from salticid.search.index import analyzer, open_index
from salticid.store.folder import Store

_TITLE_WEIGHT = 2.0
_SNIPPET_LENGTH = 220
_SNIPPET_SOURCE = 200_000


@dataclass(frozen=True, kw_only=True)
class Hit:
    url: str
    title: str
    snippet: str
    score: float
    highlights: tuple[tuple[int, int], ...] = ()
    """Where the query's words start and end in the snippet."""


def search(store: Store, text: str, limit: int) -> list[Hit]:
    """Any text is a valid query. Near-duplicates of other pages are left out."""
    index = open_index(store.folder)
    words = dict.fromkeys(analyzer().analyze(one_line(text[:QUERY_LENGTH])))
    if index is None or not words:
        return []
    clauses = [
        tantivy.Query.boost_query(tantivy.Query.term_query(index.schema, field, word), weight)
        for word in words
        for field, weight in (("title", _TITLE_WEIGHT), ("text", 1.0))
    ]
    query = tantivy.Query.boolean_query([(tantivy.Occur.Should, each) for each in clauses])
    searcher = index.searcher()
    snippets = tantivy.SnippetGenerator.create(searcher, query, index.schema, "text")
    snippets.set_max_num_chars(_SNIPPET_LENGTH)
    hits: dict[str, Hit] = {}
    depth = min(4 * limit + 50, searcher.num_docs + 1)
    for score, address in searcher.search(query, depth).hits:
        page = store.pages.by_id(searcher.doc(address)["page"][0])
        if page is None or (page.duplicate_of or page.url) in hits:
            continue
        snippet, highlights = _snippet(snippets, page.text)
        hits[page.duplicate_of or page.url] = Hit(
            url=page.url, title=page.title, snippet=snippet, score=score, highlights=highlights
        )
        if len(hits) == limit:
            break
    return list(hits.values())


def _snippet(
    snippets: tantivy.SnippetGenerator, text: str
) -> tuple[str, tuple[tuple[int, int], ...]]:
    flat = one_line(text[:_SNIPPET_SOURCE])
    found = snippets.snippet_from_doc(tantivy.Document(text=flat))
    raw = found.fragment().encode()
    if not raw:
        return flat[:_SNIPPET_LENGTH], ()
    # tantivy counts bytes.
    spans = [(raw[: each.start].decode(), raw[: each.end].decode()) for each in found.highlighted()]
    return raw.decode(), tuple((len(before), len(through)) for before, through in spans)
