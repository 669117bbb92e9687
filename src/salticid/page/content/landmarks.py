"""Rules for pages too plain to need the network: all is content, unless it says otherwise."""

import re

from salticid.page.layout import HEADINGS, Box, Layout

# With fewer boxes than this that have a class or an id, a page has little of a template.
_LEAST_NAMED_BOXES = 20
_TAGS = frozenset({"nav", "aside", "footer", "dialog"})
_CONTENT_TAGS = frozenset({"main", "article", "section"})
_ROLES = frozenset({"navigation", "banner", "contentinfo", "complementary", "search", "dialog"})
_NAME = re.compile(
    r"(?:^|\s)(?:(?:site|main|top|page|left|right|primary|global)[-_]?)?"
    r"(?:nav(?:bar|igation)?|menu(?:bar)?|sidebar|footer|masthead|breadcrumbs?|pagination|pager"
    r"|ads?|advert(?:isement)?|share|social|related(?:-\w+)?|newsletter|cookies?(?:[-_]\w+)?)(?!\S)",
    re.IGNORECASE,
)


def is_styled(layout: Layout) -> bool:
    named = 0
    for box in layout.boxes:
        if box.start < box.end and (attributes := box.node.attributes):
            named += "class" in attributes or "id" in attributes
            if named == _LEAST_NAMED_BOXES:
                return True
    return False


def outside_landmarks(layout: Layout) -> list[bool]:
    """For each block: whether it is clear of navigation, banners, footers and hidden boxes."""
    outside = [True] * len(layout.blocks)
    content_end = landmark_end = 0
    for box in layout.boxes[1:]:
        if box.end <= landmark_end or box.start == box.end:
            continue
        if box.tag in _CONTENT_TAGS:
            content_end = max(content_end, box.end)
        elif box.tag == "header" and box.end > content_end:
            landmark_end = _clear_banner(layout, box, outside)
        elif box.tag in _TAGS or _is_named_landmark(box):
            outside[box.start : box.end] = [False] * (box.end - box.start)
            landmark_end = box.end
    return outside


def _clear_banner(layout: Layout, header: Box, outside: list[bool]) -> int:
    """A page's header is its banner, but may hold its headline."""
    for index in range(header.start, header.end):
        outside[index] = layout.boxes[layout.blocks[index].box].tag == "h1"
    return header.end


def _is_named_landmark(box: Box) -> bool:
    attributes = box.node.attributes
    if not attributes:
        return False
    if "hidden" in attributes or attributes.get("role") in _ROLES:
        return True
    if "display:none" in (attributes.get("style") or "").replace(" ", ""):
        return True
    names = f"{attributes.get('class') or ''} {attributes.get('id') or ''}"
    return box.tag not in HEADINGS and _NAME.search(names) is not None
