from hashlib import sha1

import pytest
from loopback import Reply, html, prose


@pytest.fixture
def site(web):
    """Texts by path, served with ETags. `web.bodies` lists the paths whose bodies were sent."""
    texts = {f"/{name}": f"All about {name}." for name in "abcd"}
    web.bodies = []

    def respond(request):
        if request.path != "/" and request.path not in texts:
            return Reply(status=404)
        body = html(request.path, texts.get(request.path), texts if request.path == "/" else ())
        etag = f'"{sha1(body.encode()).hexdigest()}"'
        if request.headers.get("if-none-match") == etag:
            return Reply(status=304)
        web.bodies.append(request.path)
        return Reply(body, headers={"ETag": etag})

    web.fallback = respond
    return texts


def test_an_unchanged_site_sends_no_body_twice(web, site, crawl, collection):
    crawl()
    for _ in range(2):
        assert crawl(refresh=True).requests == 5
    assert sorted(web.bodies) == ["/", "/a", "/b", "/c", "/d"]
    assert (collection.changes(), collection.status()["failed"]) == ([], 0)


def test_last_modified_is_sent_back(web, crawl):
    date = "Wed, 21 Oct 2015 07:28:00 GMT"
    web.routes["/"] = Reply(html("Home"), headers={"Last-Modified": date})
    crawl()
    crawl(refresh=True)
    crawl(refresh=True, full=True)
    assert [each.headers.get("if-modified-since") for each in web.page_requests] == [
        None,
        date,
        None,
    ]


def test_new_changed_and_gone_are_reported_and_versions_kept(web, site, crawl, collection, stored):
    crawl()
    site["/a"], site["/e"] = "Terns have returned.", "A new page."
    del site["/b"]
    assert "1 new page" in crawl(refresh=True).notes[-1]
    found = {change["url"][-2:]: change["change"] for change in collection.changes()}
    assert {"/a": "changed", "/b": "gone", "/e": "new"}.items() <= found.items()
    assert "/c" not in found
    (change,) = collection.changes(web.url("/a"))
    assert change["diff"] == ["-All about a.", "+Terns have returned."]
    assert [path for path, page in stored().items() if page["gone_at"]] == ["/b"]
    assert [hit.url for hit in collection.search("terns")][:1] == [web.url("/a")]
    site["/b"] = "All about b."
    crawl(refresh=True)
    assert stored()["/b"]["gone_at"] is None


def test_what_changes_most_goes_first_and_a_round_survives_its_budget(web, site, crawl):
    crawl()
    site["/c"] = "News."
    crawl(refresh=True)
    web.requests.clear()
    crawl(refresh=True, max_pages=1)
    crawl(refresh=True)
    assert (web.paths[0], sorted(web.paths)) == ("/c", ["/", "/a", "/b", "/c", "/d"])


def test_a_sitemaps_dates_spare_requests(web, site, crawl):
    dates = {"/a": "2001-01-01", "/b": "2001-01-01T10:00:00+02:00", "/d": "2999-01-01"}
    entries = [
        f"<url><loc>{path}</loc><lastmod>{day}</lastmod></url>" for path, day in dates.items()
    ]
    web.routes["/sitemap.xml"] = Reply(f"<urlset>{''.join(entries)}</urlset>")
    crawl()
    web.requests.clear()
    crawl(refresh=True, delay=0.01)
    assert (web.paths[0], sorted(web.paths)) == ("/d", ["/", "/c", "/d"])


def test_the_duplicates_of_a_changed_page_get_a_new_original(web, site, crawl, stored):
    site.update(dict.fromkeys(["/a", "/b", "/c"], prose("twin")))
    crawl(delay=0.001)
    assert stored()["/c"]["duplicate_of"] == web.url("/a")
    site["/a"] = prose("other")
    crawl(refresh=True)
    originals = [stored()[path]["duplicate_of"] for path in ("/a", "/b", "/c")]
    assert originals == [None, None, web.url("/b")]
