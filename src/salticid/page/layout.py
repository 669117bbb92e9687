"""Lay a page out as a browser would, in boxes that hold blocks of text, in one pass."""

from collections.abc import Mapping
from functools import cached_property
from itertools import accumulate

from msgspec import Struct
from selectolax.lexbor import LexborHTMLParser, LexborNode

from salticid.page.notation import Formula, note_mark, script_text

# The role that each tag has in a layout.
BOX, SPAN, INLINE, INVISIBLE, BREAK = range(5)
_TAGS = {
    BOX: "address article aside blockquote button caption center dd details dialog dir div dl dt"
    " fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr label legend li"
    " listing main marquee menu nav noscript ol p plaintext pre search section summary table"
    " tbody td tfoot th thead tr ul xmp",
    SPAN: "a b code del em i kbd s samp strike strong sub sup tt",
    INLINE: "abbr cite font mark picture small source span time u",
    INVISIBLE: "-comment annotation annotation-xml audio canvas datalist iframe img input link"
    " meta noembed noframes rp rt script select style svg template textarea title video",
    BREAK: "br",
}
_ROLES = {tag: role for role, tags in _TAGS.items() for tag in tags.split()}

LINE_BREAK = "\0"
"""Stands for <br> among the pieces. The parser never leaves a NUL in text."""
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
DEFERRED_TAGS = frozenset({"nav", "footer"})
_PERMALINK_SIGNS = frozenset("¶§#🔗\uf0c1")
_MAIN_CONTENT = "h1,main,article"
_PREFORMATTED = frozenset({"pre", "listing", "xmp", "plaintext"})
_LINE_TAGS = frozenset({"div", "p", "li", "ol", "ul"})
_CODE_LINE = "line of code"
_SCRIPTS = frozenset({"sup", "sub"})
_MAX_SCRIPT_PIECES = 8


def _roles_by_id() -> dict[int, tuple[str, int]]:
    """The parser numbers the standard tags, and a number is quicker to ask for than a name."""
    one, other = LexborHTMLParser(""), LexborHTMLParser("")
    return {
        number: (tag, role)
        for tag, role in _ROLES.items()
        if (number := one.create_node(tag).tag_id) == other.create_node(tag).tag_id
    }


_ROLES_BY_ID = _roles_by_id()


def role_by_name(node: LexborNode) -> tuple[str, int]:
    tag = node.tag or "-comment"
    # A hyphen marks a custom element, and most of those are styled as boxes.
    return tag, _ROLES.get(tag, BOX if "-" in tag else INLINE)


class LayoutBox(Struct, gc=False):
    """An element that starts a new line. It holds the blocks from `start` up to `end`."""

    node: LexborNode
    tag: str
    attributes: dict[str, str | None]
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


class InlineSpan(Struct, gc=False):
    """A link, emphasis or code: the pieces from `start` up to `end`.

    An image, and a deferred <nav> or <footer>, is an empty span. A formula has the tag "math".
    """

    node: LexborNode
    tag: str
    start: int
    end: int = 0


