"""One page, read lazily."""

from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cached_property
from itertools import compress

from salticid.model.page import Link, Reading
from salticid.page.document import Document
from salticid.page.links import read_links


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
        blocks = self._document.layout.blocks
        return "\n".join(block.text for block in compress(blocks, self._main))

    @cached_property
    def links(self) -> list[Link]:
        return read_links(self._document, self._main)

    @cached_property
    def _main(self) -> list[bool]:
        layout = self._document.layout
        main = [True] * len(layout.blocks)
        for box in layout.boxes:
            if box.tag in ("nav", "aside", "footer"):
                main[box.start : box.end] = [False] * (box.end - box.start)
        return main


def read_page(page: ParsedPage) -> Reading:
    """What a crawl keeps of a page."""
    return Reading(page.url, page.title, page.text, page.links)
