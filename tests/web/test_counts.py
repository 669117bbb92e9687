"""Each number on a screen is held to the list behind it, and to `status`."""

import json
import re
import shlex
from html import unescape
from threading import Event, Thread
from xml.etree import ElementTree

import pytest
from loopback import Reply, html, prose
from selectolax.lexbor import LexborHTMLParser
from web.harness import serve_almanac, serving, watch

from salticid.demo import forum


def select(response, selector):
    return LexborHTMLParser(response.text).css(selector)


def figures(response, within="main"):
    pairs = select(response, f"{within} .figures > div")
    return {each.css_first("dt").text(): each.css_first("dd").text() for each in pairs}


def every(client, path, selector):
    """The elements on all the pages of a list."""
    found = []
    for _ in range(20):
        page = client.get(path)
        found += select(page, selector)
        if not (onward := select(page, "a[rel=next]")):
            return found
        path = onward[0].attributes["href"]
    raise AssertionError("the list does not end")


def serve_forum(web):
    web.fallback = lambda request: forum.page(request.path) or Reply("not found", 404)


def test_a_resumed_crawl_shows_the_totals_of_status(client, web, collection):
    serve_almanac(web)
    client.post("/api/crawl", json={"urls": [web.url()], "topic": "birds", "max_pages": 12})
    watch(client)
    client.post("/api/crawl/resume", json={"max_pages": 9})
    watch(client)
    page, status = client.get("/crawl"), collection.status()
    assert figures(page, "[aria-label='This run']")["Pages in this run"] == "9"
    totals = figures(page, "[aria-label='The collection']")
    assert totals == {name: str(status[name.lower()]) for name in totals}
    assert totals["Pages"] == "21"
    assert len(every(client, "/pages?relevant=true", ".list > li")) == status["relevant"] > 0
    with serving(collection) as restarted:
        assert "stopped when its budget was spent" in restarted.client().get("/crawl").text


def test_the_failed_have_a_list(client, web, collection):
    web.routes["/"] = html("Home", links=[f"/lost/{number}" for number in range(60)] + ["/paid"])
    web.routes["/paid"] = Reply("pay first", 402)
    collection.crawl(web.url(), delay=0)
    page = client.get("/crawl")
    assert figures(page)["Failed"] == "61" and "1 page: HTTP 402" in page.text
    assert len(every(client, "/crawl/urls", ".list > li")) == collection.status()["failed"] == 61
    (paid,) = client.get("/api/urls", params={"reason": "HTTP 402"}).json()
    assert (paid["url"], paid["found_on"]) == (web.url("/paid"), web.url())
    assert "1 page: HTTP 402" in client.get("/description").text


def held(web, path, serve):
    """Makes a request for the path wait. Returns the events of its arrival and its release."""
    arrived, released = Event(), Event()

    def wait(request):
        arrived.set()
        released.wait(60)
        return serve(request)

    web.routes[path] = wait
    return arrived, released


def test_a_crawl_from_elsewhere_is_shown(client, web, collection):
    web.routes["/"] = html("Home", links=["/slow"])
    arrived, released = held(web, "/slow", lambda _: html("Slow"))
    crawling = Thread(target=lambda: collection.crawl(web.url(), delay=0))
    crawling.start()
    try:
        assert arrived.wait(60)
        page = client.get("/crawl")
        assert "was started elsewhere" in page.text and not select(page, "form.order")
    finally:
        released.set()
        crawling.join()
    assert "finished." in client.get("/crawl").text


def test_a_mark_made_during_a_forum_crawl_is_applied_and_can_be_taken_back(client, web, collection):
    serve_forum(web)
    collection.forum(web.url(), topic="birds", delay=0, max_pages=8)
    best = client.get("/api/pages?order=relevance").json()[0]
    assert best["relevance"] > 0
    serve, arrived, released = web.fallback, Event(), Event()
    web.fallback = lambda request: (arrived.set(), released.wait(60), serve(request))[-1]
    client.post("/api/crawl/resume", json={"kind": "forum"})
    assert arrived.wait(60)
    marked = client.post(f"/pages/{best['id']}/mark", data={"relevant": "false"})
    released.set()
    assert "when the running crawl ends" in marked.text
    watch(client)
    assert client.get(f"/api/pages/{best['id']}").json()["relevance"] == 0
    assert select(client.get("/crawl"), "a[href='/forums']")

    client.post("/api/crawl/stop")  # it may be indexing
    client.delete(f"/api/pages/{best['id']}/mark")
    page = client.get(f"/api/pages/{best['id']}").json()
    assert page["mark"] is None


