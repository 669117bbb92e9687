"""A generated register of bird sightings, which can be read only through its search form."""

import random
from datetime import date, timedelta
from functools import cache
from html import escape
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode

SIGHTINGS = 360
_PAGE = 25
_CAP = 100
_SPECIES = (
    "Arctic tern, Barn owl, Black guillemot, Common eider, Curlew, Dipper, Gannet, Goldcrest,"
    " Grey heron, Kestrel, Kingfisher, Kittiwake, Lapwing, Oystercatcher, Puffin, Raven, Razorbill,"
    " Redshank, Skylark, Whooper swan"
)
_PLACES = ("Alder Marsh", "Beacon Head", "East Cliffs", "Mill Pond", "Salt Flats", "The Skerries")
_DOINGS = ("feeding", "calling", "flying north", "at the nest", "roosting", "preening")
_WEATHER = ("at dawn", "in light rain", "at low tide", "in fog", "toward dusk", "in full sun")


class _BirdSighting(NamedTuple):
    species: str
    place: str
    day: str
    birds: str
    notes: str


def page(path: str) -> str | None:
    """The HTML at a path with its query, or None if there is no such page."""
    address, _, query = path.partition("?")
    if address == "/":
        return _html(
            "The Bird Register",
            "<p>Birdwatchers record the birds that they see on our coast: seabirds, waders, owls"
            " and songbirds. All sightings are made up for this demo.</p>"
            '<p><a href="/sightings">Search the bird sightings</a></p>',
        )
    if address == "/sightings":
        return _html("Search bird sightings", _form())
    if address == "/sightings/results":
        return _html("Bird sightings", _form() + _results(dict(parse_qsl(query))))
    return None


@cache
def _sightings() -> list[_BirdSighting]:
    chance = random.Random(7)
    return [
        _BirdSighting(
            chance.choice(_SPECIES.split(", ")),
            chance.choice(_PLACES),
            str(date(2024, 1, 1) + timedelta(day)),
            str(chance.randint(1, 12)),
            f"{chance.choice(_DOINGS).capitalize()} {chance.choice(_WEATHER)}",
        )
        for day in range(SIGHTINGS)
    ]


def _html(title: str, body: str) -> str:
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>'
        f'<nav><a href="/">The Bird Register</a></nav><main><h1>{title}</h1>{body}</main></html>'
    )


def _form() -> str:
    places = "".join(f"<option>{place}</option>" for place in _PLACES)
    return (
        '<form action="/sightings/results">'
        '<label>Bird species <input name="species"></label> '
        f'<label>Place <select name="place"><option value="">Any</option>{places}</select></label>'
        " <button>Search</button></form>"
    )


def _results(query: dict[str, str]) -> str:
    species, place, start = query.get("species", "").lower(), query.get("place"), query.get("from")
    found = [s for s in _sightings() if species in s.species.lower() and place in (None, s.place)]
    first = int(start) if start and start.isdecimal() and len(start) < 5 else 0
    shown = found[:_CAP][first : first + _PAGE]
    if not shown:
        return "<p>No sightings match your search.</p>"
    head = "".join(f"<th>{name.capitalize()}</th>" for name in _BirdSighting._fields)
    rows = "".join(f"<tr><td>{'</td><td>'.join(each)}</td></tr>" for each in shown)
    notice = f"Showing {first + 1}–{first + len(shown)} of {len(found)}."
    if len(found) > _CAP:
        notice += f" Only the first {_CAP} can be shown."
    onward = ""
    if first + _PAGE < min(len(found), _CAP):
        onward = f'<a href="?{escape(urlencode(query | {"from": str(first + _PAGE)}))}">Next</a>'
    return f"<p>{notice}</p><table><tr>{head}</tr>{rows}</table>{onward}"
