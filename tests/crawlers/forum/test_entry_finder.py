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


def test_a_home_page_of_threads_is_the_entry_though_only_its_board_was_judged_a_list():
    steps = EntryFinder([]).search(f"{HOME}topic/5/?page=2")
    url = next(steps)
    try:
        while True:
            url = steps.send(FetchResult(data_of(url), 1))
    except StopIteration as end:
        found = end.value
    assert found.page.url == HOME
