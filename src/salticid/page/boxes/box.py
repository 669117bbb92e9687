"""One element or run of text of a page."""

from collections.abc import Iterable, Iterator, Mapping

from salticid.page.boxes import marks

INLINE = frozenset(
    """a abbr b bdi bdo big cite code del em font i img ins kbd label mark q s small span strike
    strong sub sup time tt u var wbr meta link input #text""".split()  # noqa: SIM905
)
_NO_ATTRIBUTES: Mapping[str, str | None] = {}


class Box:
    """An element or a run of text. Its descendants are the boxes from `index + 1` up to `end`."""

    __slots__ = (
        "attributes",
        "before",
        "depth",
        "end",
        "index",
        "link",
        "marks",
        "names",
        "parent",
        "path",
        "raw",
        "size",
        "spaced",
        "tag",
        "text",
        "within",
    )

    def __init__(self, tag: str, index: int, parent: "Box | None") -> None:
        self.tag = tag
        self.index = index
        self.end = index + 1
        self.parent: Box = parent or self
        self.before: Box | None = None
        """The previous sibling."""
        self.depth: int = parent.depth + 1 if parent else 0
        self.link: Box | None = parent.link if parent else None
        """The link that this is, or lies in."""
        self.within: int = parent.within if parent else 0
        """Marks that hold for all that lies in an element."""
        self.attributes = _NO_ATTRIBUTES
        self.names: tuple[str, ...] = ()
        self.marks = 0
        self.path = 0
        """A hash of the tags that lead here."""
        self.text = self.raw = ""
        self.spaced = False
        """Whether white space comes before it."""
        self.size = 0
        """The characters of text within."""

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute) or ""

    def holds(self, other: "Box") -> bool:
        return self.index <= other.index < self.end

    def lineage(self, levels: int) -> Iterator["Box"]:
        """This box and its nearest ancestors, short of the root."""
        box = self
        for _ in range(min(levels, self.depth)):
            yield box
            box = box.parent

    def marks_above(self, levels: int) -> int:
        found, box = 0, self
        for _ in range(levels):
            found |= box.marks
            box = box.parent
        return found

    @property
    def is_switched_off(self) -> bool:
        """Whether this is a badge that the page carries everywhere, and shows only in places."""
        return any(
            "hidden" in box.attributes
            or "hidden" in box.names
            or "display:none" in box.get("style").replace(" ", "")
            for box in self.lineage(3)
        )

    @property
    def name(self) -> str:
        return f"{self.tag}.{self.names[0]}" if self.names else self.tag

    @property
    def slot(self) -> str:
        """A name for its place in the site's template."""
        return f"{self.parent.parent.tag}>{self.parent.name}>{self.name}"


def line_of(boxes: Iterable[Box]) -> str:
    """The text of consecutive boxes, on one line."""
    parts = []
    for box in boxes:
        if box.spaced or box.tag not in INLINE or (box.before and box.before.tag not in INLINE):
            parts.append(" ")
        if not box.within & marks.HIDDEN:
            parts.append(box.text)
    return " ".join("".join(parts).split())
