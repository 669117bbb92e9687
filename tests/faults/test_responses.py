"""Each bad response is explained, and costs no good page."""

import gzip
import zlib
from collections import Counter

import brotli
import pytest
from faults.misbehaviour import (
    OK,
    PAGE,
    QUICK_KINDS,
    length,
    packed,
    raw,
    reason_given,
    slow_answers,
)
from loopback import Reply, html

from salticid.core import limits


@pytest.fixture
def one_try(monkeypatch):
    monkeypatch.setattr("salticid.engine.responses.ATTEMPTS", 1)


def assert_explained(web, crawl, collection, faults):
    """A good page follows each bad one."""
    paths = [f"/{side}/{name}/" for name in faults for side in ("bad", "good")]
    web.routes = {path: html(path) for path in paths[1::2]} | {"/": html("Home", links=paths)}

    def respond(request):
        is_bad = request.path.startswith("/bad/")
        reply = faults[request.path.split("/")[2]].reply if is_bad else Reply(status=404)
        return reply(request) if callable(reply) else reply

    web.fallback = respond
    assert crawl().stop_reason == "finished"
    reasons = {name: reason_given(collection, web.url(f"/bad/{name}/")) for name in faults}
    assert reasons == {name: fault.reason for name, fault in faults.items()}
    status = collection.status()
    assert status["failed_reasons"] | status["skipped_reasons"] == Counter(reasons.values())
    assert {page["url"] for page in collection.records()} == set(map(web.url, web.routes))


@pytest.mark.parametrize("kind", QUICK_KINDS)
def test_bad_responses(web, crawl, collection, one_try, kind):
    assert_explained(web, crawl, collection, kind())


def test_stalls_and_drips(web, crawl, collection, one_try, monkeypatch):
    monkeypatch.setattr(limits, "SILENCE_SECONDS", 3)
    monkeypatch.setattr(limits, "RESPONSE_SECONDS", 5)
    assert_explained(web, crawl, collection, slow_answers())
    assert collection.why(web.url("/bad/silence/"))["detail"] == "it fell silent"
    assert collection.why(web.url("/bad/drip-in-body/"))["detail"] == "it was too slow"


def test_what_browsers_forgive_is_read(web, crawl, stored):
    half = len(PAGE) // 2
    cookies = b"".join(b"Set-Cookie: c%d=1\r\n" % number for number in range(150))
    web.routes = {
        "/gzip": packed(gzip.compress(PAGE), "gzip"),
        "/deflate": packed(zlib.compress(PAGE), "deflate"),
        "/bare-deflate": packed(zlib.compress(PAGE, wbits=-15), "deflate"),
        "/brotli": packed(brotli.compress(PAGE), "br"),
        "/twice": packed(brotli.compress(gzip.compress(PAGE)), "gzip, br"),
        "/in-parts": packed(gzip.compress(PAGE[:half]) + gzip.compress(PAGE[half:]), "gzip"),
        "/trailing-noise": packed(gzip.compress(PAGE) + b"\n<!-- cached -->", "gzip"),
        "/plain-as-gzip": packed(PAGE, "gzip"),
        "/charset-as-encoding": packed(PAGE, "UTF-8"),
        "/html-as-pdf": Reply(PAGE, content_type="application/pdf"),
        "/no-type": raw(b"HTTP/1.0 200 OK\r\n\r\n", PAGE),
        "/bare-line-feeds": raw(b"HTTP/1.1 200\nContent-Type: text/html\n\n", PAGE),
        "/folded-header": raw(OK, b"X-Long: one\r\n two\r\n\r\n", PAGE),
        "/many-headers": raw(OK, cookies, b"\r\n", PAGE),
        "/early-hints": raw(b"HTTP/1.1 103 Early Hints\r\n\r\n", length(len(PAGE)), PAGE),
    }
    paths = list(web.routes)
    web.routes["/"] = html("Home", links=paths)
    crawl()
    texts = {path: page["text"] for path, page in stored().items() if path != "/"}
    assert texts == dict.fromkeys(paths, texts["/gzip"])


def test_the_tail_of_one_answer_does_not_cost_the_next_page(web, crawl, stored):
    replies = [raw(b"<!-- the end of the last page -->\r\n\r\n"), lambda _: html("Next")]
    web.routes["/"] = lambda request: replies.pop(0)(request)
    crawl()
    assert stored()["/"]["title"] == "Next"


def test_a_redirect_is_followed_whatever_becomes_of_its_body(web, crawl, stored):
    head = b"HTTP/1.1 301 Moved\r\nLocation: /new\r\nContent-Length: 500\r\n\r\n"
    web.routes = {"/": raw(head, b"Moved"), "/new": html("New")}
    crawl()
    assert list(stored()) == ["/new"]
