"""`Collection.run`, with crawlers written as a user would write them."""

import csv
import json
import subprocess
import sys
import threading
import time
from collections import Counter
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

import pytest
from loopback import Reply, html, redirect
from warcio import ArchiveIterator

from salticid import Crawler, Request, SalticidError, UsageError

SCRIPT = """
import sys
import salticid

class Books(salticid.Crawler):
    def start(self):
        yield salticid.Request(sys.argv[1], meta="list")

    @staticmethod
    def extract(page, meta):
        if meta == "list":
            return [link.url for link in page.links if "/book/" in link.url]
        return {"title": page.title}

    def on_page(self, request, data):
        if request.meta == "list":
            yield from (salticid.Request(url, meta="book") for url in data)
        else:
            yield data

salticid.Collection("collection").run(Books(), workers=2, delay=float(sys.argv[2]))
"""


class Books(Crawler):
    def __init__(self, url):
        self.url = url

    def start(self):
        yield Request(self.url, meta="list")

    @staticmethod
    def extract(page, meta):
        if meta == "list":
            return [link.url for link in page.links if "/book/" in link.url]
        return {"title": page.title}

    def on_page(self, request, data):
        if request.meta == "list":
            yield from (Request(url, meta="book") for url in data)
        else:
            yield data


def serve_books(web, count):
    paths = [f"/book/{number}" for number in range(count)]
    web.routes["/"] = html("Books", links=[*paths, "/about"])
    web.routes |= {path: html(f"Book {number}") for number, path in enumerate(paths)}
    return sorted(f"Book {number}" for number in range(count))


@pytest.fixture
def run(web, collection):
    return lambda kind=Books, **options: collection.run(kind(web.url()), **{"delay": 0, **options})


@pytest.fixture
def titles(collection):
    return lambda: sorted(record["fields"]["title"] for record in collection.records("records"))


@pytest.fixture(params=[None, 2], ids=["inline", "workers"])
def workers(request):
    return request.param


def test_rows_are_exported_searchable_and_not_fetched_twice(web, collection, run, titles, workers):
    expected = serve_books(web, 5)
    progress = run(workers=workers)
    assert (progress.stop_reason, progress.pages, progress.found) == ("finished", 6, {"record": 5})
    assert titles() == expected and "/about" not in web.paths
    record = next(each for each in collection.records("records") if "Book 3" in each["text"])
    assert (record["url"], record["crawler"], record["form"]) == (web.url("/book/3"), "Books", None)
    assert collection.search("Book 3 kind:record")[0].url == web.url("/book/3")
    assert run(workers=workers).requests == 0 and titles() == expected


def test_a_script_that_is_killed_twice_exports_every_row_once(web, tmp_path, collection, titles):
    expected = serve_books(web, 200)
    (tmp_path / "books.py").write_text(SCRIPT)
    command = [sys.executable, "books.py", web.url()]
    for enough in (60, 130):
        with subprocess.Popen([*command, "0.03"], cwd=tmp_path) as process:
            while len(web.paths) < enough:
                assert process.poll() is None
                time.sleep(0.01)
            process.kill()
        assert 0 < len(titles()) < 200
    subprocess.run([*command, "0"], cwd=tmp_path, check=True)
    assert titles() == expected
    with next((collection.path / "warc").iterdir()).open("rb") as file:
        urls = Counter(each.rec_headers["WARC-Target-URI"] for each in ArchiveIterator(file))
    assert {urls[web.url(f"/book/{number}")] for number in range(200)} == {1}


def test_a_crawler_with_no_file_runs_on_workers_as_in_a_notebook(web, tmp_path, titles):
    expected = serve_books(web, 3)
    subprocess.run([sys.executable, "-c", SCRIPT, web.url(), "0"], cwd=tmp_path, check=True)
    assert titles() == expected


def test_it_gets_robots_pace_and_budget(web, run, titles):
    serve_books(web, 6)
    web.routes["/robots.txt"] = Reply("User-agent: *\nDisallow: /book/1", content_type="text/plain")
    assert run(max_pages=3, delay=0.1).stop_reason == "budget"
    assert web.paths == ["/", "/book/0", "/book/2"]
    assert min(b.time - a.time for a, b in pairwise(web.requests)) >= 0.099
    assert run().stop_reason == "finished" and len(titles()) == 5


