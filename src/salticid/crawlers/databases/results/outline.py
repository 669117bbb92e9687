"""A page's visible elements and text, in flat lists."""

import re

from msgspec import Struct
from selectolax.lexbor import LexborNode
from xxhash import xxh3_64_intdigest

from salticid.page.layout import squeeze

_UNSEEN = "script style template svg select textarea button iframe noscript datalist -comment"
_BLOCKS = (
    "address article aside blockquote body br caption center dd details div dl dt fieldset"
    " figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr li main nav ol p pre section"
    " summary table tbody td tfoot th thead tr ul"
)
UNSEEN, BLOCKS = frozenset(_UNSEEN.split()), frozenset(_BLOCKS.split())
_MARGIN_TAGS = frozenset({"nav", "aside", "header", "footer", "thead", "tfoot", "label"})
_MARGIN_NAME = re.compile(
    r"(?:^|[\s_-])(?:nav|navbar|navigation|menu|sidebar|footer|breadcrumbs?|facets?|filters?"
    r"|pager|pagination|paging)(?:$|[\s_-])"
)
_LARGE_SHARE = 0.6
_VARYING = re.compile(r"\d+|odd$|even$|^(?:alt|first|last)$")


class Element(Struct, gc=False):
    """It holds the elements up to `end`, and the pieces from `start` up to `stop`."""

    node: LexborNode
    tag: str
    name: str
    """Its first class, without what varies from row to row."""
    parent: int
    path: int
    start: int
    stop: int = 0
    end: int = 0
    size: int = 0
    """The length of its text."""
    children: list[int] = []
    in_margin: bool = False
    """Whether it lies in navigation or the like."""


class Piece(Struct, gc=False):
    text: str
    owner: int
    starts_line: bool


class Outline:
    """Element 0 is the root, and is its own parent."""

    def __init__(self, root: LexborNode) -> None:
        self.elements = [Element(root, "body", "", 0, 0, 0)]
        self.pieces: list[Piece] = []
        self._walk(root)
        self._mark_margins()

    def text(self, start: int, stop: int) -> str:
        """The pieces in that range, with a line for each block."""
        parts = (f"\0{p.text}" if p.starts_line else p.text for p in self.pieces[start:stop])
        return "\n".join(filter(None, map(squeeze, "".join(parts).split("\0"))))

    def _walk(self, root: LexborNode) -> None:
        elements, pieces = self.elements, self.pieces
        node, current, starts_line = root.first_child, 0, True
        while True:
            element = elements[current]
            if node is None:
                element.stop, element.end = len(pieces), len(elements)
                if not current:
                    return
                elements[element.parent].size += element.size
                starts_line |= element.tag in BLOCKS
                node, current = element.node, element.parent
            elif (text := node.text_content) is not None:
                if not (starts_line and text.isspace()):
                    pieces.append(Piece(text, current, starts_line))
                    element.size += len(text.strip())
                    starts_line = False
            elif (tag := node.tag or "-comment") not in UNSEEN and "hidden" not in node.attrs:
                name = _VARYING.sub("", "".join(node.attrs.sget("class").split(None, 1)[:1]))
                path = xxh3_64_intdigest(tag.encode(), element.path) >> 1
                element.children.append(len(elements))
                elements.append(Element(node, tag, name, current, path, len(pieces)))
                starts_line |= tag in BLOCKS
                node, current = node.first_child, len(elements) - 1
                continue
            node = node.next

    def _mark_margins(self) -> None:
        large = _LARGE_SHARE * self.elements[0].size
        for element in self.elements[1:]:
            element.in_margin = self.elements[element.parent].in_margin or _is_margin(
                element, large
            )


def _is_margin(element: Element, large: float) -> bool:
    if element.tag in _MARGIN_TAGS:
        return True
    # A wrapper of the whole page may well be called "has-sidebar".
    if element.size > large or not element.children:
        return False
    attributes = element.node.attrs
    names = " ".join(attributes.sget(each) for each in ("class", "id", "role"))
    return bool(_MARGIN_NAME.search(names.lower()))
