"""A guard for the HTML parser, whose time is quadratic in depth and in a tag's attributes."""

import re
from collections import Counter

MAX_DEPTH = 512
MAX_ATTRIBUTES = 256
# The parser copies unclosed formatting into each later paragraph.
_MAX_FORMATTING = 16
# Below these numbers of tags, copying and nesting cannot keep the parser busy for long.
_FEW_TO_COPY = 1500
_FEW_TO_NEST = 12_000
_SHORT_PAGE = 30_000
_ATTRIBUTE = r"""[\s/]*+[^\s<>/=]++(?:=(?:"[^"]*+"|'[^']*+'|[^\s<>]*+))?+"""
_CROWDED_TAG = re.compile(rf"(<[a-zA-Z](?:{_ATTRIBUTE}){{{MAX_ATTRIBUTES}}}+)[^<>]*+>?", re.ASCII)
_TAG = re.compile(
    r"<(?:(script|style|textarea)\b[^<]*+(?:<(?!/\1)[^<]*+)*+|(/?)([a-z][^\s/<>]*+)[^<>]*+>)",
    re.IGNORECASE | re.ASCII,
)
_FORMATTING_NAMES = "b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u"
_FORMATTING_TAG = re.compile(rf"<(/?)(?:{_FORMATTING_NAMES})[\s/>]", re.IGNORECASE | re.ASCII)
# These have no content, or end where the next of their kind begins.
_NEVER_NESTED_NAMES = (
    "a|area|base|body|br|col|colgroup|dd|dt|embed|frame|head|hr|html|img|input|li|link|meta"
    "|option|p|param|source|tbody|td|tfoot|th|thead|tr|track|wbr"
)
_SHAPE_NAMES = "circle|ellipse|line|path|polygon|polyline|rect|stop|use"
_FORMATTING, _NEVER_NESTED, _SHAPES = (
    frozenset(names.split("|")) for names in (_FORMATTING_NAMES, _NEVER_NESTED_NAMES, _SHAPE_NAMES)
)


def flatten(html: str) -> str:
    """The page without surplus attributes and tags that nest too deep. Text and links stay."""
    if len(html) > _SHORT_PAGE:
        html = _CROWDED_TAG.sub(r"\1>", html)
    tags = html.count("<")
    if tags < _FEW_TO_COPY or (tags < _FEW_TO_NEST and _closes_formatting(html)):
        return html
    return _TAG.sub(_Depth().keep, html)


def _closes_formatting(html: str) -> bool:
    slashes = _FORMATTING_TAG.findall(html)
    return slashes.count("") - slashes.count("/") <= _MAX_FORMATTING


class _Depth:
    def __init__(self) -> None:
        self._open: list[str] = []
        self._counts: Counter[str] = Counter()
        self._dropped: Counter[str] = Counter()
        self._formatting = 0

    def keep(self, tag: re.Match[str]) -> str:
        """The tag, or what takes its place."""
        name = (tag[3] or "").lower()
        if not name or name in _NEVER_NESTED or (name in _SHAPES and tag[0][-2] == "/"):
            return tag[0]
        if self._close(name) if tag[2] else self._start(name):
            return tag[0]
        return "" if name in _FORMATTING else " "

    def _start(self, name: str) -> bool:
        is_formatting = name in _FORMATTING
        if self._formatting >= _MAX_FORMATTING if is_formatting else len(self._open) >= MAX_DEPTH:
            self._dropped[name] += 1
            return False
        self._counts[name] += 1
        if is_formatting:
            self._formatting += 1
        else:
            self._open.append(name)
        return True

    def _close(self, name: str) -> bool:
        if self._dropped[name]:
            self._dropped[name] -= 1
            return False
        if not self._counts[name]:
            return True
        if name in _FORMATTING:
            self._counts[name] -= 1
            self._formatting -= 1
        # The end of a span closes no box that was left open inside it.
        elif name != "span" or self._open[-1] == name:
            while (closed := self._open.pop()) != name:
                self._counts[closed] -= 1
            self._counts[name] -= 1
        return True
