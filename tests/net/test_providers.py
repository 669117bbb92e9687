import asyncio
import gzip
from itertools import pairwise

import pytest
from loopback import Reply, redirect
from provider_servers import (
    BRAVE_KEY,
    as_json,
    brave_error,
    query_of,
    serve_brave,
    serve_commoncrawl,
    serve_mediawiki,
    serve_searxng,
)

from salticid.core.errors import UsageError
from salticid.core.settings import HttpSettings
from salticid.net.providers import choose_provider, open_provider
from salticid.net.providers.base import ProviderError, SearchResult

URLS = [f"http://site{number}.test/" for number in range(45)]
SERVERS = {
    "searxng": serve_searxng,
    "brave": serve_brave,
    "mediawiki": serve_mediawiki,
    "commoncrawl": serve_commoncrawl,
}


def ask(name, words="birds", about=None, delay=0, **manners):
    async def gather():
        provider = open_provider(name, HttpSettings(delay=delay, **manners))
        pages = provider.about(about) if about else provider.search(words)
        return [result async for page in pages for result in page]

    return asyncio.run(gather())


def urls_of(results):
    return [result.url for result in results]


def failure(name, **options):
    with pytest.raises(ProviderError) as caught:
        ask(name, **options)
    message = caught.value.with_flags
    assert "\n" not in message and "; " in message
    return message


def answer_first(web, *replies):
    waiting, usual = list(replies), web.fallback
    web.fallback = lambda request: waiting.pop(0) if waiting else usual(request)


@pytest.fixture(params=SERVERS)
def name(request, web, monkeypatch):
    """Each provider, with nothing to find."""
    SERVERS[request.param](web, monkeypatch, [])
    return request.param


def test_nothing_found_is_no_error(name):
    assert ask(name, "birds.test") == ask(name, about="birds.test") == []


def test_a_busy_server_is_asked_again(name, web):
    answer_first(web, Reply("slow down", 503), None)
    assert ask(name, "birds.test") == []
    assert len({request.path for request in web.requests[-3:]}) == 1


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply("", 502), "is down"),
        (Reply("<html>Welcome</html>"), "not of its API"),
        (as_json({"something": "else"}), "not of its API"),
        (Reply(gzip.compress(b" " * 11_000_000), headers={"Content-Encoding": "gzip"}), "large"),
        (redirect("http://elsewhere.test/?secret"), "redirects to http://elsewhere.test "),
        (None, "connection lost"),
    ],
)
def test_failures_name_the_provider(name, web, reply, cause):
    web.fallback = reply
    message = failure(name, words="birds.test")
    assert cause in message and message.replace(" ", "").lower().startswith(name)
    assert len(web.requests) <= 4


def test_requests_go_through_the_proxy_with_our_name(name, web, monkeypatch):
    path = {"searxng": "searx", "commoncrawl": ""}.get(name, "api")
    monkeypatch.setenv(f"SALTICID_{name.upper()}_URL", f"http://provider.test/{path}")
    ask(name, "birds.test", proxy=web.origin, user_agent="mybot/1")
    seen = {(each.url.split("/")[2], each.headers["user-agent"]) for each in web.requests}
    assert seen == {("provider.test", "mybot/1")}


def test_secrets_in_the_address_are_sent_but_never_shown(name, web, monkeypatch):
    address = web.origin.replace("//", "//me:hunter2@") + "/?token=hunter3"
    monkeypatch.setenv(f"SALTICID_{name.upper()}_URL", address)
    web.fallback = Reply(f"hunter2 hunter3 {BRAVE_KEY}", 418)
    message = failure(name, words="birds.test")
    assert "hunter" not in message and BRAVE_KEY not in message
    assert web.requests[0].headers["authorization"] == "Basic bWU6aHVudGVyMg=="
    assert query_of(web.requests[0])["token"] == "hunter3"


def test_a_bad_address_names_its_variable(name, monkeypatch):
    monkeypatch.setenv(f"SALTICID_{name.upper()}_URL", "ftp://hunter2")
    message = failure(name)
    assert f"SALTICID_{name.upper()}_URL" in message and "hunter2" not in message


def test_the_default_is_one_that_is_set_up(web, monkeypatch):
    assert choose_provider(None) == "mediawiki"
    serve_brave(web, monkeypatch, [])
    assert choose_provider(None) == "brave"
    serve_searxng(web, monkeypatch, [])
    assert choose_provider(None) == "searxng"
    with pytest.raises(UsageError, match="choose from searxng, brave"):
        choose_provider("bing")


def test_searxng_pages_at_the_given_pace(web, monkeypatch):
    serve_searxng(web, monkeypatch, ["magnet:?xt=1", *URLS[:25]])
    results = ask("searxng", "!g birds", delay=0.05)
    assert results == [SearchResult(url, "Title", "Text") for url in URLS[:25]]
    assert query_of(web.requests[0])["q"] == "g birds"
    assert all(later.time - earlier.time >= 0.05 for earlier, later in pairwise(web.requests))


