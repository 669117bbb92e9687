"""`Page.record`: what a single page is about, from what it declares and what it shows."""

import re
from typing import Any

from salticid.core.url import host_of
from salticid.page.document import Document
from salticid.page.items.cells import Cell, read_item
from salticid.page.items.structured import Thing, read_things
from salticid.page.items.values import Price, currency_of, find_price, to_number

_PRODUCTS = re.compile(r"product|offer|vehicle|^car$", re.IGNORECASE)
_PRICES = ("offers.price", "offers.lowPrice", "price", "offers.priceSpecification.price")
_OPEN_GRAPH_PRICES = ("sale_price.amount", "price.amount")
_CURRENCIES = ("offers.priceCurrency", "priceCurrency", "price.currency")
_SKUS = ("sku", "offers.sku", "productID", "retailer_item_id")
_AVAILABILITIES = ("offers.availability", "availability")
_UNAVAILABLE = re.compile(r"out.?of.?stock|sold.?out|discontinued|oos|unavailable", re.IGNORECASE)
_NAMED_SKU = '[class*="sku" i],[id*="sku" i],[itemprop="sku"]'
_CODE = r"(?=[A-Za-z./-]*\d)[A-Za-z0-9][A-Za-z0-9./-]{2,38}[A-Za-z0-9]"
_LABELLED_CODE = re.compile(
    r"(?:\b(?:sku|asin|r[ée]f(?:[ée]renc\w+)?|c[oó]d\w*(?: \w+){0,2}|kod\w*(?: \w+)?|артикул"
    r"|код(?: товара)?|(?:item|product|part|art\w*|style|stock|catalog\w*)\W{0,2}"
    r"(?:code|number|no|nr|id|#)|(?:artikel|bestell|vare)\W?(?:nummer|nr)"
    r"|num[ée]ro d\w? ?l?\W?(?:objet|art\w+))"
    rf"|[商貨货]品?[編编]?[號号]|品番|商品番号|상품(?:번호|코드))[\s.:：#]{{1,6}}({_CODE})(?!\w)",
    re.IGNORECASE,
)
_OTHER_CODE = re.compile(r"promo|coupon|voucher|rabat|post|zip|bar|tax|vat|use", re.IGNORECASE)
_BLOCKS_SEARCHED = 400
_NOT_NOW = re.compile(r"old|was|regular|compare|rrp|list|before|strike|sav|ship|total|cart", re.I)
_NEAR_TITLE = 120


def record_of(document: Document, headline: str) -> dict[str, Any] | None:
    things = read_things(document)
    products = [thing for thing in things if _PRODUCTS.search(thing.type)]
    if products or not things[:-1] or _first(things, _PRICES + _OPEN_GRAPH_PRICES):
        product = _product(document, headline, [*products, *things[-1:]], bool(products))
        if product:
            return product
    subject = things[0] if things[:-1] else None
    if subject is None:
        return None
    values = {
        name: each[0] if len(each) == 1 else each for name, each in subject.properties.items()
    }
    return {"type": subject.type, **values}


def _product(
    document: Document, headline: str, things: list[Thing], is_declared: bool
) -> dict[str, Any] | None:
    cells = [cell for cell in read_item(document).cells.values() if cell.start >= 0]
    title = next((cell.start for cell in cells if cell.text == headline), 0)
    near = sorted(
        (cell for cell in cells if not cell.is_aside and abs(cell.start - title) < _NEAR_TITLE),
        key=lambda cell: (cell.start < title, abs(cell.start - title)),
    )
    price, currency = _declared_price(things), _first(things, _CURRENCIES)
    if price is None and (shown := _shown_price(near, is_declared)):
        price = to_number(shown.amount)
        currency = currency or currency_of(shown.sign, host_of(document.url))
    if price is None and not is_declared:
        return None
    return {
        "type": "Product",
        "name": _first(things[:-1], ("name",)) or headline,
        "price": price,
        "currency": currency,
        "sku": _sku(document, headline, things),
        "availability": _availability(things, near),
    }


def _first(things: list[Thing], names: tuple[str, ...]) -> str | None:
    found = (thing.properties[n][0] for thing in things for n in names if n in thing.properties)
    return next(found, None)


def _declared_price(things: list[Thing]) -> str | None:
    stated = _first(things, _PRICES + _OPEN_GRAPH_PRICES) or ""
    amount = re.search(r"\d[\d.,\s]*", stated)
    is_plain = re.fullmatch(r"\d+(?:\.\d+)?", stated) and not re.search(r"\.\d{3}$", stated)
    price = stated if is_plain else amount and to_number(amount[0].strip(" .,"))
    return price if price and float(price) else None


def _shown_price(near: list[Cell], is_declared: bool) -> Price | None:
    """The first after the title. One that is marked as the price goes before any other."""
    priced = [
        (cell, price)
        for cell in near
        if len(cell.text) < 60 and (price := find_price(cell.text))
        if float(to_number(price.amount) or 0)
        and not _NOT_NOW.search(f"{cell.name} {cell.place}"[-60:])
    ]
    marked = [price for cell, price in priced if "pri" in f"{cell.name} {cell.place}".lower()]
    bare = [price for cell, price in priced if is_declared or price.text == cell.text]
    return next(iter(marked or bare), None)


def _sku(document: Document, headline: str, things: list[Thing]) -> str | None:
    """What a buyer is shown goes before what is declared, which may be the shop's own number."""
    texts = [block.text for block in document.layout.blocks]
    start = texts.index(headline) if headline in texts else 0
    shown = "\n".join(texts[max(start - 3, 0) : start + _BLOCKS_SEARCHED])
    labelled = [
        found[1]
        for found in _LABELLED_CODE.finditer(shown)
        if not _OTHER_CODE.search(shown[max(found.start() - 10, 0) : found.start(1)])
    ]
    declared = re.match(_CODE, _first(things, _SKUS[:2]) or "")
    if declared and (declared[0] in shown or not labelled):
        return declared[0]
    marked = (node.text(separator=" ").split()[-1:] for node in document.tree.css(_NAMED_SKU)[:3])
    codes = [word for words in marked for word in words if re.fullmatch(_CODE, word)]
    return next(iter([*labelled, *codes]), None) or _first(things, _SKUS)


def _availability(things: list[Thing], near: list[Cell]) -> str:
    """What a shop offers is in stock unless the page says that it is not."""
    stated = _first(things, _AVAILABILITIES)
    if stated is None:
        is_out = any(_UNAVAILABLE.fullmatch(cell.text.strip(".! ")) for cell in near[:40])
        return "OutOfStock" if is_out else "InStock"
    offers = [
        each for thing in things for n in _AVAILABILITIES for each in thing.properties.get(n, ())
    ]
    return "OutOfStock" if all(map(_UNAVAILABLE.search, offers)) else "InStock"
