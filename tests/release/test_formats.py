"""A collection of every format that was ever released opens whole. See docs/compatibility.md."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from release.freeze import ARCHIVES, contents
from release.sample import ACCOUNT, CATALOGUE, FORUM, MARKS, ORIGIN, PASSWORD, demo_proxy

import salticid
from salticid.api.browsing import CollectionReader
from salticid.api.user_search import UserSearch
from salticid.store.accounts import Accounts
from salticid.store.schema import FORMAT

RELEASED = [1, 2]


@pytest.fixture(params=RELEASED, ids="format-{}".format)
def frozen(request, tmp_path, collection):
    """Unpacks the archive as the `collection` fixture, and gives what it held when it was made."""
    shutil.unpack_archive(ARCHIVES / f"format-{request.param}.tar.xz", tmp_path)
    return json.loads((tmp_path / "contents.json").read_text("utf-8"))


def without_additions(now, then):
    """A later version may give more fields."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: without_additions(now[name], then[name]) for name in now if name in then}
    if isinstance(now, list | tuple) and isinstance(then, list) and len(now) == len(then):
        return list(map(without_additions, now, then))
    return now


def layout(folder):
    query = (
        "SELECT entry.type, entry.name, part.name FROM sqlite_master AS entry"
        " LEFT JOIN pragma_table_info(entry.name) AS part"
    )
    with closing(sqlite3.connect(folder / "collection.db")) as db:
        return set(db.execute(query))


def test_all_that_was_stored_reads_the_same(frozen, collection):
    assert all(frozen["exports"].values()) and frozen["changes"]
    frozen["status"]["format"] = FORMAT
    assert without_additions(contents(collection), frozen) == frozen


def test_it_has_the_tables_of_a_new_collection(frozen, collection, sample):
    """If not, raise FORMAT and write a migration."""
    collection.index(rebuild=True)  # any writer
    assert layout(collection.path) == layout(sample)


@pytest.mark.parametrize("keeps_index", [True, False])
def test_it_can_be_searched(frozen, collection, keeps_index):
    if not keeps_index:
        shutil.rmtree(collection.path / "index")
    assert collection.search("tern", personal=False)[0].url == f"{ORIGIN}/tern"
    assert "skua" in collection.search("skua kind:post")[0].snippet
    assert collection.search("species kind:form")[0].url.startswith(CATALOGUE)


def test_its_reports_and_its_archive_can_be_read(frozen, collection):
    pages = frozen["exports"]["pages"]
    live = {page["url"] for page in pages if not page["gone_at"]}
    assert live <= {page["url"] for page in collection.graph()["pages"]}
    assert f"{ORIGIN}/cooking" in {finding["url"] for finding in collection.audit()["findings"]}
    assert [match["url"] for match in collection.grep("back in April")] == [f"{ORIGIN}/puffin"]
    assert "back in April" in str(collection.changes(f"{ORIGIN}/puffin"))
    watched = collection.watch("gannet", peek=True)
    assert watched["mentions"] and watched["last_look"] and not watched["new"]
    with demo_proxy() as web:
        page = salticid.inspect(f"{ORIGIN}/tern", collection=collection.path, proxy=web.origin)
    assert (page.title, web.requests) == ("Tern", [])


def test_marks_and_accounts_are_kept(frozen, collection):
    assert {url: CollectionReader(collection.path).mark_on(url) for url in MARKS} == MARKS
    reader = UserSearch(collection, Accounts(collection.path).verify(ACCOUNT, PASSWORD).id)
    assert (reader.profession(), [past.query for past in reader.history()]) == ("cook", ["puffin"])
    assert "you opened it" in str(reader.search("puffin").hits[0].reasons)


def test_each_crawl_resumes(frozen, collection):
    stored = frozen["exports"]
    with demo_proxy() as web:
        options = {"proxy": web.origin, "delay": 0}
        assert collection.crawl(max_pages=5, **options).pages == 5
        assert not {each.url for each in web.page_requests} & {p["url"] for p in stored["pages"]}
        assert collection.forum(FORUM, refresh=True, full=True, **options).requests
        assert collection.forms(CATALOGUE, harvest=True, refresh=True, **options).requests
    posts = [(post["id"], post["text"], post["gone_at"]) for post in collection.records("posts")]
    assert posts == [(post["id"], post["text"], None) for post in stored["posts"]]
    assert len(list(collection.records("records"))) == len(stored["records"])
