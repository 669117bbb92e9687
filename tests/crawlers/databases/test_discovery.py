import csv
import io
import json

import pyarrow.parquet
import pytest
from loopback import Reply, html
from provider_servers import as_json, query_of

import salticid
from salticid.cli.forms import status_facts
from salticid.crawlers.databases.kind import databases_status
from salticid.demo import database as demo
from salticid.store.folder import reading

CARS = "We sell used cars. Second-hand cars for sale at low prices. Find a used car near you."
HOTELS = "Book a hotel room. Cheap hotels in every city. Luxury hotels and suites for your stay."
FORMS = {
    CARS: "<label>Car make <select name=make><option value=''>Any<option>Ford<option>Fiat</select>"
    "</label><label>Model <input name=model></label><label>Mileage <input name=miles></label>",
    HOTELS: "<label>Hotel name <input name=hotel></label><label>Check-in <input name=in></label>"
    "<label>Rooms <select name=rooms><option>1<option>2</select></label>",
}
SITE_BOX = (
    '<form action="/s"><input name="q" placeholder="Search this site"><button>Go</button></form>'
)


def add_site(web, name, about, friends=(), anchor="Search our stock", filler=0):
    """The database is two links down, and the site's own search box is on every page."""
    form = f'<form action="/find">{FORMS[about]}<button>Search</button></form>'
    news = [
        (f"/news/{n}", f"Our staff outing number {n} was a great success") for n in range(filler)
    ]
    pages = {
        "/": html(name, about, [*news, ("/shop/", "Shop"), ("/links", "Links")]),
        "/shop/": html("Shop", about, [("/shop/stock", anchor)]),
        "/shop/stock": html("Stock", about) + form,
        "/links": html("Links", about, [(f"http://{each}.test/", each) for each in friends]),
        **{path: html(path) for path, _ in news},
    }
    web.routes |= {f"http://{name}.test{path}": page + SITE_BOX for path, page in pages.items()}


@pytest.fixture
def market(web):
    names = ("one", "inn", "gone", "lost", "dead")
    listed = [(f"http://{name}.test/", name) for name in names]
    web.routes["http://portal.test/"] = html("Sites", "A few sites.", listed)
    add_site(web, "one", CARS, friends=["two"])
    add_site(web, "two", CARS)
    add_site(web, "inn", HOTELS)
    return web


def find(collection, web, urls="http://portal.test/", topic="used cars", **options):
    return collection.forms(urls, topic, proxy=web.origin, delay=0, **options)


def found(collection):
    return sorted(each["page_url"].split("/")[2] for each in collection.databases())


def asked(web, host):
    return [request.path for request in web.page_requests if f"//{host}" in request.url]


def test_databases_are_found_and_an_off_topic_site_costs_one_request(collection, market):
    assert find(collection, market).stop_reason == "finished"
    assert found(collection) == ["one.test", "two.test"]
    assert asked(market, "inn.test") == ["/"]


def test_a_form_on_many_pages_is_one_and_a_site_box_is_no_database(collection, market):
    find(collection, market)
    (box,) = [form for form in collection.records("forms") if form["action"] == "http://one.test/s"]
    assert (box["pages"], box["searchable"], box["relevant"]) == (4, True, False)


def test_without_a_topic_only_a_directory_leads_to_other_sites(collection, market, tmp_path):
    find(collection, market, "http://one.test/", topic=None)
    assert asked(market, "two.test") == []
    everything = salticid.Collection(tmp_path / "all")
    find(everything, market, topic=None)
    assert found(everything) == ["inn.test", "one.test", "two.test"]


def test_a_large_folder_without_forms_is_left_early(collection, web):
    add_site(web, "one", CARS, filler=200)
    find(collection, web, "http://one.test/")
    assert found(collection) == ["one.test"]
    assert len(web.paths) < 16


def test_other_views_of_a_database_are_not_explored(collection, web):
    add_site(web, "one", CARS)
    views = [(f"/shop/stock?sort={name}", name) for name in ("make", "model", "price")]
    web.routes["http://one.test/shop/stock"] += html("Stock", CARS, views)
    find(collection, web, "http://one.test/")
    assert found(collection) == ["one.test"]
    assert not [path for path in web.paths if "sort" in path]


def test_links_that_led_to_forms_are_learned_across_runs(collection, web):
    """The good link's words mean nothing, and it stands last among others like it."""
    for name in ("s0", "s1", "s2", "s3"):
        add_site(web, name, CARS)
        words = ["bamo", "firu", "keto", "lusa", "mipo", "nave", "zorblat"]
        links = [(f"/{word}", word) for word in words]
        web.routes |= {f"http://{name}.test{path}": html(name + path) for path, _ in links}
        web.routes[f"http://{name}.test/zorblat"] = web.routes[f"http://{name}.test/shop/stock"]
        web.routes[f"http://{name}.test/"] = html(name, CARS, links)
    find(collection, web, [f"http://s{n}.test/" for n in range(3)])
    find(collection, web, "http://s3.test/", max_pages=2)
    assert asked(web, "s3.test") == ["/", "/zorblat"]


