"""Pitfalls in what a server sends. tests/faults has many more of each kind."""

import gzip

import pytest
from faults.misbehaviour import OK, brotli_bomb, endless, gzip_bomb, packed
from loopback import Reply, html, redirect

from salticid.core import limits


@pytest.mark.parametrize(("encoding", "bomb"), [("gzip", gzip_bomb), ("br", brotli_bomb)])
def test_a_small_body_that_unpacks_to_gigabytes(web, crawl, collection, stored, encoding, bomb):
    web.routes = dict.fromkeys(["/robots.txt", "/sitemap.xml", "/bomb"], packed(bomb(), encoding))
    web.routes |= {"/": html("Home", links=["/bomb", "/after"]), "/after": html("After")}
    crawl()
    assert list(stored()) == ["/", "/after"]
    assert collection.status()["failed_reasons"] == {"too large": 1}


def test_a_response_that_never_ends(web, crawl, collection, stored, monkeypatch):
    monkeypatch.setattr(limits, "RESPONSE_SECONDS", 3)
    monkeypatch.setattr(limits, "LARGE_RESPONSE_SECONDS", 3)
    monkeypatch.setattr("salticid.engine.responses.ATTEMPTS", 1)
    fast = endless(OK + b"\r\n", b"#" * 100_000 + b"\n")
    web.routes = {
        "/fast": fast,
        "/slow": endless(OK + b"\r\n", b"x", 0.05),
        "/large-then-slow": endless(OK + b"\r\n" + b"x" * 2 * limits.LARGE_BYTES, b"x", 0.05),
        "/after": html("After"),
    }
    web.routes |= {"/": html("Home", links=web.routes), "/robots.txt": fast, "/sitemap.xml": fast}
    crawl()
    assert list(stored()) == ["/", "/after"]
    assert collection.status()["failed_reasons"] == {"too large": 1, "timed out": 2}


LISTING = b"<urlset><url><loc>/lonely</loc></url></urlset>"


@pytest.mark.parametrize(
    ("name", "reply"),
    [
        ("sitemap.xml.gz", Reply(LISTING, content_type="application/gzip")),
        ("sitemap.xml.gz", packed(LISTING, "gzip")),
        ("sitemap.xml.gz", packed(gzip.compress(LISTING), "gzip")),
        ("sitemap.xml.gz", packed(gzip.compress(gzip.compress(LISTING)), "gzip")),
        ("sitemap.xml", Reply(gzip.compress(LISTING), content_type="text/xml")),
    ],
    ids=["unpacked", "said to be packed", "packed once", "packed twice", "packed in secret"],
)
def test_a_sitemap_is_judged_by_its_bytes(web, crawl, stored, name, reply):
    web.routes = {"/": html("Home"), "/lonely": html("Lonely"), f"/{name}": reply}
    web.routes["/robots.txt"] = Reply(f"Sitemap: {web.url(f'/{name}')}")
    crawl()
    assert list(stored()) == ["/", "/lonely"]


@pytest.mark.parametrize("setter", ["/", "/consent"])
def test_a_redirect_that_sets_a_cookie_and_comes_back(web, crawl, collection, setter):
    def respond(request):
        if request.headers.get("cookie") == "seen=s3cret":
            return html("In")
        if request.path != setter:
            return redirect(setter)
        return redirect("/", **{"Set-Cookie": "seen=s3cret; Path=/"})

    web.fallback = respond
    web.routes["/robots.txt"] = Reply(status=404)
    assert crawl().pages == 1
    archive = gzip.decompress(next(collection.path.glob("warc/*")).read_bytes())
    assert b"s3cret" not in archive + (collection.path / "collection.db").read_bytes()
