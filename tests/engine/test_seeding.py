import asyncio
import threading

import pytest
from loopback import Reply
from provider_servers import serve_commoncrawl, serve_mediawiki, serve_searxng

from salticid.core.errors import UsageError
from salticid.core.settings import HttpSettings
from salticid.engine.provider_search import ProviderSearch

QUICK = HttpSettings(delay=0)
URLS = [f"http://site{number}.test/" for number in range(45)]


def urls_of(found):
    return [result.url for result in found.results]


def test_seeds_need_no_url_key_or_name(web, monkeypatch):
    serve_mediawiki(web, monkeypatch, {"Bird": URLS[:1]})
    found = asyncio.run(ProviderSearch(None, QUICK).seeds("birds"))
    assert urls_of(found) == ["http://wiki.test/wiki/Bird", URLS[0]]
    assert found.notes == []


def test_no_more_is_asked_than_is_needed(web, monkeypatch):
    serve_searxng(web, monkeypatch, [URLS[0] + "?utm_source=x", *URLS])
    found = asyncio.run(ProviderSearch("searxng", QUICK).seeds("birds", limit=15))
    assert urls_of(found)[1:] == URLS[1:15]
    assert len(web.requests) == 2


def test_a_failure_keeps_what_came_and_is_noted_once(web, monkeypatch):
    serve_searxng(web, monkeypatch, URLS)
    usual = web.fallback
    web.fallback = lambda request: Reply("", 403) if web.requests[1:] else usual(request)
    seeder = ProviderSearch("searxng", QUICK)
    found = asyncio.run(seeder.seeds("birds"))
    assert urls_of(found) == URLS[:10]
    assert [note.split()[0] for note in found.notes] == ["SearXNG"]
    assert asyncio.run(seeder.about("site0.test")) == ([], [])
    assert seeder.has_failed and len(web.requests) == 2


def test_a_missing_key_is_a_note_but_an_unknown_name_is_wrong_usage(web, monkeypatch):
    monkeypatch.setenv("SALTICID_BRAVE_URL", web.url())
    assert (
        "SALTICID_BRAVE_KEY" in asyncio.run(ProviderSearch("brave", QUICK).seeds("birds")).notes[0]
    )
    with pytest.raises(UsageError, match="no provider 'bing'"):
        ProviderSearch("bing", QUICK)


def test_finding_nothing_is_said(web, monkeypatch):
    serve_mediawiki(web, monkeypatch, {})
    seeder = ProviderSearch(None, QUICK)
    assert "found no pages" in asyncio.run(seeder.seeds("birds")).notes[0]
    assert not seeder.has_failed


def test_an_index_of_urls_is_asked_about_each_given_site(web, monkeypatch):
    pages = [f"http://{site}.test/{number}" for site in "ab" for number in range(5)]
    serve_commoncrawl(web, monkeypatch, pages)
    given = ["http://www.a.test/x", "http://b.test/"]
    found = asyncio.run(ProviderSearch("commoncrawl", QUICK).seeds("birds", given, limit=4))
    assert urls_of(found) == [*pages[:2], *pages[5:7]]


def test_a_silent_provider_is_given_up(web, monkeypatch):
    serve_searxng(web, monkeypatch, URLS)
    done = threading.Event()
    web.fallback = lambda request: done.wait(10) and None
    monkeypatch.setattr("salticid.engine.provider_search.SECONDS", 0.2)
    found = asyncio.run(ProviderSearch("searxng", QUICK).seeds("birds"))
    done.set()
    assert "took over 0.2 s" in found.notes[0]
