import gzip
import json
import sqlite3
import zipfile
from contextlib import closing
from hashlib import sha256

import pytest
from faults.jobs import CRAWLS
from loopback import Web, html, prose
from upkeep.traces import serve_forum

import salticid
from salticid import SalticidError, UsageError
from salticid.core.warc import parse_response
from salticid.engine import responses

EXPORTS = ("pages", "posts", "forms", "records", "links")


@pytest.fixture
def other(tmp_path):
    return salticid.Collection(tmp_path / "other")


def contents(collection):
    ours = ("changed_at", "id", "thread_id", "reply_to", "parent", "form_id", "board_id")
    return {
        what: sorted(
            json.dumps({name: value for name, value in record.items() if name not in ours})
            for record in collection.records(what)
        )
        for what in EXPORTS
    }


@pytest.mark.parametrize("name", CRAWLS)
def test_a_merged_crawl_comes_whole_and_goes_on(web, collection, other, cli, name):
    with Web() as elsewhere:
        serve_forum(elsewhere)
        collection.forum(elsewhere.url(), delay=0)
    words = [*CRAWLS[name](web, 45), "--delay", 0]
    cli(*words, "--max-pages", 20, "-c", other.path)
    ours, theirs = contents(collection), contents(other)
    collection.add(other.path)
    assert contents(collection) == {what: sorted(ours[what] + theirs[what]) for what in EXPORTS}
    assert "nothing was new" in collection.add(other.path).notes[0]

    for each in (collection, other):
        assert cli(*words, "-c", each.path).returncode == 0
    merged, theirs = contents(collection), contents(other)
    for what in ("posts", "records") if name != "crawl" else ("pages",):
        assert len(merged[what]) == len(ours[what]) + len(theirs[what])


def test_the_later_version_of_a_page_stays_and_marks_come_along(web, collection, other, tmp_path):
    web.routes["/"] = html("Terns", "Terns nest on the spit.")
    collection.crawl(web.url(), "birds", delay=0)
    with closing(sqlite3.connect(collection.path / "collection.db")) as db, db:
        db.execute("UPDATE responses SET fetched_at = '2020-01-01T00:00:00Z'")
    web.routes["/"] = html("Terns", "Gulls have taken over.")
    other.crawl(web.url(), "birds", delay=0)
    other.mark(web.url(), False)
    earlier = salticid.Collection(tmp_path / "earlier")
    earlier.add(collection.path)
    collection.add([other.path, earlier.path])
    (page,) = collection.records()
    assert (page["text"], page["relevance"]) == ("Gulls have taken over.", 0)
    assert collection.search("gulls")[0].snippet == page["text"]


def test_itself_and_a_newer_format_are_refused(web, crawl, collection, other):
    web.routes["/"] = html("Terns")
    crawl()
    with pytest.raises(UsageError, match="is this collection"):
        collection.add(collection.path / ".." / "collection")
    with closing(sqlite3.connect(collection.path / "collection.db")) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(SalticidError, match="newer salticid"):
        other.add(collection.path)
    assert not other.path.exists()


def test_compact_stores_a_repeated_body_once(web, crawl, collection, stored, monkeypatch):
    web.routes["/"] = html("Terns", prose(1, 30_000))
    monkeypatch.setattr(responses, "find_revisit", lambda *_: None)  # as the first release did
    crawl()
    for _ in range(3):
        crawl(refresh=True, full=True)
    before, pages = collection.status()["disk"], stored()
    assert collection.compact() > before["archive"] / 2
    status = collection.status()
    assert status["disk"]["archive"] < before["archive"] / 3
    assert sum(status["disk"].values()) == status["bytes"]
    assert stored() == pages


def test_a_wacz_has_a_true_index_and_imports_again(web, crawl, collection, other, tmp_path):
    web.routes = {"/": html("Home", links=["/B?z=1&a=2"]), "/B?z=1&a=2": html("Terns")}
    crawl()
    crawl(refresh=True, full=True)
    assert collection.export("pages", tmp_path / "all.wacz") == 2
    with zipfile.ZipFile(tmp_path / "all.wacz") as package:
        for resource in json.loads(package.read("datapackage.json"))["resources"]:
            assert resource["hash"].endswith(sha256(package.read(resource["path"])).hexdigest())
        archive = package.read("archive/data.warc.gz")
        lines = gzip.decompress(package.read("indexes/index.cdx.gz")).decode().splitlines()
    entries = [json.loads(line.split(" ", 2)[2]) for line in lines if ")/b?a=2&z=1 " in line]
    assert sorted(entry["mime"] for entry in entries) == ["text/html", "warc/revisit"]
    (start, length) = next((int(e["offset"]), int(e["length"])) for e in entries if "status" in e)
    assert b"Terns" in parse_response(archive[start : start + length]).body
    assert other.add(tmp_path / "all.wacz").pages == 2

    (tmp_path / "cut.wacz").write_bytes((tmp_path / "all.wacz").read_bytes()[:900])
    with pytest.raises(SalticidError, match=r"cut\.wacz cannot be read"):
        other.add(tmp_path / "cut.wacz")
    with pytest.raises(UsageError, match="pseudonymize"):
        collection.export("pages", tmp_path / "named.wacz", pseudonymize=True)
