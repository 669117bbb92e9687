import sqlite3
from contextlib import closing
from datetime import date

import pytest
from loopback import html, prose

import salticid

LONG_AGO = "2001-01-01T00:00:00Z"


def backdate(collection, table):
    with closing(sqlite3.connect(collection.path / "collection.db")) as db, db:
        db.execute(f"UPDATE {table} SET changed_at = ?", (LONG_AGO,))


def names(records, field="url"):
    return sorted(record[field].rpartition("/")[2] for record in records)


def test_since_gives_what_was_added_changed_or_found_gone(web, crawl, collection, stored, tmp_path):
    web.routes["/"] = html("Home", links=["/same", "/edited", "/lost", "/added"])
    for name in ("same", "edited", "lost"):
        web.routes[f"/{name}"] = html(name, f"{prose(name)} puffin")
    crawl()
    backdate(collection, "pages")
    before = stored()
    web.routes["/edited"], web.routes["/added"] = html("edited", prose(1)), html("added", prose(2))
    del web.routes["/lost"]
    crawl(refresh=True, full=True)
    for since in ("2001-01-02", date(2001, 1, 2), "2001-01-01T02:00:01+02:00", "1h"):
        assert names(collection.records(since=since)) == ["added", "edited", "lost"]
    assert len(list(collection.records(since=LONG_AGO))) == 5
    after = stored()
    assert [path for path in before if before[path]["hash"] != after[path]["hash"]] == ["/edited"]
    assert after["/lost"]["changed_at"] == after["/lost"]["gone_at"]
    assert names(collection.records(since="1h", query="puffin")) == ["lost"]
    collection.export("pages", tmp_path / "all.md")
    assert (tmp_path / "all.md").read_text("utf-8").count("gone since") == 1


def test_site_and_query_choose_pages_and_their_links(web, crawl, collection):
    texts = {"a.test/1": "tern skua", "www.a.test/2": "tern", "x.a.test/3": "", "ba.test/4": "skua"}
    for address, text in texts.items():
        web.routes[f"http://{address}"] = html("Birds", f"{prose(address)} {text}", ["/none"])
    crawl([f"http://{address}" for address in texts])
    assert names(collection.records(site="www.a.test")) == ["1", "2", "3"]
    assert names(collection.records(site=["http://x.a.test/", "BA.test"])) == ["3", "4"]
    assert names(collection.records(query="skuas tern")) == ["1"]
    assert names(collection.records("links", query="skua", site="ba.test"), "source") == ["4"]


def test_a_row_changes_only_when_its_values_do(web, collection):
    class Titles(salticid.Crawler):
        def start(self):
            return [salticid.Request(web.url(path)) for path in ("/a", "/b")]

        @staticmethod
        def extract(page, meta):
            return page.title

        def on_page(self, request, data):
            yield {"title": data}

    web.routes["/a"], web.routes["/b"] = html("One"), html("Two")
    collection.run(Titles(), delay=0)
    backdate(collection, "records")
    web.routes["/b"] = html("Three")
    collection.run(Titles(), delay=0, refresh=True)
    assert [row["text"] for row in collection.records("records", since="1d")] == ["Three"]


@pytest.mark.parametrize(
    "given", [{"since": "last week"}, {"since": ""}, {"site": "a.test/page"}, {"query": "?!"}]
)
def test_a_filter_that_means_nothing_is_refused(web, crawl, collection, given):
    web.routes["/"] = html("Home")
    crawl()
    with pytest.raises(salticid.UsageError):
        list(collection.records(**given))