def test_a_mark_says_how_many_pages_it_moved(web, collection):
    def relevant():
        return {page["url"] for page in collection.records(relevant=True)}

    serve_almanac(web)
    collection.crawl(web.url(), "birds", delay=0, max_pages=25)
    before = relevant()
    url = max(collection.records(), key=lambda page: page["relevance"])["url"]
    moved = collection.mark(url, False)
    assert moved == len(before ^ relevant()) - 1
    collection.mark(url, None)
    assert url in relevant()


def test_a_server_that_is_down_is_not_called_a_wrong_address(client, web):
    web.routes["/"] = Reply("down", 503, headers={"Retry-After": "0"})
    client.post("/api/crawl", json={"urls": [web.url()]})
    error = watch(client)["error"]
    assert "try again later" in error and "check the address" not in error


def test_a_wrong_folded_option_is_unfolded(client, web):
    assert not select(client.get("/crawl"), "details[open]")
    refused = client.post("/crawl", data={"urls": web.url(), "max_time": "soon"})
    assert select(refused, "details[open] input[value=soon]")


def test_an_export_tells_what_it_cut_and_when_it_is_empty(client, web, collection):
    web.routes["/"] = html("Long", prose(1, 9_000))
    collection.crawl(web.url(), delay=0)
    asked = client.get("/export/file?what=pages&format=csv&site=&since=&allowed_for=")
    (notice,) = select(asked, ".notice")
    assert "cut" in notice.text().lower()
    saved = client.get(notice.css_first("a").attributes["href"])
    assert saved.headers["salticid-count"] == "1" and json.loads(saved.headers["salticid-notices"])
    assert "nothing of that kind" in client.get("/export/file?what=posts").text
    assert client.get("/api/export?what=posts").headers["salticid-count"] == "0"


def test_the_audit_checks_files_from_its_page(client, web, collection):
    web.routes["/"] = html("Home", links=["/lost.zip"]) + "<img src=/lost.png>"
    collection.crawl(web.url(), delay=0)
    page = client.get("/audit")
    assert "2 linked URLs went unchecked" in page.text and figures(page)["Errors"] == "0"
    client.post("/audit")
    watch(client)
    page = client.get("/audit")
    assert figures(page)["Errors"] == "2" and "unchecked" not in page.text
    assert len(select(page, ".list > li")) == 2


def publish(web, numbers, day=lambda number: f"2024-{1 + number % 12:02}-10"):
    for number in numbers:
        head = f'<meta property="article:published_time" content="{day(number)}">'
        web.routes[f"/{number}"] = html(f"News {number}", f"The ferry. {prose(number)}", head=head)
    web.routes["/"] = html("Home", "Nothing.", [path for path in web.routes if path != "/"])


def test_watch_lists_all_and_marks_only_what_it_showed(client, web, collection):
    publish(web, range(3))
    collection.crawl(web.url(), delay=0)
    client.post("/watch", data={"q": "ferry"})
    publish(web, range(3, 108))
    publish(web, [108], lambda _: "9999-12-31")
    publish(web, [109], lambda _: "1900-01-01")
    collection.crawl(refresh=True, delay=0)
    page = client.get("/watch?q=ferry")
    assert figures(page)["Mentions"] == "110"
    assert len(every(client, "/watch?q=ferry", ".list > li")) == 110
    assert len(select(page, ".plot g")) == 12
    assert len([each for each in select(page, ".periods span") if each.text()]) == 4
    shown = [each.attributes["value"] for each in select(page, "input[name=ids]")]
    client.post("/watch", data={"q": "ferry", "ids": shown})
    assert len(client.get("/api/watch?q=ferry").json()["new"]) == 107 - len(shown) == 57


