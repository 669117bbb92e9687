"""`Collection.stream` and `Collection.astream`."""

import asyncio
import subprocess
import sys
import time

import pytest
from loopback import html

from salticid import SalticidError, UsageError

PAGES = 400


@pytest.fixture(autouse=True)
def chain(web):
    """Each page leads to the next two."""
    for number in range(PAGES):
        links = [f"/{min(number + step, PAGES - 1)}" for step in (1, 2)]
        web.routes[f"/{number}"] = html(number, links=links)


def assert_stopped_cleanly(web, collection):
    status = collection.status()
    assert (status["running"], status["stop_reason"]) == (False, "interrupted")
    assert 0 < status["pages"] < PAGES
    assert collection.crawl(web.url("/0"), delay=0).pages == PAGES - status["pages"]


def test_it_yields_each_pages_export_once_it_is_committed(web, collection):
    pages = []
    for page in collection.stream(web.url("/0"), max_pages=30, delay=0.01):
        assert collection.why(page["url"])["state"] == "fetched"
        pages.append(page)
    assert len(pages) == 30 and pages == list(collection.records("pages"))
    rest = list(collection.stream(web.url("/0"), delay=0))
    assert pages + rest == list(collection.records("pages")) and len(rest) == PAGES - 30


def test_it_takes_the_keywords_of_crawl(web, collection):
    pages = collection.stream(
        web.url("/0"),
        scorer=lambda page: int(page.title) / 10,
        link_filter=lambda link: link.url.endswith(("/2", "/4")),
        delay=0,
    )
    assert [(page["title"], page["relevance"]) for page in pages] == [
        ("0", 0.0),
        ("2", 0.2),
        ("4", 0.4),
    ]


def test_leaving_early_stops_the_crawl(web, collection):
    for _ in collection.stream(web.url("/0"), delay=0.02):
        break
    assert_stopped_cleanly(web, collection)


def test_the_crawl_waits_for_a_reader_who_has_fallen_behind(web, collection):
    pages = collection.stream(web.url("/0"), delay=0.005)
    next(pages)
    before = -1
    while before < (before := len(web.paths)):
        time.sleep(1.5)
    assert before < PAGES
    assert len(list(pages)) == PAGES - 1


def test_a_program_that_forgets_its_stream_still_exits(web, tmp_path):
    code = f"import salticid; s = salticid.Collection('c').stream('{web.url('/0')}'); next(s)"
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, timeout=60)
    assert done.returncode == 0


def test_errors_reach_the_reader(web, collection):
    with pytest.raises(UsageError, match="max_pages"):
        collection.stream(web.url("/0"), max_pages=0)
    with pytest.raises(TypeError, match="max_page"):
        collection.astream(web.url("/0"), max_page=1)
    with pytest.raises(SalticidError, match="HTTP 404"):
        list(collection.stream(web.url("/missing"), delay=0))


def test_astream_leaves_the_event_loop_free(web, collection):
    async def read():
        return [page["title"] async for page in collection.astream(web.url("/0"), **options)]

    async def main():
        task, turns = asyncio.create_task(read()), 0
        while not task.done():
            await asyncio.sleep(0.01)
            turns += 1
        return task.result(), turns

    options = {"max_pages": 10, "delay": 0.1}
    titles, turns = asyncio.run(main())
    assert sorted(titles, key=int) == list(map(str, range(10))) and turns > 20


def test_leaving_an_astream_stops_the_crawl_at_once(web, collection):
    async def main():
        async for _ in collection.astream(web.url("/0"), delay=0.02):
            break
        assert_stopped_cleanly(web, collection)

    asyncio.run(main())


@pytest.mark.parametrize("pause", [0, 60], ids=["waiting for a page", "in the loop's body"])
def test_cancelling_its_task_stops_the_crawl(web, collection, pause):
    async def read(has_page):
        async for _ in collection.astream(web.url("/0"), delay=0.5):
            has_page.set()
            await asyncio.sleep(pause)

    async def main():
        has_page = asyncio.Event()
        task = asyncio.create_task(read(has_page))
        await has_page.wait()
        await asyncio.sleep(0.05)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert_stopped_cleanly(web, collection)

    asyncio.run(main())
