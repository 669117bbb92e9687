"""Each site keeps its own scope, and a run changes only what it names."""

import pytest
from loopback import Reply, html, redirect

from salticid import SalticidError

A, B = "http://a.test/", "http://b.test/"


@pytest.fixture(autouse=True)
def sites(web):
    """Each host has a front page, which links to ten pages under /in/ and ten under /out/."""
    links = [f"/{part}/{number}" for part in ("in", "out") for number in range(10)]

    def respond(request):
        if "typo" in request.url or request.path.endswith((".txt", ".xml", ".json")):
            return Reply(status=404)
        return html(request.url, links=links if request.path == "/" else ())

    web.fallback = respond


def asked(web):
    """The hosts and first folders of the pages that were asked for since the last call."""
    found = {"/".join(each.url.split("/")[2:4]) for each in web.page_requests}
    web.requests.clear()
    return {each for each in found if each.endswith(("/in", "/out"))}


def scopes(collection):
    return {site: each for each in collection.status()["scopes"] for site in each["sites"]}


def test_a_refresh_visits_each_site_within_its_own_scope(web, crawl, collection, tmp_path, cli):
    crawl(A, include="/in/*")
    crawl(B, include="b.test/out/*")
    (tmp_path / "hosts").write_text("ads.test")
    for options in ({}, {"blocklist": tmp_path / "hosts"}, {}):
        asked(web)
        assert crawl((), refresh=True, **options).requests == 22
        assert asked(web) == {"a.test/in", "b.test/out"}
    assert scopes(collection)["a.test"]["blocklist"] == str(tmp_path / "hosts")
    assert "crawl a.test --include '/in/*' --blocklist" in cli("status").stdout
    (tmp_path / "hosts").unlink()
    with pytest.raises(SalticidError, match=r"blocklist.* is missing"):
        crawl(())


def test_an_option_changes_only_itself_until_the_scope_is_reset(web, crawl, collection):
    crawl(A, include="/in/*")
    crawl(B, max_depth=0)
    crawl(A, exclude="*/9")
    assert scopes(collection)["a.test"]["include"] == ["/in/*"]
    assert scopes(collection)["b.test"]["exclude"] == []
    assert "Not checked: 1 stored page: excluded (1)." in crawl((), refresh=True).notes
    asked(web)
    crawl(A, reset_scope=True)
    assert asked(web) == {"a.test/in", "a.test/out"}


def test_a_run_works_on_the_sites_that_it_is_given(web, crawl):
    crawl(A, max_pages=2)
    asked(web)
    web.routes["http://old-b.test/"] = redirect(B)
    done = crawl("http://old-b.test/", include="/in/*")
    assert (asked(web), done.pages) == ({"b.test/in"}, 11)
    assert "Left in the queue: 19 URLs of sites that you did not name." in done.notes
    assert crawl(()).pages == 19


def test_a_refresh_of_one_site_does_not_stand_for_all(web, crawl):
    crawl([A, B])
    assert crawl(B, refresh=True).requests == 21
    assert crawl(B, refresh=True, max_pages=5).requests == 5
    assert crawl((), refresh=True).requests == 21 + 16


@pytest.mark.parametrize("typo", ["http://typo.test/", "http://a.test/typo", "down"])
@pytest.mark.parametrize("topic", [None, "sea birds"])
def test_a_start_that_fails_leaves_the_saved_crawl(web, crawl, collection, typo, topic):
    crawl(A, include="/in/*")
    before = collection.status()
    if typo == "down":
        typo, web.routes["http://down.test/robots.txt"] = "http://down.test/", Reply(status=500)
    with pytest.raises(SalticidError, match="cannot fetch"):
        crawl(typo, topic, include="/nothing/*")
    after = collection.status()
    for field in ("scopes", "topic", "relevant", "complete", "queued"):
        assert after[field] == before[field]
    assert crawl((), refresh=True).requests == 11
