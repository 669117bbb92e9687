"""The pages that an audit reads, and all that they link to or load."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import msgspec

from salticid.core.errors import SalticidError
from salticid.core.fetch import Response
from salticid.page.document import Document
from salticid.page.page import ParsedPage, parse
from salticid.store.folder import Store
from salticid.store.pages import PageFilter, PageRow
from salticid.store.urls import NOINDEX

LOADED = (
    "img[src],script[src],iframe[src],audio[src],video[src],source[src],embed[src],"
    "link[rel~=stylesheet][href]"
)


class SitePage(NamedTuple):
    """A page as it was archived. If its WARC file was moved away, only `row` and `links` stay."""

    url: str
    row: PageRow | None
    """None for a `noindex` page, which is archived but not stored."""
    response: Response | None
    document: Document | None
    links: list[tuple[str, str]]
    """The URL and the text of each link."""

    def loaded(self) -> list[str]:
        """The URLs of its images, scripts, styles and the like."""
        if self.document is None:
            return []
        nodes = self.document.tree.css(LOADED)
        written = (node.attributes.get("src") or node.attributes.get("href") for node in nodes)
        return list(filter(None, map(self.document.target, written)))


def site_pages(store: Store) -> Iterator[SitePage]:
    for row in store.pages.rows(PageFilter()):
        if not row.gone_at:
            response, parsed = _reread(store, row.response)
            stored = store.db.execute("SELECT unpack(links) FROM links WHERE page = ?", (row.id,))
            links = [link for (found,) in stored for link in msgspec.json.decode(found)]
            yield SitePage(row.url, row, response, parsed.document if parsed else None, links)
    unstored = store.db.execute(
        "SELECT max(responses.id) FROM urls JOIN responses USING (key)"
        " WHERE state != 'queued' AND state = 'skipped' AND reason = ? AND status = 200"
        " GROUP BY key",
        (NOINDEX,),
    )
    for (number,) in unstored.fetchall():
        response, parsed = _reread(store, number)
        if response and parsed:
            links = [(link.url, link.text) for link in parsed.links]
            yield SitePage(response.url, None, response, parsed.document, links)


def _reread(store: Store, number: int) -> tuple[Response | None, ParsedPage | None]:
    with suppress(SalticidError):
        response = store.archive.read(number)
        parsed = parse(response, ParsedPage)
        parsed.document  # noqa: B018 (a page that cannot be read raises here)
        return response, parsed
    return None, None
