"""A busy crawl leaves its words to the first search, and an idle one indexes as it goes."""

import threading

import pytest

from salticid.api import background_index


@pytest.fixture
def chain(web):
    """Twelve pages, each of which leads to the next."""
    for number in range(12):
        link = f'<a href="/{number + 1}">Next</a>' * (number < 11)
        web.routes[f"/{number}"] = f"<title>Ledge {number}</title><p>Kittiwake{number}</p>{link}"
    return web.url("/0")


def test_a_search_finds_what_the_crawl_left_unindexed(chain, collection, monkeypatch):
    monkeypatch.setattr(background_index, "_LEFT_TO_A_SEARCH", range(5, 100))
    monkeypatch.setattr(background_index, "_INTERVAL_SECONDS", 600)
    collection.crawl(chain, delay=0)
    assert collection.status()["index_pending"] == 12
    assert collection.search("kittiwake7")[0].title == "Ledge 7"
    assert collection.status()["index_pending"] == 0


def test_a_large_backlog_is_indexed_before_the_crawl_ends(chain, collection, monkeypatch):
    monkeypatch.setattr(background_index, "_LEFT_TO_A_SEARCH", range(2, 5))
    monkeypatch.setattr(background_index, "_INTERVAL_SECONDS", 600)
    shown = []
    collection.crawl(chain, delay=0, on_progress=lambda progress: shown.append(progress.waiting))
    assert "Indexing words: 0 of 12" in shown
    assert collection.status()["index_pending"] == 0


def test_a_polite_crawl_indexes_while_it_waits(chain, collection, monkeypatch):
    monkeypatch.setattr(background_index, "_LEFT_TO_A_SEARCH", range(100))
    monkeypatch.setattr(background_index, "_INTERVAL_SECONDS", 0.1)
    collection.crawl(chain, delay=0.2)
    assert collection.status()["index_pending"] < 12


def test_a_search_beside_a_crawl_catches_up_by_itself(web, chain, collection, monkeypatch):
    monkeypatch.setattr(background_index, "_INTERVAL_SECONDS", 600)
    has_pages, is_searched, last = threading.Event(), threading.Event(), web.routes.pop("/11")
    web.routes["/11"] = lambda request: is_searched.wait(30) and last

    def watch(progress):
        if progress.pages and collection.status()["pages"] > 3:
            has_pages.set()

    crawl = threading.Thread(target=lambda: collection.crawl(chain, delay=0, on_progress=watch))
    crawl.start()
    try:
        assert has_pages.wait(30)
        assert collection.search("kittiwake2")[0].title == "Ledge 2"
        assert collection.status()["running"]
    finally:
        is_searched.set()
        crawl.join()
