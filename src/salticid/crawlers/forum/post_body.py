"""A stored post's HTML in other forms, each with the quotes where they stood."""

from itertools import groupby
from typing import NamedTuple

from salticid.page.document import Document
from salticid.page.markdown import MarkdownWriter


class Passage(NamedTuple):
    """The paragraphs of one quote, or the author's own between two quotes."""

    is_quote: bool
    paragraphs: list[str]


def markdown_of(html: str, url: str) -> str:
    document = Document(html, url)
    return MarkdownWriter(document, [True] * len(document.layout.blocks)).write()


def passages_of(html: str) -> list[Passage]:
    """Plain text, which is safe to show anywhere."""
    layout = Document(html, "").layout
    outermost = [0]  # for each box, the quote that it is in
    for index, box in enumerate(layout.boxes[1:], 1):
        outermost.append(outermost[box.parent] or (index if box.tag == "blockquote" else 0))
    return [
        Passage(bool(quote), [block.text for block in blocks])
        for quote, blocks in groupby(layout.blocks, lambda block: outermost[block.box])
    ]
