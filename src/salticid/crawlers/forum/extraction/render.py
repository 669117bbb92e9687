"""A stretch of a page as plain text, and as harmless HTML."""

from collections.abc import Container, Iterator
from html import escape
from typing import NamedTuple

from salticid.page.boxes import marks
from salticid.page.boxes.box import INLINE, Box
from salticid.page.boxes.tree import BoxTree

_KEPT_TAGS = frozenset(
    """b blockquote cite code dd del div dl dt em h1 h2 h3 h4 h5 h6 i li ol p pre s strong sub sup
    table td th tr u ul""".split()  # noqa: SIM905
)
_PARAGRAPHS = frozenset(("p", "blockquote", "pre", "ul", "ol", "table", "hr", "h1", "h2", "h3"))


class Line(NamedTuple):
    """A line of text, and the index of its first box."""

    start: int
    text: str
    opens_paragraph: bool


def walk(layout: BoxTree, root: Box, omitted: Container[int]) -> Iterator[tuple[Box, bool]]:
    """Each box within `root` as it opens (True), and each element again as it closes."""
    opened: list[Box] = []
    index = root.index + 1
    while index < root.end:
        while opened and opened[-1].end <= index:
            yield opened.pop(), False
        box = layout.boxes[index]
        if index in omitted:
            if box.tag not in INLINE:
                yield Box("br", index, box.parent), True
            index = box.end
            continue
        yield box, True
        if box.tag not in ("#text", "br"):
            opened.append(box)
        index += 1
    for box in reversed(opened):
        yield box, False


def lines_of(layout: BoxTree, root: Box, omitted: Container[int] = ()) -> list[Line]:
    lines: list[Line] = []
    parts: list[str] = []
    start = preformatted = 0
    gap = False
    for box, opens in (*walk(layout, root, omitted), (Box("p", root.end, root), True)):
        if box.tag in INLINE or box.tag in ("td", "th"):
            if opens and preformatted:
                parts.append(box.raw)
            elif opens:
                parts.append(f" {box.text}" if box.spaced or box.tag not in INLINE else box.text)
            start = start or box.index
            continue
        text = "".join(parts)
        text = text.strip("\n").rstrip() if preformatted else " ".join(text.split())
        if text:
            lines.append(Line(start, text, gap))
        gap = box.tag in _PARAGRAPHS or (not text and (gap or box.tag == "br"))
        parts, start = [], 0
        if box.tag == "pre":
            preformatted += 1 if opens else -1
    return lines


def join_lines(lines: list[Line]) -> str:
    parts = (("\n\n" if line.opens_paragraph else "\n") + line.text for line in lines)
    return "".join(parts).lstrip("\n")


def html_of(layout: BoxTree, root: Box, omitted: Container[int]) -> str:
    parts = [""]
    for box, opens in walk(layout, root, omitted):
        if opens and box.spaced and not (box.raw[:1].isspace() or parts[-1][-1:].isspace()):
            parts.append(" ")
        if box.tag == "#text":
            parts.append(escape(box.raw, quote=False))
        else:
            parts.append(_tag(layout, box, opens))
    return "".join(parts).strip()


def image_url(layout: BoxTree, image: Box) -> str | None:
    source = image.get("data-src") or image.get("src")
    return layout.exact_url(source) if source else None


def _tag(layout: BoxTree, box: Box, opens: bool) -> str:
    tag = box.tag
    if tag == "a" and box.link and (url := layout.exact_url(box.get("href"))):
        return f'<a href="{escape(url)}" rel="nofollow noreferrer">' if opens else "</a>"
    if tag == "img" and opens and (url := image_url(layout, box)):
        return f'<img src="{escape(url)}" alt="{escape(box.get("alt"))}">'
    if tag in ("br", "hr"):
        return f"<{tag}>" if opens else ""
    if tag not in INLINE and box.marks & marks.QUOTE and not box.parent.within & marks.QUOTE:
        tag = "blockquote"
    elif tag not in _KEPT_TAGS:
        if tag in INLINE or tag in ("tbody", "thead"):
            return ""
        tag = "div"
    return f"<{tag}>" if opens else f"</{tag}>"
