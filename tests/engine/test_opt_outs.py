import json
import sqlite3
from contextlib import closing

import pytest
from loopback import Reply, html, redirect

import salticid

TDM = "/.well-known/tdmrep.json"
BOTH = ["ai-input", "ai-train"]
ROBOTS = """
User-agent: otherbot
Content-Signal: search=no
Disallow: /x

User-agent: *
Content-Signal: /news/ search=yes, AI-Train=no  # a comment
Content-Signal: /news/free ai-train=yes
Allow: /
"""
RULES = [
    {"location": "/books/open*.html$", "tdm-reservation": 0},
    {"location": "/books/", "tdm-reservation": 1, "tdm-policy": "/policy.json"},
]


def meta(name, content):
    return f'<meta name="{name}" content="{content}">'


@pytest.fixture
def expected(web):
    cases = {
        "/plain": ({}, "", []),
        "/news/1": ({}, "", ["ai-train"]),
        "/news/free": ({}, "", []),
        "/signal": ({"Content-Signal": "ai-train=yes, search=no"}, "", ["search"]),
        "/header": ({"TDM-Reservation": "1"}, "", BOTH),
        "/meta": ({"TDM-Reservation": "0"}, meta("tdm-reservation", 1), BOTH),
        "/noai": ({}, meta("robots", "index, NoAI"), BOTH),
        "/noai-header": ({"X-Robots-Tag": "noai"}, "", BOTH),
        "/images": ({}, meta("robots", "noimageai"), []),
        "/books/1": ({}, "", BOTH),
        "/books/open-1.html": ({}, "", []),
        "/books/waived": ({"tdm-reservation": "0"}, "", []),
    }
    for path, (headers, head, _) in cases.items():
        web.routes[path] = Reply(html(path, head=head), headers=headers)
    web.routes["/"] = html("Home", links=cases)
    web.routes["/robots.txt"] = Reply(ROBOTS)
    web.routes[TDM] = redirect("/static/tdmrep.json")
    web.routes["/static/tdmrep.json"] = Reply("\ufeff" + json.dumps(RULES))
    return {"/": []} | {path: uses for path, (_, _, uses) in cases.items()}


def allowed(collection, use, what="pages", field="url"):
    return {
        "/" + each[field].split("/", 3)[3] for each in collection.records(what, allowed_for=use)
    }


def test_each_signal_is_recorded_counted_and_obeyed(crawl, collection, stored, expected):
    done = crawl()
    assert {path: page["opt_outs"] for path, page in stored().items()} == expected
    assert done.opt_outs == {"ai-train": 6, "ai-input": 5, "search": 1}
    assert "ai-train (6 pages)" in " ".join(done.notes)
    for use in ("ai-train", "ai-input", "search"):
        assert allowed(collection, use) == {path for path in expected if use not in expected[path]}
    with pytest.raises(salticid.UsageError, match="one of ai-train"):
        allowed(collection, "ai")


def test_pages_of_the_first_release_are_judged_from_the_archive(crawl, collection, expected):
    crawl()
    with closing(sqlite3.connect(collection.path / "collection.db")) as db, db:
        db.execute("UPDATE pages SET opt_outs = NULL")
    assert allowed(collection, "ai-train") == {
        path for path in expected if "ai-train" not in expected[path]
    }


def test_a_topics_budget_is_not_passed_for_the_file(web, crawl, collection, stored, caplog):
    web.routes = {"/": html("Birds", links=["/a"]), "/a": html("More birds")}
    web.routes[TDM] = Reply(json.dumps([{"location": "/", "tdm-reservation": 1}]))
    crawl(topic="birds", max_pages=1)
    assert TDM not in [request.path for request in web.requests]
    allowed(collection, "ai-train")
    assert "tdmrep.json of 1 site is unread" in caplog.text
    crawl(topic="birds", max_pages=9)
    assert [page["opt_outs"] for page in stored().values()] == [BOTH, BOTH]


@pytest.mark.parametrize(
    "reply",
    [
        Reply(html("tdm-")),
        Reply('[1, {"location": 3, "tdm-": 1}]'),
        redirect("/"),
        Reply(status=500),
    ],
)
def test_a_file_that_says_nothing_costs_one_request(web, crawl, stored, reply):
    web.routes = {"/": html("Home"), TDM: reply}
    done = crawl(max_depth=0)
    assert [request.path for request in web.requests] == ["/robots.txt", TDM, "/"]
    assert stored()["/"]["opt_outs"] == []
    assert ("could not be read" in " ".join(done.notes)) == (reply.status == 500)


def test_a_crawlers_rows_follow_their_pages(web, collection, expected):
    class Titles(salticid.Crawler):
        def start(self):
            return [salticid.Request(web.url(path)) for path in ("/plain", "/books/1")]

        def on_page(self, request, data):
            yield {"seen": request.url}

    collection.run(Titles(), delay=0)
    assert allowed(collection, "ai-train", "records") == {"/plain"}
