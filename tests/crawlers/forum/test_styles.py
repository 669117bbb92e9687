import pytest
from crawlers.forum.checks import collect, collected, expected, posts_of, serve
from crawlers.forum.content import Content, Untidy
from crawlers.forum.engines.discourse import Discourse
from crawlers.forum.engines.invision import Invision
from crawlers.forum.engines.vbulletin import VBulletin3, VBulletin4, VBulletin5
from crawlers.forum.engines.xenforo import XenForo
from crawlers.forum.oddities import (
    Bare,
    Cursors,
    Files,
    Icons,
    Menus,
    Neighbours,
    Nodes,
    Paths,
    Portal,
    Tags,
)
from crawlers.forum.server import Engine
from loopback import Reply, html

ENGINES = [Discourse, XenForo, VBulletin3, VBulletin4, VBulletin5, Invision]
STYLES = [
    Engine,
    Bare,
    Tags,
    Nodes,
    Paths,
    Files,
    Cursors,
    Portal,
    Icons,
    Menus,
    Neighbours,
    *ENGINES,
]

every_style = pytest.mark.parametrize("style", STYLES, ids=lambda style: style.__name__)


@every_style
def test_a_forum_is_read_whole_from_its_entry_and_then_refreshed(web, collection, style):
    engine = serve(web, style, Untidy())
    content = engine.content
    progress = collect(collection, web, engine.entry)
    assert collected(collection, engine) == expected(engine)
    assert progress.stop_reason == "finished"
    assert len(engine.wasted) <= 4, engine.wasted
    assert len(web.paths) <= len(engine.routes()) + 3
    first_cost = len(web.paths)
    ids = {post["id"]: post["text"] for post in posts_of(collection)}

    for at in (1, 4, 4, 4, 4):
        content.reply(content.threads[at])
    content.start_thread(content.boards[4], posts=2)
    collect(collection, web, engine.entry, refresh=True)
    assert collected(collection, engine) == expected(engine)
    assert ids.items() <= {post["id"]: post["text"] for post in posts_of(collection)}.items()
    if style is not Bare:  # whose list does not say what has changed
        assert len(web.paths) <= 0.3 * first_cost, web.paths


@every_style
def test_the_entry_is_found_from_the_middle_of_a_thread(web, collection, style):
    engine = serve(web, style)
    thread = engine.content.threads[4]
    collect(collection, web, engine.thread_url(thread, min(3, engine.last_page(thread))))
    assert collected(collection, engine) == expected(engine)
    assert len(web.paths) <= len(engine.routes()) + 5, engine.wasted


def test_a_lone_inner_board_is_found_by_the_pattern_of_the_entry_s_boards(web, collection):
    engine = serve(web, VBulletin4, Untidy(threads=6, seed=5))
    collect(collection, web, engine.entry)
    assert collected(collection, engine) == expected(engine)


def test_a_forum_on_a_host_of_its_own_is_found_past_one_that_is_down(web, collection):
    engine = serve(web, content=Content(threads=6))
    links = [("http://talk.mill.test/", "Forum"), ("http://members.mill.test/", "Discussions")]
    web.routes["http://www.mill.test/"] = html("Millpond", links=links)
    web.routes["http://talk.mill.test/robots.txt"] = Reply("", 500)
    collection.forum("http://www.mill.test/", proxy=web.origin, delay=0)
    assert collected(collection, engine) == expected(engine)


def test_several_workers_collect_the_same(web, collection):
    engine = serve(web)
    collect(collection, web, "/", workers=2)
    assert collected(collection, engine) == expected(engine)


@pytest.mark.parametrize(
    "start",
    [
        "/",
        "/community/forums/hand-tools.5/",
        "/community/forums/workshop.1/page-2",
        "/community/members/dunlin77.4/",
        "/community/posts/110/",
        "/login",
    ],
)
def test_a_forum_in_a_folder_is_found_from_any_page(web, collection, start):
    engine = serve(web, XenForo)
    collect(collection, web, start)
    assert collected(collection, engine) == expected(engine)
    assert len(web.paths) == len(set(web.paths))
