"""What the network is told about each block of text, and each region that holds blocks."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from salticid.page.content.words import KIND_COUNT, Floats, Integers, Keys, Strings, look_up
from salticid.page.layout import HEADINGS, Box, Layout

_OPENING = 64
_MAX_NAME = 160
_LOOK = 12
_LONG_BLOCK = 80
_BOLD = frozenset({"b", "strong"})
_TAG_GROUPS = (
    "p", "li", "ul ol dl", "h1", "h2", "h3", "h4 h5 h6", "td th dd dt", "table", "pre",
    "blockquote", "figure figcaption", "nav", "header", "footer", "aside", "main", "article",
    "section", "form label", "button", "noscript", "details summary",
)  # fmt: skip
_TAG_GROUP = {tag: n for n, tags in enumerate(_TAG_GROUPS, 1) for tag in tags.split()}


@dataclass
class Features:
    """A region is a box with text, together with the boxes that wrap nothing but it."""

    blocks: Floats
    regions: Floats
    weights: Floats
    """How much each block counts in an average."""
    starts: Integers
    ends: Integers
    """Each region's blocks."""
    homes: Integers
    """Each block's innermost region."""
    headings: Integers
    """The heading above each block."""
    words: tuple[Keys, Integers]
    """The words that blocks open with, and the block of each."""
    names: tuple[Keys, Integers]
    """The words in classes, ids and roles, and the region of each."""


def describe(layout: Layout, title: str, description: str) -> Features:
    """The layout must have a block."""
    all_starts = np.array([box.start for box in layout.boxes])
    all_ends = np.array([box.end for box in layout.boxes])
    filled = np.flatnonzero(all_ends > all_starts)
    boxes = [layout.boxes[index] for index in filled.tolist()]
    starts, ends = all_starts[filled], all_ends[filled]
    is_new = np.append(True, (starts[1:] != starts[:-1]) | (ends[1:] != ends[:-1]))
    regions = np.cumsum(is_new) - 1
    starts, ends = starts[is_new], ends[is_new]
    region_of = np.zeros(len(all_starts), np.intp)
    region_of[filled] = regions
    homes = region_of[[block.box for block in layout.blocks]]
    parents = region_of[[box.parent for box in boxes]][is_new]
    tags = np.zeros((len(starts), len(_TAG_GROUPS) + 1))
    tags[regions, [_TAG_GROUP.get(box.tag, 0) for box in boxes]] = 1

    texts = [block.text for block in layout.blocks]
    strings = Strings(texts)
    sizes = strings.sizes
    links, link_count, bold = _marked_shares(layout)
    is_h1 = tags[homes, _TAG_GROUP["h1"]]
    is_heading = np.array([layout.boxes[block.box].tag in HEADINGS for block in layout.blocks])
    prose = sizes * (1 - links) * (sizes > _LONG_BLOCK)
    columns = [links, np.log1p(link_count), bold, *_repeats(texts, title)]
    columns += _places(sizes, prose, is_h1)
    amounts = np.array([sizes, prose, sizes * links, is_h1, is_heading])
    words = Strings([text[:_OPENING] for text in texts]).words()
    columns += [_overlap(words, summary, len(texts)) for summary in (title, description)]
    names = [_names(box) for box in boxes]
    name_keys, name_boxes = Strings(names).words()
    region_columns: list[Floats] = [
        _regions(amounts, starts, ends, parents),
        tags,
        _likes(boxes, names)[is_new],
    ]
    return Features(
        blocks=np.hstack([np.array(columns).T, *_spelling(strings)], dtype=np.float32),
        regions=np.hstack(region_columns, dtype=np.float32),
        weights=np.sqrt(sizes, dtype=np.float32),
        starts=starts,
        ends=ends,
        homes=homes,
        headings=np.maximum.accumulate(np.arange(len(texts)) * is_heading),
        words=words,
        names=(name_keys, regions[name_boxes]),
    )


def _names(box: Box) -> str:
    attributes = box.node.attributes
    if not attributes:
        return ""
    get = attributes.get
    names = (get("class") or "")[:_MAX_NAME]
    if len(attributes) == 1 and "class" in attributes:
        return names
    if "hidden" in attributes or "display:none" in (get("style") or "").replace(" ", ""):
        names += " unshown"
    if get("aria-hidden") == "true":
        names += " unspoken"
    return f"{names} {get('id') or ''} {get('role') or ''} {get('itemprop') or ''}"


