import pytest
from loopback import Web, html, prose, redirect

from salticid import SalticidError
from salticid.core.crawl import Candidate
from salticid.core.fetch import PRIVATE
from salticid.core.settings import Bounds
from salticid.engine.scope import Scope


def tree(web, size=200):
    """Page n links to pages 2n and 2n + 1."""
    for number in range(1, size):
        children = [f"/p/{child}" for child in (2 * number, 2 * number + 1) if child < size]
        web.routes[f"/p/{number}"] = html(f"Page {number}", links=children)


def test_the_budget_counts_redirects_and_is_never_exceeded(web, crawl):
    tree(web)
    web.routes["/"] = redirect("/p/1")
    assert crawl(max_pages=37).stop_reason == "budget"
    assert len(web.page_requests) == 37
    assert crawl().stop_reason == "finished"
    assert len(web.paths) == len(set(web.paths)) == 200


@pytest.mark.parametrize("budget", [{"max_time": "0.5s", "delay": 0.2}, {"max_size": "1kB"}])
def test_time_and_size_budgets(web, crawl, budget):
    tree(web)
    progress = crawl("/p/1", **budget)
    assert progress.stop_reason == "budget"
    assert progress.pages < 10


def test_depth_is_bounded_and_can_be_raised_later(web, crawl, stored):
    tree(web)
    crawl("/p/1", max_depth=1)
    assert {path: page["depth"] for path, page in stored().items()} == {
        "/p/1": 0,
        "/p/2": 1,
        "/p/3": 1,
    }
    assert crawl("/p/1", max_depth=2).pages == 4
    assert stored()["/p/7"]["parent"] == web.url("/p/3")


def test_a_nearer_link_lessens_a_queued_pages_depth(web, crawl, stored):
    web.routes = {
        "/": html("Home", links=["/1"]),
        "/1": html("One", links=["/far"]),
        "/far": html("Far"),
        "/near": html("Near", links=["/far"]),
    }
    crawl(max_pages=2)
    crawl("/near", max_pages=1)
    crawl()
    assert (stored()["/far"]["depth"], stored()["/far"]["parent"]) == (1, web.url("/near"))


def test_include_and_exclude_are_kept_by_a_bare_resume(web, crawl, collection, stored):
    tree(web)
    crawl("/p/1", include="*/p/?", exclude=["/p/3"], max_pages=1)
    collection.crawl(delay=0)
    assert sorted(stored()) == ["/p/1", "/p/2", "/p/4", "/p/5", "/p/8", "/p/9"]


def test_another_port_on_loopback_is_private_unless_allowed(web, crawl, collection):
    with Web() as other:
        other.fallback = html("Birds nest here")
        web.routes["/"] = html("Birds", links=[other.url("/a"), "/away"])
        web.routes["/away"] = redirect(other.url("/b"))
        crawl(topic="birds", max_pages=10)
        assert other.requests == []
        assert collection.status()["skipped_reasons"] == {PRIVATE: 2}
        crawl(topic="birds", max_pages=10, allow_private=True)
        assert sorted(other.paths) == ["/a", "/b"]


def test_a_strangers_seed_earns_no_trust(web, crawl):
    with pytest.raises(SalticidError, match=PRIVATE):
        crawl(trust_seeds=False)
    assert web.requests == []


def test_a_seeds_redirect_earns_no_trust():
    scope = Scope(Bounds(), ["a.org"], ["a.org"])
    assert scope.refusal(Candidate(1, "http://10.0.0.1/", source="seed", hops=1)) == PRIVATE


def test_near_duplicates_point_to_the_first(web, crawl, collection, stored):
    text = prose("article", 3000)
    web.routes["/"] = html("Article", text, links=["/print"])
    web.routes["/print"] = html("Article", f"{text} Printed.", links=["/"])
    crawl()
    assert [page["duplicate_of"] for page in stored().values()] == [None, web.url()]
    assert len(list(collection.records(unique=True))) == 1
