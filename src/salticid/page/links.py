"""A page's links, each with what tells a crawler where it leads."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from selectolax.lexbor import LexborNode

from salticid.model.page import Link
from salticid.page.document import Document
from salticid.page.layout import HEADINGS, LINE_BREAK, squeeze

MAX_LINKS = 10_000
MAX_TEXT = 200
_CONTEXT = 80
_REFRESH = re.compile(r"[\s\d.]*+[;,\s]*+(?:url\s*+=\s*+)?+['\"]?+([^'\"]+)", re.IGNORECASE)
_OTHER_LINKS = "area[href],frame[src],iframe[src],meta[http-equiv],link[rel][href]"
_SEQUENCE = frozenset({"next", "prev", "previous"})


def read_links(document: Document, in_main: Sequence[bool]) -> list[Link]:
    """Each target once. `in_main` tells, for each block, whether it is in the main content."""
    return distinct(chain(_anchors(document, in_main), _other_links(document)))


def distinct(found: Iterable[Link]) -> list[Link]:
    """The first MAX_LINKS targets, each with its most telling anchor."""
    links: dict[str, Link] = {}
    for link in found:
        if known := links.get(link.url):
            links[link.url] = _more_telling(known, link)
        elif len(links) == MAX_LINKS:
            break
        else:
            links[link.url] = link
    return list(links.values())


def _more_telling(first: Link, second: Link) -> Link:
    best = max(first, second, key=lambda link: (bool(link.text), link.in_main, len(link.text)))
    best.nofollow = first.nofollow and second.nofollow
    return best


def _anchors(document: Document, in_main: Sequence[bool]) -> Iterator[Link]:
    layout = document.layout
    blocks, boxes, offsets = layout.blocks, layout.boxes, layout.offsets
    shown = "".join(layout.pieces).replace(LINE_BREAK, " ")
    index, last, heading = 0, len(blocks) - 1, ""
    for mark in layout.marks:
        if mark.tag != "a":
            continue
        attributes = mark.node.attributes
        url = document.target(attributes.get("href"))
        if url is None:
            continue
        while index <= last and blocks[index].end <= mark.start:
            if boxes[blocks[index].box].tag in HEADINGS:
                heading = squeeze(blocks[index].text[:MAX_TEXT])
            index += 1
        start, end = offsets[mark.start], offsets[mark.end]
        text = squeeze(shown[start : min(end, start + 10 * MAX_TEXT)]) or _label(mark.node)
        context = ""
        if index <= last:
            block = blocks[index]
            context = context_of(shown, offsets[block.start], start, end, offsets[block.end])
        main = in_main[min(index, last)] if blocks else True
        yield Link(url, text[:MAX_TEXT], context, heading, main, _is_nofollow(attributes))


def context_of(shown: str, block_start: int, start: int, end: int, block_end: int) -> str:
    """The whole words near a link in its own block."""
    before = shown[max(block_start, start - _CONTEXT) : start]
    if start - _CONTEXT > block_start:
        before = before.partition(" ")[2] or before
    after = shown[end : min(block_end, end + _CONTEXT)]
    if end + _CONTEXT < block_end:
        after = after.rpartition(" ")[0] or after
    return squeeze(f"{before.rstrip()} {after.lstrip()}")


def _label(node: LexborNode) -> str:
    """What stands in for the text of a link that has none."""
    image = node.css_first("img[alt]") if node.first_child is not None else None
    own = node.attributes
    alternative = image.attrs.sget("alt").strip() if image else own.get("alt")
    return squeeze(alternative or own.get("aria-label") or own.get("title") or "")[:MAX_TEXT]


def _is_nofollow(attributes: dict[str, str | None]) -> bool:
    relation = attributes.get("rel")
    return relation is not None and "nofollow" in relation.lower()


def _other_links(document: Document) -> Iterator[Link]:
    for node in document.tree.css(_OTHER_LINKS):
        attributes, tag = node.attributes, node.tag
        reference, text = attributes.get("href") or attributes.get("src"), ""
        if tag == "meta":
            is_refresh = (attributes.get("http-equiv") or "").lower() == "refresh"
            refresh = _REFRESH.match(attributes.get("content") or "")
            reference = refresh[1] if is_refresh and refresh else None
        elif tag == "link":
            relations = _SEQUENCE.intersection((attributes.get("rel") or "").lower().split())
            if not relations:
                continue
            text = min(relations)
        if url := document.target(reference):
            in_main = tag not in ("link", "iframe")
            yield Link(url, _label(node) or text, "", "", in_main, _is_nofollow(attributes))
