"""Finding the repeated elements that are a page's records."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import median_low

from msgspec import Struct
from xxhash import xxh3_64_intdigest

from salticid.crawlers.databases.results.model import Guide, Pattern
from salticid.crawlers.databases.results.notices import is_notice, is_pager
from salticid.crawlers.databases.results.outline import Element, Outline

_RECORD_TAGS = frozenset({"a", "article", "dd", "div", "dl", "dt", "li", "p", "section", "table"})
_RECORD_TAGS |= {"tr", "h2", "h3", "h4", "h5", "figure", "blockquote", "details", "form"}
_LONE_TAGS = ("li", "tr", "article")
_ALIKE = 0.5
_SHAPE_ELEMENTS = 40
_LONGEST_RUN = 4
_LONGEST_FURNITURE = 2_000
_OUTWEIGHS = 3.0


class Group(Struct):
    members: list[int]
    pattern: Pattern
    weight: float


class Finder:
    def __init__(self, outline: Outline, guide: Guide) -> None:
        self._outline = outline
        self._elements = outline.elements
        self._guide = guide
        self._shapes: dict[int, frozenset[str]] = {}
        self._by_path: dict[int, list[int]] = defaultdict(list)
        self.texts: set[int] = set()
        for index, element in enumerate(self._elements):
            if self._may_be_record(index) and not self._is_furniture(index):
                self._by_path[element.path].append(index)

    def best(self, most: int | None) -> Group | None:
        """The records. No group of more than `most` is taken for them on its looks alone."""
        known = self._known()
        if self._guide.is_proved:
            return known
        groups = [each for each in self._groups() if most is None or len(each.members) <= most]
        free = max(groups, key=lambda group: group.weight, default=None)
        # A pattern may have been learned from a page that held no records after all.
        if free and (known is None or free.weight > _OUTWEIGHS * known.weight):
            return self._innermost(free, groups)
        return known

    def spans(self, group: Group) -> list[list[int]]:
        """The elements of each record: a member, and the siblings that go with it."""
        before, after = group.pattern.before, group.pattern.after
        if not (before or after):
            return [[member] for member in group.members]
        places = self._places(group.members)
        return [siblings[max(at - before, 0) : at + after + 1] for siblings, at in places]

    def _known(self) -> Group | None:
        if (pattern := self._guide.pattern) is None:
            return None
        members = self._like(self._by_path.get(pattern.path, []), pattern.shape)
        return Group(members, pattern, self._weigh(members)) if members else None

    def _may_be_record(self, index: int) -> bool:
        element = self._elements[index]
        is_custom = "-" in element.tag
        if element.in_margin or not element.size or not (is_custom or element.tag in _RECORD_TAGS):
            return False
        if element.tag == "tr":
            return any(self._elements[cell].tag == "td" for cell in element.children)
        return True

    def _is_furniture(self, index: int) -> bool:
        element = self._elements[index]
        if element.size > _LONGEST_FURNITURE or element.stop - element.start > 200:
            return False
        text = self._outline.text(element.start, element.stop)
        digest = xxh3_64_intdigest(text.encode(errors="replace"), element.path) >> 1
        self.texts.add(digest)
        is_plain = all(is_emphasis(each.tag) for each in self._inside(index))
        return digest in self._guide.furniture or is_pager(text) or (is_plain and is_notice(text))

    def _groups(self) -> Iterator[Group]:
        """At each path, the commonest shape and the runner-up, weighed by their text."""
        for path, rest in self._by_path.items():
            for _ in range(2):
                if not rest:
                    break
                shape = self._typical_shape(rest)
                members = self._like(rest, shape)
                if len(members) > 1 or self._may_stand_alone(members[0]):
                    pattern = Pattern(path, shape, *self._companions(members))
                    group = Group(members, pattern, 0.0)
                    group.weight = self._weigh(members, self.spans(group))
                    yield group
                taken = set(members)
                rest = [index for index in rest if index not in taken]

    def _may_stand_alone(self, index: int) -> bool:
        element = self._elements[index]
        return element.tag in _LONE_TAGS and bool(element.children)

    def _inside(self, index: int) -> list[Element]:
        return self._elements[index + 1 : min(self._elements[index].end, index + _SHAPE_ELEMENTS)]

    def _shape(self, index: int) -> frozenset[str]:
        if index not in self._shapes:
            element = self._elements[index]
            inside = self._inside(index)
            marks = {f"{each.tag}.{each.name}" for each in inside if not is_emphasis(each.tag)}
            around = f"<{self._elements[element.parent].name}"
            self._shapes[index] = frozenset({*marks, around, f".{element.name}"})
        return self._shapes[index]

    def _typical_shape(self, indexes: list[int]) -> frozenset[str]:
        sizes: dict[frozenset[str], list[int]] = defaultdict(list)
        for index in indexes:
            sizes[self._shape(index)].append(self._elements[index].size)
        return max(sizes, key=lambda shape: _evened(sizes[shape]))

    def _like(self, indexes: list[int], shape: frozenset[str]) -> list[int]:
        def is_alike(other: frozenset[str]) -> bool:
            return len(shape & other) >= _ALIKE * len(shape | other)

        return [index for index in indexes if is_alike(self._shape(index))]

    def _weigh(self, members: list[int], spans: list[list[int]] | None = None) -> float:
        spans = spans or [[member] for member in members]
        sizes = [sum(self._elements[index].size for index in span) for span in spans]
        # Cousins are more often the parts of records than records.
        parents = {self._elements[member].parent for member in members}
        is_scattered = len(members) > 1 and len(parents) == len(members)
        return _evened(sizes) * (0.8 if is_scattered else 1.0)

    def _places(self, members: list[int]) -> list[tuple[list[int], int]]:
        """Each member's siblings that have text, and its place among them."""
        places: dict[int, tuple[list[int], int]] = {}
        for parent in {self._elements[member].parent for member in members}:
            siblings = [c for c in self._elements[parent].children if self._elements[c].size]
            places |= {sibling: (siblings, at) for at, sibling in enumerate(siblings)}
        return [places[member] for member in members]

    def _companions(self, members: list[int]) -> tuple[int, int]:
        """If the same number of siblings always parts two members, they belong to them."""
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
        while before < min(gap, first) and self._are_twins(
            siblings[first - before - 1], siblings[second - before - 1]
        ):
            before += 1
        return before, gap - before

    def _are_twins(self, one: int, other: int) -> bool:
        same_tag = self._elements[one].tag == self._elements[other].tag
        return same_tag and bool(self._like([one], self._shape(other)))

    def _innermost(self, group: Group, groups: list[Group]) -> Group:
        """The cards of a grid, not its rows; the entries of a section, not the section."""
        while inner := next((each for each in groups if self._fills(each, group)), None):
            group = inner
        return group

    def _fills(self, inner: Group, outer: Group) -> bool:
        elements = self._elements
        if len(inner.members) < 1.5 * len(outer.members) or inner.weight < 0.8 * outer.weight:
            return False
        first = inner.members[0]
        is_inside = any(member < first < elements[member].end for member in outer.members)
        return is_inside and all(self._is_whole(member) for member in inner.members)

    def _is_whole(self, index: int) -> bool:
        """Whether it could be a record, as opposed to one field of a record."""
        tags = Counter(each.tag for each in [self._elements[index], *self._inside(index)])
        return bool(tags["a"] or tags["td"] > 2 or tags.keys() & {"h2", "h3", "h4"})


def is_emphasis(tag: str) -> bool:
    """These come and go with the words that were searched for."""
    return tag in ("b", "em", "i", "mark", "strong", "u")


def _evened(sizes: list[int]) -> float:
    """The text of some elements. One large among small counts little, and so do few."""
    usual = median_low(sizes)
    return sum(min(size, 3 * usual) for size in sizes) * len(sizes) / (len(sizes) + 1)
