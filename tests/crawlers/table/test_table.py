import csv
import io

import pyarrow.parquet
import pytest
from loopback import Reply, html
from shops import THINGS, card, frame, item, item_page, redesigned_page
from web.harness import serving, watch
from web.test_counts import select

from salticid import SalticidError

SIZE, PER_PAGE = 60, 5
MENU = " ".join(f'<a href="/c/{thing}">{thing}s</a>' for thing in THINGS)


@pytest.fixture
def shop(web):
    """A home page with three offers, and five categories of twelve items."""
    items = {number: item(number) for number in range(SIZE)}

    def page(request):
        path, _, number = request.path.partition("?page=")
        name, index = path.rpartition("/")[2], int(number or 1)
        if path == "/":
            offers = "".join(card(items[number]) for number in (3, 14, 25))
            return frame("Welcome", f"<p>{'We sell good things. ' * 9}</p>{offers}", MENU)
        if path.startswith("/item/") and int(name) in items:
            crumb = f'<li><a href="/c/{THINGS[int(name) % 5]}">All</a></li>'
            return item_page(items[int(name)], crumb)
        if not path.startswith("/c/"):
            return html("About") if path in ("/about", "/terms") else Reply(status=404)
        own = [each for each in items.values() if name in each["name"]]
        rows = "".join(map(card, own[(index - 1) * PER_PAGE : index * PER_PAGE]))
        onward = f'<a rel="next" href="{path}?page={index + 1}">Next</a>' * (index < 3)
        return frame(name, f"<h1>{name}s</h1><p>{len(own)} results</p>{rows}{onward}", MENU)

    web.fallback = page
    return items


def rows(collection):
    return {int(row["url"].rpartition("/")[2]): row for row in collection.records("records")}


@pytest.mark.parametrize(("start", "count"), [("/c/Kettle", 12), ("/", SIZE), ("/item/7", SIZE)])
def test_each_item_has_one_row(web, shop, collection, start, count):
    done = collection.table(web.url(start), "name, maker, price", delay=0)
    found = rows(collection)
    assert len(found) == len(list(collection.records("records"))) == done.found["row"] == count
    for number, row in found.items():
        assert row["fields"] == {name: shop[number][name] for name in ("name", "maker", "price")}
    assert len(web.paths) <= 1.25 * count + 4


def test_a_stated_total_says_whether_the_table_is_whole(web, shop, collection):
    collection.table(web.url("/c/Kettle"), delay=0, max_pages=6)
    assert collection.status()["complete"] is False
    collection.table(delay=0)
    assert collection.status()["complete"] is True
    assert {"Maker", "Weight", "Code"} <= rows(collection)[5]["fields"].keys()


def test_no_item_is_opened_if_the_list_shows_all(web, shop, collection):
    collection.table(web.url("/c/Kettle"), "price", delay=0)
    assert rows(collection)[5]["normalized"] == {"price": 25.5, "price currency": "GBP"}
    assert not [path for path in web.paths if "item" in path]
    collection.table(fields="price, weight", delay=0)
    assert rows(collection)[5]["fields"]["weight"] == shop[5]["weight"]


def test_other_fields_need_no_request(web, shop, collection, caplog):
    notes = collection.table(web.url("/c/Kettle"), "maker, horsepower", delay=0).notes
    assert "Columns learned from" in caplog.text
    assert any('No column matches "horsepower"' in note and "Weight" in note for note in notes)
    web.requests.clear()
    collection.table(fields="where", samples={"where": "Aisle A"}, delay=0)
    assert rows(collection)[5]["fields"] == {"where": "Aisle F"}
    assert web.paths == []


def test_a_refresh_gives_the_old_and_the_new_price(web, shop, collection, cli):
    collection.table(web.url("/c/Kettle"), "name, price, code", delay=0)
    shop[5]["price"] = "£9.99"
    del shop[10]
    collection.table(refresh=True, delay=0)
    changes = {change["url"]: change for change in collection.changes()}
    assert changes[web.url("/item/5")]["fields"] == {"price": ["£25.50", "£9.99"]}
    assert changes[web.url("/item/10")]["change"] == "gone"
    assert rows(collection)[10]["gone_at"]
    assert "price: £25.50 → £9.99" in cli("changes").stdout


