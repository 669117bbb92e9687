"""Searching while crawling for the query."""

import json
import threading

import pytest
from loopback import Reply, html
from search.corpus import names

from salticid import UsageError
from salticid.store.folder import writing

LINKS = [
    ("/tax", "Tax forms"),
    ("/a", "Puffin colonies"),
    ("/puffin-diet", "More"),
    ("/b", "Buses"),
]


@pytest.fixture
def site(web, collection):
    """The home page alone is stored."""
    web.routes = {
        "/": html("Home", "Welcome to the island.", LINKS),
        "/a": html("Colonies", "Puffins nest on cliffs.", [("/c", "Puffin chicks")]),
        "/puffin-diet": html("Diet", "A puffin eats sand eels."),
        "/c": html("Chicks", "A young puffin is a puffling."),
    }
    collection.crawl(web.url(), max_pages=1, delay=0)
    web.requests.clear()
    return web


@pytest.fixture
def searxng(web, monkeypatch):
    """Its results lie on hosts that only the proxy knows, and on a private one."""
    results = [
        {"url": "http://auks.test/guide", "title": "A guide", "content": "All on the razorbill."},
        {"url": web.url("/private"), "title": "Razorbill", "content": "A razorbill."},
    ]
    answer = Reply(json.dumps({"results": results}), content_type="application/json")
    web.fallback = lambda request: answer if "/search?" in request.path else Reply("", 404)
    web.routes["http://auks.test/guide"] = html("Guide", "The razorbill is an auk.")
    monkeypatch.setenv("SALTICID_SEARXNG_URL", "http://searxng.test")


def test_known_links_come_at_once_and_then_their_pages(site, user, collection):
    queued, lists = collection.status()["queued"], []
    results = user.live("puffins", lambda found: lists.append((found, site.paths)), delay=0)
    first, requests_before = lists[0]
    assert requests_before == []
    assert set(names(hit for hit in first.hits if hit.kind == "link")) == {"a", "puffin-diet"}
    assert sorted(site.paths) == ["/a", "/c", "/puffin-diet"]
    assert lists[-1][0] == results
    assert set(names(results.hits[:3])) == {"a", "c", "puffin-diet"}
    assert {hit.kind for hit in results.hits} == {"page"}
    assert results.fetched == 3
    assert collection.status()["queued"] == queued
    assert [past.query for past in user.history()] == ["puffins"]


def test_the_budget_holds_and_nothing_is_fetched_twice(site, user):
    results = user.live("puffin", max_pages=1, delay=0)
    assert len(site.paths) == 1
    assert "link" in {hit.kind for hit in results.hits}
    user.live("buses", max_pages=5, delay=0)
    assert site.paths[1:] == ["/b"]
    user.live("puffin", delay=0)
    assert len(site.paths) == len(set(site.paths)) == 4


def test_a_links_own_words_outweigh_its_neighbours(site, user):
    site.routes["/a"] = html("Colonies", "Puffins nest.", [("/d", "Jobs"), ("/c", "Puffin chicks")])
    user.live("puffin -diet", max_pages=2, delay=0)
    assert site.paths == ["/a", "/c"]


def test_robots_and_the_querys_conditions_hold(web, collection):
    web.routes["/robots.txt"] = Reply("User-agent: *\nDisallow: /a", content_type="text/plain")
    web.routes["/"] = html("Home", "Welcome.", LINKS)
    collection.crawl(web.url(), max_pages=1, delay=0)
    collection.search("puffin -diet", live=True, delay=0)
    collection.search("puffin site:elsewhere.test", live=True, delay=0)
    assert web.paths == ["/"]


def test_a_named_provider_starts_a_collection_behind_the_guard(web, searxng, collection):
    hits = collection.search("razorbill", live=True, provider="searxng", proxy=web.origin, delay=0)
    assert [(hit.kind, hit.url) for hit in hits] == [("page", "http://auks.test/guide")]
    assert "/private" not in web.paths


def test_no_provider_hears_a_query_that_the_collection_can_answer(site, searxng, user):
    user.live("island", proxy=site.origin, delay=0)
    assert site.paths == []
    assert names(user.live("razorbill", proxy=site.origin, delay=0).hits) == ["guide"]


def test_a_silent_provider_does_not_outlast_the_budget(site, searxng, user):
    released = threading.Event()
    site.fallback = lambda request: released.wait(30) and None
    results = user.live("island", provider="searxng", proxy=site.origin, max_time=0.3)
    released.set()
    assert results.notes == ("searxng did not answer in time.",)
    assert results.hits[0].title == "Home"


def test_a_misplaced_option_is_named_by_its_keyword(collection):
    with pytest.raises(UsageError, match=r"^max_pages is for a live search; add live=True$"):
        collection.search("tern", max_pages=3)


def test_beside_a_writer_it_answers_from_the_store_and_says_so(site, collection, cli):
    with writing(collection.path):
        done = cli("search", "island", "--live", "--delay", "0")
    assert "Home" in done.stdout
    assert "from what is stored" in done.stderr
    assert site.paths == []
