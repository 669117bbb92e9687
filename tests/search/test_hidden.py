"""What is gone from its site, and a harvest's result pages, stay out of the hits."""

from crawlers.forum.checks import serve
from crawlers.forum.content import Content
from loopback import Reply, html
from search.corpus import names

from salticid.demo import database


def test_a_page_that_is_gone_is_not_found_until_it_is_back(web, collection):
    web.routes["/"] = html("Home", links=["/gannet", "/tern"])
    web.routes["/tern"] = html("Tern", "The tern dives for fish.")
    gannet = web.routes["/gannet"] = html("Gannet", "The gannet dives from a height.")
    collection.crawl(web.url(), delay=0)
    assert sorted(names(collection.search("dives"))) == ["gannet", "tern"]

    web.routes["/gannet"] = Reply("gone", 410)
    collection.crawl(refresh=True, delay=0)
    found = collection.results("dives")
    assert (names(found.hits), found.total) == (["tern"], 1)
    assert collection.search("") == []

    web.routes["/gannet"] = gannet
    collection.crawl(refresh=True, delay=0)
    assert sorted(names(collection.search("dives"))) == ["gannet", "tern"]


def test_a_deleted_post_is_not_found(web, collection):
    content = Content()
    posts = next(thread.posts for thread in content.threads if len(thread.posts) == 3)
    posts[1].text = "Has anybody seen my xylophone?"
    url = web.url(serve(web, content=content).entry)
    collection.forum(url, delay=0)
    assert [hit.kind for hit in collection.search("xylophone")] == ["post"]
    del posts[1]
    collection.forum(url, delay=0, refresh=True, full=True)
    assert collection.search("xylophone") == []


def test_a_harvest_leaves_its_form_and_records_findable_and_not_its_result_pages(web, collection):
    web.fallback = lambda request: database.page(request.path) or Reply("not found", 404)
    collection.forms(web.url(), harvest=True, delay=0)
    assert any("/results" in path for path in web.paths)
    hits = collection.search("bird sightings", limit=100)
    assert "form" in {hit.kind for hit in hits}
    assert not [hit for hit in collection.search("kind:page", limit=100) if "/results" in hit.url]
    record = list(collection.records("records"))[-1]
    hit = collection.search(record["text"], limit=1)[0]
    assert (hit.kind, hit.url, hit.parent) == ("record", record["url"], record["form_id"])
