"""The quotes in a post, and whom their captions credit.

A caption is known by its words in some languages. In any language it is known by naming a member,
and that teaches the site's wording for the captions whose members have not been seen.
"""

import re
from collections.abc import Iterable
from itertools import dropwhile
from typing import NamedTuple

from salticid.crawlers.forum.extraction.content import Line, join_lines, lines_of
from salticid.crawlers.forum.extraction.model import Quote
from salticid.crawlers.forum.extraction.page_stats import EMPHASIS, LONGEST_NAME, PageStats
from salticid.crawlers.forum.extraction.template import Template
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
_ENDS_IN_COLON = re.compile(r"[:：]\W*$")
_NAME = "{}"
_MAX_WORDING = 32
_MAX_WORDING_WORDS = 5


class Quotes(NamedTuple):
    """The outermost quotes of a body."""

    by_box: dict[int, Quote]
    captions: set[int]
    """The indexes of the boxes that are neither quoted nor the author's, such as "Ann wrote:"."""


class QuoteReader:
    """Reads the quotes of one page, given some members' names and the site's template."""

    def __init__(self, stats: PageStats, members: Iterable[str], template: Template) -> None:
        self._stats, self._tree = stats, stats.tree
        self._members = sorted(set(members), key=len, reverse=True)
        self._wordings = template.usual(template.captions)
        self._stock_wordings = template.stock_captions()
        self.learned: set[str] = set()
        """The wordings of this page's captions, with `{}` for the name."""

    def read(self, body: Box, omitted: set[int]) -> Quotes:
        found = Quotes({}, set())
        heading: Quote | None = None
        done = 0
        for box in self._tree.inside(body)[1:]:
            if box.index < done or not (box.index in omitted or self._is_quote(box)):
                continue
            done = box.end
            if box.index in omitted:
                continue
            quote = self._read_quote(box, omitted, found.captions)
            if not quote.text:
                heading = quote  # a caption that stands before its quote
                found.captions.add(box.index)
                continue
            if heading is None and quote.author is None:
                heading = self._caption_before(box, found.captions)
            if heading:
                quote.author, quote.url = quote.author or heading.author, quote.url or heading.url
            found.by_box[box.index] = quote
            heading = None
        return found

    def _is_quote(self, box: Box) -> bool:
        if box.tag in INLINE or not box.size:
            return False
        if box.flags & flags.QUOTE:
            return True
        # An unnamed wrapper that opens with a label such as "Quote:".
        opening = self._tree.boxes[box.index : min(box.end, box.index + 7)]
        first = next((each for each in opening if each.text), None)
        return bool(
            first and not first.link and box.size > first.size and _LABEL.fullmatch(first.text)
        )

    def _caption_before(self, quote: Box, captions: set[int]) -> Quote | None:
        box = quote.before
        if box is None or box.text or box.size > _LONGEST_CAPTION or self._is_quote(box):
            return None
        text, boxes = self._tree.text(box), self._tree.inside(box)
        if len(boxes) > 2 or box.names or box.flags & flags.CAPTION:
            author = self._credited(text, boxes, box.tag == "cite")
        else:
            author = self._credited_in_plain_text(text)
        if author is None and not _LABEL.fullmatch(text):
            return None
        captions.add(box.index)
        return self._attributed(box, boxes, author, "")

    def _read_quote(self, quote: Box, omitted: set[int], captions: set[int]) -> Quote:
        tree = self._tree
        caption = self._caption_box(quote)
        left_out = omitted.intersection(range(quote.index, quote.end))
        every = lines_of(tree, quote, left_out | {caption.index} if caption else left_out)
        lines = [line for line in every if not _EXPANDER.fullmatch(line.text)]
        lines = list(dropwhile(lambda line: _LABEL.fullmatch(line.text), lines))
        head = tree.inside(caption) if caption else []
        captions.update(box.index for box in head)
        author = self._caption_author(caption) if caption else None
        if lines and not author and _may_open_with_caption(lines):
            boxes = tree.boxes[quote.index : lines[1].start if lines[1:] else quote.end]
            credited = self._credited(lines[0].text, boxes, self._is_styled_apart(quote, lines))
            if credited is None and self._is_bare_name(lines[0].text, boxes):
                credited = lines[0].text
            if credited is not None:
                author, head = credited, boxes
                del lines[0]
        for line, end in zip(every, [*(each.start for each in every[1:]), quote.end], strict=False):
            if line not in lines:
                captions.update(box.index for box in tree.boxes[line.start : end] if box.end <= end)
        return self._attributed(quote, head, author, join_lines(lines))

    def _attributed(self, quote: Box, head: list[Box], author: str | None, text: str) -> Quote:
        """The markup's word on the author and the source outweighs the caption's."""
        tree, user_links = self._tree, self._stats.user_links
        links = [box for box in head if box.link is box]
        users = [box for box in links if box.index in user_links and box.size]
        sources = [box.get("href") for box in links if box.index not in user_links]
        source = next(filter(None, [*sources, quote.get("cite")]), None)
        author = (
            next(filter(None, map(quote.get, _AUTHOR_ATTRIBUTES)), None)
            or (tree.text(users[0]) if users else author)
            or ""
        )
        url = tree.exact_url(source) if source and source != "#" else None
        return Quote(author.removeprefix("@") or None, text, url)

    def _caption_box(self, quote: Box) -> Box | None:
        """An element marked as a caption, at the quote's start or as its source at the end."""
        for box in self._tree.boxes[quote.index + 1 : min(quote.end, quote.index + 12)]:
            if box.text or (box.tag == "blockquote" and box.parent.size > box.size):
                break
            if box.flags & flags.CAPTION and 0 < box.size <= _LONGEST_CAPTION:
                return box
        last = list(self._tree.children(quote))[-1:]
        return last[0] if last and last[0].tag in ("cite", "footer") else None

    def _is_styled_apart(self, quote: Box, lines: list[Line]) -> bool:
        """Whether the first line has an element of its own, unlike that of the next."""
        if len(lines) < 2:
            return False
        first, second = (
            next(box for box in self._tree.boxes[line.start].lineage(99) if box.tag not in INLINE)
            for line in lines[:2]
        )
        is_unlike = (first.tag, first.get("class")) != (second.tag, second.get("class"))
        return is_unlike and first is not quote and first.tag in ("div", "header")

    def _is_bare_name(self, text: str, boxes: list[Box]) -> bool:
        """Whether a line is a member's name in an element of its own, and nothing else."""
        is_marked = any(box.text == text and box.parent.tag in INLINE for box in boxes)
        return is_marked and text in self._members

    def _caption_author(self, caption: Box) -> str | None:
        text = self._tree.text(caption)
        if (credited := self._credited(text, self._tree.inside(caption), True)) is not None:
            return credited
        name = _LABEL.sub("", text, count=1) if _LABEL.match(text) else text
        name = name.strip(" :：—–-")
        return name if len(name) <= LONGEST_NAME else None

    def _credited(self, text: str, boxes: list[Box], is_set_apart: bool) -> str | None:
        """The name in a caption such as "Ann wrote:", which may be empty. None for other text."""
        if len(text) > _LONGEST_CAPTION:
            return None
        if (name := _name_in_known_caption(text)) is not None:
            return name
        for date in filter(None, (self._stats.date_at.get(box.index) for box in boxes)):
            text = text.replace(date.text, "")
        text = " ".join(text.split())
        if not (is_set_apart or _ENDS_IN_COLON.search(text)):
            return None
        return self._by_member(text, boxes) or _name_by_wording(text, self._wordings)

    def _credited_in_plain_text(self, text: str) -> str | None:
        """Markdown sets no caption apart, and "The manual says:" is the author's own sentence."""
        if not _ENDS_IN_COLON.search(text):
            return None
        self._by_member(text, [])  # to learn the wording, which counts once it is common
        if (name := _name_in_known_caption(text)) in self._members:
            return name
        return _name_by_wording(text, self._stock_wordings)

    def _by_member(self, text: str, boxes: list[Box]) -> str | None:
        """A member's name among a few other words."""
        stats = self._stats
        linked = [self._tree.text(box) for box in boxes if box.index in stats.user_links]
        stressed = [box.text for box in boxes if box.text and box.parent.tag in EMPHASIS - {"cite"}]
        inner = [name for name in stressed if len(name) < len(text) - 2 and ":" not in name]
        for name in filter(None, (*linked, *self._members, *inner)):
            if name not in text:
                continue
            wording, count = re.subn(
                rf"(?<![A-Za-z\d]){re.escape(name)}(?![A-Za-z\d])", _NAME, text, count=1
            )
            if count and len(wording) <= _MAX_WORDING and wording.count(" ") < _MAX_WORDING_WORDS:
                if any(map(str.isalpha, wording)):
                    self.learned.add(wording)
                return name
        return None


def _name_in_known_caption(text: str) -> str | None:
    for pattern in _CAPTIONS:
        if match := pattern.fullmatch(text):
            name = _LEADING_DATE.sub("", match["name"]).strip()
            if len(name) <= LONGEST_NAME:
                return name
    return None


def _name_by_wording(text: str, wordings: list[str]) -> str | None:
    for wording in wordings:
        before, _, after = wording.partition(_NAME)
        name = text[len(before) : len(text) - len(after)]
        if text.startswith(before) and text.endswith(after) and 0 < len(name) <= LONGEST_NAME:
            return name
    return None


def _may_open_with_caption(lines: list[Line]) -> bool:
    """A lone line such as "He said: no" is no caption."""
    text = lines[0].text
    return len(lines) > 1 or text.endswith((":", "：")) or bool(_CAPTIONS[0].fullmatch(text))
