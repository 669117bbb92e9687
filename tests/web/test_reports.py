from xml.etree import ElementTree

from loopback import Reply, html
from web.harness import ESCAPED, serve_markup

from salticid.demo import forum


def test_the_audit_follows_the_collection_and_links_to_nothing_suspicious(client, web, collection):
    web.routes["/"] = html("Home", links=["/lost", ("http://lure.test/", "www.example.org")])
    collection.crawl(web.url(), max_pages=1, delay=0)
    assert "<h2>Broken links" not in client.get("/audit").text
    collection.crawl(delay=0)
    page = client.get("/audit").text
    assert "<h2>Broken links" in page and web.url("/lost") in page
    page = client.get("/audit?check=misleading_text").text
    assert "<code>http://lure.test/" in page and 'href="http://lure' not in page
    saved = client.get("/api/audit/html")
    assert saved.headers["content-type"] == "application/octet-stream"
    assert web.url("/lost") in saved.text


def test_the_graph_is_drawn_and_saved(client, web, senses):
    page = client.get("/graph").text
    assert "<circle" in page and "Highest PageRank" in page
    graph = ElementTree.fromstring(client.get("/api/graph/graphml").content)
    assert (
        len(graph.findall(".//{*}edge")) == client.get("/api/graph").json()["links"]["inside"] == 5
    )
    assert "The tide rises" in client.get("/pages/at", params={"url": web.url("/Tides")}).text


def test_a_change_is_shown_as_a_diff(client, web, collection, senses):
    web.routes["/Tides"] = html("Tides", "The spring tide floods the quay.")
    collection.crawl(refresh=True, delay=0)
    assert [each["title"] for each in client.get("/api/changes").json()] == ["Tides"]
    assert ">changed<" in client.get("/changes").text
    page = client.get("/changes", params={"url": web.url("/Tides")}).text
    assert ">+The spring tide" in page and ">-The tide rises" in page


def test_a_pattern_is_found_or_refused(client, senses):
    assert "<mark>estuary</mark>" in client.get("/grep?pattern=EST.*Y&ignore_case=true").text
    refused = client.get("/grep?pattern=(")
    assert (refused.status_code, "not valid" in refused.text) == (400, True)


def test_questions_and_mentions_of_a_forum(server, client, web, collection):
    web.fallback = lambda request: forum.page(request.path) or Reply("not found", 404)
    collection.forum(web.url(), delay=0)
    pairs = client.get("/api/questions").json()
    assert client.get("/questions").text.count("<article") == len(pairs) > 0

    assert f"{len(pairs)} questions" in client.get("/questions").text

    assert client.get("/api/watch?q=birds").json()["new"]
    client.post("/watch", data={"q": "birds"})
    seen = client.get("/api/watch?q=birds").json()
    assert seen["last_look"] and not seen["new"]

    server.register("owner")
    other = server.register("other")
    told = other.get("/api/watch?q=birds").json()
    assert told["last_look"] is None and not any(each["first_seen"] for each in told["latest"])
    assert other.post("/api/watch/looks", json={"q": "birds"}).status_code == 403


def test_crawled_markup_stays_text_in_reports(client, web, collection):
    serve_markup(web)
    collection.crawl(web.url(), delay=0)
    for path in ("/graph", "/grep?pattern=gannet", "/watch?q=gannet"):
        page = client.get(path).text
        assert ESCAPED in page, path
        assert "<script" not in page and "<b id" not in page
