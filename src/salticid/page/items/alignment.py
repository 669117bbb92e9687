"""Comparing pages of one template: what stays is a label, and what varies is a value."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from math import sqrt
from statistics import median

from msgspec import Struct

from salticid.page.items.cells import Cell, ItemPage, Kind, label_key
from salticid.page.items.naming import are_variants, is_byline, shared_start, spelled_out
from salticid.page.items.values import Look

_MOSTLY = 0.7
_KIND_ORDER: tuple[Kind, ...] = (
    "label",
    "heading",
    "declared",
    "caption",
    "place",
    "list",
    "title",
)
_LEADING = re.compile(r".*(?:[:：|»›]| [-–—]) ")
_TRAILING = re.compile(r"(?: [-–—|:·»›]+| ?[:|]) .*")
_WRAPPERS = frozenset({"name", "value", "url", "amount", "text"})


class Source(Struct, frozen=True, omit_defaults=True):
    """Where a page shows a value, and what to cut from around it."""

    key: str
    peers: int | None = None
    """How many values must share its place, if only its position tells it from them."""
    prefix: str = ""
    suffix: str = ""
    link: str = ""
    """The text of a link, such as "See more", at which the value ends."""

    def read(self, cell: Cell) -> str | None:
        if self.peers is not None and cell.peers != self.peers:
            return None
        text = cell.text.removeprefix(self.prefix).removesuffix(self.suffix)
        if self.link and self.link in cell.links:
            text = text.rpartition(self.link)[0] or text
        return text.strip(" ,|\n") or None


class Column:
    """The values at one place of the template, with all that hints at what they are."""

    def __init__(self, source: Source, cells: dict[int, Cell]) -> None:
        self.sources = [source]
        self.values = {at: text for at, cell in cells.items() if (text := source.read(cell))}
        """By the number of their page."""
        self.cells = {at: cells[at] for at in self.values}
        self.first = next(iter(cells.values()))
        self.kind = self.first.kind
        self.names: dict[str, float] = {}
        """What it may be called, with how far each name can be trusted."""
        self.label: str | None = None
        self.support = 1
        """At how many places the page shows these values."""
        self.is_title = False
        self.varies = len(set(self.values.values())) > 1
        looks = Counter(cell.look for cell in cells.values())
        looks["prose" if looks["prose"] > looks["text"] / 2 else "text"] += looks.pop("text", 0)
        look, count = looks.most_common(1)[0]
        self.look: Look = look if count >= _MOSTLY * len(cells) else "text"

    def add_name(self, name: str, trust: float) -> None:
        if name and trust > self.names.get(name, 0):
            self.names[name] = trust

    def overlaps(self, other: "Column") -> bool:
        """Whether the two mostly cover the same text of their pages."""
        pairs = [(cell, other.cells[at]) for at, cell in self.cells.items() if at in other.cells]
        return 2 * sum(a.start < b.stop and b.start < a.stop for a, b in pairs) > len(pairs)

    def agreement(self, other: "Column") -> float | None:
        """The share of the pages with both on which they are equal. None if there are none."""
        shared = self.values.keys() & other.values.keys()
        same = sum(self.values[at].casefold() == other.values[at].casefold() for at in shared)
        return same / len(shared) if shared else None

    @property
    def position(self) -> float:
        return median(cell.start for cell in self.cells.values())


def align(pages: Sequence[ItemPage]) -> list[Column]:
    """The columns that the pages have in common, those with the surest source first."""
    by_key: dict[str, dict[int, Cell]] = defaultdict(dict)
    for at, page in enumerate(pages):
        for key, cell in page.cells.items():
            by_key[key][at] = cell
    captions = _captions(by_key, len(pages))
    columns = []
    for key, cells in by_key.items():
        kind = next(iter(cells.values())).kind
        is_common = len(cells) >= min(2, len(pages)) or kind in ("label", "declared")
        if is_common and (kind != "caption" or key in captions) and (source := _source(key, cells)):
            column = Column(source, cells)
            if column.values:
                column.kind = "label" if captions.get(key) else kind
                _name(column)
                columns.append(column)
    columns.sort(key=_sureness)
    columns = _join_variants(_join_equal(columns))
    _mark_title(columns, pages)
    return columns


def _sureness(column: Column) -> tuple[bool, bool, int, int]:
    first = column.first
    return first.is_aside, first.peers > 1, _KIND_ORDER.index(column.kind), first.stop - first.start


def _captions(by_key: dict[str, dict[int, Cell]], pages: int) -> dict[str, bool]:
    """The keys of the texts that stay before a value, and whether each is surely its label."""
    at_place: dict[str, list[str]] = defaultdict(list)
    for key, cells in by_key.items():
        first = next(iter(cells.values()))
        if first.kind == "caption" and len(cells) > 1 and "#" not in key[-3:]:
            at_place[first.place].append(key)
    captions = {}
    for keys in at_place.values():
        varying = [key for key in keys if len({cell.text for cell in by_key[key].values()}) > 1]
        steady = [key for key in varying if len(by_key[key]) >= _MOSTLY * pages]
        # Where two labels stand, others that come and go are labels too.
        names = {by_key[key][min(by_key[key])].name for key in keys}
        for key in keys:
            if len(steady) > 1 and not any(cell.text in names for cell in by_key[key].values()):
                captions[key] = True
            elif 2 * len(by_key[key]) > pages:
                captions[key] = False
    return captions


def _source(key: str, cells: dict[int, Cell]) -> Source | None:
    peers, count = Counter(cell.peers for cell in cells.values()).most_common(1)[0]
    is_later = key[-3:-1] == " #"
    first = next(iter(cells.values()))
    is_counted = count >= _MOSTLY * len(cells) and first.kind in ("place", "list")
    if is_later and not is_counted:
        return None
    texts = list({cell.text for cell in cells.values()})
    prefix = suffix = link = ""
    if len(texts) > 2 and not first.is_image:
        start = shared_start(texts)
        word = start.partition(" ")[0]
        if leading := _LEADING.match(start):
            prefix = leading[0]
        elif word != start and is_byline(word):
            prefix = f"{word} "
        if trailing := _TRAILING.search(shared_start([text[::-1] for text in texts])[::-1]):
            suffix = trailing[0]
        always = set.intersection(*(set(cell.links) for cell in cells.values()))
        ends = (each for each in first.links if each in always and not first.text.startswith(each))
        link = next((each for each in ends if " " in each or each.islower()), "")
    is_unnamed = not re.search(r"[.#\[]|^h\d", first.place.rpartition(" > ")[2])
    needs_count = is_counted and (peers > 1 or is_unnamed)
    return Source(key, peers if needs_count else None, prefix, suffix, link)


def _name(column: Column) -> None:
    first, prefix = column.first, column.sources[0].prefix
    if first.kind in ("label", "caption"):
        column.label = first.name
        trust = 1.0 if column.kind == "label" else 0.9
        column.add_name(first.name, trust)
        column.add_name(spelled_out(first.name).removesuffix(" name"), trust - 0.02)
    elif first.kind == "declared":
        path = first.name.split(".")
        column.add_name(spelled_out(first.name), 0.97)
        while len(path) > 1 and path[-1] in _WRAPPERS:
            path.pop()
        column.label = spelled_out(path[-1])
        column.add_name(column.label, 0.97 if len(path) < 2 or path[0] == "offers" else 0.9)
        column.add_name(spelled_out(path[0]), 0.8)
    elif first.kind != "title":
        is_own = bool(re.search(r"[.#\[]", first.place.rpartition(" > ")[2]))
        for name in [first.name] if first.name == "old price" else first.name.split():
            column.add_name(spelled_out(name), 0.9 if is_own else 0.82)
    if is_byline(prefix) or is_byline(column.label or ""):
        column.label = "by"
        column.add_name("author", 0.85)
    after, count = Counter(cell.after for cell in column.cells.values()).most_common(1)[0]
    if column.varies and count > max(1, len(column.cells) / 2) and after.startswith("("):
        column.add_name(spelled_out(after), 0.9)
    if column.look == "number":  # "320 pages"
        units = Counter(spelled_out(re.sub(r"\d", "", text)) for text in column.values.values())
        unit, count = units.most_common(1)[0]
        if len(unit) > 3 and count >= _MOSTLY * len(column.values):
            column.add_name(unit, 0.85)


def _join_equal(columns: list[Column]) -> list[Column]:
    """Make one column of those that hold the same values, and so pool their names."""
    kept: list[Column] = []
    by_values: dict[tuple[tuple[int, str], ...], list[Column]] = defaultdict(list)
    for column in columns:
        equal = by_values[tuple(column.values.items())]
        # Two labels may have equal values by chance, as a price and a list price do.
        main = next((each for each in equal if _are_one(each, column)), None)
        if main is None:
            equal.append(column)
            kept.append(column)
            continue
        if not main.overlaps(column):
            main.support += 1
            if column.first.peers == 1 and not column.first.is_aside:
                main.sources += column.sources
        main.label = main.label or column.label
        if column.kind == "heading" and main.kind != "label":
            main.kind = "heading"
        for name, trust in column.names.items():
            main.add_name(name, trust)
    return kept


def _are_one(main: Column, other: Column) -> bool:
    if main.overlaps(other):
        return True
    is_chance = main.kind == other.kind == "label" and main.look in ("price", "number", "date")
    return main.varies and len(main.values) > 2 and not is_chance


def _join_variants(columns: list[Column]) -> list[Column]:
    """Join "Director" and "Directors", and a label that moves, if no page has both."""
    kept: list[Column] = []
    by_start: dict[str, list[Column]] = defaultdict(list)
    for column in sorted(columns, key=lambda each: -len(each.values)):
        if column.first.kind != "label" or column.first.is_aside:
            kept.append(column)
            continue
        label = label_key(column.first.name)
        for main in by_start[label[:3]]:
            if are_variants(label, label_key(main.first.name)) and main.agreement(column) is None:
                main.sources += column.sources
                main.values |= column.values
                main.cells |= column.cells
                main.varies = len(set(main.values.values())) > 1
                break
        else:
            by_start[label[:3]].append(column)
            kept.append(column)
    return sorted(kept, key=_sureness)


def _mark_title(columns: list[Column], pages: Sequence[ItemPage]) -> None:
    """The item's name differs from page to page, is a heading, and is repeated in <title>."""
    titles = [set(spelled_out(page.title).split()) for page in pages]
    steady = set.intersection(*titles) if len(pages) > 2 else set()

    def score(column: Column) -> float:
        if column.look in ("image", "url", "price", "prose") or column.first.is_aside:
            return 0.0
        echo: float = 0.0
        for at, value in column.values.items():
            words = set(spelled_out(value).split())
            shared = words & titles[at]
            own = titles[at] - steady
            echo += (
                len(shared)
                / max(len(words), 1)
                * (0.6 + 0.4 * len(shared & own) / max(len(own), 1))
            )
        tags = re.findall(r"\bh([1-6])\b", column.first.place)
        level = int(tags[-1]) if tags else 4 if column.kind != "heading" else 2
        is_declared = bool({"name", "headline", "title"} & column.names.keys())
        marks = {1: 0.8, 2: 0.5, 3: 0.3}.get(level, 0.2 * (column.kind == "heading"))
        marks += 0.3 * is_declared + 0.05 * min(column.support, 4) - 0.6 * (column.kind == "title")
        distinct = len(set(column.values.values())) / len(pages)
        return (
            (echo / len(column.values) + marks) * sqrt(distinct) * (column.varies or len(pages) < 2)
        )

    if columns and score(best := max(columns, key=score)) > 0.3:
        best.is_title = True
        best.add_name("title", 1.0)
