"""What is decided before any browser starts, and what happens when there is none."""

import json
import subprocess
import sys

import pytest
from engine.rendering.apps import serve_app, shell
from loopback import html, prose

import salticid
from salticid.engine.rendering.loader import headers_to_send, only_reads
from salticid.net.browser.base import BrowserRequest
from salticid.page.shells import is_shell

MENU = "<nav>" + "".join(f"<a href=/{name}>{name}</a>" for name in "abcde") + "</nav>"
CODE = "<script src=/app.js></script>"
SHORT = f"{MENU}<p>{prose(1)}</p>"


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (shell(sources=["/app.js"]), True),
        (f"<my-app></my-app>{CODE}", True),
        (f"{SHORT}<ul id=thread-list></ul>{CODE}", True),
        (f"{SHORT}<div id=birds>Loading…</div><script>$('#birds').html(all)</script>", True),
        (f"{MENU}<h1>{{{{ title }}}}</h1>{CODE}", True),
        (f"{SHORT}{CODE}", False),
        (f"{SHORT}<div class='tags tag-list'></div><div id=overlay></div>{CODE}", False),
        (f"<p>{prose(1, 200)}</p><div id=app></div>{CODE}", False),
        ("<div id=app></div><script type=application/ld+json>{}</script>", False),
        (f"<div id=app></div>{CODE}<noscript><p>{prose(1, 12)}</p></noscript>", False),
        (f"<div id=app></div>{CODE}<noscript>{MENU}Best with JavaScript on</noscript>", False),
        (f"<meta http-equiv=Refresh content='2;url=/'>Thank you.{CODE}", False),
    ],
)
def test_shells_are_told_from_short_pages(page, expected):
    assert is_shell(salticid.analyze(page, "http://app.test/")) is expected


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ({"query": "query Birds { birds { name } }"}, True),
        ([{"query": "{ birds }"}, {"query": "{ trees }"}], True),
        ({"query": "query A { a } mutation B { b }", "operationName": "B"}, False),
        ([{"query": "{ birds }"}, {"query": "mutation { like }"}], False),
        ({"operationName": "Stored"}, False),
        ({"query": "terns"}, False),
        ([], False),
    ],
)
def test_a_post_must_be_a_graphql_query(message, expected):
    ask = BrowserRequest("http://app.test/graphql", "POST", {}, json.dumps(message).encode(), False)
    assert only_reads(ask) is expected


def test_a_key_does_not_follow_a_redirect_elsewhere():
    headers = {"x-api-key": "k", "cookie": "a=1", "x-http-method-override": "DELETE"}
    ask = BrowserRequest("http://app.test/data", "GET", headers, None, False)
    assert headers_to_send(ask, "http://app.test/moved") == {"X-Api-Key": "k"}
    assert headers_to_send(ask, "http://other.test/moved") == {}


@pytest.mark.parametrize("lack", ["extra", "chromium", "start"])
def test_a_site_that_needs_the_browser_is_named(web, crawl, monkeypatch, lack):
    if lack == "extra":
        monkeypatch.setitem(sys.modules, "playwright", None)
    elif lack == "chromium":
        monkeypatch.setenv("PATH", "")
    else:
        monkeypatch.setenv("SALTICID_CHROMIUM", sys.executable)
    serve_app(web)
    [note] = crawl("http://app.test/").notes
    remedy = "`browser` extra" if lack == "extra" else "SALTICID_CHROMIUM"
    assert "1 page of app.test" in note and remedy in note
    assert web.paths == ["/"]


def test_always_fails_before_anything_is_done(web, crawl, collection, monkeypatch):
    monkeypatch.setenv("SALTICID_CHROMIUM", "no-such-browser")
    with pytest.raises(salticid.SalticidError, match="no-such-browser, which is no program"):
        crawl(render="always")
    with pytest.raises(salticid.UsageError, match="never, auto or always"):
        crawl(render=True)
    assert not web.requests and not collection.path.exists()


def test_never_means_never(web, crawl):
    serve_app(web)
    assert crawl(render="never").notes == ()
    assert web.paths == ["/"]


def test_an_ordinary_crawl_does_not_import_playwright(web, collection):
    web.routes["/"] = html("Home", head=CODE)
    code = (
        "import sys, salticid;"
        "assert salticid.Collection(sys.argv[1]).crawl(sys.argv[2], delay=0).pages == 1;"
        "assert 'playwright' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, collection.path, web.url()], check=True)
