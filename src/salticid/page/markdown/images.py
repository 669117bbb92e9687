"""The images within a page's content, and where each stands in its Markdown."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from selectolax.lexbor import LexborNode

from salticid.page.document import Document
from salticid.page.layout import InlineSpan, LayoutBox, squeeze
from salticid.page.markdown.inline import destination, escape

_MAX_ALT = 500
_SOURCES = ("data-src", "data-lazy-src", "src")  # a script replaces a placeholder in `src`


class Images:
    """Those with a description or in a figure. The others are mostly spacers and icons."""

    def __init__(self, document: Document, kept: Sequence[bool]) -> None:
        self._document = document
        self._layout = layout = document.layout
        self._kept = kept
        self.in_line: dict[int, str] = defaultdict(str)
        """By the piece of text that they follow."""
        self._before: dict[int, list[tuple[int, str]]] = defaultdict(list)
        self._after: dict[int, list[tuple[int, str]]] = defaultdict(list)
        self._in_cells: dict[int, list[str]] = defaultdict(list)
        self._ends = [block.end for block in layout.blocks]
        for span in layout.spans:
            if span.tag == "img":
                self._place(span)

    def before(self, block: int) -> list[tuple[int, str]]:
        """The box and the Markdown of each image that stands alone above a block."""
        return self._before.get(block, [])

    def after(self, block: int) -> list[tuple[int, str]]:
        return self._after.get(block, [])

    def in_cell(self, cell: LayoutBox) -> list[str]:
        return self._in_cells.get(cell.node.mem_id, [])

    def _place(self, span: InlineSpan) -> None:
        blocks, boxes = self._layout.blocks, self._layout.boxes
        at = bisect_left(self._ends, span.start)
        if not any(self._kept[max(at - 1, 0) : at + 1]):
            return
        number = self._layout.box_around(span.node)
        while number and boxes[number].start == boxes[number].end and not _is_frame(boxes[number]):
            number = boxes[number].parent
        box = boxes[number]
        image = self._markdown(span.node, box.tag == "figure")
        if not image:
            return
        if at < len(blocks) and span.start > blocks[at].start:
            self.in_line[span.start - 1] += image
            return
        if box.tag in ("td", "th"):
            self._in_cells[box.node.mem_id].append(image)
        # It is content if the text beside it in its box is.
        first, last = (box.start, box.end) if box.start < box.end else (0, len(blocks))
        if all(self._kept[max(at - 1, first) : min(at + 1, last)]):
            (self._before[at] if at < last else self._after[at - 1]).append((number, image))

    def _markdown(self, node: LexborNode, is_figure: bool) -> str:
        alt = squeeze(node.attrs.sget("alt"))[:_MAX_ALT]
        if not (alt or is_figure) or (node.parent and node.parent.tag == "noscript"):
            return ""
        urls = (self._document.target(node.attrs.sget(name)) for name in _SOURCES)
        url = next(filter(None, urls), "")
        return f"![{escape(alt)}]({destination(url)})" if url or alt else ""


def _is_frame(box: LayoutBox) -> bool:
    return box.tag in ("td", "th", "figure")
