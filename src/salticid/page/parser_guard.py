"""Limit hostile markup before parsing.

The HTML parser's time is quadratic in depth, in attributes and in distinct names.
"""

import re
from collections import defaultdict
from itertools import islice

from salticid.core.errors import UnreadableError

MAX_TAGS = 500_000
MAX_DEPTH = 512
MAX_ATTRIBUTES = 256
MAX_NAMES = 10_000
# The parser copies unclosed formatting into each later paragraph.
MAX_FORMATTING = 16
_MAX_COPIES = 500_000
_FORMATTING_NAMES = b"b big code em font i nobr s small strike strong tt u"
FORMATTING = frozenset(_FORMATTING_NAMES.split())
# Outside SVG and MathML, these have no content or end where the next of their kind begins.
_NEVER_NESTED_NAMES = (
    b"a area base br col colgroup embed frame head hr img input link meta option p param source"
    b" tbody td tfoot th thead tr track wbr"
)
_NEVER_NESTED = frozenset(_NEVER_NESTED_NAMES.split())
_FOREIGN = (b"svg", b"math")
_ITEMS = {b"li": (b"li",), b"dd": (b"dd", b"dt"), b"dt": (b"dd", b"dt")}
# Text after one of these may be out of place. The parser then adds it to an earlier text, which it
# copies each time.
_SPLITTER_NAMES = b"body caption col colgroup form frame head html table tbody td tfoot th thead tr"
SPLITTERS = frozenset(_SPLITTER_NAMES.split())
_CELLS = (b"caption", b"td", b"th")
_TEXT = re.compile(rb"\s*+[^<]")
# A page below both of these numbers cannot keep the parser busy for long.
FEW_TAGS = 1000
_FEW_BYTES = 30_000

ATTRIBUTE = re.compile(rb"""([^\s>/][^\s>/=]*+)(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?+""")
TAG = re.compile(
    rb"""<!-- (?: -?> | .*?(?:--!?>|\Z) )
    | < (?: (?P<raw>script|style|textarea)(?=[\s>]) | (?P<slash>/?)(?P<name>[a-z][^\s/>]*+) )
      (?P<attributes> (?:[^>=]++ | =\s*+"[^"]*+" | =\s*+'[^']*+' | =)*+ ) >?
      (?(raw) [^<]*+ (?:<(?!/(?P=raw))[^<]*+)*+ )""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)


def limit_markup(markup: bytes) -> bytes:
    """The markup without excess attributes and too deeply nested tags. Text and links stay."""
    if len(markup) < _FEW_BYTES and markup.count(b"<") < FEW_TAGS:
        return markup
    from salticid.page.parser_guard_scan import may_stall_parser

    if not may_stall_parser(markup):
        return markup
    if markup.count(b"<") > MAX_TAGS:
        raise UnreadableError(f"the page has more than {MAX_TAGS:,} tags, which is the limit")
    return TAG.sub(_Guard().keep, markup)


class _Guard:
    """Follows the open tags of one page, and drops or trims those beyond the limits."""

    def __init__(self) -> None:
        self._open: list[bytes] = []
        self._counts: dict[bytes, int] = defaultdict(int)
        self._dropped: dict[bytes, int] = defaultdict(int)
        self._formatting = 0
        self._copies = 0
        self._names = {b"class", b"content", b"href", b"id", b"rel", b"src", *_NEVER_NESTED}

    def keep(self, tag: re.Match[bytes]) -> bytes:
        """The tag, or what takes its place."""
        name = (tag["name"] or b"").lower()
        splits_text = self._splits_text(name, tag)
        if name and not (self._admits(name) and self._fits(name, tag)):
            return b"" if name in FORMATTING else b" "
        kept = self._trimmed(tag) if tag["attributes"] else tag[0]
        if splits_text:
            kept += b"<wbr/>"
        self._copies += self._formatting
        if self._formatting and self._copies > _MAX_COPIES:
            return self._end_formatting() + kept
        return kept

    def _splits_text(self, name: bytes, tag: re.Match[bytes]) -> bool:
        if tag["slash"]:
            is_suspect = name in SPLITTERS or not (self._counts.get(name) or name in (b"a", b"p"))
        else:
            is_suspect = name in SPLITTERS and not (name in _CELLS and self._counts[b"table"])
        return is_suspect and _TEXT.match(tag.string, tag.end()) is not None

    def _end_formatting(self) -> bytes:
        self._formatting = 0
        return b"".join(b"</%b>" % name * self._counts.pop(name, 0) for name in sorted(FORMATTING))

    def _admits(self, name: bytes) -> bool:
        if len(self._names) < MAX_NAMES:
            self._names.add(name)
        return name in self._names

    def _trimmed(self, tag: re.Match[bytes]) -> bytes:
        """The tag with no more attributes than are allowed."""
        markup, (start, end) = tag.string, tag.span("attributes")
        if end - start <= 2 * MAX_ATTRIBUTES and len(self._names) < MAX_NAMES:
            self._names.update(ATTRIBUTE.findall(markup, start, end))
            return tag[0]
        attributes = islice(ATTRIBUTE.finditer(markup, start, end), MAX_ATTRIBUTES)
        kept = [attribute[0] for attribute in attributes if self._admits(attribute[1])]
        closing = b"/" if markup.endswith(b"/", start, end) else b""
        return b" ".join([markup[tag.start() : start], *kept, closing]) + markup[end : tag.end()]

    def _fits(self, name: bytes, tag: re.Match[bytes]) -> bool:
        if name in _FOREIGN or self._counts[b"svg"] or self._counts[b"math"]:
            if tag[0].endswith(b"/>"):
                return True
        elif name in _NEVER_NESTED:
            return True
        return self._close(name) if tag["slash"] else self._start(name)

    def _start(self, name: bytes) -> bool:
        if self._open and self._open[-1] in _ITEMS.get(name, ()):
            self._counts[self._open.pop()] -= 1
        is_formatting = name in FORMATTING
        room = MAX_DEPTH - len(self._open)
        if is_formatting:
            room = MAX_FORMATTING - self._formatting if self._copies <= _MAX_COPIES else 0
        # A second <body> would pile its attributes on the first.
        if not room or (name in (b"html", b"body") and self._counts[name]):
            self._dropped[name] += 1
            return False
        self._counts[name] += 1
        if is_formatting:
            self._formatting += 1
        else:
            self._open.append(name)
        return True

    def _close(self, name: bytes) -> bool:
        if self._dropped[name]:
            self._dropped[name] -= 1
            return False
        if not self._counts[name]:
            return True
        if name in FORMATTING:
            self._counts[name] -= 1
            self._formatting -= 1
        # The end of a span closes no box that was left open inside it.
        elif name != b"span" or self._open[-1] == name:
            while (closed := self._open.pop()) != name:
                self._counts[closed] -= 1
            self._counts[name] -= 1
        return True
