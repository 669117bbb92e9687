"""One page, read lazily."""

from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cached_property

from salticid.model.page import Link, Reading
from salticid.model.url import web_url
from salticid.page.document import Document


class ParsedPage:
    """Each attribute is worked out when it is first read."""

    def __init__(
        self,
        body: str | bytes,
        url: str,
        headers: Mapping[str, str] | None = None,
        fetched_at: datetime | None = None,
    ) -> None:
        self.url = url
        self._body = body
        self._headers = {name.lower(): value for name, value in (headers or {}).items()}
        self._fetched_at = fetched_at or datetime.now(UTC)

    @cached_property
    def _document(self) -> Document:
        body = self._body
        return Document(body if isinstance(body, str) else body.decode(errors="replace"), self.url)

    @cached_property
    def title(self) -> str:
        title = self._document.tree.css_first("title")
        return " ".join(title.text().split()) if title else ""

    @cached_property
    def text(self) -> str:
        return self._document.tree.text(separator=" ").strip()

    @cached_property
    def links(self) -> list[Link]:
        links: dict[str, Link] = {}
        for anchor in self._document.tree.css("a[href]"):
            if url := web_url(self._document.base_url, anchor.attrs.sget("href")):
                before = anchor.prev.text()[-60:] if anchor.prev else ""
                after = anchor.next.text()[:60] if anchor.next else ""
                text = " ".join(anchor.text().split())
                links.setdefault(url, Link(url, text, " ".join(f"{before} {after}".split())))
        return list(links.values())


def read_page(page: ParsedPage) -> Reading:
    """What a crawl keeps of a page."""
    return Reading(page.url, page.title, page.text, page.links)
