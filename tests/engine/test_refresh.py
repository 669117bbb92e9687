from hashlib import sha1

import pytest
from loopback import Reply, html, prose, redirect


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


def kinds(collection):
    return {"/" + each["url"].split("/", 3)[3]: each["change"] for each in collection.changes()}


def test_a_page_that_says_it_is_not_found_is_gone(web, site, crawl, collection, tmp_path):
    crawl()
    web.routes["/a"] = html("Page not found", "Sorry, this page could not be found.")
    crawl(refresh=True)
    assert kinds(collection) == {"/a": "gone"}
    collection.export("pages", tmp_path / "pages.md")
    assert (tmp_path / "pages.md").read_text().count("gone since") == 1


@pytest.mark.parametrize("is_linked", [False, True])
def test_a_moved_page_is_the_original(web, site, crawl, collection, stored, is_linked):
    site["/a"] = f"Puffins. {prose('moving')}"
    crawl()
    web.routes["/moved"] = html("/a", site["/a"])
    if is_linked:  # and so fetched before the old address is known to be dead
        crawl("/moved")
    web.routes["/a"] = redirect("/moved", 301)
    crawl(refresh=True)
    unique = [page["url"] for page in collection.records(unique=True)]
    assert web.url("/moved") in unique and web.url("/a") not in unique
    assert web.url("/a") in [page["url"] for page in collection.records(unique=True, since="1h")]
    assert collection.changes(web.url("/a"))[0]["moved_to"] == web.url("/moved")
    assert [each["url"] for each in collection.watch("puffins")["new"]] == [web.url("/moved")]


def test_pages_that_were_only_waiting_are_not_new(web, crawl, collection):
    web.routes["/"] = html("Home", links=["/waits", "/later"])
    web.routes["/waits"] = html("Waits", links=["/below"])
    web.routes |= {path: html(path) for path in ("/below", "/later", "/below-new")}
    crawl(max_pages=1)
    web.routes["/"] = html("Home", links=["/waits", "/later", "/new"])
    web.routes["/new"] = html("New", links=["/below-new"])
    crawl(refresh=True, max_pages=1)
    crawl(refresh=True)
    assert [path for path, kind in kinds(collection).items() if kind == "new"] == [
        "/below-new",
        "/new",
    ]


@pytest.mark.parametrize(
    ("before", "after", "is_change"),
    [
        ("<b>19,99 €</b>", "<b>24,99 €</b>", True),
        ("<p class=stock>3 left", "<p class=stock>2 left", True),
        ("Sofort lieferbar", "Ausverkauft", True),
        ("1,204 views", "1,377 views", False),
        ("Made on 3 March 2025 in 0.02s", "Made on 4 April 2025 in 0.31s", False),
        ("<a href='#a'>Terns</a> by Ann", "<a href='#b'>Gulls</a> by Bo", False),
        ("<div class=ad-slot>Boots, $40</div>", "<div class=ad-slot>Hats, $9</div>", False),
    ],
)
def test_a_change_outside_the_main_text(web, crawl, collection, stored, before, after, is_change):
    article = "".join(f"<p>{prose(number)}" for number in range(6))
    page = f"<title>Lamp</title><main><h1>Lamp</h1>{article}</main><aside class=sidebar>%s</aside>"
    web.routes["/"] = page % before
    crawl()
    text, web.routes["/"] = stored()["/"]["text"], page % after
    crawl(refresh=True)
    assert stored()["/"]["text"] == text
    diffs = [[line[0] for line in each["diff"]] for each in collection.changes(web.url())]
    assert diffs == ([["-", "+"]] if is_change else [])
