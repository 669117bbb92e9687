import csv
import io
import json

from loopback import html
from search.corpus import Catalogue, serve_catalogue
from web.harness import ESCAPED, serve_almanac, serve_markup, serve_senses

from salticid.web.rendering import MENU, is_web_address

PLACES = sorted({each.path for entry in MENU for each in (entry, *entry.tabs)})


def titles(answer):
    return [hit["title"] for hit in answer["hits"]]


def test_every_page_works_before_the_first_crawl_and_makes_no_folder(client, collection):
    for path in (*PLACES, "/search?q=owl", "/profile", "/register", "/sign-in", "/docs"):
        assert client.get(path).status_code == 200, path
    for path in ("/pages/1", "/threads/1", "/posts/1", "/forums/1", "/databases/1", "/nothing"):
        page = client.get(path)
        assert (page.status_code, "Nothing is here" in page.text) == (404, True), path
    assert client.get("/api/status").json() is None
    assert client.get("/api/suggestions").json() == []
    assert not collection.path.exists()


def test_every_page_works_on_a_collection(client, senses):
    for path in PLACES:
        assert client.get(path).status_code == 200, path


def test_bad_parameters_are_named(client, senses):
    for path, name in (
        ("/api/search?q=a&limit=0", "limit"),
        ("/api/pages?offset=-1", "offset"),
        (f"/api/pages/{10**30}", "id"),
        ("/api/export?format=doc", "format"),
        ("/api/export?what=../secrets", "no export called"),
    ):
        answer = client.get(path)
        assert answer.status_code in (400, 422)
        assert name in answer.json()["detail"]


def test_any_text_is_a_query(client, senses):
    for query in ('"', "-", "site:", "\x00", "<b id=injected>", "{{ 7 * 7 }}", "類", "a " * 2000):
        page = client.get("/search", params={"q": query})
        assert page.status_code == 200
        assert "<b id" not in page.text
        assert client.get("/api/suggestions", params={"q": query}).status_code == 200


def test_a_misspelling_is_corrected_unless_that_is_declined(client, senses):
    page = client.get("/search?q=estuarry").text
    assert "Showing results for <strong>estuary" in page
    assert "<mark>estuary</mark>" in page
    assert "Showing results for" not in client.get("/search?q=estuarry&exact=true").text


def test_groups_filter_and_pages_of_results_follow_on(client, web, collection):
    serve_almanac(web)
    collection.crawl(web.url(), delay=0)
    whole = client.get("/api/search?q=town sea bird music sky&limit=100").json()
    group = whole["subjects"][0]
    part = client.get(
        "/api/search",
        params={"q": "town sea bird music sky", "subject": group["label"], "limit": 100},
    )
    assert len(part.json()["hits"]) == group["count"] < len(whole["hits"])
    assert 'offset=10">Next' in client.get("/search?q=town sea bird music sky").text
    assert (
        titles(client.get("/api/search?q=town sea bird music sky&offset=10").json())
        == titles(whole)[10:20]
    )


def test_a_mark_is_kept_and_shown(client, web, collection):
    serve_almanac(web)
    collection.crawl(web.url(), "birds", max_pages=12, delay=0)
    last = client.get("/api/pages?order=relevance").json()[-1]
    assert last["relevance"] < 0.5
    assert "Marked." in client.post(f"/pages/{last['id']}/mark", data={"relevant": "true"}).text
    marked = client.get(f"/api/pages/{last['id']}").json()
    assert marked["mark"] is True and marked["relevance"] >= 0.5


def test_a_scorers_ratings_order_and_filter_pages_but_take_no_marks(client, web, collection):
    serve_senses(web)
    collection.crawl(web.url(), scorer=lambda page: float("pupils do" in page.text), delay=0)
    listed = client.get("/pages").text
    assert "Most relevant" in listed
    assert listed.index("Lessons") < listed.index("Tides")
    assert 'name="relevant"' in client.get("/export").text
    page = client.get("/pages/at", params={"url": web.url("/Lessons")}).text
    assert "100%" in page and "Not relevant" not in page and "On the topic?" not in page


def test_a_crawlers_row_links_to_its_source_and_to_no_database(client, web, collection):
    serve_catalogue(web, ["tern", "gannet"])
    collection.run(Catalogue("shop", web.url()), delay=0)
    page = client.get("/search?q=gannet kind:record").text
    assert f'href="{web.url()}" rel="noreferrer nofollow">Item gannet' in page
    assert "A carved <mark>gannet</mark>" in page and "/databases/" not in page
    (hit,) = client.get("/api/search?q=gannet kind:record").json()["hits"]
    click = {"query": "gannet", "kind": "record", "id": hit["id"]}
    assert client.post("/api/openings", json=click).status_code == 204
    listed = client.get("/databases").text
    assert 'href="/tables/shop"' in listed and 'href="/databases/' not in listed


def test_an_export_is_a_download(client, collection, senses):
    lines = client.get("/api/export?what=pages")
    assert lines.headers["content-disposition"] == 'attachment; filename="pages.jsonl"'
    assert list(map(json.loads, lines.text.splitlines())) == list(collection.records())
    table = client.get("/export/file?what=links&format=csv").content.decode("utf-8-sig")
    assert len(list(csv.DictReader(io.StringIO(table)))) == 5
    assert "has no topic" in client.get("/api/export?relevant=true").json()["detail"]


def test_crawled_markup_is_escaped(client, web, collection):
    serve_markup(web)
    collection.crawl(web.url(), delay=0)
    for path in ("/search?q=gannet", "/pages", "/pages/1", "/pages/2"):
        page = client.get(path).text
        assert ESCAPED in page, path
        assert "<b id" not in page and "javascript:" not in page
    assert not any(map(is_web_address, ("javascript:x", "data:text/html,x", "file:///x", None)))


def test_an_imported_file_is_shown_without_a_link(client, collection, tmp_path):
    (tmp_path / "note.html").write_text(html("Note", "The puffin nests in a burrow."))
    collection.add(tmp_path / "note.html")
    page = client.get("/pages/1").text
    assert "The puffin nests" in page and 'href="file:' not in page


def test_the_reference_lists_every_operation(client):
    page = client.get("/docs").text
    for path, methods in client.get("/api/openapi.json").json()["paths"].items():
        assert page.count(f"</span> <code>{path}</code>") == len(methods)
        assert all(operation["description"] for operation in methods.values())
    assert "https://" not in page
