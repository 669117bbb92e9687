"""Every value that one page shows, each under a key that finds it on the site's other pages.

A value has several keys: the label before it, its place in the markup, and the name that
structured data gives it. Most keys are of no use. Comparing pages tells which are.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Literal

from msgspec import Struct

from salticid.core.text import printable
from salticid.core.url import host_of
from salticid.page.document import Document
from salticid.page.items.structured import read_things
from salticid.page.items.values import Look, look_of
from salticid.page.layout import HEADINGS, squeeze
from salticid.page.listing.blocks import BLOCKS, FlatPage
from salticid.page.metadata import Metadata

Kind = Literal["label", "caption", "declared", "heading", "place", "list", "title"]
"""A `label` is marked as one, by a colon or a tag. A `caption` merely stands before its value."""

_MOST_ELEMENTS = 12_000
_MOST_PIECES = 120
_MOST_AT_A_PLACE = 8
_LONGEST_VALUE = 10_000
_LONGEST_LABEL = 45
_LONGEST_ENTRY = 80
_COLONS = (":", "：")
_EDGES = " :：|·•»›,;"
_INLINE_LABEL = re.compile(r"([^\W\d_][^:：,;|!?\"]{0,34}?) ?(?::\s|：|:(?=[$€£]))\s*(\S.*)")
_LETTER = re.compile(r"[^\W\d_]")
_WORDLIKE = re.compile(r"[\w$€£★]")
_DIGITS = re.compile(r"\d+")
_LABEL_CLASS = re.compile(r"label|(?:^|[-_])(?:key|term)$", re.IGNORECASE)
_OLD_PRICE = re.compile(r"strike|line-through|(?:old|was)[-_]?price|price[-_]*(?:old|was)", re.I)
_CARD_PARTS = frozenset({"img", "h2", "h3", "h4", "h5"})
_STRUCK = frozenset({"del", "s", "strike"})
_PLAIN = frozenset({"b", "strong", "i", "em", "font", "u", "tbody", "center", "ins", "bdi", "nobr"})
_KEYED_LOOKS = frozenset({"price", "date", "phone", "email", "url"})


class Cell(Struct, gc=False, array_like=True):
    """One value."""

    text: str
    kind: Kind
    name: str
    """Its label, its property, or the classes and ids nearest to it."""
    place: str = ""
    """A short CSS path to it, or to its label; or the kind of structured data."""
    start: int = -1
    stop: int = -1
    """The range of the page's text nodes that it covers."""
    peers: int = 1
    """How many values of the page share its place or its label."""
    is_aside: bool = False
    """Whether it lies in navigation, or in one of several blocks that link to other items."""
    links: tuple[str, ...] = ()
    """The texts of its links."""
    target: str | None = None
    """Where its first link leads, if that is another site."""
    after: str = ""
    """The few words that follow it on its line, such as a unit or "(author)"."""
    is_image: bool = False

    @property
    def look(self) -> Look:
        return "image" if self.is_image else look_of(self.text)


class ItemPage(Struct):
    """One item's values by their keys. It is plain data, which a worker can return."""

    url: str
    cells: dict[str, Cell]
    title: str = ""
    language: str | None = None
    currency: str | None = None
    """The ISO 4217 code that its structured data gives."""
    only: frozenset[str] | None = None
    """If it was read in part: the places at which values without a label were read."""
    unread: set[str] = set()
    """The other places of its content."""


def read_item(document: Document, only: frozenset[str] | None = None) -> ItemPage:
    """With `only`, the places that a template reads, most of a page's values are passed over."""
    reader = _CellReader(document, only)
    cells = reader.read()
    sources = set()
    for thing in read_things(document):
        if thing.source not in sources:
            sources.add(thing.source)
            for name, values in thing.properties.items():
                is_image = "image" in name.lower() and "/" in values[0]
                is_single = is_image or name.startswith("offers")
                text = values[0] if is_single else ", ".join(values)
                text = document.target(text) or text if is_image else text
                cell = Cell(text, "declared", name, thing.source, is_image=is_image)
                cells[f"{thing.source} {thing.type} {name}"] = cell
    title = printable(document.title)
    if title:
        cells["title"] = Cell(title, "title", "title", "title")
    declared = (cell for cell in cells.values() if cell.kind == "declared")
    codes = (cell.text.upper() for cell in declared if cell.name.lower().endswith("currency"))
    currency = next((code for code in codes if len(code) == 3 and code.isalpha()), None)
    language = Metadata(document).language
    return ItemPage(document.url, cells, title, language, currency, only, reader.unread)


