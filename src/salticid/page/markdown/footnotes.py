"""Footnotes: short marks that link down the page, and the boxes that they link to."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from salticid.page.layout import HEADINGS, InlineSpan, Layout

_MARK = re.compile(r"\s*\[\s*(\w[\w .-]{0,15}?)\s*\]\s*")
# What a note opens or ends with: its own mark, or an arrow back to the text.
_BACKLINK = re.compile(r"\W*\w{0,3}\W*")
_MAX_MARK_PIECES = 6
_MAX_NOTE_BLOCKS = 12


class Footnotes:
    """The notes whose marks and text are both kept."""

    def __init__(self, layout: Layout, kept: Sequence[bool]) -> None:
        self._layout = layout
        self.labels: dict[int, str] = {}
        """By the number of the note's box."""
        self.rewritten: dict[int, str] = {}
        """Markdown for the pieces of the marks. Those of the links back become empty."""
        self._ends = ends = [block.end for block in layout.blocks]
        links = list(self._links_within_page(kept))
        taken: set[str] = set()
        for link, name in links:
            mark = self._mark(link)
            note = self._note_named(name, bisect_right(ends, link.start)) if mark else None
            if mark and note and kept[layout.boxes[note].end - 1]:
                label = re.sub(r"\W+", "-", mark)
                label = self.labels.setdefault(note, f"{label}-{note}" if label in taken else label)
                taken.add(label)
                self._rewrite(link.start, link.end, f"[^{label}]")
        self._drop_own_marks([link for link, _ in links])

    def _links_within_page(self, kept: Sequence[bool]) -> Iterator[tuple[InlineSpan, str]]:
        for span in self._layout.spans:
            if span.tag == "a" and 0 < span.end - span.start <= _MAX_MARK_PIECES:
                at = bisect_right(self._ends, span.start)
                page, _, name = span.node.attrs.sget("href").partition("#")
                if name and not page and at < len(kept) and kept[at]:
                    yield span, unquote(name)

    def _mark(self, link: InlineSpan) -> str | None:
        found = _MARK.fullmatch(self._text(link.start, link.end))
        return found[1] if found else None

    def _note_named(self, name: str, marked_block: int) -> int | None:
        layout = self._layout
        if name not in layout.named:
            return None
        number = layout.box_around(layout.named[name])
        if layout.boxes[number].tag == "dt":  # the mark alone; its text is in the <dd>
            number += 1
            if number == len(layout.boxes) or layout.boxes[number].tag != "dd":
                return None
        box = layout.boxes[number]
        if not marked_block < box.start < box.end <= box.start + _MAX_NOTE_BLOCKS:
            return None
        return None if layout.boxes[layout.blocks[box.start].box].tag in HEADINGS else number

    def _drop_own_marks(self, links: list[InlineSpan]) -> None:
        blocks, boxes = self._layout.blocks, self._layout.boxes
        in_notes: set[int] = set()
        for note, label in self.labels.items():
            box = boxes[note]
            first = box.start - 1 if box.tag == "dd" else box.start
            in_notes.update(range(first, box.end))
            if blocks[first].text.strip("[]. ") == label and box.end - first > 1:
                self._rewrite(blocks[first].start, blocks[first].end, "")
        for link in links:
            is_in_note = bisect_right(self._ends, link.start) in in_notes
            is_back = is_in_note and _BACKLINK.fullmatch(self._text(link.start, link.end))
            if is_back and link.start not in self.rewritten:
                self._rewrite(link.start, link.end, "")

    def _text(self, start: int, end: int) -> str:
        return "".join(self._layout.pieces[start:end])

    def _rewrite(self, start: int, end: int, markdown: str) -> None:
        self.rewritten |= dict.fromkeys(range(start, end), "") | {start: markdown}
