"""The parts of a page where its own byline may stand: by the headline, and after the text."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from operator import attrgetter

from selectolax.lexbor import LexborNode

from salticid.page.layout import HEADINGS, Block, InlineSpan, Layout

MAX_LINE = 160
BESIDE_HEADLINE, IN_TEXT, AFTER_TEXT = 5, 9, 28
"""Distances. A line below the headline adds one, a line above it two, and a paragraph three."""
_ABOVE, _BELOW = 5, 14
_LAST_OF_TEXT, _PAST_TEXT = 3, 8
_PARAGRAPH = MAX_LINE
_MAX_NODES = 40
_ANCESTORS_SEARCHED = 5
# Comments, teasers and quotations have authors and dates of their own.
_OTHERS = re.compile(
    r"(?<![a-z])(?:comments?(?![-_](?:open|closed|count|link))|kommentare?|reply|related|recent"
    r"|teaser|testimonial|quote|caption|sidebar)(?![a-z])",
    re.IGNORECASE,
)
_OTHERS_TAGS = frozenset({"blockquote", "figcaption", "nav", "pre"})


class Vicinity:
    """Orders blocks and elements by how likely they are to be the page's own byline."""

    def __init__(self, layout: Layout, headline: int, kept: Sequence[bool]) -> None:
        self.layout = layout
        self._headline = headline
        self._kept = kept

    def lines(self, within: int = 2 * AFTER_TEXT) -> Iterator[tuple[int, Block]]:
        """The short blocks there, the nearest first, each with its distance."""
        blocks, boxes = self.layout.blocks, self.layout.boxes
        for at, distance in self._distances.items():
            if distance > within:
                return
            block = blocks[at]
            if len(block.text) <= MAX_LINE and boxes[block.box].tag != "h1":
                yield distance, block

    def nearest(self, nodes: list[LexborNode]) -> list[tuple[int, LexborNode]]:
        """Those of the elements that stand there, the nearest first, each with its distance."""
        found = []
        for node in nodes[:_MAX_NODES]:
            distance = self._distances.get(self._block_of(node))
            if distance is not None and self.is_own(node):
                found.append((distance, node))
        return sorted(found, key=lambda pair: pair[0])

    def spans_in(self, block: Block, tag: str) -> list[InlineSpan]:
        """The links or images in a block. An image just above it counts."""
        spans, start = self.layout.spans, attrgetter("start")
        first, end = (bisect_left(spans, at, key=start) for at in (block.start, block.end))
        return [span for span in spans[first:end] if span.tag == tag]

    def is_own(self, node: LexborNode | None) -> bool:
        """Whether it is outside comments, teasers and captions."""
        layout = self.layout
        for _ in range(_ANCESTORS_SEARCHED):
            if node is None or not node.is_element_node:
                break
            if node.tag in _OTHERS_TAGS or _OTHERS.search(node.attrs.sget("class")):
                box = layout.boxes[layout.box_around(node)]
                return box.node.mem_id == node.mem_id and box.start <= self._headline < box.end
            node = node.parent
        return True

    def _block_of(self, node: LexborNode) -> int:
        """An element in a large box may stand anywhere in it, so its neighbours tell."""
        layout = self.layout
        box = layout.boxes[layout.box_around(node)]
        if box.end - box.start <= _ABOVE:
            return box.start
        while node.parent and node.parent.mem_id != box.node.mem_id != node.mem_id:
            node = node.parent
        before = node.prev if node.mem_id != box.node.mem_id else None
        while before is not None:
            if (sibling := layout.boxes[layout.box_around(before)]) is not box:
                return min(sibling.end, len(layout.blocks) - 1)
            before = before.prev
        return box.start

    @cached_property
    def _distances(self) -> dict[int, int]:
        blocks, boxes, headline = self.layout.blocks, self.layout.boxes, self._headline
        distances: dict[int, int] = {}
        if True in self._kept:
            end = len(blocks) - list(reversed(self._kept)).index(True)
            last = range(max(end - _LAST_OF_TEXT, 0), min(end + _PAST_TEXT, len(blocks)))
            distances = {at: AFTER_TEXT + at - last.start for at in last}
        for at in range(max(headline - _ABOVE, 0), headline):
            distances[at] = 1 + 2 * (headline - at)
        paragraphs = 0
        for at in range(headline, min(headline + _BELOW, len(blocks))):
            distances[at] = at - headline + 2 * paragraphs
            is_section = paragraphs and boxes[blocks[at].box].tag in HEADINGS
            paragraphs += len(blocks[at].text) > _PARAGRAPH
            if paragraphs > 2 or (is_section and paragraphs > 1):
                break
        return dict(sorted(distances.items(), key=lambda pair: pair[1]))
