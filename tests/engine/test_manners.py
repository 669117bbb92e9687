import gzip
from itertools import pairwise

from faults.misbehaviour import raw
from loopback import Reply, html, redirect


def site(web, robots=None, pages=("/a", "/b", "/c")):
    web.routes = {"/": html("Home", links=pages)} | {path: html(path) for path in pages}
    if robots:
        web.routes["/robots.txt"] = Reply(robots, content_type="text/plain")


def gaps(requests):
    return [later.time - earlier.time for earlier, later in pairwise(requests)]


def test_the_delay_holds_for_every_request_and_across_runs(web, crawl):
    site(web)
    crawl(delay=0.3, max_pages=2)
    crawl(delay=0.3)
    assert len(web.page_requests) == 4
    assert min(gaps(web.requests)) >= 0.29


def test_crawl_delay_holds_even_when_the_delay_is_lifted(web, crawl):
    site(web, "User-agent: *\nCrawl-delay: 0.2")
    crawl()
    assert min(gaps(web.requests)) >= 0.19


def test_robots_txt_bars_links_and_the_targets_of_redirects(web, crawl, collection):
    site(web, "User-agent: *\nDisallow: /b\nDisallow: /secret")
    web.routes["/c"] = redirect("/secret")
    crawl()
    assert sorted(web.paths) == ["/", "/a", "/c"]
    assert collection.status()["skipped_reasons"] == {"barred by robots.txt": 2}


def test_robots_txt_is_followed_through_redirects_and_fetched_once(web, crawl):
    site(web)
    web.routes["http://a.test/robots.txt"] = redirect("http://b.test/rules")
    web.routes["http://b.test/rules"] = Reply("User-agent: *\nDisallow: /a")
    crawl(["http://a.test/"], max_pages=1)
    crawl(["http://a.test/"])
    assert sorted(web.paths) == ["/", "/b", "/c", "/rules"]


def test_robots_meta_tags_and_headers(web, crawl, stored):
    site(web)
    web.routes["/a"] = html("A", links=["/via-a"], head='<meta name="robots" content="noindex">')
    web.routes["/b"] = html("B", links=["/via-b"], head='<meta name="robots" content="nofollow">')
    web.routes["/c"] = Reply(html("C", links=["/via-c"]), headers={"X-Robots-Tag": "none"})
    web.routes["/via-a"] = html("Via A")
    crawl()
    assert sorted(web.paths) == ["/", "/a", "/b", "/c", "/via-a"]
    assert sorted(stored()) == ["/", "/b", "/via-a"]


def test_sitemaps_lead_to_unlinked_pages_and_cost_no_budget(web, crawl, collection):
    site(web, f"Sitemap: {web.url('/sitemap-index.xml')}", pages=())
    index = "<sitemapindex><sitemap><loc>/sitemap-1.xml.gz</loc></sitemap></sitemapindex>"
    web.routes["/sitemap-index.xml"] = Reply(index, content_type="text/xml")
    listing = gzip.compress(b"<urlset><url><loc>/lonely</loc></url></urlset>")
    web.routes["/sitemap-1.xml.gz"] = Reply(listing, content_type="application/gzip")
    web.routes["/lonely"] = html("Lonely")
    assert crawl(max_pages=2).pages == 2
    assert collection.why(web.url("/lonely"))["path"][-1]["found_as"] == "sitemap"


def test_links_that_act_are_never_followed(web, crawl):
    site(web, pages=["/logout", "/posts/3/delete", "/a"])
    web.routes["/a"] = redirect("/cart/add/3")
    crawl()
    assert web.paths == ["/", "/a"]


def test_links_that_act_are_known_by_text_and_markup_in_any_language(web, crawl, collection):
    acting = {
        "/a": '<a href="/a">Se déconnecter</a> <a href="/a">Not Ann? Then click here</a>',
        "/b": '<a href="/b">Выход [ann]</a>',
        "/c": '<a href="/c" title="ログアウト"><img src="door.png"></a>',
        "/d": '<a href="/d" class="nav-link user-logout">Tschüss</a>',
        "/e": '<a href="/e"><i class="fa fa-sign-out"></i> Hwyl</a>',
        "/f?id=3": '<a href="/f?id=3">In den Warenkorb</a>',
        "/g": '<a href="/g" data-method="delete">Weg damit</a>',
        "/h": '<a href="/h" onclick="return confirm(\'Sicuro?\')">Via</a>',
    }
    reading = {
        "/wiki/Ende": '<a href="/wiki/Ende">Abmelden</a>',
        "/doc/auth": '<a href="/doc/auth#logout">logout</a>',
        "/agenda": '<a href="/agenda">Sortir</a>',
        "/sql": '<a href="/sql">DELETE</a>',
        "/posts/7": '<a href="/posts/7" data-method="delete">x</a>',
        "/posts": '<a href="/posts">How to log out</a>',
    }
    web.routes = {"/": html("Home", " ".join([*acting.values(), *reading.values()]))}
    web.routes["/posts"] = html("Posts", links=["/posts/7", "/a"])
    crawl()
    assert set(web.paths) == {"/", *reading}
    assert collection.status()["skipped_reasons"] == {"acts": len(acting)}


def test_noindex_counts_after_a_header_for_another_robot(web, crawl, stored):
    def with_tags(*tags):
        lines = "".join(f"X-Robots-Tag: {tag}\r\n" for tag in tags)
        return raw(f"HTTP/1.1 200 OK\r\n{lines}\r\n{html(tags[1])}".encode())

    site(web, pages=["/a", "/b"])
    web.routes["/a"] = with_tags("otherbot: nofollow", "noindex")
    web.routes["/b"] = with_tags("noarchive", "otherbot: nofollow, noindex")
    crawl()
    assert sorted(stored()) == ["/", "/b"]
