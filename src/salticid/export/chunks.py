"""`export chunks`: each page's sections, cut to a size that suits a retrieval index."""

from collections.abc import Iterator
from functools import partial
from typing import TypedDict

from salticid.core.errors import UsageError
from salticid.core.text import content_hash, one_line
from salticid.core.url import canonical
from salticid.export.base import Export, MarkdownDocument, front_matter, link
from salticid.export.stored import stored_page
from salticid.page.markdown.chunks import chunks_of
from salticid.store.folder import Store
from salticid.store.pages import PageFilter

DEFAULT_SIZE = 2_000
_LEAST_SIZE = 50


class ChunkRecord(TypedDict):
    """One record of `export chunks`."""

    id: str
    hash: str
    url: str
    page_url: str
    title: str
    headings: list[str]
    anchor: str | None
    text: str
    gone_at: str | None


def chunk_export(size: int = DEFAULT_SIZE) -> Export[ChunkRecord]:
    if not isinstance(size, int) or size < _LEAST_SIZE:
        raise UsageError(f"--chunk-size must be {_LEAST_SIZE} characters or more, not {size!r}")
    return Export(ChunkRecord, partial(_records, size), _as_text, partial(_documents, size))


def _records(size: int, store: Store, wanted: PageFilter) -> Iterator[ChunkRecord]:
    for row in store.pages.rows(wanted):
        page = stored_page(store, row)
        for chunk in chunks_of(page.markdown_parts(), size):
            yield {
                "id": content_hash(canonical(row.url), *chunk.name),
                "hash": content_hash(chunk.headings, chunk.text),
                "url": page.link_to(chunk.anchor),
                "page_url": row.url,
                "title": row.title,
                "headings": chunk.headings,
                "anchor": chunk.anchor,
                "text": chunk.text,
                "gone_at": row.gone_at,
            }


def _label(chunk: ChunkRecord) -> str:
    return one_line(" › ".join(chunk["headings"]) or chunk["title"] or chunk["url"])


def _as_text(chunk: ChunkRecord) -> str:
    return f"{_label(chunk)}\n{chunk['url']}\n\n{chunk['text']}\n\n"


def _documents(size: int, store: Store, wanted: PageFilter) -> Iterator[MarkdownDocument]:
    for chunk in _records(size, store, wanted):
        label = _label(chunk)
        markdown = f"{link(label, chunk['url'])}\n\n{chunk['text']}\n"
        yield MarkdownDocument(label, markdown, front_matter({**chunk, "text": None}))
