"""The exports that every collection has: pages, links, and the rows of users' crawlers."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, TypedDict, cast

from salticid.core.crawl import RELEVANT
from salticid.core.text import content_hash, one_line
from salticid.export.base import Export, MarkdownDocument, escaped, front_matter, link
from salticid.export.stored import stored_page
from salticid.store.folder import Store
from salticid.store.pages import PageFilter, PageRow
from salticid.store.records import RecordRow, Records, as_text

_FRONT_MATTER = "url title headline author published language description fetched_at gone_at hash"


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
    hash: str
    changed_at: str
    opt_outs: list[str] | None
    headline: str
    markdown: str


class LinkRecord(TypedDict):
    """One record of `export links`."""

    source: str
    target: str
    text: str


def page_record(store: Store, page: PageRow) -> PageRecord:
    parsed = stored_page(store, page)
    values = page._asdict() | {"headline": parsed.headline, "markdown": parsed.markdown}
    values["relevant"] = None if page.relevance is None else page.relevance >= RELEVANT
    values["opt_outs"] = None if page.opt_outs is None else page.opt_outs.split()
    values["hash"] = content_hash(page.title, page.text)
    return cast(PageRecord, {name: values[name] for name in PageRecord.__annotations__})


def _page_records(store: Store, wanted: PageFilter) -> Iterator[PageRecord]:
    return (page_record(store, page) for page in store.pages.rows(wanted))


def _page_text(record: PageRecord) -> str:
    return (
        f"{record['title']}\n{record['url']}{_gone_mark(record['gone_at'])}\n\n{record['text']}\n\n"
    )


def _page_documents(store: Store, wanted: PageFilter) -> Iterator[MarkdownDocument]:
    for page in _page_records(store, wanted):
        title = page["title"] or page["url"]
        heading, _, body = page["markdown"].partition("\n\n")
        if not heading.startswith("# "):
            heading, body = f"# {escaped(title)}", page["markdown"]
        source = link(page["url"], page["url"]) + _gone_mark(page["gone_at"])
        fields = front_matter({name: page.get(name) for name in _FRONT_MATTER.split()})
        yield MarkdownDocument(title, f"{heading}\n\n{source}\n\n{body}\n", fields)


def _gone_mark(gone_at: str | None) -> str:
    return f" · gone since {gone_at[:10]}" if gone_at else ""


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


class ItemRecord(TypedDict):
    """One record of `export records`: an item found through a form, or a crawler's row."""

    form: str | None
    form_id: int | None
    query: dict[str, str]
    url: str
    page_url: str
    text: str
    fields: dict[str, Any]
    fetched_at: str
    crawler: str
    hash: str
    changed_at: str
    gone_at: str | None
    normalized: dict[str, Any]


def item_record(row: RecordRow, crawler: str, form_action: str | None = None) -> ItemRecord:
    return {
        "form": form_action,
        "form_id": row.form or None,
        "query": row.query if row.form else {},
        "url": row.url or row.page_url,
        "page_url": row.page_url,
        "text": row.text,
        "fields": row.fields,
        "fetched_at": row.fetched_at,
        "crawler": crawler,
        "hash": content_hash(row.url, row.text, row.fields),
        "changed_at": row.changed_at,
        "gone_at": row.gone_at,
        "normalized": row.normalized,
    }


def record_text(record: ItemRecord) -> str:
    fields = record["fields"].items()
    lines = "".join(f"{one_line(name)}: {one_line(as_text(value))}\n" for name, value in fields)
    return f"{record['url']}\n{lines}\n"


def records_markdown(rows: Iterable[RecordRow]) -> str:
    return "\n".join(map(_row_markdown, rows))


def _row_markdown(row: RecordRow) -> str:
    url = row.url or row.page_url
    heading = link(one_line(row.text.partition("\n")[0][:100]) or url, url)
    fields = row.fields.items()
    items = "".join(f"- {escaped(name)}: {escaped(as_text(value))}\n" for name, value in fields)
    return f"## {heading}\n\n{items}"


def _crawler_rows(store: Store, wanted: PageFilter) -> Iterator[tuple[str, RecordRow]]:
    """A crawler's rows have no relevance, so a filter on it leaves them all out."""
    if wanted.min_relevance is None:
        rows = Records(store.db).of_crawlers()
        yield from ((crawler, row) for crawler, row in rows if wanted.admits("record", row.item))


def _item_records(store: Store, wanted: PageFilter) -> Iterator[ItemRecord]:
    return (item_record(row, crawler) for crawler, row in _crawler_rows(store, wanted))


def _item_documents(store: Store, wanted: PageFilter) -> Iterator[MarkdownDocument]:
    for crawler, group in groupby(_crawler_rows(store, wanted), key=lambda pair: pair[0]):
        rows = records_markdown(row for _, row in group)
        yield MarkdownDocument(crawler, f"# {escaped(crawler)}\n\n{rows}")


RECORDS = Export(ItemRecord, _item_records, record_text, _item_documents)