class Layout:
    """A page's text nodes (pieces), blocks, spans and boxes, each in document order.

    Box 0 is the root, and is its own parent. <nav> and <footer> hold a third of a typical page's
    boxes and none of its main text. Unless `whole` is set, each is left as an empty span, and is
    laid out only if its links are wanted.
    """

    def __init__(
        self, root: LexborNode, *, whole: bool, formulas: Mapping[int, Formula] | None = None
    ) -> None:
        self.formulas = formulas or {}
        self.pieces: list[str] = []
        self.blocks: list[Block] = []
        self.spans: list[InlineSpan] = []
        self.boxes = [LayoutBox(root, "body", root.attributes, 0, False, 0)]
        self._walk(root, frozenset() if whole else DEFERRED_TAGS)

    @cached_property
    def offsets(self) -> list[int]:
        """Where each piece begins in the text of all pieces, and where that text ends."""
        return [0, *accumulate(map(len, self.pieces))]

    @cached_property
    def named(self) -> dict[str, LexborNode]:
        """The first element that each `#name` leads to."""
        nodes = reversed(self.boxes[0].node.css("[id],a[name]"))
        return {name: node for node in nodes for name in names_of(node)}

    def box_around(self, node: LexborNode) -> int:
        """The number of the innermost box that is or holds an element."""
        around: LexborNode | None = node
        while around is not None and around.mem_id not in self._box_numbers:
            around = around.parent
        return 0 if around is None else self._box_numbers[around.mem_id]

    @cached_property
    def _box_numbers(self) -> dict[int, int]:
        return {box.node.mem_id: number for number, box in enumerate(self.boxes)}

    def _walk(self, root: LexborNode, deferred: frozenset[str]) -> None:  # noqa: C901
        """One long loop: it runs for every node, where a call costs as much as the work."""
        pieces, blocks, boxes, spans = self.pieces, self.blocks, self.boxes, self.spans
        opened: list[tuple[LexborNode, LayoutBox | InlineSpan | str | None]] = [(root, boxes[0])]
        node, box, preformatted = root.first_child, 0, False
        has_text = just_closed = False
        formulas = self.formulas
        while True:
            if node is None:
                node, record = opened.pop()
                just_closed = True
                if type(record) is LayoutBox:
                    if has_text:
                        has_text = self._end_block(box, preformatted)
                    record.end, box = len(blocks), record.parent
                    if not opened:
                        return
                    preformatted = boxes[box].preformatted
                elif type(record) is InlineSpan:
                    record.end = len(pieces)
                    if has_text and pieces[-1] in _PERMALINK_SIGNS:
                        has_text = self._drop_permalink(record)
                    elif record.tag in _SCRIPTS and not preformatted:
                        self._write_script(record)
                        just_closed = False
                elif record is _CODE_LINE:
                    self._end_code_line()
            elif (text := node.text_content) is not None:
                if has_text:
                    if just_closed and node.prev is None and not preformatted:
                        self._separate_from_previous(text)
                    pieces.append(text)
                elif not text.isspace():
                    has_text = True
                    pieces.append(text)
                elif preformatted:
                    pieces.append(text)
                just_closed = False
            elif formulas and node.mem_id in formulas:
                spans.append(InlineSpan(node, "math", len(pieces), len(pieces) + 1))
                pieces.append(formulas[node.mem_id].tex)
                has_text, just_closed = True, False
            else:
                tag, role = _ROLES_BY_ID.get(node.tag_id) or role_by_name(node)
                if role < INVISIBLE:
                    record = None
                    if role == BOX and preformatted and tag in _LINE_TAGS:
                        self._end_code_line()
                        record = _CODE_LINE
                    elif role == BOX:
                        if has_text:
                            has_text = self._end_block(box, preformatted)
                        if tag in deferred and boxes[box].tag != "blockquote":
                            if node.css_first(_MAIN_CONTENT) is None:
                                spans.append(InlineSpan(node, tag, len(pieces), len(pieces)))
                                node = node.next
                                continue
                            deferred = frozenset()  # the page misuses them, or never closes one
                        preformatted = preformatted or tag in _PREFORMATTED
                        record = LayoutBox(
                            node, tag, node.attributes, box, preformatted, len(blocks)
                        )
                        box = len(boxes)
                        boxes.append(record)
                    elif role == SPAN:
                        record = InlineSpan(node, tag, len(pieces))
                        spans.append(record)
                        just_closed = just_closed and tag not in _SCRIPTS
                    opened.append((node, record))
                    node = node.first_child
                    continue
                if role == BREAK:
                    pieces.append(LINE_BREAK)
                    just_closed = False
                elif tag == "img":
                    spans.append(InlineSpan(node, tag, len(pieces), len(pieces)))
            node = node.next

    def _end_code_line(self) -> None:
        """Highlighters put each line of code in an element of its own."""
        start = self.blocks[-1].end + 1 if self.blocks else 0
        if len(self.pieces) > start and not self.pieces[-1].endswith(("\n", LINE_BREAK)):
            self.pieces.append(LINE_BREAK)

    def _write_script(self, span: InlineSpan) -> None:
        """Rewrite an exponent, an index or a footnote's mark, which would join the word before."""
        start = self.blocks[-1].end + 1 if self.blocks else 0
        if start <= span.start < span.end <= span.start + _MAX_SCRIPT_PIECES:
            text = "".join(self.pieces[span.start : span.end])
            around = (self.spans[-1].node, span.node.parent)
            is_note = span.tag == "sup" and any(map(_links_within_page, around))
            if (written := note_mark(text) if is_note else script_text(text, span.tag)) != text:
                rest = [""] * (span.end - span.start - 1)
                self.pieces[span.start : span.end] = [written, *rest]
                while self.spans[-1].tag in ("i", "em"):  # emphasis cannot open on a sign
                    self.spans.pop()

    def _drop_permalink(self, span: InlineSpan) -> bool:
        """Drop the sign with which a heading links to itself. Returns whether text is left."""
        is_bare = span is self.spans[-1] and span.end - span.start == 1
        if not (is_bare and _links_within_page(span.node)):
            return True
        self.spans.pop()
        self.pieces.pop()
        start = self.blocks[-1].end + 1 if self.blocks else 0
        earlier = (self.pieces[at] for at in range(start, len(self.pieces)))
        return any(piece.replace(LINE_BREAK, "").strip() for piece in earlier)

    def _separate_from_previous(self, text: str) -> None:
        """Add the space that a style sheet would put between elements, unless they share a word."""
        first, last = text[:1], self.pieces[-1][-1:]
        starts_word = first.isdigit() or first.isupper() or (first.islower() and last.isdigit())
        if starts_word and last.isalnum():
            self.pieces[-1] += " "

    def _end_block(self, box: int, preformatted: bool) -> bool:
        """Make a block of the pieces since the last one. Returns False: no text is pending."""
        pieces, blocks = self.pieces, self.blocks
        start = blocks[-1].end + 1 if blocks else 0
        text = "".join(pieces[start:])
        if preformatted:
            text = text.replace(LINE_BREAK, "\n").rstrip().lstrip("\n")
        else:
            text = join_lines(text) if LINE_BREAK in text else squeeze(text)
        blocks.append(Block(text, box, start, len(pieces)))
        pieces.append(" ")
        return False


def names_of(node: LexborNode) -> list[str]:
    """The names by which a link reaches an element."""
    if not node.is_element_node:
        return []
    names = node.attrs.sget("id"), node.attrs.sget("name") if node.tag == "a" else ""
    return [name for name in names if name]


def _links_within_page(node: LexborNode | None) -> bool:
    return node is not None and node.tag == "a" and "#" in node.attrs.sget("href")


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
