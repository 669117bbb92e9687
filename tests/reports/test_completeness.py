from loopback import Reply, html

import salticid
from salticid.core.completeness import Completeness, combined, gap


def site(web, *paths):
    web.routes["/"] = html("Home", links=paths)
    web.routes.update({path: html(path) for path in paths})


def test_a_site_whose_links_all_led_somewhere_is_complete(web, collection):
    site(web, "/a", "/broken")
    del web.routes["/broken"]
    progress = collection.crawl(web.url(), delay=0)
    assert (progress.complete, progress.missing) == (True, ())
    assert (collection.status()["complete"], collection.status()["missing"]) == (True, [])


def test_what_waits_is_missing_until_the_crawl_is_resumed(web, collection):
    site(web, "/a", "/b", "/c")
    [missing] = collection.crawl(web.url(), delay=0, max_pages=2).missing
    assert (missing["what"], missing["why"]) == ("2 URLs", "still queued")
    assert collection.status()["complete"] is False
    assert collection.crawl(web.url(), delay=0).complete is True


def test_failed_and_barred_pages_are_named_and_the_remedy_works(web, collection):
    site(web, "/a", "/private")
    web.routes["/a"] = Reply(status=400)
    web.routes["/robots.txt"] = Reply(
        "User-agent: *\nDisallow: /private", content_type="text/plain"
    )
    failed, barred = collection.crawl(web.url(), delay=0).missing
    assert (failed["why"], failed["urls"]) == ("HTTP 400", [web.url("/a")])
    assert "--retry-failed" in failed["remedy"]
    assert (barred["urls"], barred["remedy"]) == ([web.url("/private")], None)
    web.routes["/a"] = html("A")
    assert collection.crawl(web.url(), delay=0, retry_failed=True).missing == (barred,)


def test_links_that_a_focused_crawl_leaves_are_no_evidence(web, collection):
    site(web, "/a", "/b")
    collection.crawl(web.url(), scorer=lambda page: 1.0, delay=0, max_pages=1)
    assert (collection.status()["complete"], collection.status()["missing"]) == (None, [])


def test_a_users_crawler_is_judged_by_its_queue(web, collection):
    class Two(salticid.Crawler):
        def start(self):
            return [salticid.Request(web.url(path)) for path in ("/", "/a")]

    site(web)
    web.routes["/a"] = Reply(status=400)
    assert [each["urls"] for each in collection.run(Two(), delay=0).missing] == [[web.url("/a")]]


def test_the_whole_is_complete_only_if_every_part_is():
    whole, unknown = Completeness(is_confirmed=True), Completeness()
    short = Completeness([gap(1, "page", "HTTP 500")], is_confirmed=True)
    parts = [[], [whole], [whole, unknown], [unknown, short]]
    assert [combined(each).complete for each in parts] == [None, True, None, False]
