"""The main-text network's input: features of each block of text, and of each region."""

import string
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from itertools import compress, count, pairwise, repeat
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from salticid.page.content import has_display_none
from salticid.page.layout import HEADINGS, Layout, LayoutBox

_MAX_NAME = 160
_MAX_NAMES = 1000
_COMPARED_BYTES = 12
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)
_NAMING_ATTRIBUTES = frozenset({"id", "role", "itemprop", "hidden", "aria-hidden", "style"})
_OPENING = 64
_LONG_BLOCK = 80
_LINK, _BOLD = 1, 2
_SPAN_KINDS = {"a": _LINK, "b": _BOLD, "strong": _BOLD}
_TAG_GROUPS = (
    "p", "li", "ul ol dl", "h1", "h2", "h3", "h4 h5 h6", "td th dd dt", "table", "pre",
    "blockquote", "figure figcaption", "nav", "header", "footer", "aside", "main", "article",
    "section", "form label", "button", "noscript", "details summary",
)  # fmt: skip
_TAG_GROUP = {tag: n for n, tags in enumerate(_TAG_GROUPS, 1) for tag in tags.split()}
_IS_HEADING = np.isin(np.arange(len(_TAG_GROUPS) + 1), [_TAG_GROUP[tag] for tag in HEADINGS])


Floats = NDArray[np.floating]
Integers = NDArray[np.intp]
Keys = NDArray[np.uint64]

_KINDS = (" ", string.ascii_lowercase, string.ascii_uppercase, string.digits, ".", ",", "?!", ":")
_KINDS_OF_SIGNS = ("\n", "$%", "|/>", "(){};=_", "\"'")
_LOWER, _UPPER = 1, 2
_OTHER = len(_KINDS) + len(_KINDS_OF_SIGNS)
_NOT_ASCII = _OTHER + 1
_KIND_COUNT = _NOT_ASCII + 1
_ONE_HOT_KINDS = np.eye(_KIND_COUNT, dtype=np.float32)
_KEY_BYTES = 8
# Setting this bit of each byte makes capitals small.
_SMALL_LETTERS = 0x2020202020202020
_KEY_MASKS = np.array([(1 << 8 * size) - 1 for size in range(_KEY_BYTES + 1)], np.uint64)


@dataclass
class BlockFeatures:
    """The features of one page.

    A region is a box with text, together with the boxes that wrap nothing else.
    """

    blocks: Floats
    regions: Floats
    weights: Floats
    """How much each block counts in an average."""
    starts: Integers
    ends: Integers
    """Each region's blocks."""
    block_regions: Integers
    """Each block's innermost region."""
    headings: Integers
    """The heading above each block."""
    words: tuple[Keys, Integers]
    """The words that blocks open with, and the block of each."""
    names: tuple[Keys, Integers]
    """The words in classes, ids and roles, and the region of each."""


def block_features(layout: Layout, title: str, description: str) -> BlockFeatures:
    """The features of a layout, which must have at least one block."""
    all_starts, all_ends = _column(layout.boxes, "start"), _column(layout.boxes, "end")
    is_filled = all_ends > all_starts
    boxes = list(compress(layout.boxes, is_filled.tolist()))
    starts, ends = all_starts[is_filled], all_ends[is_filled]
    is_new = np.ones(len(boxes), bool)
    is_new[1:] = (starts[1:] != starts[:-1]) | (ends[1:] != ends[:-1])
    regions = is_new.cumsum() - 1
    starts, ends = starts[is_new], ends[is_new]
    place_of = is_filled.cumsum() - 1
    own_boxes = place_of[_column(layout.blocks, "box")]
    parent_boxes = _column(boxes, "parent")
    block_regions, parents = regions[own_boxes], regions[place_of[parent_boxes]][is_new]
    box_tags = [box.tag for box in boxes]
    groups = _integers(map(_TAG_GROUP.get, box_tags, repeat(0)))
    tags = np.zeros((len(starts), len(_TAG_GROUPS) + 1), np.float32)
    tags[regions, groups] = 1

    texts = [block.text for block in layout.blocks]
    strings = _PackedStrings(texts)
    sizes = strings.sizes
    links, link_count, bold = _span_shares(layout)
    is_h1, is_heading = tags[block_regions, _TAG_GROUP["h1"]], _IS_HEADING[groups[own_boxes]]
    prose = sizes * (1 - links) * (sizes > _LONG_BLOCK)
    columns = [links, np.log1p(link_count), bold, *_repeats(texts, title)]
    columns += _positions(sizes, prose, is_h1)
    amounts = np.array([sizes, prose, sizes * links, is_h1, is_heading])
    words, overlaps = _openings(texts, [title, description])
    names = _PackedStrings(_names_of(boxes))
    name_keys, name_boxes = names.words()
    alike = _similar_siblings(parent_boxes, _first_equals(box_tags), names)
    block_columns = [np.array([*columns, *overlaps], np.float32).T, *_character_mix(strings)]
    region_columns = [_region_statistics(amounts, starts, ends, parents), tags, alike[is_new]]
    return BlockFeatures(
        blocks=np.concatenate(block_columns, axis=1, dtype=np.float32),
        regions=np.concatenate(region_columns, axis=1, dtype=np.float32),
        weights=np.sqrt(sizes, dtype=np.float32),
        starts=starts,
        ends=ends,
        block_regions=block_regions,
        headings=np.maximum.accumulate(np.arange(len(texts)) * is_heading),
        words=words,
        names=(name_keys, regions[name_boxes]),
    )


