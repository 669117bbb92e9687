"""Each bad response is explained, and costs no good page."""

import gzip
import zlib
from collections import Counter

import brotli
import pytest
from faults.misbehaviour import (
    CHUNKED,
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

GZIP = b"Content-Encoding: gzip\r\n"
SIZE = b"Content-Length: %d\r\n" % len(PAGE)
IN_CHUNKS = b"9 ; a=b\r\n%b\r\n%X\n%b\n0\r\n" % (PAGE[:9], len(PAGE) - 9, PAGE[9:])
SLOPPY = {
    "length-twice": OK + SIZE + length(len(PAGE))[len(OK) :] + PAGE,
    "length-as-a-list": length(f"{len(PAGE)}, {len(PAGE)}") + PAGE,
    "length-beside-chunks": OK + SIZE + CHUNKED[len(OK) :] + IN_CHUNKS + b"\r\n",
    "length-too-small": length(len(PAGE) - 40) + PAGE,
    "length-a-byte-too-large": length(len(PAGE) + 1) + PAGE,
    "length-too-large-for-a-whole-page": length(9999) + PAGE + b"</html>\n",
    "negative-length": length(-5) + PAGE,
    "wordy-length": length("many") + PAGE,
    "chunks-and-trailers": CHUNKED + IN_CHUNKS + b"Expires: 0\r\n\r\n",
    "chunks-without-the-last-line": CHUNKED + IN_CHUNKS,
    "chunks-in-name-only": CHUNKED + PAGE,
    "space-in-a-name": OK + b"Cache Control: none\r\n\r\n" + PAGE,
    "space-before-the-colon": OK + b"Content-Encoding : gzip\r\n\r\n" + gzip.compress(PAGE),
    "no-colon": OK + b"nonsense\r\n: empty\r\n\r\n" + PAGE,
    "controls-in-a-value": OK + b"X-Odd: a\x01\0b\r\n\r\n" + PAGE,
    "status-twice": b"HTTP/1.1 200 OK\r\n" + OK + b"\r\n" + PAGE,
    "no-status": b"HTTP/1.1 OK\r\n\r\n" + PAGE,
    "noise-before-the-status": b"\r\n\xef\xbb\xbfhttp/1.1  200\r\n\r\n" + PAGE,
}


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
    half, bare = len(PAGE) // 2, zlib.compress(PAGE, wbits=-15)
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
        "/no-gzip-trailer": packed(gzip.compress(PAGE)[:-8], "gzip"),
        "/wrong-gzip-trailer": packed(gzip.compress(PAGE)[:-8] + bytes(8), "gzip"),
        "/gzip-with-a-name": packed(b"\x1f\x8b\x08\x08" + bytes(6) + b"a.html\0" + bare, "gzip"),
        "/gzip-named-twice": raw(OK, 2 * GZIP, b"\r\n", gzip.compress(PAGE)),
        "/gzip-done-twice": raw(OK, 2 * GZIP, b"\r\n", gzip.compress(gzip.compress(PAGE))),
        "/wiki/News.com.au": Reply(PAGE),
        "/wiki/Cmd.exe": Reply(PAGE),
    }
    web.routes |= {f"/{name}": raw(answer) for name, answer in SLOPPY.items()}
    types = ["text/html charset=utf-8", "text/html, text/html", "*/*", "html", '"text/html"', ";"]
    web.routes |= {f"/type-{n}": Reply(PAGE, content_type=each) for n, each in enumerate(types)}
    paths = list(web.routes)
    web.routes["/"] = html("Home", links=paths)
    crawl()
    texts = {path: page["text"] for path, page in stored().items() if path != "/"}
    assert texts == dict.fromkeys(paths, texts["/gzip"])


@pytest.mark.parametrize("name", ["length-beside-chunks", "chunks-and-trailers", "status-twice"])
def test_an_answer_that_comes_a_few_bytes_at_a_time(web, crawl, stored, name):
    answer = SLOPPY[name]
    pieces = [answer[at : at + 3] for at in range(0, len(answer), 3)]
    web.routes = {"/": raw(*pieces, pause=0.0005), "/whole": Reply(PAGE)}
    crawl([web.url(), web.url("/whole")], proxy=None)
    assert stored()["/"]["text"] == stored()["/whole"]["text"]


def test_a_sloppy_robots_txt_is_obeyed_and_costs_no_host(web, crawl, stored):
    head = b"HTTP/1.1 200 OK\r\nHTTP/1.1 200 OK\r\nX Powered By : PHP\r\n\r\n"
    web.routes["/robots.txt"] = raw(head + b"User-agent: *\nDisallow: /b")
    web.routes |= {"/": html("Home", links=["/a", "/b"]), "/a": html("A"), "/b": html("B")}
    crawl()
    assert sorted(stored()) == ["/", "/a"]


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
