"""Cut a page's Markdown into chunks: at each heading, and within a section that is too long.

Filling each chunk in turn would let one new sentence move every later cut. So a long section is
cut where the next words have the lowest hash, which an edit elsewhere does not change.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from salticid.page.markdown import Part, joined

_BEFORE_TERM, _BETWEEN_PARTS, _AFTER_INTRODUCTION, _WITHIN_PART, _AFTER_HEADING = range(5)
_OPENING = 40
_LEAST_SHARE = 0.25  # of the size, on each side of a cut
# A link, code or a formula is matched only so that no cut falls inside it.
_UNBROKEN = r"\\.|`[^`\n]{1,300}`|\$[^$\n]{1,300}\$|!?\[[^\[\]\n]{0,300}\]\([^()\s]*\)"
_BREAKS = [
    re.compile(rf"{_UNBROKEN}|(?P<gap>{gap})")
    for gap in (r"(?<=[.!?؟।]) |(?<=[。！？])(?=\S)|\n", " ", r"(?<=\w)(?=\w)")
]


class Chunk(NamedTuple):
    """A section, or a piece of one."""

    name: tuple[str | int, ...]
    """Tells it from the page's other chunks, and does not depend on its position."""
    headings: list[str]
    anchor: str | None
    text: str


class _Piece(NamedTuple):
    """A part, or a sentence or a row of a long one. `header` opens a chunk that it begins."""

    part: Part
    header: str = ""
    is_within_part: bool = False

    @property
    def opening(self) -> str:
        return self.part.text.lstrip(" >0123456789.")[:_OPENING]  # a list may be renumbered


def chunks_of(parts: Sequence[Part], size: int) -> Iterator[Chunk]:
    """Only a code block or a table row takes a chunk past `size` characters."""
    seen: Counter[tuple[str | int, ...]] = Counter()
    for path, section in _sections(parts):
        headings = [heading.title for heading in path]
        anchor = next((heading.anchor for heading in reversed(path) if heading.anchor), None)
        name: tuple[str | int, ...] = (anchor,) if anchor and path[-1].anchor else ("", *headings)
        seen[name] += 1
        name += (seen[name],)
        pieces = [piece for part in section for piece in _pieces(part, size)]
        for number, run in enumerate(_runs(pieces, size)):
            own = (*name, run[0].opening if number else "")
            seen[own] += 1
            yield Chunk((*own, seen[own]), headings, anchor, _text_of(run))


def _sections(parts: Sequence[Part]) -> Iterator[tuple[list[Part], list[Part]]]:
    """The headings over each section, and its parts. A bare heading joins its first subsection."""
    path: list[Part] = []
    section: list[Part] = []
    for part in parts:
        if part.kind == "heading":
            if section and not 0 < section[-1].level < part.level:
                yield path, section
                section = []
            path = [*(heading for heading in path if heading.level < part.level), part]
        section.append(part)
    if section:
        yield path, section


def _pieces(part: Part, size: int) -> Iterator[_Piece]:
    if len(part.text) <= size or part.kind in ("code", "heading"):
        yield _Piece(part)
    elif part.kind == "table":
        lines = part.text.split("\n")
        header = "\n".join(lines[:2]) + "\n"
        yield _Piece(part._replace(text="\n".join(lines[:3])))
        yield from (_Piece(Part(row, "table", "\n"), header, True) for row in lines[3:])
    else:
        for number, each in enumerate(_split(part, size, _BREAKS)):
            yield _Piece(each, is_within_part=number > 0)


def _split(part: Part, size: int, breaks: list[re.Pattern[str]]) -> Iterator[Part]:
    """Into sentences; one that is too long into words; and such a word into letters."""
    if len(part.text) <= size or not breaks:
        yield part
        return
    start, gap = 0, part.gap
    for found in breaks[0].finditer(part.text):
        if found["gap"] is not None and part.text[start : found.start()].strip(" >"):
            yield from _split(Part(part.text[start : found.start()], gap=gap), size, breaks[1:])
            start, gap = found.end(), found["gap"]
    yield from _split(Part(part.text[start:], gap=gap), size, breaks[1:])


def _runs(pieces: list[_Piece], size: int) -> Iterator[list[_Piece]]:
    ends = [0, *accumulate(len(each.part.gap) + len(each.part.text) for each in pieces)]
    ranks = [(0, 0), *(_rank(*pair) for pair in pairwise(pieces))]
    least = size * _LEAST_SHARE
    waiting = [(0, len(pieces))]
    while waiting:
        start, end = waiting.pop()
        first = pieces[start]
        length = ends[end] - ends[start] - len(first.part.gap) + len(first.header)
        is_overlong = len(pieces[end - 1].part.text) > size
        only_headings = all(pieces[at].part.level for at in range(start, end - 1))
        if length <= size or end - start == 1 or (is_overlong and only_headings):
            yield pieces[start:end]
            continue
        margin = max(least, length / 16)  # equal ranks would make the work quadratic
        low, high = ends[start] + margin, ends[end] - margin
        cut = min(range(start + 1, end), key=lambda at: (not low <= ends[at] <= high, ranks[at]))
        waiting += [(cut, end), (start, cut)]


def _rank(before: _Piece, after: _Piece) -> tuple[int, int]:
    """Of a cut between the two. The lowest is made first."""
    if after.is_within_part:
        harm = _WITHIN_PART
    elif before.part.kind in ("heading", "term"):
        harm = _AFTER_HEADING
    elif before.part.text.endswith((":", "：")):
        harm = _AFTER_INTRODUCTION
    else:
        harm = _BEFORE_TERM if after.part.kind == "term" else _BETWEEN_PARTS
    return harm, xxh3_64_intdigest(after.opening.encode(errors="replace"))


def _text_of(run: list[_Piece]) -> str:
    """Cut out of a list, indented text would read as code, so it loses that indent."""
    lines = (run[0].header + joined(piece.part for piece in run)).removesuffix("\\").split("\n")
    indent = len(lines[0])
    for number, line in enumerate(lines):
        if line.strip():
            indent = min(indent, len(line) - len(line.lstrip(" ")))
        lines[number] = line[indent:]
    return "\n".join(lines)
