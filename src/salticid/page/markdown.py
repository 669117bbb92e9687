"""A page's main content as CommonMark, with GitHub's tables."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import compress, groupby
from urllib.parse import quote

from salticid.core.url import resolve
from salticid.page.document import Document
from salticid.page.layout import (
    HEADINGS,
    LINE_BREAK,
    Block,
    InlineSpan,
    LayoutBox,
    join_lines,
    squeeze,
)

_SPECIAL = re.compile(r"[\\`*\[\]<>~]|&(?=#?\w{1,32};)|(?<![^\W_])_|_(?![^\W_])")
_OPENS_BLOCK = re.compile(r"^( *+)(?:(\d{1,9})(?=[.)](?:\s|$))|(?=[-+=#:|]))", re.MULTILINE)
_BACKTICKS = re.compile(r"`+")
_BLANK = " \t\n\r\f\xa0" + LINE_BREAK
_LINK, _CODE = 0, 4
_LEVELS = {"a": _LINK, "b": 1, "strong": 1, "em": 2, "i": 2, "del": 3, "s": 3, "strike": 3}
_SIGNS = {1: "**", 2: "*", 3: "~~"}
_MAX_NESTING = 10
_MAX_CELL_BLOCKS = 3
_MAX_COLUMNS = 64
_CODE_LANGUAGE = re.compile(r"\blang(?:uage)?-([\w+#-]{1,20})")


class MarkdownWriter:
    """Writes the `kept` blocks as headings, paragraphs, lists, quotes, code blocks and tables."""

    def __init__(self, document: Document, kept: Sequence[bool]) -> None:
        self._blocks, self._boxes = document.layout.blocks, document.layout.boxes
        self._kept = kept
        self._inline = _InlineWriter(document)
        self._children: dict[int, list[int]] = defaultdict(list)
        # For each box: the list items and quotes around it, and the heading that it is in.
        self._containers: list[tuple[int, ...]] = [()]
        self._levels = [0]
        for index, box in enumerate(self._boxes[1:], 1):
            self._children[box.parent].append(index)
            around = self._containers[box.parent]
            contains = box.tag in ("li", "blockquote") and len(around) < _MAX_NESTING
            self._containers.append((*around, index) if contains else around)
            level = int(box.tag[1]) if box.tag in HEADINGS else self._levels[box.parent]
            self._levels.append(level)
        self._markers: dict[int, str] = {}
        self._last_numbers: dict[int, int] = {}

    def write(self) -> str:
        tables = self._tables()
        lines: list[str] = []
        previous: tuple[int, ...] = ()
        written_to = 0
        for index, block in compress(enumerate(self._blocks), self._kept):
            if index < written_to:
                continue
            if index in tables:
                box, rows = tables[index]
                text, written_to = self._table(rows), self._boxes[box].end
            else:
                box, text = block.box, self._block(block)
            containers = self._containers[box]
            if lines and not self._is_next_item(previous, containers):
                shared = [container for container in containers if container in previous]
                lines.append("".join(map(self._prefix, shared)).rstrip())
            lines += ["".join(map(self._prefix, containers)) + line for line in text.split("\n")]
            previous = containers
        return "\n".join(lines)

    def _is_next_item(self, previous: tuple[int, ...], containers: tuple[int, ...]) -> bool:
        if not previous or not containers or containers[-1] in self._markers:
            return False
        return self._boxes[previous[-1]].tag == self._boxes[containers[-1]].tag == "li"

    def _prefix(self, container: int) -> str:
        """A quote's sign, an item's marker on its first line, or its indent on later ones."""
        box = self._boxes[container]
        if box.tag == "blockquote":
            return "> "
        if container in self._markers:
            return " " * len(self._markers[container])
        marker = "- "
        if self._boxes[box.parent].tag == "ol":
            number = self._last_numbers[box.parent] = self._last_numbers.get(box.parent, 0) + 1
            marker = f"{number}. "
        self._markers[container] = marker
        return marker

    def _block(self, block: Block) -> str:
        box = self._boxes[block.box]
        if box.preformatted:
            fence = "`" * max(3, _longest_backticks(block.text) + 1)
            code = "\n".join(block.text.splitlines())
            return f"{fence}{_code_language(box)}\n{code}\n{fence}"
        text = self._inline.write(block)
        if level := self._levels[block.box]:
            text = squeeze(text)
            return f"{'#' * level} " + (f"{text[:-1]}\\#" if text.endswith("#") else text)
        return paragraph(text)

    def _tables(self) -> dict[int, tuple[int, list[list[LayoutBox]]]]:
        """Each table of data, by its first kept block. Layout tables are left out."""
        tables: dict[int, tuple[int, list[list[LayoutBox]]]] = {}
        for index, box in enumerate(self._boxes):
            if box.tag != "table":
                continue
            rows = [
                [self._boxes[cell] for cell in self._children[row]]
                for section in self._children[index]
                for row in self._children[section]
                if self._boxes[row].tag == "tr" and self._children[row]
            ]
            if self._holds_data(rows):
                kept = (at for at in range(rows[0][0].start, box.end) if self._kept[at])
                tables.setdefault(next(kept, -1), (index, rows))
        return tables

    def _holds_data(self, rows: list[list[LayoutBox]]) -> bool:
        cells = [cell for row in rows for cell in row]
        return (
            len(rows) > 1
            and 1 < max(map(len, rows)) <= _MAX_COLUMNS
            and all(cell.end - cell.start <= _MAX_CELL_BLOCKS for cell in cells)
        )

    def _table(self, rows: list[list[LayoutBox]]) -> str:
        texts = [row for row in map(self._row, rows) if any(row)]
        width = max(map(len, texts), default=0)
        texts.insert(1, ["---"] * width)
        return "\n".join(f"| {' | '.join(row + [''] * (width - len(row)))} |" for row in texts)

    def _row(self, cells: list[LayoutBox]) -> list[str]:
        texts = []
        for cell in cells:
            inside = slice(cell.start, cell.end)
            blocks = compress(self._blocks[inside], self._kept[inside])
            text = squeeze(" ".join(map(self._inline.write, blocks)))
            texts.append(text.replace("|", "\\|"))
            span = cell.node.attrs.sget("colspan")[:2]
            if span.isdecimal():
                texts += [""] * min(int(span) - 1, _MAX_COLUMNS - len(texts))
        return texts


def _code_language(box: LayoutBox) -> str:
    elements = (node for node in (box.node, box.node.first_child) if node and node.is_element_node)
    name = _CODE_LANGUAGE.search(" ".join(node.attrs.sget("class") for node in elements))
    return name[1] if name else ""


class _InlineWriter:
    """Writes the text of one block, with its links, emphasis and code."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._pieces = document.layout.pieces
        # For each level of markup, from links down to code: what each piece is wrapped in.
        self._styles = [[""] * len(self._pieces) for _ in range(_CODE + 1)]
        for span in document.layout.spans:
            level = _LEVELS.get(span.tag, _CODE)
            styles = self._styles[level]
            if span.start < span.end and not styles[span.start]:
                style = self._destination(span) if level == _LINK else _SIGNS.get(level, "`")
                styles[span.start : span.end] = [style] * (span.end - span.start)

    def write(self, block: Block) -> str:
        return join_lines(self._write(list(range(block.start, block.end)), _LINK))

    def _destination(self, span: InlineSpan) -> str:
        reference = span.node.attrs.sget("href")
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
        fence = "`" * (_longest_backticks(core) + 1)
        padding = " " if "`" in core else ""
        core = f"{fence}{padding}{core.replace(LINE_BREAK, ' ')}{padding}{fence}"
    else:
        core = f"{style}{core}{style}"
    return f"{before}{core}{after}"


def escape(text: str) -> str:
    """Escape the characters that Markdown would read as markup."""
    return _SPECIAL.sub(r"\\\g<0>", text)


def paragraph(inline: str) -> str:
    """Keep the line breaks, and stop a line from being read as a list, heading or rule."""
    return _OPENS_BLOCK.sub(r"\2\\", inline).replace("\n", "\\\n")


def _longest_backticks(text: str) -> int:
    return max(map(len, _BACKTICKS.findall(text)), default=0)