def test_a_site_with_no_list_is_told_so_soon(web, collection):
    def essay(request):
        return html(request.path, links=[f"{request.path.rstrip('/')}/{n}" for n in "ab"])

    web.fallback = essay
    with pytest.raises(SalticidError, match="found no list"):
        collection.table(web.url(), delay=0)
    assert len(web.paths) <= 20


def test_each_field_is_a_column(web, shop, collection, tmp_path):
    collection.table(web.url("/c/Kettle"), ["price", "text", "=code"], delay=0)
    collection.export("records", tmp_path / "t.csv")
    collection.export("records", tmp_path / "t.parquet")
    first = next(csv.DictReader((tmp_path / "t.csv").open(encoding="utf-8-sig")))
    assert {"url", "fields", "price", "price (normalized)", "fields.text", "'=code"} <= first.keys()
    prices = pyarrow.parquet.read_table(tmp_path / "t.parquet")["price (normalized)"].to_pylist()
    assert min(prices) == 10.5


def test_a_table_is_started_sorted_and_downloaded_in_the_browser(web, shop, collection):
    with serving(collection) as server:
        client = server.client()
        client.post("/crawl", data={"kind": "table", "urls": web.url("/c/Kettle")})
        watch(client)
        page = client.get("/tables/table", params={"order": "price", "down": "true"})
        names = [each.text(strip=True) for each in select(page, "th")]
        assert len(names) == 1 + len(rows(collection)[5]["fields"])
        assert shop[55]["name"] in select(page, "tr")[1].text()
        downloaded = client.get("/tables/table/file").text
        assert len(list(csv.DictReader(io.StringIO(downloaded)))) == len(select(page, "tr")) - 1


def test_a_harvest_with_fields_opens_each_records_page(web, shop, collection):
    form = (
        '<form action="/find"><label>Maker <input name="q"></label><button>Search</button></form>'
    )
    web.routes["/"] = frame("Catalogue", f"<h1>Search our catalogue</h1>{form}")
    browse = web.fallback

    def search(request):
        if not request.path.startswith("/find"):
            return browse(request)
        word = request.path.partition("q=")[2]
        found = [each for each in list(shop.values())[:23] if word in each["maker"]]
        return frame("Found", f"<p>{len(found)} results</p>{''.join(map(card, found))}")

    web.fallback = search
    assert collection.forms(web.url(), harvest=True, delay=0).complete is True
    assert collection.forms(harvest=True, fields="weight", max_pages=4, delay=0).complete is False
    assert collection.forms(harvest=True, delay=0).complete is True
    found = {number: row["fields"] for number, row in rows(collection).items()}
    assert found == {number: {"weight": shop[number]["weight"]} for number in range(23)}
    web.requests.clear()
    collection.forms(harvest=True, fields="code", delay=0)
    assert (rows(collection)[5]["fields"], web.paths) == ({"code": "KX-7005"}, [])
    shop[5] |= {"code": "KX-1", "price": "£1.00"}
    collection.forms(harvest=True, refresh=True, delay=0)
    assert rows(collection)[5]["fields"] == {"code": "KX-1"}
    assert len(list(collection.records("records"))) == 23


def test_a_list_of_the_sites_own_links_is_not_harvested_as_records(web, shop, collection):
    form = '<form action="/find"><input name="q"><button>Search</button></form>'
    links = "".join(f'<li><a href="/c/{name}">All our {name}s</a></li>' for name in THINGS)
    web.routes["/"] = frame("Catalogue", f"<h1>Search our catalogue</h1>{form}<ul>{links}</ul>")
    web.routes["/find?q="] = frame("Catalogue", f"<h1>Browse instead</h1><ul>{links}</ul>")
    collection.forms(web.url(), harvest=True, delay=0)
    assert "/find?q=" in web.paths
    assert list(collection.records("records")) == []


def test_items_of_another_layout_are_learned_from_whole_pages(web, shop, collection):
    late = [number for number in shop if number % 5 == 4]
    for number in late:
        web.routes[f"/item/{number}"] = redesigned_page(shop[number])
    collection.table(web.url("/"), fields="title, weight", delay=0)
    rows = {row["url"]: row["fields"] for row in collection.records("records")}
    for number in late:
        assert rows[web.url(f"/item/{number}")]["weight"] == shop[number]["weight"]
