"""The quotes in a post, each with the author and source that its caption names."""

import re
from itertools import dropwhile

from salticid.crawlers.forum.extraction.content import Line, join_lines, lines_of
from salticid.crawlers.forum.extraction.model import Quote
from salticid.crawlers.forum.extraction.page_stats import LONGEST_NAME, PageStats
from salticid.page.boxes import flags
from salticid.page.boxes.tree import INLINE, Box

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
    author = None
    head: list[Box] = []
    if caption:
        head = tree.inside(caption)
        author = _caption_author(stats, caption)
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
