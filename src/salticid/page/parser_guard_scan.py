"""A fast scan for markup that could stall the HTML parser, so most pages skip `parser_guard`.

It is a module of its own because it loads NumPy, which small pages do not need.
"""

import re
from collections.abc import Iterable
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from salticid.page.parser_guard import (
    ATTRIBUTE,
    FEW_TAGS,
    FORMATTING,
    MAX_ATTRIBUTES,
    MAX_NAMES,
    SPLITTERS,
    TAG,
)

Octets = NDArray[np.uint8]
Offsets = NDArray[np.intp]

# Below these numbers the parser is not busy for long, whatever the scan has missed.
_MOST_TAGS = 24_000
_MOST_UNCLOSED = 3000
_MOST_COPIED_BYTES = 200_000_000
_MOST_UNCLOSED_FORMATTING = 100
_MOST_COPIES = 1_000_000
_LONG_TAG = 4096
_LONG_PAGE = 250_000
_SAMPLED_TAGS = 64
_MOST_SAMPLED_NAMES = 150
_CLOSED_AT_ONCE = re.compile(rb"""<([a-z]++)(?:\s(?:[^<>"']++|"[^"<>]*+")*+)?+>[^<]*+</\1>""")
_TABLE = re.compile(rb"<table", re.IGNORECASE)
_STRAY_TEXT = re.compile(rb"<(?:/t[dhr]|tr|tbody)[^<>]*+>\s*+[^<]", re.IGNORECASE)
# Each letter's place in the alphabet, and 0 for any other byte.
_LETTERS = np.array([byte % 32 * bytes([byte]).isalpha() for byte in range(256)])


def may_stall_parser(markup: bytes) -> bool:
    """Whether the page may keep the parser busy. A false alarm costs only time."""
    octets = np.frombuffer(markup, np.uint8)
    signs = (octets[:-4] == ord("<")).nonzero()[0]
    if len(signs) > _MOST_TAGS:
        return True
    if _has_crowded_tag(markup) or (len(markup) > _LONG_PAGE and _has_many_names(markup)):
        return True
    if len(signs) < FEW_TAGS and len(markup) < _LONG_PAGE:
        return False
    following = octets[signs + 1]
    starts, ends = signs[_LETTERS.take(following) > 0], signs[following == ord("/")]
    if len(starts) - len(ends) > _MOST_UNCLOSED:
        return True
    initials = _initials(octets, np.concatenate([starts + 1, ends + 2]))
    leaves_open = _leaves_formatting_open(markup, starts, initials)
    return leaves_open or _has_stray_text(markup, starts, initials)


def _initials(octets: Octets, names: Offsets) -> Offsets:
    """The first three letters of each name, as one number."""
    first, second, third = (_LETTERS.take(octets[shift:].take(names)) for shift in range(3))
    initials: Offsets = (first * 32 + second) * 32 + third * (second > 0)
    return initials


def _kinds(names: frozenset[bytes]) -> Octets:
    """A table from initials to a number for each of the names, and to 0 for other tags."""
    octets = np.frombuffer(b"".join(name.ljust(16) for name in names), np.uint8)
    kinds = np.zeros(32**3, np.uint8)
    kinds[_initials(octets, np.arange(0, len(octets), 16))] = np.arange(len(names)) + 1
    return kinds


_FORMATTING_KINDS, _SPLITTER_KINDS = _kinds(FORMATTING), _kinds(SPLITTERS)


def _has_stray_text(markup: bytes, starts: Offsets, initials: Offsets) -> bool:
    """Whether text often follows a tag that ends nothing, or that is out of its table."""
    most = _MOST_COPIED_BYTES // len(markup)
    if len(initials) - 2 * len(starts) > most:
        return True
    if np.count_nonzero(_SPLITTER_KINDS.take(initials)) <= most:
        return False
    return _TABLE.search(markup) is None or len(_STRAY_TEXT.findall(markup)) > most


def _leaves_formatting_open(markup: bytes, starts: Offsets, initials: Offsets) -> bool:
    """Whether many formatting tags are unclosed. `initials` has start tags, then end tags."""
    kinds = _FORMATTING_KINDS.take(initials)
    started, ended = kinds[: len(starts)], kinds[len(starts) :]
    size = len(FORMATTING) + 1
    surplus = np.bincount(started, minlength=size) - np.bincount(ended, minlength=size)
    if np.maximum(surplus[1:], 0).sum() > _MOST_UNCLOSED_FORMATTING:
        return True
    # An end tag may not count, in a comment for example, so check the worst case too.
    doubtful, tags = starts[started > 0].tolist(), len(initials)
    if len(doubtful) * tags > _MOST_COPIES:
        doubtful = [start for start in doubtful if not _CLOSED_AT_ONCE.match(markup, start)]
    return len(doubtful) * tags > _MOST_COPIES


def _has_crowded_tag(markup: bytes) -> bool:
    """Whether a tag has too many attributes. Skips from one `>` to a later one where it can."""
    position = 0
    while (reach := position + _LONG_TAG) < len(markup):
        stop = markup.rfind(b">", position + _LONG_TAG // 2, reach)
        if stop > 0 and not _may_be_quoted(markup, position, stop):
            position = stop
            continue
        for tag in TAG.finditer(markup, position):
            if _is_crowded(tag):
                # A skip may have landed in a script, which only a reading from the top can tell.
                return any(map(_is_crowded, TAG.finditer(markup)))
            if (position := tag.end()) >= reach:
                break
        else:
            break
    return False


def _is_crowded(tag: re.Match[bytes]) -> bool:
    start, end = tag.span("attributes")
    if end - start < _LONG_TAG // 2:
        return False
    return any(islice(ATTRIBUTE.finditer(tag.string, start, end), MAX_ATTRIBUTES, None))


def _may_be_quoted(markup: bytes, start: int, place: int) -> bool:
    """Whether the last quote of either kind since `start` may have opened a value."""
    for quote in b"\"'":
        last = markup.rfind(quote, start, place)
        if last > 0 and markup[start:last].rstrip().endswith(b"="):
            return True
    return False


def _has_many_names(markup: bytes) -> bool:
    """Whether attribute names are too many. All tags are read only if a sample suggests it."""
    step = len(markup) // _SAMPLED_TAGS
    starts = range(0, len(markup), step)
    sample = [TAG.search(markup, start, start + min(step, _LONG_TAG)) for start in starts]
    if _count_names(filter(None, sample)) <= _MOST_SAMPLED_NAMES:
        return False
    return _count_names(TAG.finditer(markup)) > MAX_NAMES


def _count_names(tags: Iterable[re.Match[bytes]]) -> int:
    """The distinct names of attributes, counted until they are too many."""
    names: set[bytes] = set()
    for attributes in filter(None, (tag["attributes"] for tag in tags)):
        names.update(ATTRIBUTE.findall(attributes))
        if len(names) > MAX_NAMES:
            break
    return len(names)
