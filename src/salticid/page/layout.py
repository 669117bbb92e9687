"""A page as a browser lays it out: boxes that hold blocks of text. One pass over the tree."""

from functools import cached_property
from itertools import accumulate

from msgspec import Struct
from selectolax.lexbor import LexborNode

LINE_BREAK = "\0"
"""Stands for <br> among the pieces. The parser never leaves a NUL in text."""
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})

_BOX, _MARKED, _UNSEEN = range(3)
_TAGS = {
    _BOX: "address article aside blockquote button caption center dd details dialog dir div dl dt"
    " fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr label legend li"
    " listing main marquee menu nav noscript ol p plaintext pre search section summary table"
    " tbody td tfoot th thead tr ul xmp",
    _MARKED: "a b code del em i kbd s samp strike strong tt",
    _UNSEEN: "-comment annotation annotation-xml audio br canvas datalist iframe img input link"
    " meta noembed noframes rp rt script select style svg template textarea title video",
}
_ROLES = {tag: role for role, tags in _TAGS.items() for tag in tags.split()}
_PREFORMATTED = frozenset({"pre", "listing", "xmp", "plaintext"})


class Box(Struct, gc=False):
    """An element that starts a new line. It holds the blocks from `start` up to `end`."""

    node: LexborNode
    tag: str
    parent: int
    preformatted: bool
    start: int
    end: int = 0


class Block(Struct, gc=False):
    """A paragraph, heading, item or cell: the pieces from `start` up to `end`."""

    text: str
    box: int
    start: int
    end: int


class Mark(Struct, gc=False):
    """A link, emphasis or code: the pieces from `start` up to `end`."""

    node: LexborNode
    tag: str
    start: int
    end: int = 0


class Layout:
    """All lists are in document order. Box 0 is the root, and is its own parent."""

    def __init__(self, root: LexborNode) -> None:
        self.pieces: list[str] = []
        self.blocks: list[Block] = []
        self.marks: list[Mark] = []
        self.boxes = [Box(root, "body", 0, False, 0)]
        self._block_start = 0
        self._walk(root)

    @cached_property
    def offsets(self) -> list[int]:
        """Where each piece begins in the text of all pieces, and where that text ends."""
        return [0, *accumulate(map(len, self.pieces))]

    def _walk(self, root: LexborNode) -> None:
        pieces, blocks, boxes = self.pieces, self.blocks, self.boxes
        opened: list[tuple[LexborNode, Box | Mark | None]] = [(root, boxes[0])]
        node, box, has_text, closed_at = root.first_child, 0, False, 0
        while opened:
            if node is None:
                node, record = opened.pop()
                if type(record) is Box:
                    has_text = has_text and self._end_block(box)
                    record.end, box = len(blocks), record.parent
                elif record is not None:
                    record.end = len(pieces)
                closed_at = len(pieces)
            elif (text := node.text_content) is not None:
                if has_text and closed_at == len(pieces) and node.prev is None:
                    self._part_neighbours(text, box)
                pieces.append(text)
                has_text = has_text or not text.isspace()
            elif (role := _ROLES.get(tag := node.tag or "-comment")) != _UNSEEN:
                record = None
                # A hyphen marks a custom element, and most of those are styled as boxes.
                if role == _BOX or (role is None and "-" in tag):
                    has_text = has_text and self._end_block(box)
                    preformatted = tag in _PREFORMATTED or boxes[box].preformatted
                    record, box = Box(node, tag, box, preformatted, len(blocks)), len(boxes)
                    boxes.append(record)
                elif role == _MARKED:
                    record = Mark(node, tag, len(pieces))
                    self.marks.append(record)
                opened.append((node, record))
                node = node.first_child
                continue
            elif tag == "br":
                pieces.append(LINE_BREAK)
            node = node.next

    def _part_neighbours(self, text: str, box: int) -> None:
        """Elements that touch are mostly set apart by a style sheet, unless they share a word."""
        first, last = text[:1], self.pieces[-1][-1:]
        starts_word = first.isdigit() or first.isupper() or (first.islower() and last.isdigit())
        if starts_word and last.isalnum() and not self.boxes[box].preformatted:
            self.pieces[-1] += " "

    def _end_block(self, box: int) -> bool:
        """Makes a block of the pieces since the last one. Returns whether text is left: never."""
        pieces, start = self.pieces, self._block_start
        text = "".join(pieces[start:])
        if self.boxes[box].preformatted:
            text = text.replace(LINE_BREAK, "\n").rstrip().lstrip("\n")
        else:
            text = join_lines(text)
        self.blocks.append(Block(text, box, start, len(pieces)))
        pieces.append(" ")
        self._block_start = len(pieces)
        return False


def join_lines(text: str) -> str:
    """Text as it is shown: single spaces, and a new line only where there was a <br>."""
    if LINE_BREAK in text:
        return "\n".join(filter(None, map(squeeze, text.split(LINE_BREAK))))
    return squeeze(text)


def squeeze(text: str) -> str:
    """Text on one line, with single spaces."""
    text = text.strip()
    # Searching is several times quicker than splitting, and most text is already tidy.
    if "\n" in text or "\t" in text or "\xa0" in text or "\r" in text or "  " in text:
        return " ".join(text.split())
    return text
