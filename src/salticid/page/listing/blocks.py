"""Finding the repeated blocks that are a list's records."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from statistics import median_low

from msgspec import Struct
from selectolax.lexbor import LexborNode
from xxhash import xxh3_64_intdigest

from salticid.page.layout import squeeze
from salticid.page.listing.messages import is_message, is_pager
from salticid.page.listing.model import ListTemplate, RecordPattern

_INVISIBLE = "script style template svg select textarea button iframe noscript datalist -comment"
_BLOCKS = (
    "address article aside blockquote body br caption center dd details div dl dt fieldset"
    " figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr li main nav ol p pre section"
    " summary table tbody td tfoot th thead tr ul"
)
_SKIPPED, BLOCKS = frozenset(_INVISIBLE.split()), frozenset(_BLOCKS.split())
_MARGIN_TAGS = frozenset({"nav", "aside", "header", "footer", "thead", "tfoot", "label"})
_MARGIN_NAME = re.compile(
    r"(?:^|[\s_-])(?:nav|navbar|navigation|menu|sidebar|footer|breadcrumbs?|facets?|filters?"
    r"|pager|pagination|paging)(?:$|[\s_-])"
)
_LARGE_SHARE = 0.6
_VARYING = re.compile(r"\d+|odd$|even$|^(?:alt|first|last)$")
_RECORD_TAGS = frozenset({"a", "article", "dd", "div", "dl", "dt", "li", "p", "section", "table"})
_RECORD_TAGS |= {"tr", "h2", "h3", "h4", "h5", "figure", "blockquote", "details", "form"}
EMPHASIS = frozenset({"b", "em", "i", "mark", "strong", "u"})
"""The tags that highlight the words that were searched for."""
_LONE_TAGS = ("li", "tr", "article")
_ALIKE = 0.5
_SHAPE_ELEMENTS = 40
_LONGEST_RUN = 4
_LONGEST_BOILERPLATE = 2_000
_OUTWEIGHS = 3.0


class PageElement(Struct, gc=False):
    """An element. It holds the elements up to `end`, and the pieces from `start` up to `stop`."""

    node: LexborNode
    tag: str
    name: str
    """Its first class, without what varies from row to row."""
    parent: int
    path: int
    start: int
    attributes: dict[str, str | None] = {}
    stop: int = 0
    end: int = 0
    size: int = 0
    """The length of its text."""
    children: list[int] = []
    in_margin: bool = False
    """Whether it lies in navigation or the like."""


class TextPiece(Struct, gc=False):
    """A text node, with the index of its element."""

    text: str
    owner: int
    starts_line: bool


class FlatPage:
    """A page's visible elements and text, in flat lists. Element 0 is its own parent."""

    def __init__(self, root: LexborNode) -> None:
        self.elements = [PageElement(root, "body", "", 0, 0, 0)]
        self.pieces: list[TextPiece] = []
        self._walk(root)
        large = _LARGE_SHARE * self.elements[0].size
        for element in self.elements[1:]:
            parent = self.elements[element.parent]
            element.in_margin = parent.in_margin or _is_margin(element, large)

    def text(self, start: int, stop: int) -> str:
        """The pieces in that range, with a line for each block."""
        parts = (f"\0{p.text}" if p.starts_line else p.text for p in self.pieces[start:stop])
        return "\n".join(filter(None, map(squeeze, "".join(parts).split("\0"))))

    def _walk(self, root: LexborNode) -> None:
        elements, pieces = self.elements, self.pieces
        node, current, starts_line = root.first_child, 0, True
        while True:
            element = elements[current]
            if node is None:
                element.stop, element.end = len(pieces), len(elements)
                if not current:
                    return
                elements[element.parent].size += element.size
                starts_line |= element.tag in BLOCKS
                node, current = element.node, element.parent
            elif (text := node.text_content) is not None:
                if not (starts_line and text.isspace()):
                    pieces.append(TextPiece(text, current, starts_line))
                    element.size += len(text.strip())
                    starts_line = False
            elif (tag := node.tag or "-comment") not in _SKIPPED:
                if "hidden" in (attributes := node.attributes):
                    node = node.next
                    continue
                name = _name_among(attributes.get("class"))
                path = xxh3_64_intdigest(tag.encode(), element.path) >> 1
                element.children.append(len(elements))
                elements.append(
                    PageElement(node, tag, name, current, path, len(pieces), attributes)
                )
                starts_line |= tag in BLOCKS
                node, current = node.first_child, len(elements) - 1
                continue
            node = node.next


