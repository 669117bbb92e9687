from salticid.core.page import Link
from salticid.crawlers.forum.entry_finder import EntryFinder, FetchResult
from salticid.crawlers.forum.extraction.model import Crumb, Post, Row
from salticid.crawlers.forum.model import ForumPageData
from salticid.page.pagination.links import Pager, PagerLink

HOME, BOARD = "http://example.test/", "http://example.test/board/3/"


def data_of(url):
    if "/topic/" in url:
        crumbs = [Crumb("Home", HOME), Crumb("Tools", BOARD)]
        return ForumPageData(
            url, "", [], kind="thread", crumbs=crumbs, posts=[Post("ann", None, None, "Hi")]
        )
    rows = [Row(f"{HOME}topic/{n}/", f"Thread {n}", "thread", numbers=[n]) for n in range(2, 9)]
    pager = Pager([PagerLink(f"{url}?page=2", "next", 2)])
    return ForumPageData(
        url, "", [], kind="index" if url == BOARD else "other", rows=rows, pager=pager
    )


def search(start, pages):
    """The entry that is found, and the URLs that were asked for."""
    steps = EntryFinder([]).search(start)
    asked = [next(steps)]
    try:
        while True:
            asked.append(steps.send(FetchResult(pages(asked[-1]), 1)))
    except StopIteration as end:
        return end.value, asked


def test_a_home_page_of_threads_is_the_entry_though_only_its_board_was_judged_a_list():
    found, _ = search(f"{HOME}topic/5/?page=2", data_of)
    assert found.page.url == HOME


def test_rows_that_lead_to_another_site_are_not_followed():
    def pages(url):
        rows = [Row(f"http://elsewhere.test/{n}", "Help", "thread", numbers=[n]) for n in range(6)]
        return ForumPageData(url, "", [], kind="index", rows=rows)

    assert search(HOME, pages) == (None, [HOME])


def test_a_forum_is_found_several_links_below_the_home_page():
    steps = {HOME: f"{HOME}clubs", f"{HOME}clubs": f"{HOME}anglers", f"{HOME}anglers": BOARD}

    def pages(url):
        if url in steps:
            return ForumPageData(url, "", [Link(url=steps[url], text="More")])
        return data_of(url) if url == BOARD or "/topic/" in url else None

    found, _ = search(HOME, pages)
    assert found.page.url == BOARD
