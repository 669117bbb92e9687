"""The elements that `Page.css` finds."""

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from salticid.core.errors import UsageError
from salticid.page.layout import BOX, BREAK, INVISIBLE, role_by_name


class Element:
    """One element of a page."""

    def __init__(self, node: LexborNode) -> None:
        self._node = node

    def __repr__(self) -> str:
        return f"<Element {self.tag} {self.text[:40]!r}>"

    def __reduce__(self) -> str:
        raise UsageError("an Element is not plain data; return its text or its attributes")

    @property
    def tag(self) -> str:
        return self._node.tag or ""

    @property
    def attributes(self) -> dict[str, str]:
        """An attribute with no value, such as `disabled`, has the empty string."""
        return {name: value or "" for name, value in self._node.attributes.items()}

    @property
    def text(self) -> str:
        """The words in it, on one line, without the scripts and styles that it holds."""
        if role_by_name(self._node)[1] == INVISIBLE:  # such as a script that was asked for by name
            return self._node.text().strip()
        return " ".join(_visible_text(self._node).split())

    @property
    def html(self) -> str:
        """Its markup, with its own tags."""
        return self._node.html or ""

    def css(self, selector: str) -> list["Element"]:
        """The elements inside it that a CSS selector matches."""
        own = self._node.mem_id
        return [each for each in select(self._node, selector) if each._node.mem_id != own]


def select(root: LexborHTMLParser | LexborNode, selector: str) -> list[Element]:
    try:
        nodes = root.css(selector)
    except SelectolaxError:
        raise UsageError(f"{selector!r} is not a CSS selector") from None
    # The parser lists an element once for each part of "a, b" that it matches.
    return [Element(node) for node in {node.mem_id: node for node in nodes}.values()]


def _visible_text(root: LexborNode) -> str:
    """With a space wherever a browser would start a new line or cell."""
    pieces: list[str] = []
    waiting: list[LexborNode | None] = [root]
    while waiting:
        node = waiting.pop()
        if node is None:
            pieces.append(" ")
        elif node.is_text_node:
            pieces.append(node.text_content or "")
        elif (role := role_by_name(node)[1]) != INVISIBLE:
            gap = [None] if role in (BOX, BREAK) else []
            waiting += [*gap, *reversed(list(node.iter(include_text=True))), *gap]
    return "".join(pieces)
