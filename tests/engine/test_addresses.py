"""Pitfalls in links and redirects."""

import ssl
from hashlib import md5
from itertools import count
from uuid import UUID

import pytest
import trustme
from faults.misbehaviour import raw
from loopback import Reply, Web, html, redirect


def test_links_resolve_against_the_final_url_and_then_the_base(web, crawl, stored):
    web.fallback = lambda request: html(request.path)
    web.routes = {
        "/old/start": redirect("../new/hop"),
        "/new/hop": redirect("place?a=1#top"),
        "/new/place?a=1": html("Moved", links=["next", "?a=2", "/shelf/start"]),
        "/shelf/start": redirect("/stacks/row/based"),
        "/stacks/row/based": html(
            "Based",
            links=["book"],
            head='<base target="_top"><base href="../base/"><base href="/">',
        ),
    }
    crawl("/old/start")
    wanted = {"/new/next", "/new/place?a=2", "/stacks/base/book"}
    assert stored().keys() == {"/new/place?a=1", "/stacks/row/based", *wanted}


def test_a_redirect_to_an_unescaped_address(web, crawl, stored):
    web.routes["/"] = raw("HTTP/1.1 302 Found\r\nLocation: /blå mes\r\n\r\n".encode())
    web.routes["/bl%C3%A5%20mes"] = html("Blue tit")
    crawl()
    assert list(stored()) == ["/bl%C3%A5%20mes"]


def test_an_unparsable_link_is_dropped_alone(web, crawl, stored):
    broken = ["http://[broken", "http://a b/", "http://a.test:99999/", "http://", "//", "http://%"]
    broken += ["http://xn--a/", "http://1.2.3.4.5/", "javascript:go(", "/" + "x" * 100_000]
    odd = ["/100%", "/%zz?%", "/%00", "/a|b^[c]", "/new\nline", "/\\/"]
    web.routes["/"] = html("Home", links=["/before", *broken, *odd, "/after"])
    web.routes["/sitemap.xml"] = Reply("\n".join([*broken[:2], web.url("/listed")]))
    web.routes |= {path: html(path) for path in ("/before", "/after", "/listed", "/100%")}
    assert crawl().stop_reason == "finished"
    assert stored().keys() == {"/", "/before", "/after", "/listed", "/100%"}


@pytest.mark.parametrize(
    ("seed", "home"),
    [("a.test", "www.a.test"), ("www.a.test", "a.test"), ("old.test", "www.a.test")],
)
def test_the_scope_follows_a_seed_to_www_or_to_a_new_name(web, crawl, collection, seed, home):
    inside = [f"http://{home}/x", "http://blog.a.test/x"]
    web.routes[f"http://{seed}/"] = redirect(f"http://{home}/", 301)
    web.routes[f"http://{home}/"] = html("Home", links=[*inside, "http://nota.test/x"])
    crawl([seed], max_pages=2)
    collection.crawl(proxy=web.origin, delay=0)
    assert {request.url for request in web.page_requests[2:]} == set(inside)


def test_the_scope_follows_a_seed_to_https(web, crawl, collection, tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    with Web(tls=context) as secure:
        web.fallback = lambda request: redirect(secure.url(request.path), 301)
        secure.routes = {"/": html("Home", links=["/a"]), "/a": html("A")}
        crawl(allow_private=True)  # on loopback the two schemes need two ports
    assert [page["url"] for page in collection.records()] == [secure.url(), secure.url("/a")]


@pytest.mark.parametrize(
    "spelling",
    [
        "/{page}?sid={hex}",
        "/{page}?sid={uuid}",
        "/{page}?s={hex}&amp;view=full",
        "/{page}?view=full;PHPSESSID={hex}",
        "/{page}?osCsid={hex}",
        "/{page}?CFID={number}&amp;CFTOKEN={number}",
        "/{page};jsessionid={hex}.node1",
        "/(S({hex:.24}))/{page}",
        "/{dots}{page}",
        "/%2E/x/../{dots}{page}",
    ],
)
def test_fresh_session_ids_and_piles_of_dots_make_one_page(web, crawl, spelling):
    numbers = count(1)

    def link(page):
        number = next(numbers)
        token = md5(bytes(number)).hexdigest()
        values = {"hex": token, "uuid": UUID(token), "number": number, "dots": "./" * number}
        return spelling.format(page=page, **values)

    web.fallback = lambda request: html(request.path, links=[link("a"), link("b")])
    assert crawl(max_pages=20).requests == 3


def test_a_refresh_header_is_followed(web, crawl, stored):
    web.routes["/"] = Reply("", headers={"Refresh": "0; URL='/new'"})
    web.routes["/new"] = Reply(html("New"), headers={"Refresh": "300"})
    crawl()
    assert web.paths == ["/", "/new"]


@pytest.mark.parametrize(
    ("charset", "word", "sent"),
    [
        ("windows-1251", "чиж&#x9ce5;", "%F7%E8%E6%26%2340165%3B"),
        ("shift_jis", "鳥", "%92%B9"),
        ("iso-8859-1", "blå", "bl%E5"),
        ("utf-16", "blå", "bl%C3%A5"),
    ],
)
def test_a_query_goes_in_its_pages_encoding_and_a_path_in_utf8(web, crawl, charset, word, sent):
    page = html("Home", links=[f"/&#xe5;?q={word}#{word}"]).encode(charset)
    web.routes["/"] = Reply(page, content_type=f"text/html; charset={charset}")
    crawl()
    assert web.paths == ["/", f"/%C3%A5?q={sent}"]


def test_a_redirect_in_a_legacy_encoding_keeps_its_bytes(web, crawl):
    web.routes["/"] = raw(b"HTTP/1.1 302 Found\r\nLocation: /bl\xe5?q=\xf7\r\n\r\n")
    web.routes["/bl%E5?q=%F7"] = html("Found")
    assert crawl().pages == 1
