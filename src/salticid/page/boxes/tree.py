"""A page's visible tree, copied once into plain objects that are cheap to walk."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from zlib import crc32

from selectolax.lexbor import LexborNode

from salticid.core.url import resolve, web_url
from salticid.page.boxes import marks
from salticid.page.boxes.box import Box, line_of
from salticid.page.document import Document

_UNSEEN = frozenset(
    (
        "script",
        "style",
        "svg",
        "template",
        "select",
        "textarea",
        "-comment",
        "head",
        "title",
        "iframe",
        None,
    )
)
_EMPTY_TAG = re.compile(r"<(a|b|div|i|iframe|li|p|script|span|textarea|ul)((?: [^<>]*)?)/>")
_INHERITED = (
    marks.CHROME | marks.CONTROL | marks.HEADING | marks.HIDDEN | marks.QUOTE | marks.SIGNATURE
)


class BoxTree:
    """The boxes of a page, in document order."""

    def __init__(self, document: Document) -> None:
        self.document = document = _with_empty_tags_closed(document)
        self.root = Box("body", 0, None)
        self.boxes = [self.root]
        self.texts: list[Box] = []
        self.links: list[Box] = []
        self._urls: dict[str, str | None] = {}
        if body := document.tree.body:
            self._copy(body)

    def _copy(self, body: LexborNode) -> None:
        boxes, parent, node = self.boxes, self.root, body.first_child
        resume: list[LexborNode | None] = []
        before: Box | None = None
        spaced = False
        while True:
            while node is None:
                parent.end = len(boxes)
                if not resume:
                    return
                parent.parent.size += parent.size
                before, parent, node = parent, parent.parent, resume.pop()
            tag = node.tag
            if tag == "-text":
                raw = node.text_content or ""
                if raw.isspace() and parent.parent.tag != "pre" and parent.tag != "pre":
                    spaced = True
                elif raw:
                    box = self._add_text(raw, parent)
                    box.before, box.spaced = before, spaced or raw[0].isspace()
                    before, spaced = box, raw[-1].isspace()
            elif tag not in _UNSEEN:
                box = self._add_element(str(tag), node.attributes, parent)
                box.before, box.spaced = before, spaced
                resume.append(node.next)
                before, parent, node, spaced = None, box, node.first_child, False
                continue
            node = node.next

    def _add_text(self, raw: str, parent: Box) -> Box:
        box = Box("#text", len(self.boxes), parent)
        box.raw = raw
        box.text = " ".join(raw.split())
        box.size = len(box.text)
        parent.size += box.size
        self.boxes.append(box)
        if box.size:
            self.texts.append(box)
        return box

    def _add_element(self, tag: str, attributes: Mapping[str, str | None], parent: Box) -> Box:
        box = Box(tag, len(self.boxes), parent)
        box.path = crc32(tag.encode(), parent.path)
        found = marks.TAG_MARKS.get(tag, 0)
        if attributes:
            box.attributes = attributes
            for attribute in ("class", "itemprop", "id"):
                if value := attributes.get(attribute):
                    names, named = marks.read_names(value)
                    box.names += names
                    found |= named
            if found & marks.BODY:
                found &= ~marks.QUOTE  # some sites set every post in a <blockquote>
            if tag == "a" and "href" in attributes:
                box.link = box
                self.links.append(box)
        box.marks = found
        box.within |= found & _INHERITED
        self.boxes.append(box)
        return box

    def children(self, box: Box) -> Iterator[Box]:
        index = box.index + 1
        while index < box.end:
            yield self.boxes[index]
            index = self.boxes[index].end

    def inside(self, box: Box) -> list[Box]:
        """The box and its descendants."""
        return self.boxes[box.index : box.end]

    def text(self, box: Box) -> str:
        return box.text or line_of(self.inside(box))

    def url(self, link: Box) -> str | None:
        """Where a link leads, without the fragment."""
        href = link.get("href")
        if href not in self._urls:
            self._urls[href] = web_url(self.document.base_url, href)
        return self._urls[href]

    def exact_url(self, reference: str) -> str | None:
        """The absolute web URL, with its fragment."""
        url = resolve(self.document.base_url, reference)
        return url if url and url.startswith(("http://", "https://")) else None

    @cached_property
    def language(self) -> str:
        root = self.document.tree.root
        return root.attrs.sget("lang").lower() if root else ""


def _with_empty_tags_closed(document: Document) -> Document:
    """In a page written as XML, an `<iframe/>` or `<i/>` swallows what follows it."""
    tree = document.tree
    if not (tree.css_first("i div") or any("</" in each.text() for each in tree.tags("iframe"))):
        return document
    html, count = _EMPTY_TAG.subn(r"<\1\2></\1>", document.html)
    return Document(html, document.url) if count else document
