"""A small made-up shop for birdwatchers, with a list of its goods and a page for each."""

from itertools import product

_MAKES = ("Kestrel", "Dunlin", "Avocet", "Merlin")
_GOODS = (("binoculars", 140, 620), ("telescope", 380, 1450), ("tripod", 60, 1100))
_ITEMS = [
    (f"{make} {good}", f"£{price + 35 * step}.95", f"{weight + 40 * step} g")
    for (step, make), (good, price, weight) in product(enumerate(_MAKES), _GOODS)
]
_PER_PAGE = 6


def page(path: str) -> str | None:
    pages = {"/goods": _list(0), "/goods?page=2": _list(1)}
    pages |= {f"/item/{number}": _item(*item) for number, item in enumerate(_ITEMS)}
    return pages.get(path)


def _list(index: int) -> str:
    shown = list(enumerate(_ITEMS))[index * _PER_PAGE : (index + 1) * _PER_PAGE]
    rows = "".join(f'<li><a href="/item/{number}">{name}</a></li>' for number, (name, *_) in shown)
    onward = "" if index else '<a rel="next" href="/goods?page=2">Next</a>'
    return _html("Goods", f"<p>{len(_ITEMS)} results</p><ul>{rows}</ul>{onward}")


def _item(name: str, price: str, weight: str) -> str:
    facts = f"<dl><dt>Weight</dt><dd>{weight}</dd></dl>"
    return _html(name, f'<p class="cost">{price}</p>{facts}')


def _html(title: str, body: str) -> str:
    return f'<!doctype html><html lang="en"><title>{title} | Optics</title><h1>{title}</h1>{body}'
