"""The Markdown of one block: its links, emphasis, code and formulas, with all else escaped."""

import re
from collections.abc import Mapping
from itertools import groupby
from urllib.parse import quote

from salticid.core.url import resolve
from salticid.page.document import Document
from salticid.page.layout import LINE_BREAK, Block, InlineSpan, join_lines

_SPECIAL = re.compile(r"[\\`*\[\]<>~]|&(?=#?\w{1,32};)|(?<![^\W_])_|_(?![^\W_])")
_OPENS_BLOCK = re.compile(r"^( *+)(?:(\d{1,9})(?=[.)](?:\s|$))|(?=[-+=#:|]))", re.MULTILINE)
_BACKTICKS = re.compile(r"`+")
_BLANK = " \t\n\r\f\xa0" + LINE_BREAK
_LINK, _CODE = 0, 4
_LEVELS = {
    "a": _LINK,
    **dict.fromkeys(("b", "strong"), 1),
    **dict.fromkeys(("em", "i"), 2),
    **dict.fromkeys(("del", "s", "strike"), 3),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), _CODE),
}
_SIGNS = {1: "**", 2: "*", 3: "~~", _CODE: "`"}
# TeX ignores these spaces. Without them, a reader that knows no formulas would see a tag or a link.
_MARKUP_IN_TEX = re.compile(r"<(?=\S)|\](?=[(\[:])")


class InlineWriter:
    """`rewritten` has Markdown to stand for some pieces, and `images` to stand after some."""

    def __init__(
        self, document: Document, rewritten: Mapping[int, str], images: Mapping[int, str]
    ) -> None:
        self._document = document
        self._pieces = document.layout.pieces
        self._rewritten = dict(rewritten)
        self._images = images
        # For each level of markup, from links down to code: what each piece is wrapped in.
        self._styles = [[""] * len(self._pieces) for _ in range(_CODE + 1)]
        for span in document.layout.spans:
            if span.tag == "math":
                self._rewritten[span.start] = self._formula(span)
            elif span.start < span.end and (level := _LEVELS.get(span.tag)) is not None:
                styles = self._styles[level]
                if not styles[span.start]:
                    style = self._destination(span) if level == _LINK else _SIGNS[level]
                    styles[span.start : span.end] = [style] * (span.end - span.start)
        for index in rewritten:
            self._styles[_LINK][index] = self._styles[_CODE][index] = ""

    def write(self, block: Block) -> str:
        return join_lines(self._write(list(range(block.start, block.end)), _LINK))

    def _formula(self, span: InlineSpan) -> str:
        tex, is_display = self._document.layout.formulas[span.node.mem_id]
        sign = "$$" if is_display else "$"
        return sign + _MARKUP_IN_TEX.sub(r"\g<0> ", tex.replace("`", "'")) + sign

    def _destination(self, span: InlineSpan) -> str:
        reference = span.node.attrs.sget("href")
        url = self._document.target(reference)
        if url is None:
            return ""
        _, sign, fragment = (resolve(self._document.base_url, reference) or "").partition("#")
        return destination(url + sign + fragment)

    def _write(self, indexes: list[int], level: int) -> str:
        parts: list[str] = []
        for style, group in groupby(indexes, self._styles[level].__getitem__):
            if level < _CODE:
                text = self._write(list(group), level + 1)
            elif style:
                text = "".join(self._pieces[index] for index in group)
            else:
                text = self._escaped(list(group))
            if style and level == _LINK and parts and parts[-1].endswith("!"):
                parts[-1] = parts[-1][:-1] + "\\!"  # or the link would become an image
            parts.append(_wrap(text, style, level) if style else text)
        return "".join(parts)

    def _escaped(self, indexes: list[int]) -> str:
        """Pieces are escaped together, since an entity or an underscore may straddle two."""
        written, pending = "", ""
        for index in indexes:
            if index not in self._rewritten:
                pending += self._pieces[index]
            if index in self._rewritten or index in self._images:
                markup = self._rewritten.get(index, "") + self._images.get(index, "")
                written, pending = written + escape(pending) + markup, ""
        return written + escape(pending)


def _wrap(text: str, style: str, level: int) -> str:
    core = text.strip(_BLANK)
    if not core.strip():
        return text
    before, _, after = text.partition(core)
    if level == _LINK:
        core = f"[{core}]({style})"
    elif level == _CODE:
        core = code_span(core.replace(LINE_BREAK, " "))
    else:
        core = f"{style}{core}{style}"
    return f"{before}{core}{after}"


def code_span(code: str) -> str:
    fence, padding = fence_for(code, 1), " " if "`" in code else ""
    return f"{fence}{padding}{code}{padding}{fence}"


def fence_for(code: str, shortest: int) -> str:
    """More backticks than the code has in a row."""
    longest = max(map(len, _BACKTICKS.findall(code)), default=0)
    return "`" * max(shortest, longest + 1)


def destination(url: str) -> str:
    return quote(url, safe="%/:?#[]@!$&'*+,;=")


def escape(text: str) -> str:
    """Escape the characters that Markdown would read as markup."""
    return _SPECIAL.sub(r"\\\g<0>", text)


def paragraph(inline: str) -> str:
    """Keep the line breaks, and stop a line from being read as a list, heading or rule."""
    return _OPENS_BLOCK.sub(r"\2\\", inline).replace("\n", "\\\n")
