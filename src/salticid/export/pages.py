"""The exports of pages and of links."""

from collections.abc import Iterator
from itertools import groupby
from typing import TypedDict, cast

from salticid.core.crawl import RELEVANT
from salticid.core.errors import SalticidError
from salticid.core.text import one_line
from salticid.export.markdown import escaped, link
from salticid.export.table import Export, FieldType, MarkdownDocument, Record
from salticid.page.page import ParsedPage
from salticid.page.responses import parse
from salticid.store.folder import Store
from salticid.store.pages import PageFilter, PageRow

_PAGE_FIELDS: dict[str, FieldType] = {
    "url": "text",
    "status": "integer",
    "title": "text",
    "text": "text",
    "kind": "text",
    "relevance": "number",
    "relevant": "flag",
    "depth": "integer",
    "parent": "text",
    "language": "text",
    "published": "text",
    "description": "text",
    "author": "text",
    "duplicate_of": "text",
    "fetched_at": "text",
    "gone_at": "text",
}
_LINK_FIELDS: dict[str, FieldType] = {"source": "text", "target": "text", "text": "text"}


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


def page_record(page: PageRow) -> PageRecord:
    relevant = None if page.relevance is None else page.relevance >= RELEVANT
    values = page._asdict() | {"relevant": relevant}
    return cast(PageRecord, {name: values[name] for name in _PAGE_FIELDS})


def _page_records(store: Store, wanted: PageFilter) -> Iterator[Record]:
    return (dict(page_record(page)) for page in store.pages.rows(wanted))


def _page_text(record: Record) -> str:
    return f"{record['title']}\n{record['url']}\n\n{record['text']}\n\n"


def _page_documents(store: Store, wanted: PageFilter) -> Iterator[MarkdownDocument]:
    for page in store.pages.rows(wanted):
        title = page.title or page.url
        heading = f"# {escaped(title)}"
        body = _markdown(store, page).removeprefix(f"{heading}\n").strip()
        yield MarkdownDocument(title, f"{heading}\n\n{link(page.url, page.url)}\n\n{body}\n")


def _markdown(store: Store, page: PageRow) -> str:
    """It is made from the archive, since few need it and it would double the database."""
    try:
        return parse(store.archive.read(page.response), ParsedPage).markdown
    except SalticidError:
        return "\n\n".join(map(escaped, page.text.splitlines()))


def _link_records(store: Store, wanted: PageFilter) -> Iterator[Record]:
    for source, target, text in store.pages.links(wanted):
        yield {"source": source, "target": target, "text": text}


def _link_text(record: Record) -> str:
    return f"{record['source']}\t{record['target']}\t{one_line(record['text'])}\n"


def _link_documents(store: Store, wanted: PageFilter) -> Iterator[MarkdownDocument]:
    for source, links in groupby(store.pages.links(wanted), key=lambda each: each[0]):
        items = "".join(f"- {link(text or target, target)}\n" for _, target, text in links)
        yield MarkdownDocument(source, f"# {link(source, source)}\n\n{items}")


EXPORTS = {
    "pages": Export(_PAGE_FIELDS, _page_records, _page_text, _page_documents),
    "links": Export(_LINK_FIELDS, _link_records, _link_text, _link_documents),
}
