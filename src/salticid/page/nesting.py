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
    r"""<!--.*?(?:-->|\Z)
    | <(script|style|textarea)[\s>] [^<]*+ (?:<(?!/\1)[^<]*+)*+
    | <(/?) ([a-z][^\s/>]*+) (?:[^>=]++ | ="[^"]*+" | ='[^']*+' | =)*+ >?""",
    re.IGNORECASE | re.ASCII | re.DOTALL | re.VERBOSE,
)
_FORMATTING_NAMES = "b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u"
_FORMATTING_TAG = re.compile(rf"<(/?)(?:{_FORMATTING_NAMES})[\s/>]", re.IGNORECASE | re.ASCII)
_FORMATTING = frozenset(_FORMATTING_NAMES.split("|"))
# Outside SVG and MathML, these have no content or end where the next of their kind begins.
_NEVER_NESTED = frozenset({
    "a", "area", "base", "br", "col", "colgroup", "embed", "frame", "head", "hr", "img", "input",
    "link", "meta", "option", "p", "param", "source", "tbody", "td", "tfoot", "th", "thead", "tr",
    "track", "wbr",
})  # fmt: skip
_FOREIGN = ("svg", "math")
_ITEMS = {"li": ("li",), "dd": ("dd", "dt"), "dt": ("dd", "dt")}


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
        if name in _FOREIGN or any(map(self._counts.get, _FOREIGN)):
            is_flat = tag[0].endswith("/>")
        else:
            is_flat = name in _NEVER_NESTED
        if not name or is_flat:
            return tag[0]
        if self._close(name) if tag[2] else self._start(name):
            return tag[0]
        return "" if name in _FORMATTING else " "

    def _start(self, name: str) -> bool:
        if self._open and self._open[-1] in _ITEMS.get(name, ()):
            self._counts[self._open.pop()] -= 1
        is_formatting = name in _FORMATTING
        room = _MAX_FORMATTING - self._formatting if is_formatting else MAX_DEPTH - len(self._open)
        # A second <body> would pile its attributes on the first.
        if not room or (name in ("html", "body") and self._counts[name]):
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
