"""Separate a page's main content from its navigation, banners, footers and hidden boxes."""

import re
from bisect import bisect_left
from functools import cached_property
from itertools import accumulate
from operator import not_, or_

from salticid.page.content.completion import Completion
from salticid.page.layout import HEADINGS, Layout, LayoutBox

# With fewer boxes than this that have a class or an id, a page has little of a template.
_LEAST_NAMED_BOXES = 20
_TAGS = frozenset({"nav", "aside", "footer", "dialog"})
_CONTENT_TAGS = frozenset({"main", "article", "section"})
_CORE_TAGS = frozenset({"main", "h1"})
_RELEVANT_TAGS = _TAGS | _CONTENT_TAGS | _CORE_TAGS | {"header"}
_ROLES = frozenset({"navigation", "banner", "contentinfo", "complementary", "search", "dialog"})
_PLACES = "site main top page left right primary global"
_PURPOSES = (
    "nav navbar navigation menu menubar sidebar footer masthead breadcrumb breadcrumbs pagination"
    " navheader navfooter pager"
    " ad ads advert advertisement share social related newsletter cookie cookies"
)
_PREFIXES = ["", *(place + joint for place in _PLACES.split() for joint in ("", "-", "_"))]
_NAMES = frozenset(prefix + purpose for prefix in _PREFIXES for purpose in _PURPOSES.split())
_OPEN_ENDED_NAME = re.compile(
    rf"(?<!\S)(?:{'|'.join(_PREFIXES)})(?:related-|cookies?[-_])\w+(?!\S)"
)
# Bounds the network's memory. A page this long is nearly all content.
MAX_BLOCKS = 20_000


class MainContent:
    """Classifies the blocks of a layout: by rules on plain pages, and otherwise by a network."""

    def __init__(self, layout: Layout, title: str, description: str) -> None:
        self._layout = layout
        self._title = title
        self._description = description
        self.is_plain = len(layout.blocks) > MAX_BLOCKS or not _is_styled(layout)

    @cached_property
    def kept(self) -> list[bool]:
        """Whether each block is part of the main text. A page with any text keeps some."""
        if self.is_plain:
            return self.in_main if any(self.in_main) else [True] * len(self.in_main)
        from salticid.page.content.features import block_features
        from salticid.page.content.network import trained_ensemble

        features = block_features(self._layout, self._title, self._description)
        return Completion(self._layout, trained_ensemble().choose(features), _is_landmark).kept()

    @cached_property
    def in_main(self) -> list[bool]:
        """Whether each block lies in the main content, even as a list of links that is not kept."""
        return outside_landmarks(self._layout, None if self.is_plain else self.kept)


def _is_styled(layout: Layout) -> bool:
    """Whether the page has enough classes and ids for the network to be of use."""
    named = 0
    for box in layout.boxes:
        if (attributes := box.attributes) and box.start < box.end:
            named += "class" in attributes or "id" in attributes
            if named == _LEAST_NAMED_BOXES:
                return True
    return False


def outside_landmarks(layout: Layout, kept: list[bool] | None = None) -> list[bool]:
    """Whether each block is in no navigation, banner, footer or hidden box.

    With `kept`, those blocks are taken as outside, and only the ones between them are judged.
    """
    count = len(layout.blocks)
    start, end = (kept.index(True), count - kept[::-1].index(True)) if kept else (0, count)
    outside = [False] * start + [True] * (end - start) + [False] * (count - end)
    relevant = [box for box in layout.boxes[1:] if box.attributes or box.tag in _RELEVANT_TAGS]
    boxes = [box for box in relevant if start <= box.start < box.end <= end]
    cores = [box.start for box in boxes if box.tag in _CORE_TAGS]
    if kept:
        dropped = [0, *accumulate(map(not_, kept))]
        boxes = [box for box in boxes if dropped[box.start] < dropped[box.end]]
    content_end = landmark_end = 0
    for box in boxes:
        if box.end <= landmark_end:
            continue
        tag = box.tag
        if tag in _CONTENT_TAGS:
            content_end = max(content_end, box.end)
        is_banner = tag == "header" and box.end > content_end
        # A name is a weak sign: `class="sidebar"` may be on the frame of a page that has one.
        is_named = (
            box.attributes
            and _is_named_landmark(box)
            and bisect_left(cores, box.start) == bisect_left(cores, box.end)
        )
        if is_banner or is_named or tag in _TAGS:
            landmark_end = box.end
            for index in range(box.start, box.end):
                outside[index] = is_banner and layout.boxes[layout.blocks[index].box].tag == "h1"
    return list(map(or_, kept, outside)) if kept else outside


def _is_landmark(box: LayoutBox) -> bool:
    """Inside the content an <aside> is a note, and a name such as `menu` is a section's."""
    if box.tag in ("aside", "section", "dt"):
        return "hidden" in box.attributes or box.attributes.get("role") in _ROLES
    return box.tag in _TAGS or bool(box.attributes and _is_named_landmark(box))


def _is_named_landmark(box: LayoutBox) -> bool:
    attributes = box.attributes
    if "hidden" in attributes or attributes.get("role") in _ROLES:
        return True
    if "style" in attributes and has_display_none(attributes["style"]):
        return True
    if box.tag in HEADINGS:
        return False
    names = f"{attributes.get('class') or ''} {attributes.get('id') or ''}".lower()
    if ("related-" in names or "cookie" in names) and _OPEN_ENDED_NAME.search(names):
        return True
    return not _NAMES.isdisjoint(names.split())


def has_display_none(style: str | None) -> bool:
    return style is not None and "display:none" in style.replace(" ", "")
