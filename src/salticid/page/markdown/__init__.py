"""A page's main content as CommonMark, with GitHub's tables, footnotes and formulas."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count
from typing import Literal, NamedTuple

from salticid.page.document import Document
from salticid.page.layout import Block, LayoutBox, squeeze
from salticid.page.markdown.footnotes import Footnotes
from salticid.page.markdown.images import Images
from salticid.page.markdown.inline import InlineWriter, code_span, escape, fence_for, paragraph
from salticid.page.outline import SectionStart, heading_text, section_starts
from salticid.page.tables import Row, Table, tables_in

__all__ = ["MarkdownWriter", "Part", "escape", "joined", "paragraph"]

_MAX_NESTING = 10
_WRAPPERS_SEARCHED = 3
_CODE_LANGUAGE = re.compile(
    r"(?<!\S)(?:lang(?:uage)?-|highlight-(?:source-)?|src-|brush: ?|sourceCode (?!sourceCode))"
    r"([\w+#-]{1,20})"
)
_NO_LANGUAGE = frozenset({"default", "none", "plain", "plaintext", "text"})
_PLAIN_ANCHOR = re.compile(r"[\w.:-]+")


class Part(NamedTuple):
    """A heading, a paragraph, a code block or a table, with the markers of the lists around it."""

    text: str
    kind: Literal["heading", "term", "prose", "code", "table"] = "prose"
    gap: str = "\n\n"
    """What stands between it and the part before."""
    level: int = 0
    """This and the next two are a heading's."""
    title: str = ""
    anchor: str | None = None


def joined(parts: Iterable[Part]) -> str:
    return "".join([piece for part in parts for piece in (part.gap, part.text)][1:])


