"""The main text, Markdown and links of an HTML page."""

from functools import cached_property
from itertools import compress

from salticid.core.page import Link
from salticid.page.content import MainContent
from salticid.page.document import Document
from salticid.page.links import read_links
from salticid.page.markdown import write_markdown
from salticid.page.metadata import Metadata

_CELLS = ("td", "th")
_MAX_CELL = 200


class HtmlSource:
    """The content of an HTML page. `PlainSource` offers the same for text and PDFs."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.metadata = Metadata(document)

    def text(self) -> str:
        """One block per line, except that short cells of a row share a line, separated by tabs."""
        layout = self.document.layout
        parts: list[str] = []
        last_row = last_cell = None
        for block in compress(layout.blocks, self._content.kept):
            box = layout.boxes[block.box]
            row = box.parent if box.tag in _CELLS and len(block.text) <= _MAX_CELL else None
            is_next_cell = row is not None and row == last_row and block.box != last_cell
            parts += ("\t" if is_next_cell else "\n", block.text)
            last_row, last_cell = row, block.box
        return "".join(parts[1:])

    def markdown(self) -> str:
        return write_markdown(self.document, self._content.kept)

    def links(self, with_context: bool) -> list[Link]:
        return read_links(self.document, self._content.in_main, with_context)

    @cached_property
    def _content(self) -> MainContent:
        metadata = self.metadata
        return MainContent(self.document.layout, metadata.title, metadata.description or "")
