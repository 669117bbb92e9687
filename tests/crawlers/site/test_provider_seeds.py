import pytest
from loopback import Web, html
from provider_servers import serve_searxng

import salticid


@pytest.fixture
def provider(web, monkeypatch):
    """A simulated SearXNG, reached through the crawl's proxy like every other host."""
    with Web() as server:
        serve_searxng(server, monkeypatch, ["http://a.test/terns", "http://127.0.0.1:1/private"])
        monkeypatch.setenv("SALTICID_SEARXNG_URL", "http://search.test/searx/")
        web.fallback = server.fallback
    web.routes["http://a.test/terns"] = html("Terns", "Terns are sea birds.")


def questions(web):
    return [request for request in web.requests if request.url.startswith("http://search.test")]


def test_a_topic_alone_finds_its_seeds_once(web, provider, crawl, collection, stored):
    assert crawl([], "birds").requests == 1
    assert list(stored()) == ["/terns"]
    assert collection.status()["skipped_reasons"] == {"private address": 1}
    asked = len(questions(web))
    crawl([], "birds", provider="searxng")
    assert len(questions(web)) == asked


def test_no_provider_is_asked_while_there_is_a_seed(web, provider, crawl):
    crawl(["http://a.test/terns"], "birds")
    assert questions(web) == []


def test_a_failing_provider_is_named_and_the_seeds_go_on(web, provider, crawl):
    progress = crawl(["http://a.test/terns"], "birds", provider="brave")
    assert progress.pages == 1
    assert "brave" in progress.notes[0].lower()


def test_without_seeds_a_failing_provider_fails_the_run(crawl):
    with pytest.raises(salticid.SalticidError, match="no seeds were found"):
        crawl([], "birds", provider="brave")