class MarkdownWriter:
    """Writes the `kept` blocks as headings, paragraphs, lists, quotes, code blocks and tables."""

    def __init__(self, document: Document, kept: Sequence[bool]) -> None:
        self._layout = layout = document.layout
        self._blocks, self._boxes = layout.blocks, layout.boxes
        self._kept = kept
        self._notes = Footnotes(layout, kept)
        self._images = Images(document, kept)
        self._inline = InlineWriter(document, self._notes.rewritten, self._images.in_line)
        # For each box: the list items, quotes and footnotes around it.
        self._containers: list[tuple[int, ...]] = [()]
        for index, box in enumerate(self._boxes[1:], 1):
            around = self._containers[box.parent]
            if index in self._notes.labels:
                around = (index,)
            elif box.tag in ("li", "blockquote") and len(around) < _MAX_NESTING:
                around = (*around, index)
            self._containers.append(around)
        self._indents: dict[int, str] = {}
        self._last_numbers: dict[int, int] = {}

    def write(self) -> str:
        return joined(self.parts())

    def parts(self) -> list[Part]:
        parts = []
        previous: tuple[int, ...] = ()
        for box, part in self._bare_parts():
            containers, gap = self._containers[box], "\n"
            if not self._is_next_item(previous, containers):
                shared = [container for container in containers if container in previous]
                gap += "".join(map(self._prefix, shared)).rstrip() + "\n"
            lines = (
                "".join(map(self._prefix, containers)) + line for line in part.text.split("\n")
            )
            parts.append(part._replace(text="\n".join(lines), gap=gap))
            previous = containers
        return parts

    def _bare_parts(self) -> Iterator[tuple[int, Part]]:
        """Each part without its markers, and its box."""
        tables = {
            self._first_kept(table): table
            for table in tables_in(self._layout, self._kept)
            if table.holds_data
        }
        headings = {start.start: start for start in section_starts(self._layout, self._kept)}
        written_to = 0
        for index, block in compress(enumerate(self._blocks), self._kept):
            if index < written_to:
                continue
            box, written_to = block.box, index + 1
            if table := tables.get(index):
                box, written_to = table.box, table.rows[-1].box.end
                part = Part(self._table(table), "table")
            else:
                yield from ((at, Part(image)) for at, image in self._images.before(index))
                if heading := headings.get(index):
                    part, written_to = self._heading(heading), heading.end
                else:
                    part = self._block(block)
            if part.text:
                yield box, part
            if not table:
                yield from ((at, Part(image)) for at, image in self._images.after(written_to - 1))

    def _first_kept(self, table: Table) -> int:
        """A caption is not among the rows, and is written as a paragraph."""
        start, end = table.rows[0].box.start, table.rows[-1].box.end
        return next(compress(count(start), self._kept[start:end]), -1)

    def _is_next_item(self, previous: tuple[int, ...], containers: tuple[int, ...]) -> bool:
        if not previous or not containers or containers[-1] in self._indents:
            return False
        return self._boxes[previous[-1]].tag == self._boxes[containers[-1]].tag == "li"

    def _prefix(self, container: int) -> str:
        """A quote's sign; or an item's or note's marker on its first line, and then its indent."""
        if container in self._indents:
            return self._indents[container]
        if label := self._notes.labels.get(container):
            self._indents[container] = "    "
            return f"[^{label}]: "
        box = self._boxes[container]
        if box.tag == "blockquote":
            return "> "
        marker = f"{self._number(box)}. " if self._boxes[box.parent].tag == "ol" else "- "
        self._indents[container] = " " * len(marker)
        return marker

    def _number(self, item: LayoutBox) -> int:
        last = self._last_numbers.get(item.parent)
        start = self._boxes[item.parent].attributes.get("start") if last is None else None
        stated = (item.attributes.get("value") or start or "").strip()[:9]
        number = int(stated) if stated.isdecimal() else (last or 0) + 1
        self._last_numbers[item.parent] = number
        return number

    def _heading(self, heading: SectionStart) -> Part:
        text = squeeze(" ".join(map(self._inline.write, self._kept_in(heading.start, heading.end))))
        if text.endswith("#"):
            text = f"{text[:-1]}\\#"
        if heading.anchor and _PLAIN_ANCHOR.fullmatch(heading.anchor):
            text += f" {{#{heading.anchor}}}"
        title = heading_text(self._layout, heading)
        text = f"{'#' * heading.level} {text}"
        return Part(text, "heading", level=heading.level, title=title, anchor=heading.anchor)

    def _block(self, block: Block) -> Part:
        box = self._boxes[block.box]
        if box.preformatted:
            fence = fence_for(block.text, 3)
            code = "\n".join(block.text.splitlines())
            return Part(f"{fence}{self._code_language(box)}\n{code}\n{fence}", "code")
        return Part(paragraph(self._inline.write(block)), "term" if box.tag == "dt" else "prose")

    def _code_language(self, box: LayoutBox) -> str:
        """Highlighters name it on the <code>, on the <pre>, or on a wrapper."""
        code = box.node.css_first("code")
        named = [code.attributes] if code else []
        wrapper = box
        while (wrapper.start, wrapper.end) == (box.start, box.end):
            named.append(wrapper.attributes)
            wrapper = self._boxes[wrapper.parent]
            if len(named) > _WRAPPERS_SEARCHED:
                break
        for get in (attributes.get for attributes in named):
            stated = get("data-lang") or get("data-language") or ""
            if name := _CODE_LANGUAGE.search(f"lang-{stated} {get('class') or ''}"):
                return "" if name[1] in _NO_LANGUAGE else name[1]
        return ""

    def _table(self, table: Table) -> str:
        rows = [row for row in map(self._row, table.rows) if any(row)]
        width = max(map(len, rows), default=0)
        rows.insert(1, ["---"] * width)
        return "\n".join(f"| {' | '.join(row + [''] * (width - len(row)))} |" for row in rows)

    def _row(self, row: Row) -> list[str]:
        """A cell that spans rows is repeated in each, so that every row can be read alone."""
        return [self._cell(cell).replace("|", "\\|") if cell else "" for cell in row.places]

    def _cell(self, cell: LayoutBox) -> str:
        texts = [
            code_span(block.text)
            if self._boxes[block.box].preformatted
            else self._inline.write(block)
            for block in self._kept_in(cell.start, cell.end)
        ]
        lines = "\n".join([*self._images.in_cell(cell), *texts]).split("\n")
        return "<br>".join(filter(None, map(squeeze, lines)))

    def _kept_in(self, start: int, end: int) -> Iterator[Block]:
        return compress(self._blocks[start:end], self._kept[start:end])
