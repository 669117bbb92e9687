"""Learning a template from a few pages, and again when the site shows another layout."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from salticid.page.items.alignment import Column, align
from salticid.page.items.cells import ItemPage, label_key
from salticid.page.items.columns import own_columns
from salticid.page.items.matching import Cut, Match, match_fields
from salticid.page.items.naming import are_variants, kind_of
from salticid.page.items.template import Field, Template, place_hash, places_of
from salticid.page.items.values import Look, Notation, look_of, notation_of

_SAME_TEMPLATE = 0.35
_TELLING_LOOKS = ("price", "image", "prose")

EarlierRows = Sequence[Mapping[str, Any]]
"""For each page, the values that it gave at the last visit, if any."""


def same_layout(pages: Sequence[ItemPage]) -> list[ItemPage]:
    """The largest group of pages that are built alike."""
    places = [places_of(page) for page in pages]
    groups = [
        [page for page, other in zip(pages, places, strict=True) if _are_alike(own, other)]
        for own in places
    ]
    return max(groups, key=len, default=[])


def learn_template(
    pages: Sequence[ItemPage], fields: Sequence[str] = (), samples: Mapping[str, str] | None = None
) -> Template:
    """Learn from pages of one layout: see `same_layout`.

    Without `fields`, the template has every column, and those that `samples` name.
    Matching fields loads the sentence model. Reading pages afterwards does not use it.
    """
    samples = samples or {}
    columns = align(pages)
    own = own_columns(columns, len(pages))
    wanted = list(dict.fromkeys([*fields, *samples]))
    matches = match_fields(columns, len(pages), wanted, samples) if wanted else {}
    chosen = {name: matches[name] for name in wanted if name in matches}
    if not fields:
        chosen |= _others(own, chosen)
    template = _template(pages, own, chosen, wanted if fields else [])
    pinned = {name for name, match in matches.items() if match.basis == "sample"}
    template.unseen_samples = {name: each for name, each in samples.items() if name not in pinned}
    return template


def relearn_template(pages: Sequence[ItemPage], known: Template, earlier: EarlierRows) -> Template:
    """Learn another layout, so that each field keeps its meaning or else stays empty."""
    columns = align(pages)
    own = own_columns(columns, len(pages))
    is_variant = all(map(known.has_layout_of, pages))
    chosen: dict[str, Match] = {}
    for field in known.fields:
        column = _with_earlier_values(field, columns, earlier)
        column = column or _successor(field, columns, is_variant)
        if column and not any(
            each.column is column and each.cut == field.cut for each in chosen.values()
        ):
            chosen[field.name] = Match(0, "earlier", column, field.cut)
    fields = {field.name: field for field in known.fields}
    # What the first layout had as well is known to be something else.
    new = [each for each in columns if not _is_known(each, known)]
    new = [each for each in new if not any(each is match.column for match in chosen.values())]
    if known.asked:
        chosen |= _named_anew([n for n in known.asked if n not in chosen], fields, new, len(pages))
    else:
        for name, match in _others(own, chosen).items():
            if name not in fields or (match.column in new and _looks_like(fields[name], match)):
                chosen[name] = match
    order = list(dict.fromkeys([*known.asked, *fields, *chosen]))
    template = _template(pages, own, {n: chosen[n] for n in order if n in chosen}, known.asked)
    if is_variant and not any(earlier):
        # These pages merely lack some values, which the next one may have.
        lacking = (field for field in known.fields if field.name not in chosen)
        template.fields += [replace(field, is_usual=False) for field in lacking]
    return template


def _are_alike(one: set[int], other: set[int]) -> bool:
    return len(one & other) >= _SAME_TEMPLATE * len(one | other)


def _others(own: dict[str, Column], chosen: dict[str, Match]) -> dict[str, Match]:
    taken = [match.column for match in chosen.values() if match.cut == Cut()]
    rest = {name: each for name, each in own.items() if each not in taken and name not in chosen}
    return {name: Match(0, "template", column) for name, column in rest.items()}


def _with_earlier_values(
    field: Field, columns: list[Column], earlier: EarlierRows
) -> Column | None:
    """The column that shows, on most pages, what the field held at the last visit."""
    before = {at: row[field.name] for at, row in enumerate(earlier) if row.get(field.name)}
    if len(set(before.values())) < 2:
        return None

    def agreeing(column: Column) -> int:
        shared = before.keys() & column.values.keys()
        return sum(field.cut.of(column.values[at], column.cells[at]) == before[at] for at in shared)

    best = max(columns, key=agreeing, default=None)
    return best if best and 2 * agreeing(best) > len(before) else None


def _successor(field: Field, columns: list[Column], is_variant: bool) -> Column | None:
    """The column with the field's label or property. Its place counts only in the same layout."""
    keys = {source.key for source in field.sources}
    columns = [each for each in columns if not each.first.is_aside]
    for column in columns:
        is_told = is_variant or column.first.kind in ("label", "declared")
        is_fitting = not field.is_strict or field.cut != Cut() or column.look == field.look
        if is_told and is_fitting and any(source.key in keys for source in column.sources):
            return column
    if field.is_title:
        return next((each for each in columns if each.is_title), None)
    labelled = (each for each in columns if each.kind == "label" and each.first.peers == 1)
    alike = (
        each for each in labelled if are_variants(label_key(each.first.name), field.label or "")
    )
    return next(alike, None)


