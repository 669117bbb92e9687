"""What Invision Community serves, in a simulation."""

import pytest
from crawlers.forum.checks import collect_whole, serve
from crawlers.forum.content import Content
from crawlers.forum.engines.invision import Invision


def test_page_2_is_a_folder_and_the_old_query_redirects_there(web, collection):
    engine = serve(web, Invision, Content(threads=10))
    start = f"{engine.thread_url(engine.content.threads[4])}?page=2"
    collect_whole(collection, web, engine, start)
    assert sorted(web.paths) == sorted([start, *engine.routes()])


def test_a_pager_that_is_only_a_link_rel_next_in_the_head_is_followed(web, collection):
    engine = serve(web, Invision, Content(threads=14))
    engine.has_pager = False
    collect_whole(collection, web, engine)


@pytest.mark.parametrize("robots", [Invision.robots, None], ids=["barred", "allowed"])
def test_sort_filters_do_links_and_profiles_are_skipped(web, collection, robots):
    engine = serve(web, Invision, Content(threads=14))
    engine.robots = robots
    collect_whole(collection, web, engine)
    assert sorted(web.paths) == sorted(engine.routes())
