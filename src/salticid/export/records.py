"""The export of records: its fields, and the rows that users' crawlers have yielded."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, TypedDict

from salticid.core.text import one_line
from salticid.export.base import Export, MarkdownDocument
from salticid.export.markdown import escaped, link
from salticid.store.folder import Store
from salticid.store.pages import PageFilter
from salticid.store.records import RecordRow, Records, as_text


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


def _rows(store: Store, wanted: PageFilter) -> Iterator[tuple[str, RecordRow]]:
    """A crawler's rows have no relevance, so a filter on it leaves them all out."""
    if wanted.min_relevance is None:
        yield from Records(store.db).of_crawlers()


def _records(store: Store, wanted: PageFilter) -> Iterator[ItemRecord]:
    return (item_record(row, crawler) for crawler, row in _rows(store, wanted))


def _documents(store: Store, wanted: PageFilter) -> Iterator[MarkdownDocument]:
    for crawler, group in groupby(_rows(store, wanted), key=lambda pair: pair[0]):
        rows = records_markdown(row for _, row in group)
        yield MarkdownDocument(crawler, f"# {escaped(crawler)}\n\n{rows}")


RECORDS = Export(ItemRecord, _records, record_text, _documents)
