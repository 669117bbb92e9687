"""What a post's body holds: its text, links and files, without the site's boilerplate.

A signature that no markup sets apart is found as lines that end several posts of one author.
"""

import re
from collections import Counter
from collections.abc import Container, Iterator, Mapping
from html import escape
from itertools import takewhile
from typing import NamedTuple
from zlib import crc32

from salticid.crawlers.forum.extraction.bodies import Frame
from salticid.crawlers.forum.extraction.dates import EDITED
from salticid.crawlers.forum.extraction.model import Quote
from salticid.crawlers.forum.extraction.page_stats import PageStats
from salticid.page.boxes import flags
from salticid.page.boxes.tree import INLINE, Box, BoxTree

_KEPT_TAGS = frozenset(
    """b blockquote cite code dd del div dl dt em h1 h2 h3 h4 h5 h6 i li ol p pre s strong sub sup
    table td th tr u ul""".split()  # noqa: SIM905
)
_PARAGRAPHS = frozenset(("p", "blockquote", "pre", "ul", "ol", "table", "hr", "h1", "h2", "h3"))
_ALWAYS_BOILERPLATE = flags.SIGNATURE | flags.HIDDEN | flags.CONTROL
_BOILERPLATE_IF_SHORT = flags.EDIT | flags.TOOLS | flags.AVATAR
_SHORT = 200
_EDIT_NOTE = re.compile(
    r"\W{0,3}(?:last edit|edited (?:by|\d)|this (?:post|message|reply|topic) (?:was|has been) "
    r"(?:last )?(?:edited|modified)|zuletzt (?:bearbeitet|geändert)|geändert von|derni[èe]re "
    r"(?:modification|édition)|modifié par|última edición|editado por|ultima modifica|laatst "
    r"(?:bewerkt|gewijzigd)|последний раз редактир|отредактировано|ostatnio edytow)",
    re.IGNORECASE,
)
_FILE = re.compile(
    r"attach|/uploads?/|download|\.(?:pdf|zip|rar|7z|gz|docx?|xlsx?|txt|jpe?g|png|gif|webp)$",
    re.IGNORECASE,
)
_ICON_URL = re.compile(r"smil(?:ey|ie|e)|emoji|emoticon|avatar|/icons?/", re.IGNORECASE)
_LARGEST_ICON = 32
_MAX_SIGNATURE_LINES = 5
_MIN_SIGNATURE_LENGTH = 24
"""A shorter ending, such as "Thanks!", repeats without being a signature."""
_RULE = re.compile(r"_{6,}|-- ?|-{8,}")


class Line(NamedTuple):
    """A line of text, and the index of its first box."""

    start: int
    text: str
    opens_paragraph: bool


def find_boilerplate(stats: PageStats, frames: list[Frame]) -> list[set[int]]:
    """For each body, the indexes of the boxes in it that are the site's and not the author's."""
    tree = stats.tree
    edges = [list(_edges(tree, frame.body)) for frame in frames]
    wordings = Counter(wording for each in edges for wording in {wording for _, wording in each})
    common = max(3, 0.7 * len(frames))
    found = []
    for frame, own_edges in zip(frames, edges, strict=True):
        body = frame.body
        boilerplate = {
            box.index for box in tree.inside(body)[1:] if _is_boilerplate(stats, box, body)
        }
        boilerplate.update(box.index for box, wording in own_edges if wordings[wording] >= common)
        found.append(boilerplate)
    return found


def _edges(tree: BoxTree, body: Box) -> Iterator[tuple[Box, str]]:
    """The short elements that open and close a body, with their wording."""
    children = [box for box in tree.children(body) if box.size]
    for box in children[:2] + children[2:][-3:]:
        if not box.text and box.size < min(_SHORT, body.size) and not box.flags & flags.QUOTE:
            yield box, re.sub(r"\d+|^Re: ", "", tree.text(box))