def test_searxng_stops_when_its_engines_cannot_page(web, monkeypatch):
    serve_searxng(web, monkeypatch, [])
    web.fallback = as_json({"results": [{"url": URLS[0], "content": None}]})
    assert urls_of(ask("searxng")) == URLS[:1]
    assert len(web.requests) == 2


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (Reply("Forbidden", 403), "search.formats"),
        (Reply("Too Many Requests", 429), "pass_ip"),
        (as_json({"results": [], "unresponsive_engines": [["ddg", "CAPTCHA"]]}), "ddg: CAPTCHA"),
    ],
)
def test_searxng_failures(web, monkeypatch, reply, advice):
    serve_searxng(web, monkeypatch, [])
    web.fallback = reply
    assert advice in failure("searxng")


def test_brave_pages_within_its_limits(web, monkeypatch):
    serve_brave(web, monkeypatch, URLS)
    assert ask("brave", "bird " * 200) == [SearchResult(url, "Tom & Jerry", "Text") for url in URLS]
    assert len(web.requests) == 3
    serve_brave(web, monkeypatch, URLS * 10)
    assert len(ask("brave", about="birds.test")) == 200
    assert query_of(web.requests[-1])["q"] == '"birds.test" -site:birds.test'


@pytest.mark.parametrize("key", ["", "wrong-key", "wrong-key\nmore"])
def test_brave_needs_its_key(web, monkeypatch, key):
    serve_brave(web, monkeypatch, URLS)
    monkeypatch.setenv("SALTICID_BRAVE_KEY", key)
    message = failure("brave")
    assert "SALTICID_BRAVE_KEY" in message and "wrong-key" not in message


def limited(limit, remaining):
    rates = {"Limit": limit, "Remaining": remaining, "Reset": "1, 1419704"}
    return brave_error(429, "RATE_LIMITED", **{f"X_RateLimit_{k}": v for k, v in rates.items()})


def test_brave_waits_out_a_second_but_not_a_month(web, monkeypatch):
    serve_brave(web, monkeypatch, URLS[:1])
    answer_first(web, limited("50, 0", "0, 0"))
    assert urls_of(ask("brave")) == URLS[:1]
    assert web.requests[1].time - web.requests[0].time >= 1
    web.fallback = limited("1, 2000", "1, 0")
    assert "out of quota for 17 days" in failure("brave")
    assert len(web.requests) == 3


def test_mediawiki_gives_articles_then_the_sites_they_cite(web, monkeypatch):
    catalogues = [f"https://doi.org/10.1/{number}" for number in range(600)]
    articles = {
        "Bird": ["http://rare.test/a/b", "//club.test/", "mailto:a@b.test", "http://x.test/a.jpg"],
        "Sea bird": [*catalogues, "http://www.club.test/gulls", "http://home.test/"],
    }
    serve_mediawiki(web, monkeypatch, articles)
    results = ask("mediawiki")
    assert results[0] == SearchResult("http://wiki.test/wiki/Bird", "Bird", "All about Bird.")
    assert urls_of(results[2:]) == [
        "http://club.test/",
        "http://home.test/",
        "http://rare.test/a/b",
    ]
    assert [result.title for result in ask("mediawiki", about="rare.test")] == ["Bird"]


def test_mediawiki_continues_and_loosens_a_search(web, monkeypatch):
    serve_mediawiki(web, monkeypatch, {f"Bird {number}": [] for number in range(25)})
    titles = [result.title for result in ask("mediawiki", "birds wintering")]
    assert titles == [f"Bird {number}" for number in range(25)]


def test_mediawiki_errors_come_with_status_200(web, monkeypatch):
    serve_mediawiki(web, monkeypatch, {"Bird": []})
    answer_first(web, as_json({"error": {"code": "maxlag"}}, MediaWiki_API_Error="maxlag"))
    assert len(ask("mediawiki")) == 1
    web.fallback = as_json({"error": {"code": "readapidenied"}})
    assert "readapidenied" in failure("mediawiki")
    web.fallback = Reply("", 429, {"Retry-After": "600"})
    assert "wait 600 s); say how to reach you with --contact" in failure("mediawiki")
    assert "--contact" not in failure("mediawiki", contact="me@example.org")


def test_commoncrawl_lists_a_domain_from_the_newest_crawl(web, monkeypatch):
    pages = [f"http://birds.test/{path}" for path in ("a/b", "", "robots.txt", "c")]
    serve_commoncrawl(web, monkeypatch, [*pages, *URLS])
    assert urls_of(ask("commoncrawl", about="birds.test")) == [pages[1], pages[0], pages[3]]
    assert "domains, not words" in failure("commoncrawl", words="sea birds")
