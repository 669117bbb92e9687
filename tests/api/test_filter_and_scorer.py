"""The user's functions in `crawl`: `link_filter` and `scorer`."""

import pytest
from loopback import Reply, html

from salticid import SalticidError, UsageError


def no_tags(link):
    return "/tag/" not in link.url


def puffins(page):
    return float("puffin" in page.text)


@pytest.fixture
def two_trees(web):
    """Under the home page lie ten pages on puffins and many on other things, with mute names."""
    web.routes["/"] = html("Home", links=["/a0", "/b0", "/c0"])
    for number in range(60):
        for tree in "ac":
            links = [f"/{tree}{min(3 * number + step, 59)}" for step in (1, 2, 3)]
            web.routes[f"/{tree}{number}"] = html(f"{tree}{number}", links=links)
    for number in range(10):
        text = f"A puffin, the {number}th. " + html(number)
        web.routes[f"/b{number}"] = html(f"b{number}", text, [f"/b{min(number + 1, 9)}"])


def test_the_filter_holds_for_links_and_sitemaps_and_counts_each_url_once(web, crawl, collection):
    entries = "".join(f"<url><loc>{web.url(path)}</loc></url>" for path in ("/tag/b", "/c"))
    web.routes["/sitemap.xml"] = Reply(f"<urlset>{entries}</urlset>", content_type="text/xml")
    web.routes |= {path: html(path, links=["/a", "/tag/a"]) for path in ("/", "/a", "/c")}
    assert crawl(link_filter=no_tags).skipped == 2
    assert sorted(web.paths) == ["/", "/a", "/c"]
    assert collection.why(web.url("/tag/a"))["reason"] == "refused by link_filter"


def test_a_link_refused_on_one_page_may_pass_on_another(web, crawl):
    web.routes["/"] = html("Home", links=[("/a", "go"), ("/b", "stop")])
    web.routes |= {"/a": html("A", links=[("/b", "go")]), "/b": html("B")}
    crawl(link_filter=lambda link: link.text == "go")
    assert web.paths == ["/", "/a", "/b"]


@pytest.mark.parametrize("workers", [None, 2])
def test_a_scorer_rates_pages_and_steers(two_trees, crawl, collection, workers):
    progress = crawl(scorer=puffins, max_pages=20, workers=workers, delay=0.03)
    assert (progress.relevant, progress.harvest_rate) == (10, 0.5)
    relevant = [page["title"] for page in collection.records(relevant=True)]
    assert relevant == [f"b{number}" for number in range(10)]
    assert collection.status()["relevant"] == 10


def test_a_scored_crawl_with_no_budget_ends_when_nothing_is_relevant(web, crawl):
    web.fallback = lambda request: html(request.path, links=[f"/{len(web.requests)}x"])
    assert crawl(scorer=puffins).stop_reason == "low_yield"


@pytest.mark.parametrize(
    ("keyword", "broken", "fixed"),
    [
        ("scorer", lambda page: 1 / (page.title != "A"), puffins),
        ("link_filter", lambda link: 1 / (not link.url.endswith("/b")), no_tags),
    ],
)
def test_an_exception_fails_the_page_until_it_is_retried(
    web, crawl, stored, caplog, keyword, broken, fixed
):
    web.routes |= {"/": html("Home", links=["/a"]), "/a": html("A", links=["/b"]), "/b": html("B")}
    progress = crawl(**{keyword: broken})
    assert progress.failed == 1 and f"error in {keyword} (ZeroDivisionError" in progress.notes[0]
    assert caplog.text.count("Traceback") == 1 and list(stored()) == ["/"]
    crawl(retry_failed=True, **{keyword: fixed})
    assert list(stored()) == ["/", "/a", "/b"]


@pytest.mark.parametrize("value", [None, "0.5", 3, -1, float("nan")])
def test_a_relevance_must_be_from_0_to_1(web, crawl, value):
    web.routes["/"] = html("Home")
    with pytest.raises(SalticidError, match="must return a number from 0 to 1"):
        crawl(scorer=lambda page: value)


def test_wrong_arguments_are_refused(web, crawl):
    with pytest.raises(UsageError, match="link_filter must be a function, not str"):
        crawl(link_filter="*/tag/*")
    with pytest.raises(UsageError, match="takes the place of a topic"):
        crawl(topic="birds", scorer=puffins)
    assert web.requests == []