def test_the_summary_names_what_was_not_fetched(web, run):
    class Curious(Books):
        def on_page(self, request, data):
            for url in ["/gone", "/secret", "cover.png", "mailto:a@b.test", "http://10.0.0.1/"]:
                yield Request(url, meta="book")

    web.routes["/"] = html("Books")
    web.routes["/robots.txt"] = Reply("User-agent: *\nDisallow: /secret", content_type="text/plain")
    # Through the test's proxy, so that nothing could reach the private address in any case.
    notes = " ".join(run(Curious, proxy=web.origin).notes)
    for words in ["HTTP 404 (1)", "robots.txt (1)", "not text (1)", "private address (1)"]:
        assert words in notes
    assert "1 request with no web address, such as 'mailto:a@b.test'" in notes
    assert web.paths == ["/", "/gone"]


def test_meta_survives_a_redirect_and_a_resume_unchanged(web, run):
    meta = {"shelf": ("a", 1, [2.5, None]), 7: b"\xff", "new": True}
    seen = []

    class Carrier(Books):
        def on_page(self, request, data):
            if request.meta == "list":
                yield Request("../old", meta)
                yield Request("/shop/old", "the first request holds")
            else:
                seen.append((request.url, request.meta, request.depth))

    web.routes["/"] = html("Books", head='<base href="/shop/books/">')
    web.routes |= {"/shop/old": redirect("/new"), "/new": html("New")}
    run(Carrier, max_pages=1)
    run(Carrier)
    assert seen == [(web.url("/new"), meta, 1)]


def test_priority_orders_the_queue(web, run):
    class Backwards(Books):
        def on_page(self, request, data):
            if request.meta == "list":
                yield from (Request(url, "book", priority=n) for n, url in enumerate(data))

    serve_books(web, 3)
    run(Backwards, delay=0.02)
    assert web.paths == ["/", "/book/2", "/book/1", "/book/0"]


def test_a_start_asked_for_again_finds_new_items_only(web, run, titles):
    class Polling(Books):
        def start(self):
            yield Request(self.url, meta="list", again=True)

    serve_books(web, 2)
    run(Polling)
    expected = serve_books(web, 3)
    assert run(Polling).requests == 2 and titles() == expected


def test_a_refresh_replaces_each_pages_rows(web, collection, run):
    class Prices(Books):
        @staticmethod
        def extract(page, meta):
            return (element.text for element in page.css("li"))

        def on_page(self, request, data):
            return [{"price": price} for price in data]

    def serve(*prices):
        body = "".join(f"<li>{price}" for price in prices)
        web.routes["/"] = Reply(f"<ul>{body}</ul>", headers={"ETag": '"same"'})

    serve("one", "two", "three")
    run(Prices)
    serve("four", "two")
    run(Prices, refresh=True)
    rows = [(row["fields"]["price"], bool(row["gone_at"])) for row in collection.records("records")]
    assert rows == [("four", False), ("two", False), ("three", True)]
    assert "if-none-match" not in web.requests[-1].headers
    assert not collection.search("three kind:record", exact=True)


def test_a_page_that_has_moved_does_not_double_its_row(web, collection, run, titles):
    expected = serve_books(web, 2)
    run()
    web.routes |= {"/book/1": redirect("/moved", 301), "/moved": web.routes["/book/1"]}
    run(refresh=True)
    assert titles() == expected
    assert web.url("/moved") in {record["url"] for record in collection.records("records")}


def test_two_crawlers_and_a_crawl_share_a_collection(web, collection, run):
    class Other(Books):
        name = "other"

    serve_books(web, 2)
    collection.crawl(web.url(), delay=0)
    run()
    run(Other)
    crawlers = Counter(record["crawler"] for record in collection.records("records"))
    assert crawlers == {"Books": 2, "other": 2}


def test_rows_keep_their_types_in_json_and_csv(web, collection, run, tmp_path, workers):
    @dataclass
    class Item:
        day: date

    class Typed(Books):
        @staticmethod
        def extract(page, meta):
            return Item(date(2024, 2, 29))

        def on_page(self, request, data):
            assert isinstance(data, Item)
            return {"url": "item/7", "day": data.day, "price": 4.5, "tags": ["a"], "isbn": None}

    web.routes["/"] = html("Books")
    run(Typed, workers=workers)
    fields = {"url": "item/7", "day": "2024-02-29", "price": 4.5, "tags": ["a"], "isbn": None}
    (record,) = collection.records("records")
    assert (record["url"], record["fields"]) == (web.url("/item/7"), fields)
    collection.export("records", tmp_path / "rows.csv")
    with (tmp_path / "rows.csv").open(encoding="utf-8-sig") as file:
        assert [json.loads(row["fields"]) for row in csv.DictReader(file)] == [fields]


class BadExtract(Books):
    name = "Books"

    @staticmethod
    def extract(page, meta):
        if page.title in ("Book 1", "Book 2"):
            raise KeyError(f"{page.title}\x1b[2J")
        return Books.extract(page, meta)