def _is_known(column: Column, known: Template) -> bool:
    if column.kind == "label":
        return column.label in known.columns
    return place_hash(column.first.place) in known.landmarks


def _named_anew(
    names: list[str], fields: dict[str, Field], columns: list[Column], pages: int
) -> dict[str, Match]:
    """A field that had to be pinned by a sample is not to be found by its name."""
    names = [name for name in names if name not in fields or fields[name].basis != "sample"]
    matches = match_fields(columns, pages, names, {}) if names and columns else {}
    return {
        name: match
        for name, match in matches.items()
        if name not in fields or (match.basis == "name" and _look(name, match) == fields[name].look)
    }


def _looks_like(field: Field, match: Match) -> bool:
    """Whether a column of the same name is the same field. "text 2" says nothing."""
    is_telling = field.look in _TELLING_LOOKS and not field.name[-1].isdecimal()
    return _look(field.name, match) == field.look and (is_telling or bool(match.column.names))


def _template(
    pages: Sequence[ItemPage], own: dict[str, Column], chosen: dict[str, Match], asked: list[str]
) -> Template:
    places = Counter(place for page in pages for place in places_of(page))
    labels = Counter(each.first.place for each in own.values() if each.kind == "label")
    return Template(
        [_field(name, match, pages) for name, match in chosen.items()],
        asked,
        list(own),
        landmarks=sorted(place for place, count in places.items() if count == len(pages)),
        label_places=[place for place, count in labels.items() if count > 1],
    )


def _look(name: str, match: Match) -> Look:
    look = match.cut.look or match.column.look
    if match.cut.part is not None or match.cut.is_target:
        looks = Counter(map(look_of, match.values()))
        look = max(looks, key=looks.__getitem__, default=look)
    if match.column.is_title:
        return "text"
    return "price" if look == "number" and kind_of(name) == "price" else look


def _field(name: str, match: Match, pages: Sequence[ItemPage]) -> Field:
    column, values, look = match.column, match.values(), _look(name, match)
    is_declared = column.first.kind == "declared"
    is_uniform = len(values) > 2 and all(look_of(value) == look for value in values)
    return Field(
        name,
        [source for each in (column, *match.spares) for source in each.sources],
        look,
        _origin(column, match.cut),
        match.basis,
        match.cut,
        Notation(".") if is_declared else notation_of(values, look, pages[0].language),
        label_key(column.first.name) if column.first.kind == "label" else None,
        is_title=column.is_title,
        is_usual=len(values) == len(pages),
        is_strict=is_uniform and not column.is_title,
    )


def _origin(column: Column, cut: Cut) -> str:
    first = column.first
    if first.place == "the list":
        where = f'the list\'s "{first.name}"'
    elif first.kind in ("label", "caption"):
        where = f'after "{first.name}"'
    elif first.kind == "declared":
        where = f"{first.place}: {first.name}"
    else:
        where = first.place
    if cut.is_target:
        return f"{where} (its link)"
    return f"{where} (its {cut.look or 'part'})" if cut != Cut() else where
