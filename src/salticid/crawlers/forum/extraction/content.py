"""What a post's body holds: its text, quotes, links and files, without the site's boilerplate.

A signature that no markup sets apart is found as lines that end several posts of one author.
"""

import re
from collections import Counter
from collections.abc import Container, Iterator
from html import escape
from itertools import dropwhile, takewhile
from typing import NamedTuple
from zlib import crc32

from salticid.crawlers.forum.extraction.bodies import Frame
from salticid.crawlers.forum.extraction.dates import EDITED
from salticid.crawlers.forum.extraction.model import Quote
from salticid.crawlers.forum.extraction.page_stats import LONGEST_NAME, PageStats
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
_QUOTE = r"quote|zitat|citation|cita|citazione|citação|citaat|citat|cytat|цитата|引用"
_LABEL = re.compile(rf"(?:{_QUOTE}) ?[:：]?", re.IGNORECASE)
_WROTE = (
    r"wrote|has written|said|writes|says|schrieb|hat geschrieben"
    r"|a écrit|a dit|escribió|dijo|escreveu|disse"
    r"|ha scritto|schreef|zei|skrev|napisał(?:\(a\)|a)?|pisze|napsal(?:\(a\))?|kirjoitti|írta"
    r"|(?:на)?писал(?:\(а\)|а)?|сказал(?:\(а\)|а)?|写道|说"
)
_CAPTIONS = [
    re.compile(
        rf"(?:(?:{_QUOTE}):? ?)?(?:originally posted by|(?:{_QUOTE}) (?:from|von|de|di|van)|"
        r"envoyé par|сообщение от|iniciado por|posted by):? (?P<name>.+?)"
        r"(?: (?:on|am|le|at) .*\d.*| ?[:»]?)",
        re.IGNORECASE,
    ),
    re.compile(rf"(?P<name>.*?) ?(?:{_WROTE})(?: (?:in|on|am) .*)? ?[:：].{{0,45}}", re.IGNORECASE),
]
_LEADING_DATE = re.compile(r"^(?:\(.*\d.*\)|(?:on|am|le) .*\d.*,|.*\bago,) ?", re.IGNORECASE)
_EXPANDER = re.compile(r"(?:click to expand|zum vergrößern anklicken|expand|show more)\W*", re.I)
_LONGEST_CAPTION = 160
_AUTHOR_ATTRIBUTES = ("data-username", "data-author", "data-quote")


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
    if not 0 < box.size < min(_SHORT, body.size):
        return False
    is_attachment_list = box.flags & flags.ATTACHMENT and box.tag not in INLINE
    if box.flags & _BOILERPLATE_IF_SHORT or is_attachment_list:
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
    return [crc32(f"{author}\n{text}".encode(errors="replace")) for text in texts]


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


def html_of(tree: BoxTree, root: Box, omitted: Container[int]) -> str:
    """A body as HTML with only harmless tags and absolute web links."""
    parts = [""]
    for box, opens in _walk(tree, root, omitted):
        if opens and box.spaced and not (box.raw[:1].isspace() or parts[-1][-1:].isspace()):
            parts.append(" ")
        parts.append(_markup(tree, box, opens))
    return "".join(parts).strip()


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
    if tag not in INLINE and box.flags & flags.QUOTE and not box.parent.inherited & flags.QUOTE:
        tag = "blockquote"
    elif tag not in _KEPT_TAGS:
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


def find_quotes(stats: PageStats, body: Box, omitted: set[int]) -> tuple[list[Quote], set[int]]:
    """The outermost quotes in a body, and the indexes of the boxes that they take up."""
    quotes: list[Quote] = []
    taken: set[int] = set()
    heading: Quote | None = None
    done = 0
    for box in stats.tree.inside(body)[1:]:
        if box.index < done or not (box.index in omitted or _is_quote(stats, box)):
            continue
        done = box.end
        if box.index in omitted:
            continue
        taken.add(box.index)
        quote = _read_quote(stats, box, omitted)
        if not quote.text:
            heading = quote  # a caption that stands before its quote
            continue
        if heading is None and quote.author is None and (caption := _caption_before(stats, box)):
            taken.add(caption.index)
            heading = _read_quote(stats, caption, omitted)
        if heading:
            quote.author, quote.url = quote.author or heading.author, quote.url or heading.url
        quotes.append(quote)
        heading = None
    return quotes, taken