def item_of_fields(url: str, fields: Mapping[str, str], language: str | None = None) -> ItemPage:
    """A row of a list as an item, so that the user's fields can be matched to its own."""
    cells = {
        f"row {name}": Cell(text, "label", name, "the list", at, at + 1)
        for at, (name, text) in enumerate(fields.items())
        if text
    }
    return ItemPage(url, cells, language=language)


def label_key(label: str) -> str:
    return label.casefold().replace("(s)", "").strip(" .#*")


class _CellReader:
    def __init__(self, document: Document, only: frozenset[str] | None) -> None:
        self._only = only
        self.unread: set[str] = set()
        root = document.tree.body or document.tree.root
        assert root is not None  # the parser supplies <html>
        page = FlatPage(root)
        self._document = document
        self._host = host_of(document.url)
        self._elements = page.elements
        self._pieces = page.pieces
        self._texts = [printable(squeeze(piece.text)) for piece in page.pieces]
        self._worded = [at for at, text in enumerate(self._texts) if _WORDLIKE.search(text)]
        self._places = [""]
        self._names = [""]
        self._is_named = [False]
        self._link: list[int] = [0]
        """For each element, the link that it lies in, or 0."""
        self._entry: list[int] = [0]
        """For each element, the link or the entry of an inline list that it lies in, or 0."""
        self._is_struck = [False]
        self._is_aside = [False]
        self._describe_elements()
        self._labels: dict[int, tuple[str, int]] = {}
        """By its first text node, each marked label and the node after it."""
        self._found: dict[str, list[Cell]] = defaultdict(list)

    def read(self) -> dict[str, Cell]:
        self._find_labels()
        self._read_labelled()
        self._read_places()
        cells = {}
        for key, found in self._found.items():
            for position, cell in enumerate(found[:_MOST_AT_A_PLACE]):
                cell.peers = len(found)
                cells[f"{key} #{position}" if position else key] = cell
        return cells

    def _describe_elements(self) -> None:
        """Work out each element's place: the two nearest named elements, and the tags below."""
        elements = self._elements
        tails = [""]
        cards = self._cards()
        for index, element in enumerate(elements[1:], 1):
            get, parent = element.attributes.get, element.parent
            identity, classes = get("id") or "", get("class") or ""
            # An id with a number in it is mostly the item's own.
            if identity:
                identity = "" if _DIGITS.search(identity[-6:]) else _DIGITS.sub("", identity)
            meaning = get("itemprop") or get("data-testid") or get("data-field") or ""
            mark = f"#{identity}" if identity else f".{element.name}" if element.name else ""
            step = f"{element.tag}{mark}" + (f"[{meaning}]" if meaning else "")
            is_named = step != element.tag or element.tag in HEADINGS
            if is_named:
                self._places.append(f"{tails[parent]} > {step}".removeprefix(" > "))
                tails.append(step)
                self._names.append(squeeze(f"{meaning} {identity} {classes[:80]}"))
            else:
                step = "" if element.tag in _PLAIN else f" > {step}"
                self._places.append((self._places[parent] + step)[-160:])
                tails.append((tails[parent] + step)[-80:])
                self._names.append(self._names[parent])
            self._is_named.append(is_named)
            self._link.append(index if element.tag == "a" else self._link[parent])
            is_entry = element.tag == "a" or (element.tag == "span" and self._has_twin(index))
            self._entry.append(index if is_entry else self._entry[parent])
            is_struck = element.tag in _STRUCK or bool(classes and _OLD_PRICE.search(classes))
            self._is_struck.append(self._is_struck[parent] or (is_struck and element.size < 40))
            is_margin = element.tag in ("nav", "footer") or (
                element.in_margin
                and not elements[parent].in_margin
                and element.tag not in ("header", "label", "aside", "thead")
                and "sidebar" not in f"{identity}{classes}"
            )
            self._is_aside.append(self._is_aside[parent] or is_margin or index in cards)

    def _has_twin(self, index: int) -> bool:
        element = self._elements[index]
        siblings = self._elements[element.parent].children[:2]
        return (
            bool(element.name) and [self._elements[s].name for s in siblings] == [element.name] * 2
        )

    def _cards(self) -> set[int]:
        """Siblings that are built alike, each with a link and more: related items, or reviews."""
        elements, cards = self._elements, set()
        tags = [element.tag for element in elements]
        for element in (each for each in elements if len(each.children) > 1):
            alike = defaultdict(list)
            for child in element.children:
                first = elements[child]
                if first.tag != "tr" and 2 < first.end - child < 80 and self._count(child) > 1:
                    inside = tags[child : first.end]
                    if "a" in inside and not _CARD_PARTS.isdisjoint(inside):
                        build = frozenset((e.tag, e.name) for e in elements[child : first.end])
                        alike[build].append(child)
            for group in alike.values():
                openings = [self._text(*self._range(child))[:_LONGEST_LABEL] for child in group]
                if len(group) > 1 and not all(":" in opening for opening in openings):
                    cards.update(group)
        return cards

    def _range(self, index: int) -> tuple[int, int]:
        return self._elements[index].start, self._elements[index].stop

    def _count(self, index: int) -> int:
        """How many of the element's text nodes have words."""
        start, stop = self._range(index)
        return bisect_left(self._worded, stop) - bisect_left(self._worded, start)

    def _next_worded(self, start: int) -> int:
        at = bisect_left(self._worded, start)
        return self._worded[at] if at < len(self._worded) else len(self._pieces)

    def _line_end(self, start: int) -> int:
        stop, last = start + 1, min(start + _MOST_PIECES, len(self._pieces))
        while stop < last and not self._pieces[stop].starts_line:
            stop += 1
        return stop

    def _text(self, start: int, stop: int) -> str:
        """Lines are joined as a list if all are short. A price that is struck out is left out."""
        pieces = self._pieces[start : min(stop, start + _MOST_PIECES * 4)]
        if len(pieces) == 1:
            return self._texts[start][:_LONGEST_VALUE].strip(_EDGES)
        parts, last_entry = [], 0
        known = len(self._is_struck)
        current = [p for p in pieces if p.owner >= known or not self._is_struck[p.owner]]
        for piece in current if any(_WORDLIKE.search(p.text) for p in current) else pieces:
            entry = self._entry[piece.owner] if piece.owner < known else 0
            if piece.starts_line or (entry and last_entry and entry != last_entry):
                parts.append("\0")
            parts.append(piece.text)
            last_entry = last_entry if piece.text.isspace() else entry
        lines = [printable(squeeze(line)).strip(_EDGES) for line in "".join(parts).split("\0")]
        lines = list(filter(None, lines))
        is_list = all(len(line) <= _LONGEST_ENTRY for line in lines)
        return (", " if is_list else "\n").join(lines)[:_LONGEST_VALUE]

    def _add(self, key: str, kind: Kind, name: str, owner: int, span: range, text: str) -> None:
        if not _WORDLIKE.search(text):
            return
        owners = (piece.owner for piece in self._pieces[span.start : span.stop][:_MOST_PIECES])
        links = list(dict.fromkeys(filter(None, map(self._link.__getitem__, owners))))
        cell = Cell(text, kind, name, self._places[owner], span.start, span.stop)
        opener = self._pieces[self._next_worded(span.start)].owner
        cell.is_aside = self._is_aside[owner] or self._is_aside[opener]
        if links:
            cell.links = tuple(self._text(*self._range(link)) for link in links)
            reference = self._elements[links[0]].node.attrs.sget("href")
            if "//" in reference and (target := self._document.target(reference)):
                cell.target = target if host_of(target) != self._host else None
        after = self._next_worded(span.stop)
        if after < self._line_end(span.stop - 1) and len(self._texts[after]) < _LONGEST_LABEL // 2:
            cell.after = self._texts[after].strip(_EDGES)
        self._found[f"{key} aside" if cell.is_aside else key].append(cell)

    def _find_labels(self) -> None:
        for index, element in enumerate(self._elements[:_MOST_ELEMENTS]):
            if 0 < element.size <= _LONGEST_LABEL and self._is_label_element(index):
                text = self._text(element.start, element.stop)
                if _LETTER.search(text) and not _INLINE_LABEL.match(text):
                    self._labels.setdefault(self._next_worded(element.start), (text, element.stop))
        covered = {at for start, (_, stop) in self._labels.items() for at in range(start, stop)}
        for at in self._worded:
            text = self._texts[at]
            if len(text) <= _LONGEST_LABEL and at not in covered and _LETTER.search(text):
                after = next(filter(None, self._texts[at + 1 : at + 3]), "")
                if text.endswith(_COLONS) or after.startswith(_COLONS):
                    self._labels[at] = text.strip(_EDGES), at + 1

    def _is_label_element(self, index: int) -> bool:
        element = self._elements[index]
        if element.tag in ("th", "dt"):
            return True
        siblings = self._elements[element.parent].children
        is_first_of_two = len(siblings) == 2 and siblings[0] == index
        if element.tag == "td" and is_first_of_two:
            return not any(each.tag == "a" for each in self._elements[index : element.end])
        return bool(_LABEL_CLASS.search(element.name)) and siblings[0] == index

    def _read_labelled(self) -> None:
        starts = sorted(self._labels)
        inside_label = 0
        for at in self._worded:
            owner = self._pieces[at].owner
            if owner >= _MOST_ELEMENTS or at < inside_label:
                continue
            following = bisect_left(starts, at + 1)
            limit = starts[following] if following < len(starts) else len(self._pieces)
            kind: Kind = "label"
            if at in self._labels:
                label, inside_label = self._labels[at]
                span = self._below_header(owner) or self._value_after(at, inside_label, limit)
                value = self._text(span.start, span.stop)
            elif inline := self._inline_label(at):
                label, span = inline, range(at, min(self._line_end(at), limit))
                value = self._text(span.start, span.stop).removeprefix(label).strip(_EDGES)
            elif stop := self._caption_end(at):
                kind, label = "caption", self._text(at, stop)
                span = self._value_after(at, stop, limit)
                value = self._text(span.start, span.stop)
            else:
                continue
            self._add(
                f"{label_key(label)} @ {self._places[owner]}", kind, label, owner, span, value
            )

    def _inline_label(self, at: int) -> str | None:
        piece = self._pieces[at]
        if self._link[piece.owner] or self._elements[piece.owner].tag in HEADINGS:
            return None
        is_first = piece.starts_line or self._elements[piece.owner].start == at
        found = _INLINE_LABEL.match(self._texts[at]) if is_first else None
        return found[1] if found and found[1].count(" ") < 4 else None

    def _caption_end(self, at: int) -> int | None:
        """Where the caption ends, if this text may be the start of one."""
        text, owner = self._texts[at], self._pieces[at].owner
        if len(text) > _LONGEST_LABEL or text.count(" ") > 3 or not _LETTER.match(text):
            return None
        if self._link[owner] or self._is_aside[owner]:
            return None
        element = self._elements[owner]
        is_heading = element.tag in HEADINGS and element.tag != "h1" and element.start == at
        return element.stop if is_heading and element.size <= _LONGEST_LABEL else at + 1

    def _outermost(self, start: int, stop: int) -> int | None:
        """The largest element whose words are just those of this range."""
        found, index = None, self._pieces[start].owner
        count = bisect_left(self._worded, stop) - bisect_left(self._worded, start)
        while index and self._count(index) <= count:
            found = index
            if self._elements[index].tag in ("td", "th", "dt"):
                break
            index = self._elements[index].parent
        return found

    def _value_after(self, label: int, start: int, limit: int) -> range:
        """The rest of the label's line, or else the block after it. No other label is in it."""
        elements = self._elements
        first = self._next_worded(start)
        own = self._outermost(label, start)
        parent = elements[self._pieces[label].owner if own is None else elements[own].parent]
        stop = min(parent.stop, limit)
        if first >= stop:
            return range(0)
        after = [each for each in parent.children if elements[each].stop > first][:_MOST_PIECES]
        if not after or elements[after[0]].start > first or elements[after[0]].tag not in BLOCKS:
            while start < first and not self._texts[start].strip(_EDGES):
                start += 1
            return range(start, min(self._line_end(first), stop))
        block = elements[after[0]]
        end = block.stop
        for each in after[1:] if block.tag in ("dd", "p") else ():
            is_section = own is not None and elements[own].tag in HEADINGS
            if elements[each].tag != block.tag or not (block.tag == "dd" or is_section):
                break
            end = elements[each].stop
        # A section that holds labels of its own is not one value.
        return (
            range(block.start, end)
            if limit >= block.stop or block.tag in ("td", "dd")
            else range(0)
        )

    def _below_header(self, index: int) -> range | None:
        """The cell below, if the label heads a column of a table with a single row."""
        elements = self._elements
        while index and elements[index].tag not in BLOCKS:
            index = elements[index].parent
        row = elements[elements[index].parent]
        if elements[index].tag != "th" or any(elements[c].tag != "th" for c in row.children):
            return None
        table = elements[row.parent].parent
        rows = [each for each in elements[table : elements[table].end][:500] if each.tag == "tr"]
        if len(rows) != 2 or rows[0] is not row or len(rows[1].children) != len(row.children):
            return range(1, 1)
        return range(*self._range(rows[1].children[row.children.index(index)]))

    def _read_places(self) -> None:
        labelled = {
            at
            for found in self._found.values()
            for cell in found
            if cell.kind == "label" and cell.stop - cell.start < 30
            for at in range(cell.start, cell.stop)
        }
        labelled.update(self._labels)
        for index, element in enumerate(self._elements[:_MOST_ELEMENTS]):
            if self._only is not None and self._places[index] not in self._only:
                if (element.size or element.tag == "img") and not self._is_aside[index]:
                    self.unread.add(self._places[index])
                continue
            if element.tag == "img":
                self._read_image(index)
            if index and element.size:
                self._read_element(index, labelled)

    def _read_element(self, index: int, labelled: set[int]) -> None:
        for kind, suffix, span in self._spans_of(index):
            first = self._next_worded(span.start)
            # Rows with labels come and go, so a place among them says nothing.
            if first in labelled and not (self._is_named[index] and first not in self._labels):
                continue
            text = self._text(span.start, span.stop)
            look = look_of(text) if kind == "place" else "text"
            suffix += f" ({look})" if look in _KEYED_LOOKS else ""
            name = self._names[index]
            if self._is_struck[index]:
                name, suffix = "old price", f"{suffix} struck"
            self._add(self._places[index] + suffix, kind, name, index, span, text)

    def _spans_of(self, index: int) -> Iterator[tuple[Kind, str, range]]:
        """The element as a whole, each text that is directly in it, and its run of links."""
        elements, element = self._elements, self._elements[index]
        start, stop = element.start, element.stop
        is_line = self._line_end(self._next_worded(start)) >= stop
        inner = range(index + 1, element.end)
        is_passage = not is_line and len(inner) < _MOST_PIECES
        if is_passage and element.tag not in ("ul", "ol", "p"):
            parts = (
                each for each in inner if self._is_named[each] and elements[each].tag in BLOCKS
            )
            is_passage = self._is_named[index] and not any(parts)
        is_passage = is_passage and not any(at in self._labels for at in range(start, stop))
        is_heading = element.tag in HEADINGS
        is_plain = element.tag in _PLAIN and not self._is_named[index]
        if is_plain and self._count(index) == self._count(element.parent):
            return
        if is_line or is_passage or is_heading:
            yield "heading" if is_heading else "place", " *" * is_plain, range(start, stop)
        if stop - start > 1 and self._count(index) > 1 and stop - start < _MOST_PIECES:
            for at in range(start, stop):
                if self._pieces[at].owner == index and _WORDLIKE.search(self._texts[at]):
                    yield "heading" if is_heading else "place", " text", range(at, at + 1)
        entries = [each for each in element.children if elements[each].size]
        tags = Counter(elements[each].tag for each in entries)
        if tags["a"] and (tags["a"] > 1 or self._count(index) > 1):
            links = [each for each in entries if elements[each].tag == "a"]
            span = range(elements[links[0]].start, elements[links[-1]].stop)
            if len(span) < _MOST_PIECES and self._line_end(span.start) >= span.stop:
                yield "list", " links", span

    def _read_image(self, index: int) -> None:
        element = self._elements[index]
        get = element.node.attrs.sget
        if not self._is_aside[index] and (
            url := self._document.target(get("data-src") or get("src"))
        ):
            cell = Cell(url, "place", self._names[index], self._places[index], is_image=True)
            cell.start = cell.stop = element.start
            self._found[cell.place].append(cell)
