"""A site's template for its items, and reading a page with it. No model runs here."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct
from xxhash import xxh32_intdigest

from salticid.core.url import host_of
from salticid.page.items.alignment import Source
from salticid.page.items.cells import Cell, ItemPage, label_key
from salticid.page.items.matching import Basis, Cut, holds
from salticid.page.items.naming import are_variants, words_of
from salticid.page.items.values import (
    Look,
    Notation,
    currency_of,
    find_price,
    look_of,
    may_stand_for,
    normalized,
)

_STRICT_LOOKS = frozenset({"price", "date", "phone", "email", "url", "number"})
_LANDMARKS_KEPT = 0.7
_USUAL_FIELDS_KEPT = 0.8


class Field(Struct, omit_defaults=True):
    """One column of the table."""

    name: str
    sources: list[Source]
    """The first that a page has gives the value."""
    look: Look
    origin: str
    """Where the value stands, in words for the user."""
    basis: Basis
    cut: Cut = Cut()
    notation: Notation = Notation()
    label: str | None = None
    is_title: bool = False
    is_usual: bool = False
    """Whether all the pages that were learned from have it."""
    is_strict: bool = False
    """Whether only its look tells that a value is the right one."""

    def read(self, page: ItemPage) -> str | None:
        for source, cell in self._cells(page):
            if (text := source.read(cell)) and (value := self.cut.of(text, cell)):
                is_bare = cell.kind not in ("label", "declared", "caption")
                if self._suits(value, is_bare):
                    return value
        return None

    def _suits(self, value: str, is_bare: bool) -> bool:
        if not (self.is_strict and is_bare):
            return True
        look = look_of(value)
        return look == self.look if self.look in _STRICT_LOOKS else look not in ("price", "date")

    def _cells(self, page: ItemPage) -> Iterator[tuple[Source, Cell]]:
        found = [(each, page.cells[each.key]) for each in self.sources if each.key in page.cells]
        yield from found
        if self.label and not found:
            place = self.sources[0].key.partition(" @ ")[2]
            for key, cell in page.cells.items():
                is_there = cell.kind == "label" and key.endswith(f" @ {place}")
                if is_there and are_variants(label_key(cell.name), self.label):
                    yield self.sources[0], cell


class Reading(Struct):
    """One item's row."""

    url: str
    fields: dict[str, str | None]
    """Each value as the page shows it. None where it shows none."""
    normalized: dict[str, Any] = {}
    """Numbers, prices and ISO dates under their fields' names, and `NAME currency` for a price."""

    @property
    def text(self) -> str:
        return "\n".join(filter(None, self.fields.values()))


class Template(Struct, omit_defaults=True):
    """How to read the items of one layout. It holds labels and places, but no item's values."""

    fields: list[Field]
    asked: list[str] = []
    """The user's fields, if any were given."""
    columns: list[str] = []
    """The names of all the columns that the pages have."""
    unseen_samples: dict[str, str] = {}
    """The samples that were on none of the pages."""
    landmarks: list[int] = []
    """Hashes of the places that all the pages have."""
    label_places: list[str] = []
    """Where labels stand. A new label at one of these places is a new column."""

    @property
    def unmatched(self) -> list[str]:
        matched = {field.name for field in self.fields}
        return [name for name in self.asked if name not in matched]

    def places(self) -> set[str]:
        """Those that its fields are read from, and more: a key is a place and some words."""
        keys = (source.key.split(" ") for field in self.fields for source in field.sources)
        return {" ".join(words[:end]) for words in keys for end in range(1, len(words) + 1)}

    def has_layout_of(self, page: ItemPage) -> bool:
        """Whether the page is built like those learned from. If not, `read` might go wrong."""
        kept = len(places_of(page).intersection(self.landmarks))
        return kept >= _LANDMARKS_KEPT * len(self.landmarks)

    def is_whole(self, reading: Reading) -> bool:
        """Whether it has the values that all the pages had. If not, one may have moved."""
        usual = [field for field in self.fields if field.is_usual]
        lost = [field for field in usual if reading.fields[field.name] is None]
        if any(self.asked or field.is_title or field.look == "price" for field in lost):
            return False
        return len(usual) - len(lost) >= _USUAL_FIELDS_KEPT * len(usual)

    def shows_unseen_sample(self, page: ItemPage) -> bool:
        """Whether learning again, with this page too, would pin another field."""
        samples = self.unseen_samples.values()
        cells = (cell for cell in page.cells.values() if not cell.is_aside)
        return bool(samples) and any(_shows(cell, each) for cell in cells for each in samples)

    def read(self, page: ItemPage) -> Reading:
        row = Reading(page.url, dict.fromkeys(self.asked))
        for field in self.fields:
            value = row.fields[field.name] = field.read(page)
            normal = normalized(value, field.look, field.notation) if value else None
            if normal is not None:
                row.normalized[field.name] = normal
                if field.look == "price" and (currency := _currency(value or "", page)):
                    row.normalized[f"{field.name} currency"] = currency
        if self.unmatched or not self.asked:
            row.fields |= self._new_labels(page)
        return row

    def _new_labels(self, page: ItemPage) -> dict[str, str]:
        """The values of labels that none of the first pages had."""
        found = {}
        known = {source.key for field in self.fields for source in field.sources}
        taken = [label_key(field.name) for field in self.fields]
        taken += [field.label for field in self.fields if field.label]
        wanted = {words_of(name): name for name in self.unmatched}
        for key, cell in page.cells.items():
            is_label = cell.kind in ("label", "caption") and cell.peers == 1 and not cell.is_aside
            if not is_label or key in known or cell.place not in self.label_places:
                continue
            if name := wanted.get(words_of(cell.name)):
                found[name] = cell.text
            is_column = cell.kind == "label" and not self.asked
            if is_column and not any(are_variants(label_key(cell.name), each) for each in taken):
                found[cell.name] = cell.text
        return found


def places_of(page: ItemPage) -> set[int]:
    """The page's build, without its menus, which a new layout may well keep."""
    cells = (cell for cell in page.cells.values() if cell.start >= 0 and not cell.is_aside)
    places = page.unread.union(cell.place for cell in cells if cell.kind != "caption")
    return set(map(place_hash, places))


def place_hash(place: str) -> int:
    return xxh32_intdigest(place.encode())


def _shows(cell: Cell, sample: str) -> bool:
    return len(cell.text) < 5 * len(sample) + 60 and holds(cell.text, sample)


def _currency(value: str, page: ItemPage) -> str | None:
    """By the value's sign, or by what the page declares if the sign allows it."""
    price = find_price(value)
    signed = price and currency_of(price.sign, host_of(page.url))
    if page.currency and (price is None or may_stand_for(price.sign, page.currency)):
        return page.currency
    return signed
