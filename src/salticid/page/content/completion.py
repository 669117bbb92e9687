"""Completing the main content, whose blocks the network has judged one by one.

A cell, a signature or a short last section may look like a menu. But what stands inside the
content, and is built as the content is, belongs to it.
"""

from collections import defaultdict
from collections.abc import Callable
from itertools import accumulate

from salticid.page.layout import HEADINGS, Layout, LayoutBox

# These hold parts of one thing, so that none can be missed.
_WHOLE = frozenset({"table", "thead", "tbody", "tr", "dl", "pre", "blockquote"})
_PROSE = HEADINGS | _WHOLE | {"p", "ul", "ol", "li", "dt", "dd", "td", "th", "section", "caption"}
_TECHNICAL = frozenset({"pre", "dl", "table"})
_CONTROLS = frozenset({"form", "button", "label", "noscript"})
_NEARLY_ALL = 0.9
_MOSTLY_KEPT = 0.5
_MOSTLY_LINKS = 0.7
_MOST_FOREIGN = 0.02
_LEAST_CODE = 3
_SLACK = 100


class Completion:
    def __init__(
        self, layout: Layout, kept: list[bool], is_landmark: Callable[[LayoutBox], bool]
    ) -> None:
        self._layout = layout
        self._kept = kept
        self._is_landmark = is_landmark
        sizes = [len(block.text) for block in layout.blocks]
        self._sizes = [0, *accumulate(sizes)]
        self._kept_sizes = [0, *accumulate(n * keep for n, keep in zip(sizes, kept, strict=True))]
        self._children: dict[int, list[int]] = defaultdict(list)
        for number, box in enumerate(layout.boxes):
            if number and box.start < box.end:
                self._children[box.parent].append(number)

    def kept(self) -> list[bool]:
        boxes, kept = self._layout.boxes, list(self._kept)
        root, is_declared = self._container()
        if self._kept_size(boxes[root]) == self._size(boxes[root]):
            return kept
        partial, dropped = self._split(root)
        dropped = [each for each in dropped if not self._is_landmark(boxes[each])]
        kinds = {_kind(boxes[each]) for each in self._holders(root)}
        foreign = [each for each in dropped if not self._is_like_content(each, kinds)]
        foreign_size = sum(self._size(boxes[each]) for each in foreign)
        if self._is_document(root, foreign_size, is_declared):
            chosen = [each for each in dropped if not self._is_navigation(each, root)]
            for block in range(boxes[root].start, boxes[root].end):
                kept[block] |= self._layout.blocks[block].box in partial
        else:
            chosen = [each for each in dropped if self._is_part_of_whole(each)]
        for number in chosen:
            self._keep(number, kept)
        return kept

    def _size(self, box: LayoutBox) -> int:
        return self._sizes[box.end] - self._sizes[box.start]

    def _kept_size(self, box: LayoutBox) -> int:
        return self._kept_sizes[box.end] - self._kept_sizes[box.start]

    def _container(self) -> tuple[int, bool]:
        """The box around nearly all that is kept, and whether the page calls it its content."""
        boxes, least = self._layout.boxes, _NEARLY_ALL * self._kept_sizes[-1]
        path = [0]
        while inner := [n for n in self._children[path[-1]] if self._kept_size(boxes[n]) >= least]:
            path.append(inner[0])
        for number in reversed(path):
            if _is_declared_content(boxes[number]):
                return number, True
        # Else it is the outermost box that adds little but content, such as the title.
        while len(path) > 1 and boxes[path[-1]].tag in _PROSE:
            path.pop()
        return path[-1], False

    def _split(self, root: int) -> tuple[set[int], list[int]]:
        """The boxes that are kept in part, and the largest ones of which nothing is kept."""
        partial, dropped, waiting = set(), [], [root]
        while waiting:
            box = self._layout.boxes[number := waiting.pop()]
            if not (size := self._kept_size(box)):
                dropped.append(number)
            elif size < self._size(box):
                partial.add(number)
                waiting += self._children[number]
        return partial, dropped

    def _inside(self, root: int) -> range:
        boxes, end = self._layout.boxes, root + 1
        while end < len(boxes) and boxes[end].parent >= root:
            end += 1
        return range(root, end)

    def _holders(self, root: int) -> list[int]:
        return [each for each in self._inside(root) if self._kept_size(self._layout.boxes[each])]

    def _is_like_content(self, number: int, kinds: set[tuple[str, str]]) -> bool:
        boxes = [self._layout.boxes[each] for each in self._inside(number)]
        if any(box.tag in _CONTROLS for box in boxes):
            return False
        if boxes[0].tag in _PROSE or _kind(boxes[0]) in kinds:
            return True
        # A note or a warning has a box of its own kind, with only paragraphs in it.
        leaves = {self._layout.blocks[at].box for at in range(boxes[0].start, boxes[0].end)}
        is_note = all(self._layout.boxes[leaf].tag in _PROSE for leaf in leaves)
        is_note = is_note and not boxes[0].node.css_matches("img")
        return is_note or any(box.tag in _TECHNICAL for box in boxes)

    def _is_document(self, root: int, foreign_size: int, is_declared: bool) -> bool:
        """Whether it is a manual's page or the like: one run of content, with no widgets in it."""
        box = self._layout.boxes[root]
        if foreign_size > _MOST_FOREIGN * self._size(box) + _SLACK:
            return False
        node = box.node
        has_permalinks = node.css_matches(':is(h1,h2) > a[href^="#"]')
        is_technical = has_permalinks or len(node.css("pre,code,tt,kbd,dt,math")) >= _LEAST_CODE
        is_mostly_kept = self._kept_size(box) >= _MOSTLY_KEPT * self._size(box)
        return is_technical and (is_mostly_kept or is_declared)

    def _is_navigation(self, number: int, root: int) -> bool:
        """A list of links at the content's edge, or a control."""
        box, outer = self._layout.boxes[number], self._layout.boxes[root]
        if box.tag in _CONTROLS:
            return True
        before = self._kept_sizes[box.start] - self._kept_sizes[outer.start]
        is_between = before and self._kept_sizes[box.end] < self._kept_sizes[outer.end]
        if is_between or box.parent != root:
            return False
        linked = sum(len(link.text(strip=True)) for link in box.node.css("a[href]"))
        return box.tag not in HEADINGS and linked > _MOSTLY_LINKS * self._size(box)

    def _is_part_of_whole(self, number: int) -> bool:
        boxes = self._layout.boxes
        parent = boxes[boxes[number].parent]
        is_mostly_kept = self._kept_size(parent) >= _MOSTLY_KEPT * self._size(parent)
        has_layout = any(boxes[each].tag in ("div", "table") for each in self._inside(number))
        return parent.tag in _WHOLE and is_mostly_kept and not has_layout

    def _keep(self, number: int, kept: list[bool]) -> None:
        boxes = self._layout.boxes
        box = boxes[number]
        kept[box.start : box.end] = [True] * (box.end - box.start)
        for inner in (boxes[each] for each in self._inside(number)):
            if inner.tag in _CONTROLS or self._is_landmark(inner):
                kept[inner.start : inner.end] = [False] * (inner.end - inner.start)


def _kind(box: LayoutBox) -> tuple[str, str]:
    return box.tag, box.attributes.get("class") or ""


def _is_declared_content(box: LayoutBox) -> bool:
    attributes = box.attributes
    is_named = attributes.get("role") == "main" or attributes.get("itemprop") == "articleBody"
    return is_named or box.tag in ("main", "article")
