"""Reading pages, posts, forms and records from the store, as documents to index."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from salticid.core.page import Heading
from salticid.core.url import host_name
from salticid.store.pages import Pages
from salticid.store.repository import Repository, number

KINDS = ("page", "post", "form", "record")
FILES = "files"

_STRIDE = 8
_FROM_VIEW = (
    "SELECT id, change, url, coalesce(title, ''), coalesce({{text}}, ''), author, date, language,"
    " {parent}, NULL FROM {kind}_documents"
)
# A row that a crawler yielded has the form 0, and the crawler's name in its query.
_FORM_OR_CRAWLER = (
    "coalesce(nullif(parent, 0), (SELECT json_extract(query, '$.crawler') FROM records"
    " WHERE records.id = record_documents.id))"
)
_SELECT = {
    "page": "SELECT id, response, url, title, {text}, author, published, language, duplicate_of,"
    " kind FROM pages JOIN texts ON page = id",
    "post": _FROM_VIEW.format(kind="post", parent="parent"),
    "form": _FROM_VIEW.format(kind="form", parent="parent"),
    "record": _FROM_VIEW.format(kind="record", parent=_FORM_OR_CRAWLER),
}
_CHANGES = {"page": ("response", "pages")} | {
    kind: ("change", f"{kind}_documents") for kind in KINDS[1:]
}


class IndexDocument(NamedTuple):
    """A page, post, form or record. `change` grows whenever one of its kind is written."""

    kind: str
    id: int
    change: int
    url: str
    title: str
    text: str
    author: str | None
    date: str | None
    language: str | None
    parent: int | str | None
    """A post's thread, a form's page, a record's form or crawler, or a duplicate's original."""
    layout: str | None
    """A page's own kind, such as `thread`."""

    @property
    def number(self) -> int:
        return number_of(self.kind, self.id)


def number_of(kind: str, row_id: int) -> int:
    """The number that identifies a document among those of all kinds."""
    return row_id * _STRIDE + KINDS.index(kind)


def source_of(url: str) -> str:
    """The URL's host without `www.`, or `files` for an imported file."""
    return _site_at(url[: url.find("/", 8) + 1] or url) if url.startswith("http") else FILES


@lru_cache(maxsize=4096)
def _site_at(origin: str) -> str:
    return host_name(origin).removeprefix("www.")


class Documents(Repository):
    """The collection's documents of all kinds."""

    def get(self, numbers: Iterable[int], length: int) -> dict[int, IndexDocument]:
        """The documents that still exist, by number, with their text cut to `length`."""
        ids: dict[str, list[int]] = {}
        for each in numbers:
            ids.setdefault(KINDS[each % _STRIDE], []).append(each // _STRIDE)
        return {
            document.number: document
            for kind, wanted in ids.items()
            for document in self._rows(kind, length, f"id IN ({','.join(map(str, wanted))})")
        }

    def of_pages(self, numbers: Iterable[int]) -> dict[int, tuple[str, int]]:
        """The URL and the original's id of those that are pages. It is quicker than `get`."""
        ids = ",".join(str(each // _STRIDE) for each in numbers if not each % _STRIDE)
        query = f"SELECT id, url, coalesce(duplicate_of, id) FROM pages WHERE id IN ({ids})"
        return {row[0] * _STRIDE: row[1:] for row in self._db.execute(query)}

    def changed_since(
        self, kind: str, change: int, length: int | None = None, limit: int = -1
    ) -> Iterator[IndexDocument]:
        column, _ = _CHANGES[kind]
        return self._rows(kind, length, f"{column} > {change} ORDER BY {column} LIMIT {limit}")

    def count_changed_since(self, changes: dict[str, int]) -> int:
        total = 0
        for kind, (column, table) in _CHANGES.items():
            query = f"SELECT count(*) FROM {table} WHERE {column} > ?"
            total += number(self._db, query, changes.get(kind, 0))
        return total

    def languages(self) -> Counter[str | None]:
        """How many documents are in each language."""
        counts: Counter[str | None] = Counter()
        for _, table in _CHANGES.values():
            query = f"SELECT language, count(*) FROM {table} GROUP BY 1"
            counts.update(dict(self._db.execute(query)))
        return counts

    def outline(self, document: IndexDocument) -> list[Heading]:
        return Pages(self._db).outline(document.id) if document.kind == "page" else []

    def last_changes(self) -> dict[str, int]:
        return {
            kind: number(self._db, f"SELECT {column} FROM {table} ORDER BY {column} DESC LIMIT 1")
            for kind, (column, table) in _CHANGES.items()
        }

    def _rows(self, kind: str, length: int | None, clause: str) -> Iterator[IndexDocument]:
        select = _SELECT[kind].format(text=f"unpack(text, {length or 0})")
        return (IndexDocument(kind, *row) for row in self._db.execute(f"{select} WHERE {clause}"))
