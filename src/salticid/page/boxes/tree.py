"""A page's visible tree, copied once into plain objects that are cheap to walk."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from zlib import crc32

from selectolax.lexbor import LexborNode

from salticid.core.url import resolve, with_encoded_query
from salticid.page.boxes import flags
from salticid.page.document import Document

INLINE = frozenset(
    """a abbr b bdi bdo big cite code del em font i img ins kbd label mark q s small span strike
    strong sub sup time tt u var wbr meta link input #text""".split()  # noqa: SIM905
)
_NO_ATTRIBUTES: Mapping[str, str | None] = {}
_INVISIBLE = frozenset(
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
_WORD = re.compile(r"[^\W_]+")
_SHARED_WITH_SOURCE = 0.7
_INHERITED = (
    flags.CHROME
    | flags.CONTROL
    | flags.DIALOG
    | flags.HEADING
    | flags.HIDDEN
    | flags.QUOTE
    | flags.SIGNATURE
)


class Box:
    """An element or a run of text. Its descendants are the boxes from `index + 1` up to `end`."""

    __slots__ = (
        "attributes",
        "before",
        "depth",
        "end",
        "flags",
        "index",
        "inherited",
        "link",
        "names",
        "node",
        "parent",
        "path",
        "raw",
        "size",
        "spaced",
        "tag",
        "text",
    )

    node: LexborNode
    """Where it is in the document. The root has none."""

    def __init__(self, tag: str, index: int, parent: "Box | None") -> None:
        self.tag = tag
        self.index = index
        self.end = index + 1
        self.parent: Box = parent or self
        self.before: Box | None = None
        """The previous sibling."""
        self.depth: int = parent.depth + 1 if parent else 0
        self.link: Box | None = parent.link if parent else None
        """The link that this is, or lies in."""
        self.inherited: int = parent.inherited if parent else 0
        """Flags that hold for everything inside an element."""
        self.attributes = _NO_ATTRIBUTES
        self.names: tuple[str, ...] = ()
        self.flags = 0
        """What its tag and names say of its purpose."""
        self.path = 0
        """A hash of the tags that lead here."""
        self.text = self.raw = ""
        self.spaced = False
        """Whether white space comes before it."""
        self.size = 0
        """The characters of text within."""

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute) or ""

    def holds(self, other: "Box") -> bool:
        return self.index <= other.index < self.end

    def lineage(self, levels: int) -> Iterator["Box"]:
        """This box and its nearest ancestors, short of the root."""
        box = self
        for _ in range(min(levels, self.depth)):
            yield box
            box = box.parent

    def flags_above(self, levels: int) -> int:
        found, box = 0, self
        for _ in range(levels):
            found |= box.flags
            box = box.parent
        return found

    @property
    def is_hidden(self) -> bool:
        """Whether this is hidden, as a badge is that every post has and only some show."""
        return any(box.hides_itself for box in self.lineage(3))

    @property
    def hides_itself(self) -> bool:
        return bool(
            (self.flags & flags.UNDISPLAYED and not self.flags & flags.DISPLAYED_IF_WIDE)
            or "hidden" in self.attributes
            or "display:none" in self.get("style").replace(" ", "")
        )

    @property
    def name(self) -> str:
        return f"{self.tag}.{self.names[0]}" if self.names else self.tag

    @property
    def slot(self) -> str:
        """A name for the box's position in the site's template."""
        return f"{self.parent.parent.tag}>{self.parent.name}>{self.name}"


def line_of(boxes: Iterable[Box]) -> str:
    """The text of consecutive boxes, on one line."""
    parts = []
    for box in boxes:
        if box.spaced or box.tag not in INLINE or (box.before and box.before.tag not in INLINE):
            parts.append(" ")
        if not box.inherited & flags.HIDDEN:
            parts.append(box.text)
    return " ".join("".join(parts).split())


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
                    box.node = node
                    box.before, box.spaced = before, spaced or raw[0].isspace()
                    before, spaced = box, raw[-1].isspace()
            elif tag not in _INVISIBLE:
                box = self._add_element(str(tag), node.attributes, parent)
                box.before, box.spaced = before, spaced
                box.node = node
                if box.flags & flags.SOURCE and _is_source_of(box, before):
                    box.flags |= flags.HIDDEN
                    box.inherited |= flags.HIDDEN | flags.SOURCE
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
        found = flags.TAG_FLAGS.get(tag, 0)
        if attributes:
            box.attributes = attributes
            for attribute in ("class", "itemprop", "id"):
                if value := attributes.get(attribute):
                    names, named = flags.read_names(value)
                    box.names += names
                    found |= named
            if found & flags.BODY:
                found &= ~flags.QUOTE  # some sites set every post in a <blockquote>
            if tag == "a" and "href" in attributes:
                box.link = box
                self.links.append(box)
        box.flags = found
        box.inherited |= found & _INHERITED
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
            self._urls[href] = self.document.web_url(href)
        return self._urls[href]

    def exact_url(self, reference: str) -> str | None:
        """The absolute web URL, with its fragment."""
        url = resolve(self.document.base_url, with_encoded_query(reference, self.document.encoding))
        return url if url and url.startswith(("http://", "https://")) else None

    @cached_property
    def language(self) -> str:
        root = self.document.tree.root
        return root.attrs.sget("lang").lower() if root else ""


def _is_source_of(box: Box, shown: Box | None) -> bool:
    """Whether a box is the hidden text from which an editor would start, beside what is shown."""
    if shown is None or shown.text or shown.hides_itself or not box.hides_itself:
        return False
    words, source = ({*_WORD.findall(each.node.text(separator=" "))} for each in (shown, box))
    return len(words & source) >= _SHARED_WITH_SOURCE * len(words)


def _with_empty_tags_closed(document: Document) -> Document:
    """Close the `<iframe/>` and `<i/>` of a page written as XML, which swallow what follows."""
    tree = document.tree
    if not (tree.css_first("i div") or any("</" in each.text() for each in tree.tags("iframe"))):
        return document
    html, count = _EMPTY_TAG.subn(r"<\1\2></\1>", document.html)
    return Document(html, document.url, document.encoding) if count else document
