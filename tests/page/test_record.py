import json

from loopback import html
from shops import item, item_page

import salticid


def record(markup):
    return salticid.analyze(markup, "https://shop.example.co.uk/a").record


def test_a_product_that_declares_nothing():
    found = record(item_page(item(5)))
    assert (found["name"], found["price"], found["currency"]) == (item(5)["name"], "25.50", "GBP")
    assert found["sku"] == "KX-7005"


def test_what_is_declared_counts_and_one_size_in_stock_is_enough():
    offers = [
        {"price": "1.299,00", "priceCurrency": "EUR", "availability": f"http://schema.org/{state}"}
        for state in ("OutOfStock", "InStock")
    ]
    product = {"@type": "Product", "name": "Zelt", "sku": "Z-12", "offers": offers}
    head = f'<script type="application/ld+json">{json.dumps(product)}</script>'
    found = record(html("Zelt", "Gutscheincode: WINTER20", head=head))
    assert (found["price"], found["sku"], found["availability"]) == ("1299.00", "Z-12", "InStock")


def test_other_things_and_nothing():
    recipe = {"@type": "Recipe", "name": "Soup", "recipeYield": "4"}
    head = f'<script type="application/ld+json">{json.dumps(recipe)}</script>'
    assert record(html("Soup", head=head)) == {"type": "Recipe", "name": "Soup", "recipeYield": "4"}
    assert record(html("News", "The bridge cost £4 million, the council said on Monday.")) is None
