"""Extract a page's links, each with its anchor text, nearby words and heading."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from selectolax.lexbor import LexborNode

from salticid.core.limits import URL_LENGTH
from salticid.core.page import Link
from salticid.core.url import host_name, route_of, site_of, web_url
from salticid.page.actions import is_sent_by_script, says_it_acts
from salticid.page.document import Document
from salticid.page.layout import DEFERRED_TAGS, HEADINGS, LINE_BREAK, Layout, squeeze

MAX_LINKS = 10_000
MAX_TEXT = 200
_CONTEXT = 80
_NODES_BEFORE_IMAGE = 40
_REFRESH = re.compile(r"[\s\d.]*+[;,\s]*+(?:url\s*+=\s*+)?+['\"]?+([^'\"]+)", re.IGNORECASE)
_OTHER_LINKS = (
    "area[href],frame[src],iframe[src],meta[http-equiv],link[rel*=next i],link[rel*=prev i]"
)
_SEQUENCE = frozenset({"next", "prev", "previous"})


def read_links(document: Document, in_main: Sequence[bool], with_context: bool) -> list[Link]:
    """One link for each target. `in_main` says which blocks are in the main content."""
    heading = "" if with_context else None
    anchors = _anchors(document, document.layout, in_main, heading)
    return distinct(chain(anchors, _other_links(document)))


def distinct(found: Iterable[Link]) -> list[Link]:
    """The first MAX_LINKS targets, each with its most informative anchor."""
    links: dict[str, Link] = {}
    for link in found:
        if known := links.get(link.url):
            best = links[link.url] = max(known, link, key=_informativeness)
            best.nofollow = known.nofollow and link.nofollow
            best.acts, best.scripted = known.acts or link.acts, known.scripted and link.scripted
        elif len(links) == MAX_LINKS:
            break
        else:
            links[link.url] = link
    return list(links.values())


def _informativeness(link: Link) -> tuple[bool, bool, int]:
    return bool(link.text), link.in_main, len(link.text)


def _anchors(
    document: Document, layout: Layout, in_main: Sequence[bool], heading: str | None
) -> Iterator[Link]:
    """The <a> links. `heading` is the one above the layout; None omits headings and context."""
    blocks, offsets = layout.blocks, layout.offsets
    shown = "".join(layout.pieces).replace(LINE_BREAK, " ")
    ends = [block.end for block in blocks]
    # A link after the last block is where that block is.
    in_main = [*in_main, in_main[-1] if blocks else layout is document.layout]
    headings = None if heading is None else _headings_above(layout, heading)
    for span in layout.spans:
        if span.tag != "a":
            if span.tag in DEFERRED_TAGS:
                deferred = Layout(span.node, whole=True)
                above = headings[bisect_right(ends, span.start)] if headings else None
                yield from _anchors(document, deferred, [False] * len(deferred.blocks), above)
            continue
        attributes = span.node.attributes
        reference = attributes.get("href")
        url = document.target(reference) or _route(document, reference or "")
        if url is None:
            continue
        index = bisect_right(ends, span.start)
        start, end = offsets[span.start], offsets[span.end]
        stop = end if end - start < 10 * MAX_TEXT else start + 10 * MAX_TEXT
        text = squeeze(shown[start:stop])[:MAX_TEXT] or _fallback_text(span.node)
        nofollow = "rel" in attributes and _is_nofollow(attributes)
        link = Link(url, text, "", "", in_main[index], nofollow)
        # A link to another site may ask before leaving, or have an icon of a door.
        if says_it_acts(span.node, attributes, url, text):
            link.acts = _is_same_site(url, document.url) and url != document.url
        if len(attributes) > 1 and is_sent_by_script(attributes):
            link.scripted = _is_same_site(url, document.url)
        if headings:
            link.heading = headings[index]
            if index < len(blocks):
                block_start, block_end = offsets[blocks[index].start], offsets[blocks[index].end]
                link.context = context_of(shown, block_start, start, end, block_end)
        yield link


def _is_same_site(url: str, page_url: str) -> bool:
    return "://" in page_url and site_of(host_name(url)) == site_of(host_name(page_url))


def with_refresh(links: list[Link], header: str | None, url: str) -> list[Link]:
    """Add the target of a Refresh header, which works as the meta tag does."""
    refresh = _REFRESH.match(header[:URL_LENGTH]) if header else None
    target = refresh and web_url(url, refresh[1])
    return distinct([*links, Link(target, "")]) if target else links


def _route(document: Document, reference: str) -> str | None:
    """Another view of a single-page site."""
    is_route = reference.startswith("#") and route_of(reference) and len(reference) <= URL_LENGTH
    return web_url(document.base_url, reference) if is_route else None


def _headings_above(layout: Layout, heading: str) -> list[str]:
    """The heading above each block, and above what follows the last block."""
    headings = [heading]
    for block in layout.blocks:
        if layout.boxes[block.box].tag in HEADINGS:
            heading = squeeze(block.text[:MAX_TEXT])
        headings.append(heading)
    return headings


def context_of(shown: str, block_start: int, start: int, end: int, block_end: int) -> str:
    """The whole words near a link in its own block."""
    before = shown[max(block_start, start - _CONTEXT) : start]
    if start - _CONTEXT > block_start:
        before = before.partition(" ")[2] or before
    after = shown[end : min(block_end, end + _CONTEXT)]
    if end + _CONTEXT < block_end:
        after = after.rpartition(" ")[0] or after
    return squeeze(f"{before.rstrip()} {after.lstrip()}")


def _fallback_text(node: LexborNode) -> str:
    """The alt text, label or title of a link that has no text."""
    own = node.attributes
    alternative = own.get("alt")
    for inner in islice(node.traverse(), _NODES_BEFORE_IMAGE):
        if inner.tag == "img" and "alt" in (attributes := inner.attributes):
            alternative = (attributes["alt"] or "").strip()
            break
    return squeeze(alternative or own.get("aria-label") or own.get("title") or "")[:MAX_TEXT]


def _is_nofollow(attributes: dict[str, str | None]) -> bool:
    return "nofollow" in (attributes.get("rel") or "").lower()


def _other_links(document: Document) -> Iterator[Link]:
    """Links from image maps, frames, meta refreshes and <link rel=next>."""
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
            yield Link(url, _fallback_text(node) or text, "", "", in_main, _is_nofollow(attributes))
