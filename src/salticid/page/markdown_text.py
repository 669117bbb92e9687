"""The inline part of Markdown: links, emphasis, code, and text that stays text."""

import re
from itertools import groupby
from urllib.parse import quote

from salticid.core.url import resolve
from salticid.page.document import Document
from salticid.page.layout import LINE_BREAK, Block, Mark, join_lines

_SPECIAL = re.compile(r"[\\`*\[\]<>~]|&(?=#?\w{1,32};)|(?<![^\W_])_|_(?![^\W_])")
_OPENS_BLOCK = re.compile(r"^( *+)(?:(\d{1,9})(?=[.)](?:\s|$))|(?=[-+=#:|]))", re.MULTILINE)
_BACKTICKS = re.compile(r"`+")
_BLANK = " \t\n\r\f\xa0" + LINE_BREAK
_LINK, _CODE = 0, 4
_LEVELS = {"a": _LINK, "b": 1, "strong": 1, "em": 2, "i": 2, "del": 3, "s": 3, "strike": 3}
_SIGNS = {1: "**", 2: "*", 3: "~~"}


def escape(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def paragraph(inline: str) -> str:
    """Keeps the line breaks, and stops a line from being read as a list, heading or rule."""
    return _OPENS_BLOCK.sub(r"\2\\", inline).replace("\n", "\\\n")


def longest_backticks(text: str) -> int:
    return max(map(len, _BACKTICKS.findall(text)), default=0)


class InlineWriter:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._pieces = document.layout.pieces
        # For each level of markup, from links down to code: what each piece is wrapped in.
        self._styles = [[""] * len(self._pieces) for _ in range(_CODE + 1)]
        for mark in document.layout.marks:
            level = _LEVELS.get(mark.tag, _CODE)
            styles = self._styles[level]
            if mark.start < mark.end and not styles[mark.start]:
                style = self._destination(mark) if level == _LINK else _SIGNS.get(level, "`")
                styles[mark.start : mark.end] = [style] * (mark.end - mark.start)

    def write(self, block: Block) -> str:
        return join_lines(self._write(list(range(block.start, block.end)), _LINK))

    def _destination(self, mark: Mark) -> str:
        reference = mark.node.attrs.sget("href")
        url = self._document.target(reference)
        if url is None:
            return ""
        _, sign, fragment = (resolve(self._document.base_url, reference) or "").partition("#")
        return quote(url + sign + fragment, safe="%/:?#[]@!$&'*+,;=")

    def _write(self, indexes: list[int], level: int) -> str:
        parts: list[str] = []
        for style, group in groupby(indexes, self._styles[level].__getitem__):
            if level == _CODE:
                text = "".join(self._pieces[index] for index in group)
                text = text if style else escape(text)
            else:
                text = self._write(list(group), level + 1)
            if style and level == _LINK and parts and parts[-1].endswith("!"):
                parts[-1] = parts[-1][:-1] + "\\!"  # or the link would become an image
            parts.append(_wrap(text, style, level) if style else text)
        return "".join(parts)


def _wrap(text: str, style: str, level: int) -> str:
    core = text.strip(_BLANK)
    if not core.strip():
        return text
    before, _, after = text.partition(core)
    if level == _LINK:
        core = f"[{core}]({style})"
    elif level == _CODE:
        fence = "`" * (longest_backticks(core) + 1)
        padding = " " if "`" in core else ""
        core = f"{fence}{padding}{core.replace(LINE_BREAK, ' ')}{padding}{fence}"
    else:
        core = f"{style}{core}{style}"
    return f"{before}{core}{after}"
