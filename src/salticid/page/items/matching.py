"""Choosing a column for each of the user's fields: by a sample, by name, or by the values' look."""

import re
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct

from salticid.ml.encoder import load_encoder
from salticid.page.items.alignment import Column
from salticid.page.items.cells import Cell
from salticid.page.items.naming import kind_of, spelled_out, word_likeness, words_of
from salticid.page.items.values import Look, find_price, look_of, part_of

Basis = Literal["sample", "name", "meaning", "look", "template", "earlier"]

_ENOUGH = 0.56
_MOSTLY = 0.7
_CLOSE = 0.12
_MOST_EMBEDDED = 400
_LOOKS: dict[str | None, Look] = {
    "price": "price", "date": "date", "phone": "phone", "email": "email", "url": "url",
    "image": "image",
}  # fmt: skip
_NAMES_THE_ITEM = frozenset({"model", "product", "item", "heading", "subject"})
_SEPARATOR = re.compile(r"\s*(?:[|;·•()\[\]\n]|[,:] | [-–—/] )\s*")
_WORD = re.compile(r"[^\W_]+")


class Cut(Struct, frozen=True, omit_defaults=True):
    """Which part of a column's value a field is. By default it is the whole."""

    look: Look | None = None
    part: int | None = None
    """Its position among the parts that punctuation sets off."""
    is_target: bool = False
    """The address of the value's link."""

    def of(self, text: str, cell: Cell) -> str | None:
        if self.is_target:
            return cell.target
        if self.part is not None:
            parts = _parts(text)
            return parts[self.part] if -len(parts) <= self.part < len(parts) else None
        return part_of(text, self.look) if self.look else text


class Match(NamedTuple):
    score: float
    basis: Basis
    column: Column
    cut: Cut = Cut()
    spares: tuple[Column, ...] = ()
    """Columns that hold the same field on pages that lack the first."""

    def values(self) -> list[str]:
        column = self.column
        cut = (self.cut.of(text, column.cells[at]) for at, text in column.values.items())
        return list(filter(None, cut))


def match_fields(
    columns: Sequence[Column], pages: int, fields: Sequence[str], samples: Mapping[str, str]
) -> dict[str, Match]:
    """The fields that match a column well enough. No two get the same part of one column."""
    matcher = _Matcher(columns, pages, fields, samples)
    ranked = {field: matcher.rank(field) for field in fields}
    offers = [(match, field) for field, matches in ranked.items() for match in matches]
    chosen: dict[str, Match] = {}
    for match, field in sorted(offers, key=lambda offer: -offer[0].score):
        is_taken = any(_is_same(match, other) for other in chosen.values())
        if field not in chosen and (match.basis == "sample" or not is_taken):
            chosen[field] = match._replace(spares=_spares(match, ranked[field]))
    return chosen


def holds(text: str, sample: str) -> bool:
    """Whether the sample's words stand in the text, whatever the case and the punctuation."""
    wanted, given = _plain(sample), _plain(text)
    return bool(wanted) and (
        f" {wanted} " in f" {given} " or (not wanted.isascii() and wanted in given)
    )


def _plain(text: str) -> str:
    return " ".join(_WORD.findall(text.casefold()))


def _parts(text: str) -> list[str]:
    return list(filter(None, _SEPARATOR.split(text)))


def _is_same(one: Match, other: Match) -> bool:
    is_same_text = one.column.overlaps(other.column) and one.column.agreement(other.column) == 1
    return one.cut == other.cut and (one.column is other.column or is_same_text)


def _spares(best: Match, ranked: list[Match]) -> tuple[Column, ...]:
    """Other columns that are named as well, or agree, and fill gaps without contradiction."""
    spares, covered = [], set(best.column.values)
    for match in ranked:
        column, agreement = match.column, match.column.agreement(best.column)
        is_sound = column.first.peers == 1 and not column.first.is_aside and match.cut == best.cut
        is_named_alike = column.names.keys() & best.column.names.keys()
        is_equal = agreement == 1 and len(set(column.values) & covered) > 1 and column.varies
        fits = (agreement is None and is_named_alike) or (is_equal and match.basis != "look")
        if is_sound and fits and column.values.keys() - covered:
            spares.append(column)
            covered.update(column.values)
    return tuple(spares)