def _is_boilerplate(stats: PageStats, box: Box, body: Box) -> bool:
    if box.text:
        return box.size < _SHORT and box.parent is body and bool(_EDIT_NOTE.match(box.text))
    if box.flags & _ALWAYS_BOILERPLATE:
        return box.tag != "label"
    if box.size and box.hides_itself and box.node.css_first("textarea"):
        return True  # an editor that waits for a click
    if not 0 < box.size < min(_SHORT, body.size):
        return False
    is_attachment_list = box.flags & flags.ATTACHMENT and box.tag not in INLINE
    is_hidden_from_search = "data-nosnippet" in box.attributes  # as adverts are
    if box.flags & _BOILERPLATE_IF_SHORT or is_attachment_list or is_hidden_from_search:
        return True
    if box.end < body.end - 40 or box.inherited & flags.QUOTE:
        return False
    text = stats.tree.text(box)
    date = stats.date_at.get(box.end - 1)
    is_dated_note = bool(date and date.is_incidental and EDITED.match(text) and text[4:5] != ":")
    return is_dated_note or bool(_EDIT_NOTE.match(text))


def byline_boxes(tree: BoxTree, body: Box, parts: list[Box]) -> set[int]:
    """The short lines inside a body that hold its author or date."""
    parts = [part for part in parts if body.holds(part)]
    if not parts:
        return set()
    lines: list[list[Box]] = [[]]
    for box in tree.children(body):
        if box.tag in INLINE:
            lines[-1].append(box)
        else:
            lines += [[box], []]
    found = {part.index for part in parts}
    for line in lines:
        is_short = sum(box.size for box in line) < min(_SHORT, body.size)
        if is_short and any(box.holds(part) for box in line for part in parts):
            found.update(box.index for box in line)
    return found


def links_in(stats: PageStats, body: Box, omitted: set[int]) -> list[str]:
    tree = stats.tree
    urls = (
        tree.exact_url(box.get("href"))
        for box, opens in _walk(tree, body, omitted)
        if opens and box.link is box and not box.get("href").startswith("#")
    )
    return list(dict.fromkeys(filter(None, urls)))


def attachments_of(stats: PageStats, frame: Frame, quoted: set[int]) -> list[str]:
    """The images and the site's own files in the body, and in attachment lists after it."""
    tree, body = stats.tree, frame.body
    boxes = [box for box, opens in _walk(tree, body, quoted) if opens]
    done = 0
    for box in tree.boxes[body.end : frame.end]:
        if box.flags & flags.ATTACHMENT and box.index >= done:
            boxes += tree.inside(box)
            done = box.end
    urls = []
    for box in boxes:
        if box.inherited & flags.SIGNATURE:
            continue
        if box.link is box and _is_file(tree, box):
            urls.append(tree.url(box))
        elif box.tag in ("img", "video", "audio", "source") and not _is_icon(box):
            is_thumbnail = box.link is not None and _is_file(tree, box.link)
            urls.append(None if is_thumbnail else _image_url(tree, box))
    return list(dict.fromkeys(filter(None, urls)))


def _is_file(tree: BoxTree, link: Box) -> bool:
    url = tree.url(link)
    if url is None:
        return False
    if link.flags_above(3) & flags.ATTACHMENT or "download" in link.attributes:
        return True
    is_local = url.split("/")[2:3] == tree.document.url.split("/")[2:3]
    return (is_local or not link.size) and bool(_FILE.search(url))


def _is_icon(image: Box) -> bool:
    if image.flags_above(2) & (flags.SMILEY | flags.AVATAR) or _ICON_URL.search(image.get("src")):
        return True
    width, alt = image.get("width")[:5], image.get("alt")
    is_tiny = width.isdecimal() and int(width) <= _LARGEST_ICON
    return is_tiny or alt.startswith((":", ";"))


def ending_of(author: str, lines: list[Line]) -> list[int]:
    """Hashes of a whole post and then of its last lines, from the end. Never the first line."""
    whole = "\n".join(line.text for line in lines)
    texts = [whole, *(line.text for line in lines[:0:-1][:_MAX_SIGNATURE_LINES])]
    return [_hash_of(author, text) for text in texts]


def _hash_of(author: str, text: str) -> int:
    return crc32(f"{author}\n{text}".encode(errors="replace"))


def keeps_signature(author: str, text: str, signatures: set[int]) -> bool:
    """Whether a stored post ends with lines that have since become known as a signature."""
    ending = list(filter(None, text.split("\n")))[:0:-1]
    known = takewhile(lambda line: _hash_of(author, line) in signatures, ending)
    size = sum(map(len, known))
    return size >= _MIN_SIGNATURE_LENGTH or (size > 0 and any(map(_RULE.fullmatch, ending)))


