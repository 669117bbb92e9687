"""A generated shop: a home page, categories with pagers, and a page for each item."""

from html import escape

COLOURS = ["Red", "Blue", "Green", "Amber", "Slate", "Ivory", "Teal"]
THINGS = ["Kettle", "Lantern", "Satchel", "Compass", "Blanket"]
MAKERS = ["Holm & Berg", "Okafor Works", "Tessier", "Nakamura Goods"]
MONTHS = ["January", "March", "June", "October"]


def item(number):
    return {
        "number": number,
        "name": f"{COLOURS[number % 7]} {THINGS[number % 5]} No. {number}",
        "price": f"£{10 + 3 * number}.50",
        "old_price": f"£{40 + 3 * number}.00",
        "maker": MAKERS[number % 4],
        "weight": f"{1200 + 35 * number:,} g",
        "added": f"{1 + number % 27} {MONTHS[number % 4]} 2021",
        "code": f"KX-{7000 + number}",
        "shelf": f"Aisle {'ABCDEFGH'[number % 8]}",
    }


def frame(title, body, menu=""):
    return (
        f'<!doctype html><html lang="en-GB"><title>{escape(title)} | Harbour Stores</title>'
        f'<nav><a href="/">Home</a> <a href="/about">About</a> {menu}</nav><main>{body}</main>'
        '<footer><a href="/terms">Terms</a> Call us: 020 7946 0000</footer>'
    )


def item_page(values, crumb=""):
    each = {name: escape(str(value)) for name, value in values.items()}
    related = "".join(card(item(values["number"] + step)) for step in (1, 2, 3))
    body = """<ol class="breadcrumb"><li><a href="/">Home</a></li>{crumb}</ol>
        <article class="product"><h1>{name}</h1>
        <p class="price"><del>{old_price}</del> {price}</p><p class="where">{shelf}</p>
        <table class="facts"><tr><th>Maker</th><td>{maker}</td></tr>
        <tr><th>Weight</th><td>{weight}</td></tr><tr><th>Date added</th><td>{added}</td></tr>
        <tr><th>Code</th><td>{code}</td></tr></table></article>
        <section class="also"><h2>Also bought</h2>{related}</section>"""
    return frame(values["name"], body.format(**each, crumb=crumb, related=related))


def redesigned_page(values):
    each = {name: escape(str(value)) for name, value in values.items()}
    body = """<div id="sheet"><div class="head"><h2 class="t">{name}</h2>
        <span class="a1">{old_price}</span> <span class="a2">{price}</span></div>
        <ul class="specs"><li><b>Code:</b> {code}</li><li><b>Weight:</b> {weight}</li>
        <li><b>Made by:</b> {maker}</li></ul></div>"""
    return frame(values["name"], body.format(**each))


def card(values):
    return (
        f'<div class="card"><h3><a href="/item/{values["number"]}">{escape(values["name"])}</a>'
        f'</h3><span class="price">{values["price"]}</span></div>'
    )