def _is_margin(element: PageElement, large: float) -> bool:
    if element.tag in _MARGIN_TAGS:
        return True
    # A wrapper of the whole page may well be called "has-sidebar".
    if element.size > large or not (element.children and element.attributes):
        return False
    get = element.attributes.get
    return _names_margin(f"{get('class') or ''} {get('id') or ''} {get('role') or ''}")


@lru_cache(maxsize=4096)
def _names_margin(names: str) -> bool:
    return bool(_MARGIN_NAME.search(names.lower()))


@lru_cache(maxsize=4096)
def _name_among(classes: str | None) -> str:
    return _VARYING.sub("", "".join((classes or "").split(None, 1)[:1]))


class RecordGroup(Struct):
    """Similar elements at one path, weighed by their text."""

    members: list[int]
    pattern: RecordPattern
    spans: list[list[int]]
    """The elements of each record: a member, and the siblings that go with it."""
    weight: float


class RecordFinder:
    """Finds the group of repeated elements that are a page's records."""

    def __init__(self, page: FlatPage, template: ListTemplate) -> None:
        self._page = page
        self._elements = page.elements
        self._template = template
        self._shapes: dict[int, frozenset[str]] = {}
        self._by_path: dict[int, list[int]] = defaultdict(list)
        self.texts: set[int] = set()
        for index, element in enumerate(self._elements):
            if self._may_be_record(index) and not self._is_boilerplate(index):
                self._by_path[element.path].append(index)

    def best(self, most: int | None) -> RecordGroup | None:
        """The group of records. One larger than `most` is taken only if it fits the template."""
        known = self._known()
        if self._template.is_proved:
            return known
        groups = [each for each in self._groups() if most is None or len(each.members) <= most]
        free = max(groups, key=lambda group: group.weight, default=None)
        # A pattern may have been learned from a page that held no records after all.
        if free and (known is None or free.weight > _OUTWEIGHS * known.weight):
            return self._innermost(free, groups)
        return known

    def _spans(self, members: list[int], before: int = 0, after: int = 0) -> list[list[int]]:
        if not (before or after):
            return [[member] for member in members]
        places = self._places(members)
        return [siblings[max(at - before, 0) : at + after + 1] for siblings, at in places]

    def _known(self) -> RecordGroup | None:
        if (pattern := self._template.pattern) is None:
            return None
        members = self._like(self._by_path.get(pattern.path, []), pattern.shape)
        if not members:
            return None
        # The page that taught it may have had too few records to show their siblings.
        is_settled = self._template.is_proved or pattern.before or pattern.after
        if not is_settled and any(siblings := self._attached_siblings(members)):
            pattern = RecordPattern(pattern.path, pattern.shape, *siblings)
        spans = self._spans(members, pattern.before, pattern.after)
        return RecordGroup(members, pattern, spans, self._weigh(members, self._spans(members)))

    def _may_be_record(self, index: int) -> bool:
        element = self._elements[index]
        is_custom = "-" in element.tag
        if element.in_margin or not element.size or not (is_custom or element.tag in _RECORD_TAGS):
            return False
        if element.tag == "tr":
            return any(self._elements[cell].tag == "td" for cell in element.children)
        return True

    def _is_boilerplate(self, index: int) -> bool:
        element = self._elements[index]
        if element.size > _LONGEST_BOILERPLATE or element.stop - element.start > 200:
            return False
        text = self._page.text(element.start, element.stop)
        digest = xxh3_64_intdigest(text.encode(errors="replace"), element.path) >> 1
        self.texts.add(digest)
        is_plain = all(each.tag in EMPHASIS for each in self._inside(index))
        is_known = digest in self._template.boilerplate
        return is_known or is_pager(text) or (is_plain and is_message(text))

    def _groups(self) -> Iterator[RecordGroup]:
        """At each path, the commonest shape and the runner-up, weighed by their text."""
        for path, rest in self._by_path.items():
            for _ in range(2):
                if not rest:
                    break
                shape = self._typical_shape(rest)
                members = self._like(rest, shape)
                first = self._elements[members[0]]
                if len(members) > 1 or (first.tag in _LONE_TAGS and first.children):
                    pattern = RecordPattern(path, shape, *self._attached_siblings(members))
                    spans = self._spans(members, pattern.before, pattern.after)
                    yield RecordGroup(members, pattern, spans, self._weigh(members, spans))
                taken = set(members)
                rest = [index for index in rest if index not in taken]

    def _inside(self, index: int) -> list[PageElement]:
        return self._elements[index + 1 : min(self._elements[index].end, index + _SHAPE_ELEMENTS)]

    def _shape(self, index: int) -> frozenset[str]:
        if index not in self._shapes:
            element = self._elements[index]
            inside = self._inside(index)
            marks = {f"{each.tag}.{each.name}" for each in inside if each.tag not in EMPHASIS}
            around = f"<{self._elements[element.parent].name}"
            self._shapes[index] = frozenset({*marks, around, f".{element.name}"})
        return self._shapes[index]

    def _typical_shape(self, indexes: list[int]) -> frozenset[str]:
        sizes: dict[frozenset[str], list[int]] = defaultdict(list)
        for index in indexes:
            sizes[self._shape(index)].append(self._elements[index].size)
        return max(sizes, key=lambda shape: _robust_size(sizes[shape]))

    def _like(self, indexes: list[int], shape: frozenset[str]) -> list[int]:
        def is_alike(other: frozenset[str]) -> bool:
            return len(shape & other) >= _ALIKE * len(shape | other)

        return [index for index in indexes if is_alike(self._shape(index))]

    def _weigh(self, members: list[int], spans: list[list[int]]) -> float:
        sizes = [sum(self._elements[index].size for index in span) for span in spans]
        # Cousins are more often the parts of records than records.
        parents = {self._elements[member].parent for member in members}
        is_scattered = len(members) > 1 and len(parents) == len(members)
        return _robust_size(sizes) * (0.8 if is_scattered else 1.0)

    def _places(self, members: list[int]) -> list[tuple[list[int], int]]:
        """Each member's siblings that have text, and its place among them."""
        places: dict[int, tuple[list[int], int]] = {}
        for parent in {self._elements[member].parent for member in members}:
            siblings = [c for c in self._elements[parent].children if self._elements[c].size]
            places |= {sibling: (siblings, at) for at, sibling in enumerate(siblings)}
        return [places[member] for member in members]

    def _attached_siblings(self, members: list[int]) -> tuple[int, int]:
        """How many siblings before and after belong to a member, if members are evenly spaced."""
        if len(members) < 3:
            return 0, 0
        places = self._places(members)
        pairs = [(one, other) for one, other in pairwise(places) if one[0] is other[0]]
        gaps = Counter(other[1] - one[1] - 1 for one, other in pairs)
        gap, count = gaps.most_common(1)[0] if gaps else (0, 0)
        if not 0 < gap < _LONGEST_RUN or count < 0.8 * (len(members) - 1):
            return 0, 0
        (siblings, first), (_, second) = pairs[0]
        before = 0
        while before < min(gap, first) and self._are_alike(
            siblings[first - before - 1], siblings[second - before - 1]
        ):
            before += 1
        return before, gap - before

    def _are_alike(self, one: int, other: int) -> bool:
        same_tag = self._elements[one].tag == self._elements[other].tag
        return same_tag and bool(self._like([one], self._shape(other)))

    def _innermost(self, group: RecordGroup, groups: list[RecordGroup]) -> RecordGroup:
        """Prefer the cards of a grid to its rows, and the entries of a section to the section."""
        while inner := next((each for each in groups if self._fills(each, group)), None):
            group = inner
        return group

    def _fills(self, inner: RecordGroup, outer: RecordGroup) -> bool:
        elements = self._elements
        if len(inner.members) < 1.5 * len(outer.members) or inner.weight < 0.8 * outer.weight:
            return False
        first = inner.members[0]
        is_inside = any(member < first < elements[member].end for member in outer.members)
        return is_inside and all(self._is_whole(member) for member in inner.members)

    def _is_whole(self, index: int) -> bool:
        """Whether the element could be a record, as opposed to one field of a record."""
        tags = Counter(each.tag for each in [self._elements[index], *self._inside(index)])
        return bool(tags["a"] or tags["td"] > 2 or tags.keys() & {"h2", "h3", "h4"})


def _robust_size(sizes: list[int]) -> float:
    """The sum of the sizes, discounted for outliers and for small groups."""
    usual = median_low(sizes)
    return sum(min(size, 3 * usual) for size in sizes) * len(sizes) / (len(sizes) + 1)
