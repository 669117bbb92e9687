"""A page's headings, their anchors, and the section that an anchor names."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from salticid.core.url import resolve
from salticid.page.document import Document
from salticid.page.layout import HEADINGS, Layout, LayoutBox, names_of, squeeze

_MAX_ANCHOR = 200
_MAX_HEADING = 300
_NODES_SEARCHED = 30
_SIBLINGS_SEARCHED = 6


class SectionStart(NamedTuple):
    """A heading, which holds the blocks from `start` up to `end`."""

    start: int
    end: int
    level: int
    anchor: str | None


def section_starts(layout: Layout, kept: Sequence[bool]) -> list[SectionStart]:
    """The headings among the kept blocks."""
    starts: list[SectionStart] = []
    for box in layout.boxes:
        is_heading = box.tag in HEADINGS and not (starts and box.start < starts[-1].end)
        if is_heading and (blocks := [at for at in range(box.start, box.end) if kept[at]]):
            anchors = (name for name in _anchors(layout, box) if 0 < len(name) <= _MAX_ANCHOR)
            level = int(box.tag[1])
            starts.append(SectionStart(blocks[0], blocks[-1] + 1, level, next(anchors, None)))
    return starts


def heading_text(layout: Layout, heading: SectionStart) -> str:
    blocks = layout.blocks[heading.start : heading.end]
    return squeeze(" ".join(block.text for block in blocks)[:_MAX_HEADING])


def section_of(layout: Layout, starts: list[SectionStart], anchor: str) -> range | None:
    """The blocks that an anchor names: a section, a term with its definition, or an element."""
    names = {anchor, unquote(anchor)}
    found = next((start for start in starts if start.anchor in names), None)
    if found is None:
        node = layout.named.get(anchor) or layout.named.get(unquote(anchor))
        if node is None:
            return None
        box = layout.boxes[layout.box_around(node)]
        if box.tag == "dt":
            siblings = (each for each in layout.boxes if each.parent == box.parent)
            ends = (each.end for each in siblings if each.tag == "dd" and each.start >= box.end)
            return range(box.start, next(ends, box.end))
        found = next((start for start in starts if start.start == box.start), None)
        if found is None or box.end > found.end:
            return range(box.start, max(box.end, box.start + 1))
    later = (each for each in starts if each.start > found.start and each.level <= found.level)
    return range(found.start, next((each.start for each in later), len(layout.blocks)))


def routed_link(document: Document, anchor: str) -> str | None:
    """The link by which a heading on a `#/` route leads to itself, such as `#/guide?id=setup`."""
    heading = document.layout.named.get(anchor)
    for link in heading.css("a[href]") if heading else ():
        url = resolve(document.base_url, link.attrs.sget("href")) or ""
        if url.startswith((f"{document.url}?", f"{document.url}&", f"{document.url}#")):
            return url
    return None


def _anchors(layout: Layout, heading: LayoutBox) -> Iterator[str]:
    """The names by which a link reaches this heading, the best first."""
    yield heading.attributes.get("id") or ""
    parent = layout.boxes[heading.parent]
    if parent.tag == "section" and parent.start == heading.start:
        yield parent.attributes.get("id") or ""
    for node in islice(heading.node.traverse(), _NODES_SEARCHED):
        yield from names_of(node)
    box = heading
    while box is not layout.boxes[0] and box.start == heading.start:
        yield box.attributes.get("id") or ""
        yield from _empty_targets_before(box.node)
        box = layout.boxes[box.parent]


def _empty_targets_before(node: LexborNode) -> Iterator[str]:
    sibling = node.prev
    for _ in range(_SIBLINGS_SEARCHED):
        if sibling is None or (sibling.text_content or "").strip():
            return
        if sibling.is_element_node:
            if sibling.tag not in ("a", "span") or sibling.text().strip():
                return
            yield from names_of(sibling)
        sibling = sibling.prev
