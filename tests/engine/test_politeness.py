"""Pitfalls in when, and how often, a host is asked."""

import time
from email.utils import formatdate

import pytest
from crawlers.databases.apps import Selects, listings
from crawlers.forum.checks import serve
from loopback import Reply, html, redirect

import salticid


def site(web, pages=("/a", "/b", "/c")):
    web.routes = {"/": html("Home", links=pages)} | {path: html(path) for path in pages}


def test_while_robots_txt_gives_5xx_nothing_is_fetched_and_a_later_run_asks_again(web, crawl):
    site(web)
    web.routes["/robots.txt"] = Reply(status=500)
    with pytest.raises(salticid.SalticidError, match=r"robots\.txt gives HTTP 500"):
        crawl()
    assert web.paths == []
    del web.routes["/robots.txt"]
    assert crawl().pages == 4


def test_robots_txt_that_recovers_is_obeyed_in_the_same_run(web, crawl):
    site(web)
    replies = [Reply(status=502), Reply("User-agent: *\nDisallow: /b")]
    web.routes["/robots.txt"] = lambda request: replies.pop(0)
    crawl()
    assert [request.path for request in web.requests[:2]] == ["/robots.txt"] * 2
    assert sorted(web.paths) == ["/", "/a", "/c"]


@pytest.mark.parametrize(("status", "as_date"), [(429, False), (429, True), (503, False)])
def test_retry_after_rests_that_host_alone_and_keeps_the_url(web, crawl, status, as_date):
    def refuse(request):
        web.routes["http://busy.test/"] = html("Busy")
        wait = formatdate(time.time() + 3, usegmt=True) if as_date else 2
        return Reply(status=status, headers={"Retry-After": wait})

    site(web)
    web.routes["http://busy.test/"] = refuse
    assert crawl(["http://busy.test/", "http://calm.test/"]).pages == 5
    first, second = (request for request in web.page_requests if "busy" in request.url)
    assert second.time - first.time >= 1.99
    assert web.page_requests[-1] is second


def test_a_long_retry_after_keeps_the_url_and_outlives_the_run(web, cli, crawl, collection):
    site(web, ["/a"])
    web.routes["/a"] = Reply(status=429, headers={"Retry-After": "7200"})
    done = cli("crawl", web.url(), "--delay", 0)
    assert (done.returncode, collection.status()["queued"]) == (3, 1)
    assert "Set aside 127.0.0.1" in done.stderr
    assert (crawl().stop_reason, web.paths) == ("blocked", ["/", "/a"])


@pytest.mark.parametrize("workers", [1, 2])
def test_the_budget_holds_with_requests_in_flight(web, crawl, workers):
    """Redirects and retries count too."""

    def slowly(request):
        time.sleep(0.05)
        kind = request.path[1:].partition("/")[0]
        replies = {"moved": redirect(f"/new{request.path}"), "broken": Reply(status=500)}
        return replies.get(kind) or html(request.path)

    paths = [f"/{kind}/{number}" for number in range(20) for kind in ("plain", "moved", "broken")]
    web.routes["/"], web.fallback = html("Home", links=paths), slowly
    assert crawl(max_pages=37, workers=workers).stop_reason == "budget"
    assert len(web.page_requests) == 37


def test_the_budget_holds_in_a_forum(web, collection):
    serve(web)
    assert collection.forum(web.url(), delay=0, max_pages=21).stop_reason == "budget"
    assert len(web.page_requests) == 21


def test_the_budget_holds_in_a_harvest(web, collection):
    web.fallback = Selects(listings(330), cap=40)
    assert collection.forms(web.url(), harvest=True, delay=0, max_pages=13).stop_reason == "budget"
    assert len(web.page_requests) == 13