class _Matcher:
    def __init__(
        self,
        columns: Sequence[Column],
        pages: int,
        fields: Sequence[str],
        samples: Mapping[str, str],
    ) -> None:
        self._columns = columns
        self._pages = pages
        self._samples = samples
        self._title = next((each for each in columns if each.is_title), None)
        likely = [each for each in columns if each.varies or each.label or pages < 2]
        names = list(dict.fromkeys(name for each in likely for name in each.names))
        self._encoder = load_encoder()
        texts = [*fields, *names[:_MOST_EMBEDDED]]
        vectors = self._encoder.encode([spelled_out(text) for text in texts])
        self._vectors = dict(zip(texts, vectors, strict=True))
        self._shown = [0] * pages
        """How many of the samples each page shows: they are mostly taken from one item."""
        for sample in samples.values():
            for at in {at for c in columns for at, text in c.values.items() if holds(text, sample)}:
                self._shown[at] += 1

    def rank(self, field: str) -> list[Match]:
        named = [match for column in self._columns if (match := self._by_name(field, column))]
        matches = [match for match in named if match.score >= _ENOUGH]
        matches = [each._replace(score=each.score + self._merit(field, each)) for each in matches]
        matches = [match for match in matches if match.score >= _ENOUGH]
        if field in self._samples:
            likeness = {match.column: match.score for match in named}
            for column in self._columns:
                if pinned := self._by_sample(field, column):
                    score = (
                        pinned.score + 0.6 * likeness.get(column, 0) + self._merit(field, pinned)
                    )
                    matches.append(pinned._replace(score=score))
        matches.sort(key=lambda match: -match.score)
        return self._by_values(field, matches)

    def _by_values(self, field: str, matches: list[Match]) -> list[Match]:
        """Among near equals, prefer values that suit the field: towns for "location"."""
        close = [each for each in matches[:6] if each.score > matches[0].score - _CLOSE]
        if len(close) < 2 or kind_of(field):
            return matches
        for at, match in enumerate(close):
            vectors = self._encoder.encode(match.values()[:6], most_tokens=24)
            suits = float(np.mean(vectors @ self._vectors[field]))
            matches[at] = match._replace(score=match.score + _CLOSE + 0.3 * suits)
        return sorted(matches, key=lambda match: -match.score)

    def _merit(self, field: str, match: Match) -> float:
        """How much a column is like one of the item's own, whatever it is called."""
        column, first = match.column, match.column.first
        merit = 0.35 * (len(match.values()) / self._pages - 0.5) + 0.02 * min(column.support, 4)
        merit -= 0.3 * first.is_aside + 0.15 * (column.kind == "title")
        # A label that a page repeats belongs to something else: other editions, or sellers.
        peers = fmean(min(cell.peers, 4) - 1 for cell in column.cells.values())
        merit -= peers * (0.02 if column.sources[0].peers else 0.1)
        if not column.varies and len(column.values) > 2:
            merit -= 0.04 if column.kind in ("label", "declared") else 0.5
        if column.look == "prose" and kind_of(field) != "description":
            merit -= 0.1
        if self._title and first.start >= 0 and self._title.first.start >= 0:
            distance = column.position - self._title.position
            merit -= 0.06 * min(1, distance / 200 if distance > 0 else -distance / 30)
        return merit

    def _likeness(self, field: str, column: Column) -> tuple[float, Basis]:
        best: tuple[float, Basis] = 0.0, "name"
        for name, trust in column.names.items():
            score: float = word_likeness(field, name)
            basis: Basis = "name"
            # Where words are shared, the model rates "author's age" as close to "author".
            if not score and name in self._vectors:
                meaning = float(self._vectors[field] @ self._vectors[name])
                score, basis = min(meaning, 0.5 + 0.4 * meaning), "meaning"
            best = max(best, (score * trust, basis))
        return best

    def _by_name(self, field: str, column: Column) -> Match | None:
        score, basis = self._likeness(field, column)
        kind, words = kind_of(field), words_of(field)
        if look := _LOOKS.get(kind):
            return self._by_look(field, look, Match(score, basis, column))
        if column.look == "image" and score < 0.8:
            return None
        if column.is_title and len(words) == 1 and words[0] in _NAMES_THE_ITEM:
            return Match(max(score, 0.75), "meaning", column)
        if kind == "title" and len(words) == 1 and not column.is_title:
            score *= 0.9  # many things on a page have a name
        if column.look in _LOOKS and score < 0.9:
            # "Published" holds no publisher, but "Born" does hold a birthday.
            suits = float(self._vectors[field] @ self._encoder.encode([column.look])[0])
            score *= 1 if suits > 0.3 else 0.7
        return Match(score, basis, column)

    def _by_look(self, field: str, look: Look, named: Match) -> Match | None:
        """A field such as "release date" takes only dates, or the dates within values."""
        column, cut = named.column, Cut()
        values = list(column.values.values())
        is_amount = look == "price" and column.look == "number" and named.score > 0.7
        if column.look != look and not is_amount:
            if look == "url" and all(cell.target for cell in column.cells.values()):
                cut = Cut(is_target=True)
            elif look == "image" or column.look in ("prose", "image"):
                return None
            elif sum(bool(part_of(text, look)) for text in values) >= _MOSTLY * len(values):
                cut = Cut(look)
            else:
                return named._replace(score=0.85 * named.score) if named.score > 0.9 else None
        elif (
            look == "price"
            and not is_amount
            and any(text != part_of(text, look) for text in values)
        ):
            is_range = any(
                find_price(text.replace(part_of(text, look) or "", "", 1)) for text in values
            )
            cut = Cut() if is_range else Cut(look)
        score, basis = named.score, named.basis
        qualifier = " ".join(word for word in words_of(field) if word != look)
        said = [name for name, trust in column.names.items() if name == column.label]
        is_called_otherwise = any(set(words_of(name)) - {look} for name in said)
        if qualifier:
            likeness = max(
                (word_likeness(qualifier, n) * t for n, t in column.names.items()), default=0
            )
            if likeness > _ENOUGH or (basis == "meaning" and score > 0.4):
                score = max(score + 0.2 * (basis == "meaning"), likeness + 0.1)
        if score < 0.62 and column.look == look and not (qualifier and is_called_otherwise):
            score, basis = (
                0.57 + 0.1 * score - 0.05 * is_called_otherwise * (look != "date"),
                "look",
            )
        return Match(score - 0.08 * (column.look != look and not is_amount), basis, column, cut)

    def _by_sample(self, field: str, column: Column) -> Match | None:
        sample = self._samples[field]
        wanted = _plain(sample)
        found = []
        for at, text in column.values.items():
            cell, cut, fit = column.cells[at], Cut(), 1.0
            if cell.target and _plain(cell.target) == wanted != _plain(text):
                cut = Cut(is_target=True)
            elif not holds(text, sample):
                continue
            elif _plain(text) != wanted:
                cut, fit = _cut_to(sample, text, column)
            if fit:
                found.append((2 + 0.5 * fit + 0.3 * self._shown[at] / len(self._samples), cut))
        if not found:
            return None
        score, cut = max(found, key=lambda each: each[0])
        return Match(score, "sample", column, cut)


def _cut_to(sample: str, text: str, column: Column) -> tuple[Cut, float]:
    """How to get the sample from a longer text, and how well that fits."""
    wanted, look = _plain(sample), look_of(sample)
    if (
        look not in ("text", "prose", "code", "image")
        and _plain(part_of(text, look) or "") == wanted
    ):
        return Cut(look), 0.8
    parts = [_plain(part) for part in _parts(text)]
    counts = {len(_parts(value)) for value in column.values.values()}
    is_entry = any(wanted == _plain(link) for cell in column.cells.values() for link in cell.links)
    if wanted in parts and column.look != "prose":
        # One genre stands for a list of them.
        if (
            column.kind in ("label", "declared", "list")
            and (is_entry or len(counts) > 1)
            and "(" not in text
        ):
            return Cut(), 0.95
        at = parts.index(wanted)
        return Cut(part=-1 if at and at == len(parts) - 1 else at), 0.6 if len(counts) == 1 else 0.3
    share = len(wanted) / len(_plain(text))
    return Cut(), 0.5 * share if share > 0.3 or len(wanted) > 40 else 0.0
