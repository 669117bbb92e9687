import asyncio
import threading

import pytest
from loopback import Reply, html

import salticid
from salticid.demo import almanac

IN_TURN = 0.001  # with any delay, one request is out at a time, so the order is fixed
BIRDS = {path for path, article in almanac.articles().items() if article.subject == "birds"}


@pytest.fixture(autouse=True)
def almanac_site(web):
    web.fallback = lambda request: almanac.page(request.path) or Reply(status=404)


def relevant(stored):
    return {path for path, page in stored().items() if page["relevant"]}


def test_a_topic_steers_the_crawl_and_judges_its_pages(web, crawl, stored):
    progress = crawl(topic="birds", max_pages=45, delay=IN_TURN)
    assert len(BIRDS & set(web.paths)) >= 14  # breadth first meets none so soon
    assert len(relevant(stored) & BIRDS) >= 8
    assert len(relevant(stored) - BIRDS) <= 5
    assert progress.relevant == len(relevant(stored))


def test_examples_alone_make_a_topic(web, crawl, stored):
    examples = [web.url("/gannet"), web.url("/owl")]
    crawl(examples=examples, counterexamples=web.url("/chess"), max_pages=20, delay=IN_TURN)
    assert set(web.paths[:3]) == {"/gannet", "/owl", "/chess"}
    assert len(BIRDS & set(web.paths)) >= 8
    assert (stored()["/owl"]["relevance"], stored()["/chess"]["relevance"]) == (1, 0)


def test_an_example_that_cannot_be_fetched_is_named(web, crawl):
    progress = crawl(topic="birds", examples=web.url("/dodo"), max_pages=3)
    assert "/dodo: HTTP 404" in progress.notes[0]


def test_another_topic_needs_retopic_which_rescores(web, crawl, stored):
    crawl(topic="birds", max_pages=200)
    with pytest.raises(salticid.UsageError, match="retopic=True"):
        crawl(topic="astronomy")
    assert crawl(topic="astronomy", retopic=True).requests == 0
    assert {"/saturn", "/galaxy"} <= relevant(stored)
    assert not relevant(stored) & BIRDS


def test_a_mark_holds_through_later_runs(web, crawl, collection, stored):
    crawl("/gull", topic="birds", max_pages=5)
    collection.mark(web.url("/gull"), relevant=False)
    assert stored()["/gull"]["relevant"] is False
    crawl("/gull", max_pages=5)
    assert stored()["/gull"]["relevant"] is False
    with pytest.raises(salticid.SalticidError, match="not a stored page"):
        collection.mark(web.url("/dodo"))


def test_reading_and_marking_work_during_a_crawl(web, crawl, collection, stored):
    stop, seen = threading.Event(), {}

    def watch(progress):
        if not seen and stored():
            seen["running"] = collection.status()["running"]
            seen["hits"] = [hit.title for hit in collection.search("gull")]
            collection.mark(web.url("/gull"), relevant=False)
            stop.set()

    progress = crawl("/gull", "birds", delay=0.1, on_progress=watch, stop=stop)
    assert progress.stop_reason == "interrupted"
    assert seen["running"]
    assert "Gull" in seen["hits"]
    assert stored()["/gull"]["relevant"] is False


def test_a_crawl_with_no_budget_stops_when_the_yield_runs_out(web, crawl):
    def filler(request):
        number = int(request.path.rpartition("/")[2]) if "/more/" in request.path else 1
        children = [f"/more/{2 * number}", f"/more/{2 * number + 1}"] if number < 2000 else []
        return html(f"Ledger {number}", links=children)

    web.fallback = filler
    web.routes["/"] = html("Birds", "Gulls, terns and other birds nest here.", ["/more/1"])
    progress = crawl(topic="birds")
    assert progress.stop_reason == "low_yield"
    assert progress.queued > 0


def test_crawling_works_inside_a_running_event_loop(crawl):
    async def notebook_cell():
        return crawl(max_pages=3)

    assert asyncio.run(notebook_cell()).pages == 3