def _likes(boxes: list[Box], names: list[str]) -> Floats:
    """How many of its siblings look like each box, as cards and posts do, and its turn."""
    looks = [(box.parent, box.tag, name[:_LOOK]) for box, name in zip(boxes, names, strict=True)]
    counts: dict[tuple[int, str, str], int] = {}
    turns = []
    for look in looks:
        counts[look] = turn = counts.get(look, 0) + 1
        turns.append(turn)
    return np.log([[counts[look] for look in looks], turns], dtype=np.float32).T / 2


def _overlap(words: tuple[Keys, Integers], summary: str, count: int) -> np.ndarray:
    """The share of each block's opening words that the summary has too."""
    vocabulary = np.sort(np.append(Strings([summary]).words()[0], np.uint64(0)))
    shared = np.bincount(look_up(vocabulary, words)[1], minlength=count)
    return 2 * shared / (np.bincount(words[1], minlength=count) + 2)


def _marked_shares(layout: Layout) -> tuple[Floats, Floats, Floats]:
    """Each block's share of link text, number of links, and share of bold text."""
    sizes = np.fromiter(map(len, map(str.strip, layout.pieces)), np.intp, len(layout.pieces))
    firsts = np.array([block.start for block in layout.blocks])
    totals = np.maximum(np.add.reduceat(sizes, firsts), 1)

    def cover(tags: frozenset[str]) -> tuple[Floats, Floats]:
        marks = [mark for mark in layout.marks if mark.tag in tags]
        opens = np.bincount([mark.start for mark in marks], minlength=len(sizes) + 1)
        closes = np.bincount([mark.end for mark in marks], minlength=len(sizes) + 1)
        inside = np.cumsum(opens - closes)[:-1] > 0
        return np.add.reduceat(sizes * inside, firsts) / totals, np.add.reduceat(opens, firsts)

    return *cover(frozenset("a")), cover(_BOLD)[0]


def _repeats(texts: list[str], title: str) -> list[np.ndarray]:
    counts = Counter(texts)
    first_at = dict(zip(reversed(texts), range(len(texts) - 1, -1, -1), strict=True))
    return [
        np.log([counts[text] for text in texts]),
        np.array([first_at[text] for text in texts]) < np.arange(len(texts)),
        np.array([len(text) / len(title) if text and text in title else 0 for text in texts]),
    ]


def _places(sizes: Integers, prose: Floats, is_h1: Floats) -> list[np.ndarray]:
    order = np.arange(len(sizes))
    from_h1 = (order - is_h1.argmax()) * is_h1.any()
    prose_before = np.cumsum(prose) - prose
    return [
        np.log(sizes) / 2 - 2,
        np.sqrt(sizes / sizes.sum()),
        order / len(sizes),
        np.cumsum(sizes) / sizes.sum(),
        prose_before / (prose.sum() + 1),
        np.log1p(prose_before) / 8,
        np.log1p(np.maximum(prose.sum() - prose_before - prose, 0)) / 8,
        np.sign(from_h1),
        np.log1p(np.abs(from_h1)) / 4,
    ]


def _spelling(strings: Strings) -> list[np.ndarray]:
    """The mix of characters in each block, and the kind that it ends with."""
    shares = np.sqrt(strings.kind_counts() / strings.sizes[:, None])
    return [shares * 2, np.eye(KIND_COUNT)[strings.kinds[strings.ends - 1]]]


def _regions(amounts: Floats, starts: Integers, ends: Integers, parents: Integers) -> Floats:
    running = np.zeros((len(amounts), amounts.shape[1] + 1))
    np.cumsum(amounts, axis=1, out=running[:, 1:])
    size, prose, linked, h1s, headings = np.maximum(running[:, ends] - running[:, starts], 0)
    count = ends - starts
    children = np.bincount(parents, minlength=len(parents))
    columns = [
        np.log(size) / 3 - 2,
        np.log(count) / 2,
        np.log(size / count) / 2 - 2,
        size / size[0],
        prose / (prose[0] + 1),
        prose / size,
        linked / size,
        size / size[parents],
        prose / (prose[parents] + 1),
        h1s > 0,
        headings / count,
        np.log1p(children) / 2,
        np.log1p(children[parents]) / 2,
    ]
    return np.array(columns, np.float32).T