def test_runs_in_turn_fetch_no_page_twice(collection, market):
    for _ in range(12):
        progress = find(collection, market, max_pages=2)
    urls = [request.url for request in market.page_requests]
    assert (progress.stop_reason, len(urls)) == ("finished", len(set(urls)))
    assert found(collection) == ["one.test", "two.test"]


def test_a_site_that_was_rejected_is_explored_once_it_is_a_seed(collection, market):
    find(collection, market)
    find(collection, market, "http://inn.test/")
    assert "/shop/stock" in asked(market, "inn.test")


def test_another_topic_needs_retopic(collection, market):
    find(collection, market)
    with pytest.raises(salticid.UsageError, match="retopic=True"):
        find(collection, market, topic="hotels")
    find(collection, market, topic="hotels", retopic=True)
    assert found(collection) == ["inn.test"]


def test_a_crawls_new_topic_reaches_the_forms(collection, market):
    find(collection, market)
    assert found(collection) == ["one.test", "two.test"]
    options = {"proxy": market.origin, "delay": 0, "max_pages": 1}
    collection.crawl("http://inn.test/", "hotels", retopic=True, **options)
    assert not {"one.test", "two.test"} & set(found(collection))
    find(collection, market, topic="hotels")
    assert found(collection) == ["inn.test"]


def test_refresh_notices_a_database_that_is_gone(collection, market):
    find(collection, market)
    market.routes["http://two.test/shop/stock"] = Reply("gone", 404)
    find(collection, market, refresh=True)
    assert [bool(each["gone_at"]) for each in collection.databases()] == [False, True]


def test_a_provider_gives_seeds_and_hub_pages(collection, market, monkeypatch):
    add_site(market, "three", CARS)
    market.routes["http://list.test/"] = html("List", "Dealers.", ["http://three.test/"])

    def search(request):
        query = query_of(request)
        url = "http://list.test/" if "two.test" in query.get("q", "") else "http://one.test/"
        hits = [{"url": url, "title": "Hit"}] if query.get("pageno", "1") == "1" else []
        return as_json({"results": hits}) if "q" in query else Reply("not found", 404)

    market.fallback = search
    monkeypatch.setenv("SALTICID_SEARXNG_URL", market.url("/searx/"))
    find(collection, market, urls=(), provider="searxng")
    assert found(collection) == ["one.test", "three.test", "two.test"]


def test_a_provider_is_left_alone_unless_named_and_its_failure_is_a_note(
    collection, market, monkeypatch
):
    monkeypatch.setenv("SALTICID_SEARXNG_URL", market.url("/searx/"))
    find(collection, market, max_pages=3)
    find(collection, market, urls=(), max_pages=1)
    assert not [path for path in market.paths if "searx" in path]
    (note,) = find(collection, market, provider="searxng").notes
    assert "searxng" in note.lower()
    assert found(collection) == ["one.test", "two.test"]


def test_pages_of_a_crawl_serve_as_hub_pages(collection, market):
    add_site(market, "three", CARS)
    links = ["http://two.test/", "http://three.test/"]
    market.routes["http://blog.test/"] = html("Blog", CARS, links)
    collection.crawl("http://blog.test/", "used cars", proxy=market.origin, delay=0, max_pages=1)
    find(collection, market, "http://two.test/")
    assert found(collection) == ["three.test", "two.test"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ((), "nowhere to start"),
        (("http://a.test/", "--allow-post"), "--harvest"),
        (("http://a.test/", "--provider", "bing"), "no provider"),
    ],
)
def test_wrong_usage_makes_no_collection(cli, collection, words, message):
    done = cli("forms", *words)
    assert (done.returncode, collection.path.exists()) == (2, False)
    assert message in done.stderr


def test_the_demo_database_from_command_to_export(cli, collection, web):
    web.fallback = lambda request: demo.page(request.path) or Reply("not found", 404)
    done = cli("forms", web.url(), "--topic", "birds", "--harvest", "--delay", 0)
    heading, row = done.stdout.splitlines()
    assert heading.split()[:3] == ["#", "Relevance", "Records"]
    assert row.split()[2:4] == [str(demo.SIGHTINGS), web.url("/sightings")]

    def exported(what, format):
        collection.export(what, output := io.BytesIO(), format=format, relevant=True)
        return output.getvalue()

    for what, count in (("forms", 1), ("records", demo.SIGHTINGS)):
        assert len([json.loads(line) for line in exported(what, "jsonl").splitlines()]) == count
        assert len(list(csv.DictReader(io.StringIO(exported(what, "csv").decode())))) == count
        assert pyarrow.parquet.read_table(io.BytesIO(exported(what, "parquet"))).num_rows == count
        assert all(b"Mill Pond" in exported(what, format) for format in ("text", "markdown"))

    (database,) = collection.databases()
    records = list(collection.records("records"))
    assert list(records[0]["fields"]) == ["Species", "Place", "Day", "Birds", "Notes"]
    assert collection.database_records(database["id"], limit=5, offset=10) == records[10:15]
    with reading(collection.path) as store:
        assert ("Records", "360") in status_facts(databases_status(store))