def _kind_table() -> bytes:
    table = bytearray([_OTHER] * 128 + [_NOT_ASCII] * 128)
    for kind, characters in enumerate(_KINDS + _KINDS_OF_SIGNS):
        for character in characters:
            table[ord(character)] = kind
    return bytes(table)


_KIND_OF_BYTE = _kind_table()


class _PackedStrings:
    """Strings as one array, so that no Python code runs per word. A NUL ends each in `data`."""

    def __init__(self, strings: list[str]) -> None:
        self.data = "\0".join([*strings, ""]).encode(errors="replace")
        self.ends = (np.frombuffer(self.data, np.uint8) == 0).nonzero()[0]
        self.sizes = _steps(self.ends + 1)
        self.kinds = np.frombuffer(self.data.translate(_KIND_OF_BYTE), np.uint8)

    def kind_counts(self) -> Integers:
        """How many letters, digits, commas and so on each string has."""
        cells = len(self.sizes) * _KIND_COUNT
        rows = np.arange(0, cells, _KIND_COUNT).repeat(self.sizes)
        rows += self.kinds
        return np.bincount(rows, minlength=cells).reshape(-1, _KIND_COUNT)

    def words(self) -> tuple[Keys, Integers]:
        """Each word's first eight letters as a number, and its string. camelCase is two words."""
        lower, upper = self.kinds == _LOWER, self.kinds == _UPPER
        letter = lower | upper
        goes_on = (letter[:-1] & lower[1:]) | (upper[:-1] & upper[1:])
        lasts = (letter[:-1] & ~goes_on).nonzero()[0]
        letter[1:] &= ~goes_on
        starts = letter.nonzero()[0]
        keys = self._keys(starts, lasts + 1, _SMALL_LETTERS)
        return keys, np.arange(len(self.ends)).repeat(_steps(starts.searchsorted(self.ends)))

    def part(self, start: int, end: int) -> Keys:
        """Each string's bytes from `start` up to `end`, eight at most, as a number."""
        starts = self.ends + 1 - self.sizes
        starts, ends = np.minimum(starts + start, self.ends), np.minimum(starts + end, self.ends)
        return self._keys(starts, ends)

    def _keys(self, starts: Integers, ends: Integers, set_bits: int = 0) -> Keys:
        padded = self.data + bytes(_KEY_BYTES)
        windows: Keys = np.ndarray(len(self.data), "<u8", padded, strides=(1,))
        return (windows[starts] | np.uint64(set_bits)) & _KEY_MASKS.take(ends - starts, mode="clip")


def _steps(totals: Integers) -> Integers:
    """The amounts whose running sum is `totals`."""
    steps = totals.copy()
    steps[1:] -= totals[:-1]
    return steps


def look_up(vocabulary: Keys, words: tuple[Keys, Integers]) -> tuple[Integers, Integers]:
    """The indexes of the known words in a sorted vocabulary, and the string that each is from."""
    keys, owners = words
    places = vocabulary[:-1].searchsorted(keys)
    known = vocabulary[places] == keys
    return places[known], owners[known]


def _integers(values: Iterable[int]) -> Integers:
    return np.fromiter(values, np.intp)


def _column(records: Iterable[object], field: str) -> Integers:
    return _integers(map(attrgetter(field), records))


def _first_equals(values: Iterable[Hashable]) -> Integers:
    """For each value, the place of the first that equals it."""
    places: dict[Hashable, int] = {}
    return _integers(map(places.setdefault, values, count()))


def _openings(texts: list[str], summaries: list[str]) -> tuple[tuple[Keys, Integers], list[Floats]]:
    """The words that blocks open with, and the share of them that each summary has too."""
    keys, owners = _PackedStrings([text[:_OPENING] for text in texts] + summaries).words()
    bounds = owners.searchsorted(np.arange(len(summaries) + 1) + len(texts)).tolist()
    words = keys[: bounds[0]], owners[: bounds[0]]
    scale = 2 / (np.bincount(words[1], minlength=len(texts)) + 2)
    shares: list[Floats] = []
    for start, end in pairwise(bounds):
        shared = look_up(np.sort(keys[start:end]), words)[1] if end > start else owners[:0]
        shares.append(np.bincount(shared, minlength=len(texts)) * scale)
    return words, shares