def test_a_forum_has_only_the_mentions_that_members_wrote_and_one_start(web, collection):
    serve_forum(web)
    collection.forum(web.url(), delay=0)
    posts = list(collection.records("posts"))
    word = max(re.findall(r"\w+", posts[0]["thread_title"].lower()), key=len)

    def says(post):
        return word[:-1] in (post["text"] + post["thread_title"] * (post["position"] == 1)).lower()

    assert any(not says(post) for post in posts if post["thread_id"] == posts[0]["thread_id"])
    mentions = collection.watch(word, peek=True)["latest"]
    assert {each["url"] for each in mentions} == {post["url"] for post in posts if says(post)}
    assert collection.graph()["depths"][0] == {"depth": 0, "pages": 1}


def test_patterns_have_a_total_and_gone_pages_a_mark(client, web, collection):
    publish(web, range(55))
    collection.crawl(web.url(), delay=0)
    del web.routes["/0"]
    collection.crawl(refresh=True, delay=0)
    assert "55 matches on 55 pages" in client.get("/grep?pattern=ferry").text
    assert len(every(client, "/grep?pattern=ferry", ".list > li")) == 55
    for path in ("/grep?pattern=ferry", "/pages"):
        assert [each.text() for each in every(client, path, ".tag.bad")] == ["gone"]


def test_the_map_gives_long_sections_labels_of_their_own(web, collection, tmp_path):
    folders = [
        f"/university-library-digital-collections-{number:02}-of-maps" for number in range(13)
    ]
    paths = [f"{folder}/index" for folder in folders]
    web.fallback = lambda request: html(request.path, links=paths)
    collection.crawl(web.url(paths[0]), delay=0)
    collection.graph(svg=tmp_path / "map.svg")
    circles = ElementTree.parse(tmp_path / "map.svg").findall("{*}a")
    assert len({each.find(".//{*}tspan").text for each in circles}) == 13
    assert {each.get("href") for each in circles} == set(map(web.url, paths))
    for each in circles:
        assert each.get("href").split("/")[3] in each.findtext("{*}title")


@pytest.mark.parametrize("report", ["audit", "graph", "questions", "grep?pattern=a", "watch?q=a"])
def test_a_report_before_the_first_crawl_says_what_to_do(client, report):
    refused = client.get(f"/api/{report}")
    assert refused.json()["detail"] == "nothing has been crawled yet; start with POST /api/crawl"


def test_the_examples_of_the_reference_are_valid_calls(server, senses):
    page = server.client().get("/docs")
    links = {each.attributes["href"][1:] for each in select(page, "[aria-label=Contents] a")}
    assert links <= {each.id for each in select(page, "section")}
    assert "at least 1, at most 1,000" in page.text and select(page, "dt .tag")
    examples = [unescape(each.text()) for each in select(page, "dd > code")]
    calls = [shlex.split(each) for each in examples if each.startswith("curl")]
    assert len(calls) == len(links)
    for words in calls:
        method = words[2] if words[1] == "-X" else "GET"
        url = next(word for word in words if word.startswith("http"))
        body = json.loads(words[-1]) if "--json" in words else None
        if "/crawl" not in url and "live" not in url:  # those would make requests
            assert server.client().request(method, url, json=body).status_code != 422, words


def test_each_refresh_has_its_own_changes_and_counts(client, web, collection):
    publish(web, range(5))
    collection.crawl(web.url(), delay=0)
    del web.routes["/0"]
    web.routes["/1"] = web.routes["/1"].replace("<title>", "<title>Update: ")
    collection.crawl(refresh=True, delay=0)
    collection.crawl(refresh=True, delay=0)
    assert collection.changes() == []
    latest = client.get("/changes")
    assert "This refresh found no change" in latest.text
    earlier = client.get(select(latest, ".groups a")[1].attributes["href"])
    assert figures(earlier) == {"New": "0", "Changed": "1", "Gone": "1"}
    assert len(select(earlier, ".list > li")) == 2
    versions = client.get("/changes", params={"url": web.url("/1")})
    assert select(versions, "ins")[0].text().startswith("+Update: ")


def test_erasing_says_what_will_go_and_asks(client, web, collection):
    publish(web, range(5))
    collection.crawl(web.url(), delay=0)
    assert "Nothing in the collection matches" in client.post("/remove", data={"url": "/x"}).text
    assert "<strong>1 page</strong>" in client.post("/remove", data={"url": web.url("/1")}).text
    before = collection.status()["pages"]
    done = client.post("/remove", data={"url": web.url("/1"), "confirmed": "true"})
    assert "Erased 1 page" in done.text
    assert len(every(client, "/pages", ".list > li")) == before - 1