def _is_quote(stats: PageStats, box: Box) -> bool:
    if box.tag in INLINE or not box.size:
        return False
    if box.flags & flags.QUOTE:
        return True
    # An unnamed wrapper that opens with a label such as "Quote:".
    opening = stats.tree.boxes[box.index : min(box.end, box.index + 7)]
    first = next((each for each in opening if each.text), None)
    return bool(first and not first.link and box.size > first.size and _LABEL.fullmatch(first.text))


def _caption_before(stats: PageStats, quote: Box) -> Box | None:
    box = quote.before
    if box is None or box.text or box.size > _LONGEST_CAPTION:
        return None
    text = stats.tree.text(box)
    # "The manual says:" is the author's own sentence; a caption sets the name apart.
    named = box.end - box.index > 2 or bool(box.names)
    return box if _LABEL.fullmatch(text) or (named and _quoted_author(text) is not None) else None


def _read_quote(stats: PageStats, quote: Box, omitted: set[int]) -> Quote:
    tree = stats.tree
    caption = _caption_box(stats, quote)
    left_out = omitted.intersection(range(quote.index, quote.end))
    lines = lines_of(tree, quote, left_out | {caption.index} if caption else left_out)
    lines = [line for line in lines if not _EXPANDER.fullmatch(line.text)]
    lines = list(dropwhile(lambda line: _LABEL.fullmatch(line.text), lines))
    head = tree.inside(caption) if caption else []
    author = _caption_author(stats, caption) if caption else None
    credited = _quoted_author(lines[0].text) if lines and not author else None
    if credited is not None and _is_caption_line(lines):
        author = credited
        head = tree.boxes[quote.index : lines[1].start if lines[1:] else quote.end]
        del lines[0]
    links = [box for box in head if box.link is box]
    users = [box for box in links if box.index in stats.user_links and box.size]
    sources = [box.get("href") for box in links if box.index not in stats.user_links]
    source = next(filter(None, [*sources, quote.get("cite")]), None)
    author = (
        next(filter(None, map(quote.get, _AUTHOR_ATTRIBUTES)), None)
        or (tree.text(users[0]) if users else author)
        or ""
    )
    url = tree.exact_url(source) if source and source != "#" else None
    return Quote(author.removeprefix("@") or None, join_lines(lines), url)


def _is_caption_line(lines: list[Line]) -> bool:
    """Whether the first line is a caption. A lone line such as "He said: no" is none."""
    text = lines[0].text
    return len(lines) > 1 or text.endswith((":", "：")) or bool(_CAPTIONS[0].fullmatch(text))


def _caption_box(stats: PageStats, quote: Box) -> Box | None:
    """An element marked as a caption, at the quote's start or as its source at the end."""
    for box in stats.tree.boxes[quote.index + 1 : min(quote.end, quote.index + 12)]:
        if box.text or (box.tag == "blockquote" and box.parent.size > box.size):
            break
        if box.flags & flags.CAPTION and 0 < box.size <= _LONGEST_CAPTION:
            return box
    last = list(stats.tree.children(quote))[-1:]
    return last[0] if last and last[0].tag in ("cite", "footer") else None


def _caption_author(stats: PageStats, caption: Box) -> str | None:
    text = stats.tree.text(caption)
    if (credited := _quoted_author(text)) is not None:
        return credited
    name = _LABEL.sub("", text, count=1) if _LABEL.match(text) else text
    name = name.strip(" :：—–-")
    return name if len(name) <= LONGEST_NAME else None


def _quoted_author(text: str) -> str | None:
    """The name in a caption such as "Ann wrote:", which may be empty. None for other text."""
    if len(text) <= _LONGEST_CAPTION:
        for pattern in _CAPTIONS:
            if match := pattern.fullmatch(text):
                name = _LEADING_DATE.sub("", match["name"]).strip()
                return name if len(name) <= LONGEST_NAME else None
    return None
