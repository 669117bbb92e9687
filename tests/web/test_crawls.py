import json

import pytest
from crawlers.databases.apps import Selects, listings
from crawlers.forum.checks import serve
from crawlers.forum.content import Content
from loopback import html
from web.harness import ESCAPED, serve_almanac, serve_senses, serving, watch

from salticid import Progress, UsageError
from salticid.api.browsing import CollectionSummary
from salticid.api.crawl_spec import CrawlSpec
from salticid.api.rewording import reworded
from salticid.web.crawls import CrawlJob, HarvestSample
from salticid.web.rendering import sentence
from salticid.web.routes.crawl import harvest_rates


def test_a_crawl_is_watched_stopped_and_resumed_by_a_later_server(web, collection):
    serve_almanac(web)
    order = {"urls": [web.url()], "topic": "birds", "delay": 0.2, "exclude": ["*/music"]}
    with serving(collection) as server:
        client = server.client()
        assert client.post("/api/crawl", json=order).json()["state"] == "running"
        watch(client, lambda job: job["progress"] and job["progress"]["pages"] >= 2)
        assert client.post("/api/crawl", json=order).status_code == 409
        assert client.get("/search?q=almanac").status_code == 200
        client.post("/api/crawl/stop")
        job = watch(client)
    assert job["progress"]["stop_reason"] == "interrupted"
    assert job["samples"][-1] == {
        "requests": job["progress"]["requests"],
        "finds": job["progress"]["relevant"],
    }
    with serving(collection) as server:
        client = server.client()
        client.post("/crawl/resume", data={"kind": "crawl", "max_pages": 3})
        resumed = watch(client)
    assert (resumed["progress"]["requests"], resumed["order"]["exclude"]) == (3, ["*/music"])
    assert len(list(collection.records())) == job["progress"]["pages"] + 3


def test_closing_the_server_stops_its_crawl_cleanly(web, collection):
    serve_almanac(web)
    with serving(collection, delay=0.5) as server:
        server.client().post("/api/crawl", json={"urls": [web.url()]})
    status = collection.status()
    assert (status["running"], status["stop_reason"]) == (False, "interrupted")


def test_a_spec_names_no_file_and_no_proxy(client, web):
    for name in ("seeds", "cookies", "blocklist", "proxy", "allow_private"):
        answer = client.post("/api/crawl", json={"urls": [web.url()], name: "x"})
        assert (answer.status_code, name in answer.json()["detail"]) == (422, True)
    assert client.post("/api/crawl", json={"urls": ["file:///notes.txt"]}).status_code == 400
    assert not web.requests


def test_a_mistake_in_the_form_is_told_beside_what_was_typed(client, web):
    for typed, cause in (
        ({"kind": "forum"}, "takes one address"),
        ({"kind": "crawl", "urls": web.url(), "max_time": "soon"}, "30m"),
        ({"kind": "crawl", "urls": web.url(), "max_pages": "many"}, "integer"),
    ):
        page = client.post("/crawl", data=typed | {"topic": "cormorants"})
        assert page.status_code in (400, 422)
        assert cause in page.text and 'value="cormorants"' in page.text
    assert client.post("/api/crawl/resume", json={}).status_code == 400


def test_advice_names_what_the_user_has_in_place_of_a_flag(client, web, collection):
    serve_senses(web)
    collection.crawl(web.url(), "schools", delay=0, max_pages=1)
    page = client.post("/crawl", data={"kind": "crawl", "topic": "tides"}).text
    assert "choose “Change the collection&#39;s topic” to rescore" in page
    assert "--retopic" not in page and "with -c" not in page
    assert "add `retopic`" in client.post("/api/crawl", json={"topic": "tides"}).json()["detail"]


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("locked; pass --cookies.", "locked; pass --cookies (when you start `salticid serve`)."),
        ("it needs --allow-post", "it needs --allow-post (on the command line)"),
        ("http://a.test/one--two failed", "http://a.test/one--two failed"),
    ],
)
def test_advice_says_where_any_other_flag_goes(message, shown):
    assert reworded(message, {}, "serve") == shown