def shared_lines(ending: list[int], other: list[int]) -> list[int]:
    """The hashes of the lines that end two different posts."""
    pairs = zip(ending[1:], other[1:], strict=False) if ending[:1] != other[:1] else ()
    return [line for line, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]


def signature_start(lines: list[Line], ending: list[int], signatures: set[int]) -> int:
    """The number of the line at which the signature starts; `len(lines)` if there is none."""
    start = len(lines) - len(list(takewhile(signatures.__contains__, ending[1:])))
    if sum(len(line.text) for line in lines[start:]) < _MIN_SIGNATURE_LENGTH:
        start = len(lines)
    for number in range(max(1, len(lines) - _MAX_SIGNATURE_LINES - 1), min(start, len(lines) - 1)):
        text = lines[number].text
        if _RULE.fullmatch(text) and (number == start - 1 or "_" in text):
            return number
    return start


def lines_of(tree: BoxTree, root: Box, omitted: Container[int]) -> list[Line]:
    """A body as lines of plain text."""
    lines: list[Line] = []
    parts: list[str] = []
    start = preformatted = 0
    gap = False
    for box, opens in (*_walk(tree, root, omitted), (Box("p", root.end, root), True)):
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


def html_of(tree: BoxTree, root: Box, omitted: Container[int], quotes: Mapping[int, Quote]) -> str:
    """A body as HTML with only harmless tags and absolute web links.

    `quotes` are by their boxes' indexes. Each becomes one <blockquote> that opens with its author.
    """
    parts = [""]
    for box, opens in _walk(tree, root, omitted):
        if opens and box.spaced and not (box.raw[:1].isspace() or parts[-1][-1:].isspace()):
            parts.append(" ")
        if box.index in quotes and box.tag != "br":
            parts.append(_open_quote(quotes[box.index]) if opens else "</blockquote>")
        elif (
            box.tag != "blockquote"
            or box.parent.index not in quotes
            or _has_company(tree, box, omitted)
        ):
            parts.append(_markup(tree, box, opens))
    return "".join(parts).strip()


def _open_quote(quote: Quote) -> str:
    if quote.author is None:
        return "<blockquote>"
    name = escape(quote.author)
    if quote.url:
        name = f'<a href="{escape(quote.url)}" rel="nofollow noreferrer">{name}</a>'
    return f"<blockquote><div><cite><b>{name}:</b></cite></div>"


def _has_company(tree: BoxTree, box: Box, omitted: Container[int]) -> bool:
    """Whether there is text beside a <blockquote>, so that it is a quote within its parent."""
    return any(each.text and not box.holds(each) for each, _ in _walk(tree, box.parent, omitted))


def _markup(tree: BoxTree, box: Box, opens: bool) -> str:
    tag = box.tag
    if tag == "#text":
        return escape(box.raw, quote=False)
    if tag == "a" and box.link and (url := tree.exact_url(box.get("href"))):
        return f'<a href="{escape(url)}" rel="nofollow noreferrer">' if opens else "</a>"
    if tag == "img" and opens and (url := _image_url(tree, box)):
        return f'<img src="{escape(url)}" alt="{escape(box.get("alt"))}">'
    if tag in ("br", "hr"):
        return f"<{tag}>" if opens else ""
    if tag not in _KEPT_TAGS:
        if tag in INLINE or tag in ("tbody", "thead"):
            return ""
        tag = "div"
    return f"<{tag}>" if opens else f"</{tag}>"


def _image_url(tree: BoxTree, image: Box) -> str | None:
    source = image.get("data-src") or image.get("src")
    return tree.exact_url(source) if source else None


def _walk(tree: BoxTree, root: Box, omitted: Container[int]) -> Iterator[tuple[Box, bool]]:
    """Each box within `root` as it opens (True), and each element again as it closes."""
    opened: list[Box] = []
    index = root.index + 1
    while index < root.end:
        while opened and opened[-1].end <= index:
            yield opened.pop(), False
        box = tree.boxes[index]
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