class BadOnPage(Books):
    name = "Books"

    def on_page(self, request, data):
        yield from super().on_page(request, data)
        if request.url.endswith(("/1", "/2")):
            yield Request("/never", "book")
            raise KeyError(f"{request.url}\x1b[2J")


@pytest.mark.parametrize(("kind", "function"), [(BadExtract, "extract"), (BadOnPage, "on_page")])
def test_an_exception_fails_its_request_alone_until_it_is_retried(
    web, collection, run, titles, caplog, workers, kind, function
):
    expected = serve_books(web, 4)
    progress = run(kind, workers=workers)
    assert (progress.pages, progress.failed, titles()) == (3, 2, ["Book 0", "Book 3"])
    assert f"2 requests failed with an error in {function} (KeyError" in " ".join(progress.notes)
    assert collection.status()["failed_reasons"] == {f"error in {function}": 2}
    assert caplog.text.count("Traceback") == 1 and "raise KeyError" in caplog.text
    assert "engine" not in caplog.text.partition("Traceback")[2] and "\x1b" not in caplog.text
    assert run().requests == 0
    assert run(retry_failed=True).requests == 2
    assert titles() == expected and "/never" not in web.paths


def test_a_run_in_which_every_request_failed_is_an_error(web, run, titles):
    class Broken(Books):
        name = "Books"

        @staticmethod
        def extract(page, meta):
            import no_such_module  # noqa: F401

    with pytest.raises(SalticidError, match=r"cannot fetch .*HTTP 404"):
        run()
    serve_books(web, 2)
    with pytest.raises(SalticidError, match=r"every request failed.*no_such_module"):
        run(Broken, workers=2)
    run(max_pages=1)
    del web.routes["/book/0"], web.routes["/book/1"]
    with pytest.raises(SalticidError, match=r"every request failed.*HTTP 404 \(2\)"):
        run()


def test_a_soft_404_is_not_blamed_on_the_users_code(web, run, caplog):
    class Strict(Books):
        @staticmethod
        def extract(page, meta):
            return Books.extract(page, meta) if meta == "list" else page.css(".price")[0].text

    serve_books(web, 1)
    web.routes["/book/0"] = "<title>Page not found</title><h1>Page not found</h1>"
    assert "soft 404 (1)" in " ".join(run(Strict).notes) and "Traceback" not in caplog.text


@pytest.mark.parametrize(
    ("item", "named"),
    [("a string", "not str"), ({"value": object()}, "object"), ({"lock": {1j}}, "complex")],
)
def test_a_wrong_yield_is_named(web, run, item, named):
    class Wrong(Books):
        def on_page(self, request, data):
            yield item

    web.routes["/"] = html("Books")
    with pytest.raises(SalticidError, match=f"error in on_page.*{named}"):
        run(Wrong)


def test_extract_must_return_plain_data_with_or_without_workers(web, run, workers):
    class Lazy(Books):
        @staticmethod
        def extract(page, meta):
            return page.css("p")

    web.routes["/"] = html("Books")
    with pytest.raises(SalticidError, match="an Element is not plain data"):
        run(Lazy, workers=workers)


@pytest.mark.parametrize(
    ("meta", "named"),
    [
        ({1, 2}, "set"),
        ({"at": [date(2024, 1, 1)]}, "date"),
        (threading.Lock(), "lock"),
        (Counter(), "Counter"),
        ({(1, 2): 3}, "tuple"),
        (2**70, "int"),
        ("\ud800", "str"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isalpha() else "",
)
def test_a_meta_that_cannot_be_stored_is_refused_where_it_is_made(meta, named):
    with pytest.raises(UsageError, match=rf"meta cannot.*\b{named}\b"):
        Request("https://books.test/", meta=meta)


def test_mistakes_are_refused_before_a_collection_is_made(collection):
    lock = threading.Lock()

    def crawler(**attributes):
        return type("Mine", (Books,), attributes)("http://books.test/")

    mistakes = {
        r"write Books\(\)": Books,
        "must be a salticid.Crawler": print,
        "cannot be called 'forum'": crawler(name="forum"),
        "must be a @staticmethod": crawler(extract=lambda page, meta: None),
        "give each Request a priority": crawler(scorer=len),
        "start yields nothing": Crawler(),
        "start must yield Requests": crawler(start=lambda self: ["http://books.test/"]),
        "ftp://books.test": Books("ftp://books.test/"),
        "cannot be sent to the workers": crawler(extract=staticmethod(lambda page, meta: lock)),
    }
    for message, wrong in mistakes.items():
        with pytest.raises(UsageError, match=message):
            collection.run(wrong, workers=2)
    assert not collection.path.exists()
