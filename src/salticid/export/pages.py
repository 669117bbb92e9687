"""The exports of pages and of links."""

from collections.abc import Iterator
from itertools import groupby
from typing import TypedDict

from salticid.core.crawl import RELEVANT
from salticid.core.errors import SalticidError
from salticid.core.text import one_line
from salticid.export.base import Export, MarkdownDocument
from salticid.export.markdown import escaped, link
from salticid.page.page import ParsedPage, parse
from salticid.store.folder import Store
from salticid.store.pages import PageFilter, PageRow


class PageRecord(TypedDict):
    """One record of `export pages`."""

    url: str
    status: int
    title: str
    text: str
    kind: str
    relevance: float | None
    relevant: bool | None
    depth: int
    parent: str | None
    language: str | None
    published: str | None
    description: str | None
    author: str | None
    duplicate_of: str | None
    fetched_at: str
    gone_at: str | None


class LinkRecord(TypedDict):
    """One record of `export links`."""

    source: str
    target: str
    text: str


def page_record(page: PageRow) -> PageRecord:
    return {
        "url": page.url,
        "status": page.status,
        "title": page.title,
        "text": page.text,
        "kind": page.kind,
        "relevance": page.relevance,
        "relevant": None if page.relevance is None else page.relevance >= RELEVANT,
        "depth": page.depth,
        "parent": page.parent,
        "language": page.language,
        "published": page.published,
        "description": page.description,
        "author": page.author,
        "duplicate_of": page.duplicate_of,
        "fetched_at": page.fetched_at,
        "gone_at": page.gone_at,
    }


def _page_records(store: Store, wanted: PageFilter) -> Iterator[PageRecord]:
    return map(page_record, store.pages.rows(wanted))


def _page_text(record: PageRecord) -> str:
    return f"{record['title']}\n{record['url']}\n\n{record['text']}\n\n"


def _page_documents(store: Store, wanted: PageFilter) -> Iterator[MarkdownDocument]:
    for page in store.pages.rows(wanted):
        title = page.title or page.url
        heading = f"# {escaped(title)}"
        body = _markdown(store, page).removeprefix(f"{heading}\n").strip()
        yield MarkdownDocument(title, f"{heading}\n\n{link(page.url, page.url)}\n\n{body}\n")


def _markdown(store: Store, page: PageRow) -> str:
    """Parse the page's Markdown from the archive. Storing it would double the database."""
    try:
        return parse(store.archive.read(page.response), ParsedPage).markdown
    except SalticidError:
        return "\n\n".join(map(escaped, page.text.splitlines()))


def _link_records(store: Store, wanted: PageFilter) -> Iterator[LinkRecord]:
    for source, target, text in store.pages.links(wanted):
        yield {"source": source, "target": target, "text": text}


def _link_text(record: LinkRecord) -> str:
    return f"{record['source']}\t{record['target']}\t{one_line(record['text'])}\n"


def _link_documents(store: Store, wanted: PageFilter) -> Iterator[MarkdownDocument]:
    for source, links in groupby(store.pages.links(wanted), key=lambda each: each[0]):
        items = "".join(f"- {link(text or target, target)}\n" for _, target, text in links)
        yield MarkdownDocument(source, f"# {link(source, source)}\n\n{items}")


PAGES = Export(PageRecord, _page_records, _page_text, _page_documents)
LINKS = Export(LinkRecord, _link_records, _link_text, _link_documents)
