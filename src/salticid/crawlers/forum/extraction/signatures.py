"""Signatures that no markup sets apart: lines that end several posts of one author."""

import re
from zlib import crc32

from salticid.crawlers.forum.extraction.render import Line

_MOST_LINES = 5
_SHORTEST = 24
"""A shorter ending, such as "Thanks!", repeats without being a signature."""
_RULE = re.compile(r"_{6,}|-- ?|-{8,}")


def ending_of(author: str, lines: list[Line]) -> list[int]:
    """Hashes of a whole post and then of its last lines, from the end. The first line is spared."""
    whole = "\n".join(line.text for line in lines)
    texts = [whole, *(line.text for line in lines[:0:-1][:_MOST_LINES])]
    return [crc32(f"{author}\n{text}".encode(errors="replace")) for text in texts]


def shared_lines(ending: list[int], other: list[int]) -> list[int]:
    """The hashes of the lines that end two different posts."""
    shared: list[int] = []
    if ending[:1] != other[:1]:
        for line, other_line in zip(ending[1:], other[1:], strict=False):
            if line != other_line:
                break
            shared.append(line)
    return shared


def signature_start(lines: list[Line], ending: list[int], signatures: set[int]) -> int:
    """The number of the line at which the signature starts; `len(lines)` if there is none."""
    start = len(lines)
    for line in ending[1:]:
        if line not in signatures:
            break
        start -= 1
    if sum(len(line.text) for line in lines[start:]) < _SHORTEST:
        start = len(lines)
    for number in range(max(1, len(lines) - _MOST_LINES - 1), min(start, len(lines) - 1)):
        if _RULE.fullmatch(lines[number].text) and (
            number == start - 1 or "_" in lines[number].text
        ):
            return number
    return start
