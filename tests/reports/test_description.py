"""`describe` tells the options, dates, counts and gaps, and no secret."""

import json
import sqlite3
from contextlib import closing

from loopback import Reply, html


def test_it_tells_how_the_collection_was_made_and_what_it_lacks(web, collection):
    web.routes["/"] = html("Home", links=["/a", "/broken", "/tags/x", "/barred"])
    web.routes["/a"] = html("A")
    web.routes["/broken"] = Reply("no", 402)
    web.routes["/robots.txt"] = Reply("User-agent: *\nDisallow: /barred")
    collection.crawl(web.url(), delay=0, exclude="*/tags/*", max_depth=0, max_pages=50)
    for _ in range(3):
        collection.crawl(delay=0, exclude="*/tags/*", max_depth=2)
    found = collection.describe()
    assert found["runs"][0]["options"] == {
        "urls": [web.url()],
        "delay": 0,
        "exclude": ["*/tags/*"],
        "max_depth": 0,
        "max_pages": 50,
    }
    assert found["status"] == collection.status()
    assert sum(found["hosts"].values()) == found["status"]["pages"] == 2
    text = found["markdown"]
    assert f"`crawl {web.url()} --delay 0 --exclude '*/tags/*' --max-depth 0" in text
    assert "--max-depth 2`: 3 times on " in text
    assert "in 4 runs and 3 page requests" in text
    assert "incomplete" in text and "- 1 page: HTTP 402." in text
    assert "- 1 skipped: excluded" in text and "robots.txt." in text
    assert "--retry-failed" not in text


def test_no_secret_is_recorded(web, collection, tmp_path):
    web.routes["/"] = html("Home")
    cookies = tmp_path / "swordfish.txt"
    cookies.write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\tswordfish\n")
    url = web.url().replace("://", "://ann:swordfish@")
    collection.crawl(url, delay=0, headers="X-Key: swordfish", cookies=cookies)
    found = collection.describe()
    assert "swordfish" not in json.dumps(found["runs"]) + found["markdown"]
    assert "with extra headers, the user's cookies, a login" in found["markdown"]


def test_a_run_of_the_first_release_is_not_given_options(web, crawl, collection):
    web.routes["/"] = html("Home")
    crawl()
    with closing(sqlite3.connect(collection.path / "collection.db")) as db, db:
        db.execute("UPDATE runs SET version = NULL, options = NULL")
    text = collection.describe()["markdown"]
    assert "`crawl`, whose options were not recorded" in text
    assert "a version that was not recorded" in text
