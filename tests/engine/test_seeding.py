import asyncio
import threading
import time

import pytest
from loopback import Reply, html
from provider_servers import serve_commoncrawl, serve_mediawiki, serve_searxng

from salticid.core.errors import SalticidError, UsageError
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


@pytest.mark.parametrize(("cited", "most"), [(URLS * 40, 2), ([], 3), (URLS[:1] * 2000, 4)])
def test_a_wiki_is_asked_little(web, monkeypatch, cited, most):
    serve_mediawiki(web, monkeypatch, {f"Bird {number}": cited for number in range(100)})
    assert len(asyncio.run(ProviderSearch(None, QUICK).seeds("birds")).results) == 40
    assert len(web.requests) == most


@pytest.fixture
def wiki(web, monkeypatch):
    """Serves one article. The list that it returns holds the API's next answers, or None."""
    serve_mediawiki(web, monkeypatch, {"Bird": []})
    monkeypatch.setenv("SALTICID_MEDIAWIKI_URL", "http://wiki.test/w/api.php")
    web.routes["/wiki/Bird"] = html("Bird")
    web.routes["/robots.txt"] = Reply(status=404)
    usual, answers = web.fallback, []

    def answer(request):
        reply = answers.pop(0) if answers else None
        return reply(request) if callable(reply) else reply or usual(request)

    web.fallback = answer
    return answers


def busy(seconds):
    return Reply("", 429, {"Retry-After": seconds})


def test_a_long_wait_is_counted_down_with_advice(web, crawl, wiki, monkeypatch):
    monkeypatch.setattr("salticid.engine.provider_search.SHORT_WAIT", 0.5)
    monkeypatch.setattr("salticid.engine.provider_search.SECONDS", 1.5)
    wiki.append(busy(2))
    shown = []
    assert crawl([], "birds", on_progress=lambda each: shown.append(each.waiting)).pages == 1
    assert web.requests[1].time - web.requests[0].time >= 2
    counts = [line for line in dict.fromkeys(shown) if line and "wait" in line]
    assert [line.split()[5] for line in counts] == ["2", "1"]
    assert "--contact" in counts[0]


def test_a_wait_of_42_seconds_is_begun_and_can_be_interrupted(crawl, wiki):
    wiki.append(busy(42))
    stop = threading.Event()

    def on_progress(progress):
        if "asks us to wait" in (progress.waiting or ""):
            stop.set()

    done = crawl([], "birds", stop=stop, on_progress=on_progress)
    assert done.stop_reason == "interrupted" and done.seconds < 42


def test_with_pages_in_hand_the_crawl_does_not_wait(crawl, wiki):
    wiki += [None, busy(42)]
    done = crawl([], "birds")
    assert done.pages == 1 and done.seconds < 42
    assert "--contact" in " ".join(done.notes)


def test_a_wait_that_outlasts_max_time_is_not_begun(crawl, wiki):
    wiki.append(busy(42))
    with pytest.raises(SalticidError, match="asking to wait 42 s"):
        crawl([], "birds", max_time=30)


def test_max_time_ends_seeding(crawl, wiki):
    wiki.append(lambda request: time.sleep(20))
    with pytest.raises(SalticidError, match="cut short by max_time"):
        crawl([], "birds", max_time=1)


def test_a_slow_provider_leaves_time_to_fetch_what_it_named(crawl, wiki):
    wiki += [None, lambda request: time.sleep(20)]
    assert crawl([], "birds", max_time=5).pages == 1