def test_a_failed_crawls_error_is_reworded_from_its_flags():
    job = CrawlJob(CrawlSpec(), CollectionSummary())
    job.end(UsageError("the pages failed; add --retry-failed, or add --allow-private"), None)
    assert sentence(job.snapshot().error) == (
        "The pages failed; choose “Try again what failed”, "
        "or add --allow-private (when you start “salticid serve”)."
    )


def test_a_seed_that_cannot_be_fetched_is_reported(client, web):
    client.post("/api/crawl", json={"urls": [web.url("/missing")]})
    assert watch(client)["state"] == "failed"
    assert "HTTP 404" in client.get("/crawl").text


def test_a_forum_begun_elsewhere_is_resumed_and_read_as_conversations(client, web, collection):
    content = Content(threads=12)
    thread = content.threads[4]
    for _ in range(40):
        content.reply(thread)
    content.reply(thread, f"A zither, said {ESCAPED} at last.")
    serve(web, content=content)
    collection.forum(web.url(), max_pages=16, delay=0)
    client.post("/api/crawl/resume", json={"kind": "forum"})
    job = watch(client)
    assert (job["progress"]["stop_reason"], job["sought"]) == ("finished", "new post")
    assert job["samples"][-1]["finds"] > 0

    (forum,) = client.get("/api/forums").json()
    assert forum["posts"] == len(content.posts)
    assert thread.title in client.get(f"/forums/{forum['id']}").text
    hit = client.get("/api/search?q=zither kind:post").json()["hits"][0]
    posts = client.get(f"/api/threads/{hit['parent']}?limit=100").json()["posts"]
    assert [post["author"] for post in posts] == [post.author for post in thread.posts]
    page = client.get(f"/posts/{hit['id']}")
    assert page.url.params["offset"] == "50"
    assert f'id="post-{hit["id"]}"' in page.text and "<b id" not in page.text


def test_databases_are_found_harvested_and_browsed(client, web):
    rows = listings(60)
    web.fallback = Selects(rows)
    client.post("/crawl", data={"kind": "forms", "urls": web.url(), "harvest": "true"})
    job = watch(client)
    (form,) = client.get("/api/databases").json()
    records = client.get(f"/api/databases/{form['id']}/records?limit=100").json()
    assert job["samples"][-1]["finds"] == len(records) == len(rows)
    assert "Used cars for sale" in client.get("/databases").text
    assert next(iter(records[0]["fields"].values())) in client.get(f"/databases/{form['id']}").text


def test_live_search_shows_a_link_and_then_its_page(client, web, collection):
    serve_senses(web)
    collection.crawl(web.url(), max_pages=1, delay=0)
    lines = client.post("/api/search/live", json={"q": "tides"}).text.splitlines()
    lists = [json.loads(line)["results"]["hits"] for line in lines]
    kinds = [hit["kind"] for hits in lists for hit in hits if hit["url"] == web.url("/Tides")]
    assert (kinds[0], kinds[-1]) == ("link", "page")


def test_hanging_up_ends_a_live_search(web, collection):
    web.routes["/"] = html("Tides", links=[(f"/tides-{at}", "tides") for at in range(40)])
    web.fallback = lambda request: html(request.path)
    collection.crawl(web.url(), max_pages=1, delay=0)
    with serving(collection, delay=1) as server:
        client = server.client()
        with client.stream("POST", "/api/search/live", json={"q": "tides"}) as answer:
            next(answer.iter_lines())
        watch(client, lambda _: not collection.status()["running"])
    assert collection.status()["stop_reason"] == "interrupted"


def test_a_long_crawl_keeps_few_samples_from_start_to_end():
    job = CrawlJob(CrawlSpec(), CollectionSummary())
    rest = dict.fromkeys(("failed", "skipped", "queued", "seconds", "seconds_left"), 0)
    for done in range(1, 3001):
        job.on_progress(
            Progress(requests=done, pages=done, relevant=min(done, 1500), best=(), **rest)
        )
    samples = job.snapshot().samples
    assert len(samples) <= 240 and samples[0].requests < 100
    assert samples[-1] == HarvestSample(requests=3000, finds=1500)
    overall, recent = harvest_rates(samples)
    assert (overall[0][1], overall[-1][1], recent[-1][1]) == (1, 0.5, 0)
