"""What XenForo serves, in a simulation."""

import pytest
from crawlers.forum.checks import collect_whole, posts_of, serve
from crawlers.forum.content import Content
from crawlers.forum.engines.xenforo import XenForo, XenForoWithoutRewriting
from crawlers.forum.server import a


@pytest.mark.parametrize("style", [XenForo, XenForoWithoutRewriting])
def test_page_2_post_links_that_redirect_and_prefix_id_cost_no_page_twice(web, collection, style):
    engine = serve(web, style, Content(threads=18))
    collect_whole(collection, web, engine)
    assert len(web.paths) == len(set(web.paths))
    assert not [path for path in web.paths if "prefix_id" in path]
    assert len([path for path in web.paths if "post-" in path]) <= 2
    assert not [post for post in posts_of(collection) if "post-" in post["thread_url"]]


def test_threads_that_a_box_of_latest_posts_names_first_are_read_and_refreshed(web, collection):
    engine = serve(web, XenForo, Content(threads=9))
    collect_whole(collection, web, engine)
    for thread in engine.content.threads:
        engine.content.reply(thread)
    for board in engine.content.boards:
        engine.content.start_thread(board, posts=2)
    collect_whole(collection, web, engine, refresh=True)


def test_a_start_at_a_prefix_id_filter_reads_the_whole_board(web, collection):
    engine = serve(web, XenForo, Content(threads=10))
    start = f"{engine.board_url(engine.content.boards[0])}?prefix_id=2"
    collect_whole(collection, web, engine, start)


def test_a_first_post_that_is_repeated_on_every_page_is_exported_once(web, collection):
    engine = serve(web, XenForo, Content(threads=10))
    engine.questions = [thread.id for thread in engine.content.threads[::2]]
    collect_whole(collection, web, engine)


def test_answers_sorted_by_votes_keep_their_dates_and_a_refresh_finds_more(web, collection):
    engine = serve(web, XenForo, Content(threads=24))
    thread = engine.content.threads[4]
    engine.questions = [thread.id]
    thread.posts[1:] = sorted(thread.posts[1:], key=lambda post: post.text)
    collect_whole(collection, web, engine)
    engine.content.reply(thread)
    thread.posts.insert(1, thread.posts.pop())
    collect_whole(collection, web, engine, refresh=True)


def test_a_board_that_hides_older_threads_behind_a_link_is_widened(web, collection):
    engine = serve(web, XenForo, Content(threads=24))
    board = engine.content.boards[0]
    last = engine.board_url(board, 2)
    recent = engine.thread_table(engine.listed(board)[6:8])
    older = a(f"{last}?no_date_limit=1", "Show older items")
    web.routes[last] = engine.frame(board.name, recent + older, [None])
    web.routes[f"{last}?no_date_limit=1"] = engine.board_page(board, 2)
    collect_whole(collection, web, engine)
