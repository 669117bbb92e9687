import gzip
from itertools import pairwise

import pytest
from loopback import Reply, html, redirect

import salticid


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


def test_nothing_is_fetched_while_robots_txt_fails(web, crawl):
    site(web)
    web.routes["/robots.txt"] = Reply(status=500)
    with pytest.raises(salticid.SalticidError, match=r"robots\.txt gives HTTP 500"):
        crawl()
    assert web.paths == []
    del web.routes["/robots.txt"]
    assert crawl().pages == 4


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


def test_a_429_rests_that_host_alone_and_keeps_the_url(web, crawl):
    site(web)
    replies = [Reply(status=429, headers={"Retry-After": "2"}), html("Busy")]
    web.routes["http://busy.test/"] = lambda request: replies.pop(0)
    assert crawl(["http://busy.test/", "http://calm.test/"]).pages == 5
    busy = [request for request in web.page_requests if "busy" in request.url]
    assert gaps(busy)[0] >= 1.99
    assert web.page_requests[-1] is busy[-1]


@pytest.mark.parametrize(
    "wall",
    [
        Reply(status=429, headers={"Retry-After": "7200"}),
        Reply(status=403, headers={"cf-mitigated": "challenge"}),
    ],
)
def test_a_site_that_turns_us_away_keeps_its_queue(web, cli, collection, wall):
    site(web, pages=["/a"])
    web.routes["/a"] = wall
    done = cli("crawl", web.url(), "--delay", 0)
    status = collection.status()
    assert (done.returncode, status["stop_reason"], status["queued"]) == (3, "blocked", 1)
    assert "Set aside 127.0.0.1" in done.stderr


def test_a_long_retry_after_outlives_the_run(web, crawl):
    site(web, pages=["/a"])
    web.routes["/a"] = Reply(status=429, headers={"Retry-After": "7200"})
    crawl()
    assert (crawl().stop_reason, web.paths) == ("blocked", ["/", "/a"])


def test_links_that_act_are_never_followed(web, crawl):
    site(web, pages=["/logout", "/posts/3/delete", "/a"])
    web.routes["/a"] = redirect("/cart/add/3")
    crawl()
    assert web.paths == ["/", "/a"]
