import pytest
from loopback import Reply, html, redirect

import salticid
from salticid.core import limits


def home(web, *paths):
    web.routes["/"] = html("Home", links=paths)


@pytest.mark.parametrize("topic", [None, "birds"])
def test_odd_characters_anywhere_do_not_stop_a_crawl(web, crawl, stored, topic):
    odd = r"a\ud800b\u0000c"
    facts = f'"headline": "{odd}", "description": "{odd}", "author": {{"name": "{odd}"}}'
    script = f'<script type="application/ld+json">{{"@type": "Article", {facts}}}</script>'
    half_a_pair = "<title>a".encode("utf-16") + b"\x00\xd8" + "b</title>c".encode("utf-16-le")
    head = b"HTTP/1.1 200 \xff\xfe\r\nETag: \xff\r\nSet-Cookie: a=\xff\xe2\x82\xac\r\n"
    head += b"Content-Type: text/html; charset=\xff\r\nContent-Length: 2\r\n\r\nhi"
    web.routes = {
        "/script": f"{script}<p>Text &#xD800; &#0; \0 here <a href='/&#xD800;\0'>\0</a>",
        "/utf16": Reply(half_a_pair, content_type="text/html"),
        "/utf7": Reply(b"+2AA-", content_type="text/plain; charset=utf-7"),
        "/empty": Reply(""),
        "/head": lambda request: request.handler.wfile.write(head) and None,
        "/after": html("After"),
    }
    paths = list(web.routes)
    web.routes["/babble"] = lambda request: (
        request.handler.wfile.write(b"\xff\xfe\r\n\r\n") and None
    )
    for _ in range(2):
        crawl([web.url(path) for path in web.routes], topic, delay=0.01, refresh=True, proxy=None)
    assert set(paths) <= stored().keys()
    assert not any(page["gone_at"] for page in stored().values())


def test_a_ring_of_redirects_ends_as_a_failure(web, crawl, collection):
    web.routes = {"/a": redirect("/b"), "/b": redirect("/c"), "/c": redirect("/a")}
    home(web, "/a")
    assert crawl().requests == 2 + limits.REDIRECTS
    assert collection.status()["failed_reasons"] == {"too many redirects": 1}


def test_a_passing_fault_is_retried(web, crawl, stored):
    replies = [Reply(status=502), None, html("At last")]
    web.routes["/"] = lambda request: replies.pop(0)
    assert crawl().requests == len(web.page_requests) == 3
    assert stored()["/"]["title"] == "At last"


def test_retry_failed(web, crawl, stored):
    home(web, "/late")
    crawl()
    web.routes["/late"] = html("Late")
    assert crawl().requests == 0
    assert crawl(retry_failed=True).requests == 1
    assert "/late" in stored()


def test_other_media_are_skipped_by_url_and_by_type(web, crawl, collection, stored):
    web.routes["/photo"] = Reply(b"\x89PNG", content_type="image/png")
    web.routes["/blob"] = Reply(b"\0\1\2", content_type="application/octet-stream")
    web.routes["/notes"] = Reply("Plain notes.", content_type="text/plain")
    home(web, "/song.MP3", "/a.jpg?w=2", *web.routes)
    crawl()
    assert sorted(web.paths) == ["/", "/blob", "/notes", "/photo"]
    assert collection.status()["skipped_reasons"] == {"not text": 4}
    assert stored()["/notes"]["text"] == "Plain notes."


def test_the_users_cookies_go_to_their_host_alone(web, crawl, tmp_path):
    (tmp_path / "cookies.txt").write_text("#HttpOnly_a.test\tFALSE\t/\tFALSE\t0\tlogin\tann\r\n")
    web.fallback = html("Any")
    crawl(
        ["http://a.test/", "http://sub.a.test/", "http://b.test/"], cookies=tmp_path / "cookies.txt"
    )
    sent = {request.url: request.headers.get("cookie") for request in web.page_requests}
    assert sent == {
        "http://a.test/": "login=ann",
        "http://sub.a.test/": None,
        "http://b.test/": None,
    }


def test_connections_are_kept_alive_and_the_agent_is_named(web, crawl):
    web.routes = {"/": html("Home", links=["/a"]), "/a": html("A")}
    crawl(delay=0.01)
    assert len({request.handler.client_address for request in web.requests}) == 1
    assert web.requests[0].headers["user-agent"] == f"salticid/{salticid.__version__}"


def test_the_proxy_variables_are_followed(web, collection, monkeypatch):
    monkeypatch.setenv("http_proxy", web.origin)
    web.routes["http://a.test/"] = html("Home")
    assert collection.crawl("a.test", delay=0).pages == 1