def _span_shares(layout: Layout) -> tuple[Floats, Floats, Floats]:
    """Each block's share of link text, number of links, and share of bold text."""
    sizes = _integers(map(len, map(str.strip, layout.pieces)))
    firsts = _column(layout.blocks, "start")
    totals = np.maximum(np.add.reduceat(sizes, firsts), 1)
    kinds = _integers([_SPAN_KINDS.get(span.tag, 0) for span in layout.spans])
    starts, ends = _column(layout.spans, "start"), _column(layout.spans, "end")

    def cover(kind: int) -> tuple[Floats, Floats]:
        is_chosen = kinds == kind
        opens = np.bincount(starts[is_chosen], minlength=len(sizes) + 1)
        closes = np.bincount(ends[is_chosen], minlength=len(sizes) + 1)
        inside = (opens - closes).cumsum()[:-1] > 0
        return np.add.reduceat(sizes * inside, firsts) / totals, np.add.reduceat(opens, firsts)

    return *cover(_LINK), cover(_BOLD)[0]


def _repeats(texts: list[str], title: str) -> list[np.ndarray]:
    firsts = _first_equals(texts)
    return [
        np.log(np.bincount(firsts)[firsts]),
        firsts < np.arange(len(texts)),
        _integers([len(text) if text in title else 0 for text in texts]) / max(len(title), 1),
    ]


def _positions(sizes: Integers, prose: Floats, is_h1: Floats) -> list[np.ndarray]:
    order = np.arange(len(sizes))
    from_h1 = (order - is_h1.argmax()) * is_h1.any()
    sizes_so_far, prose_so_far = sizes.cumsum(), prose.cumsum()
    prose_before, all_prose = prose_so_far - prose, prose_so_far[-1]
    return [
        np.log(sizes) / 2 - 2,
        np.sqrt(sizes / sizes_so_far[-1]),
        order / len(sizes),
        sizes_so_far / sizes_so_far[-1],
        prose_before / (all_prose + 1),
        np.log1p(prose_before) / 8,
        np.log1p(all_prose - prose_so_far) / 8,
        np.sign(from_h1),
        np.log1p(np.abs(from_h1)) / 4,
    ]


def _character_mix(strings: _PackedStrings) -> list[np.ndarray]:
    """The mix of characters in each block, and the kind that it ends with."""
    shares = np.sqrt(np.divide(strings.kind_counts(), strings.sizes[:, None], dtype=np.float32))
    return [shares * 2, _ONE_HOT_KINDS.take(strings.kinds[strings.ends - 1], axis=0)]


def _region_statistics(
    amounts: Floats, starts: Integers, ends: Integers, parents: Integers
) -> Floats:
    running = np.zeros((len(amounts), amounts.shape[1] + 1))
    amounts.cumsum(axis=1, out=running[:, 1:])
    sums = running.take(ends, axis=1) - running.take(starts, axis=1)
    size, prose, linked, h1s, headings = np.maximum(sums, 0)
    blocks = ends - starts
    children = np.bincount(parents, minlength=len(parents))
    columns = [
        np.log(size) / 3 - 2,
        np.log(blocks) / 2,
        np.log(size / blocks) / 2 - 2,
        size / size[0],
        prose / (prose[0] + 1),
        prose / size,
        linked / size,
        size / size[parents],
        prose / (prose[parents] + 1),
        h1s > 0,
        headings / blocks,
        np.log1p(children) / 2,
        np.log1p(children[parents]) / 2,
    ]
    return np.array(columns, np.float32).T


def _names_of(boxes: list[LayoutBox]) -> list[str]:
    """The classes, id and role of each box, as one string."""
    return [
        _all_names(attributes)
        if not _NAMING_ATTRIBUTES.isdisjoint(attributes := box.attributes)
        else (attributes.get("class") or "")[:_MAX_NAME]
        for box in boxes
    ]


def _all_names(attributes: dict[str, str | None]) -> str:
    get = attributes.get
    names = (get("class") or "")[:_MAX_NAME]
    if "hidden" in attributes or ("style" in attributes and has_display_none(get("style"))):
        names += " unshown"
    if get("aria-hidden") == "true":
        names += " unspoken"
    return f"{names} {get('id') or ''} {get('role') or ''} {get('itemprop') or ''}"[:_MAX_NAMES]


def _similar_siblings(parents: Integers, tags: Integers, names: _PackedStrings) -> Floats:
    """For each box, how many siblings look like it, as cards do, and its rank among them."""
    places = (parents * len(tags) + tags).astype(np.uint64)
    head, tail = names.part(0, 8), names.part(8, _COMPARED_BYTES)
    signatures = (places * _SCRAMBLE + head) * _SCRAMBLE + tail
    order = signatures.argsort(kind="stable")
    in_order = signatures[order]
    firsts = in_order.searchsorted(in_order)
    alike = np.empty((len(signatures), 2), np.float32)
    alike[order, 0] = np.bincount(firsts)[firsts]
    alike[order, 1] = np.arange(1, len(signatures) + 1) - firsts
    return np.log(alike) / 2
