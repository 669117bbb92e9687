import pytest
from forum.checks import collect, collected, expected, posts_of, serve
from forum.content import Content
from forum.oddities import Cursors, Files, Nodes, Paths, Portal, Tags
from forum.server import Engine
from forum.styles import Bare, Folders, Scripts, Slugs, Stream
from loopback import Reply, html

STYLES = [Engine, Slugs, Scripts, Folders, Stream, Bare, Tags, Nodes, Paths, Files, Cursors, Portal]

every_style = pytest.mark.parametrize("style", STYLES, ids=lambda style: style.__name__)


@every_style
def test_a_forum_is_read_whole_from_its_entry_and_then_refreshed(web, collection, style):
    engine = serve(web, style)
    content = engine.content
    progress = collect(collection, web, engine.entry)
    assert collected(collection, engine) == expected(engine)
    assert progress.stop_reason == "finished"
    assert len(engine.wasted) <= 3, engine.wasted
    assert len(web.paths) <= len(engine.routes()) + 3
    first_cost = len(web.paths)
    ids = {post["text"]: post["id"] for post in posts_of(collection)}

    for at in (1, 4, 4, 4, 4):
        content.reply(content.threads[at])
    content.start_thread(content.boards[4], posts=2)
    collect(collection, web, engine.entry, refresh=True)
    assert collected(collection, engine) == expected(engine)
    assert ids.items() <= {post["text"]: post["id"] for post in posts_of(collection)}.items()
    if style is not Bare:  # whose list does not say what has changed
        assert len(web.paths) <= 0.3 * first_cost, web.paths


@every_style
def test_the_entry_is_found_from_the_middle_of_a_thread(web, collection, style):
    engine = serve(web, style)
    collect(collection, web, engine.thread_url(engine.content.threads[4], 3))
    assert collected(collection, engine) == expected(engine)
    assert len(web.paths) <= len(engine.routes()) + 5, engine.wasted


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
    engine = serve(web, Slugs)
    collect(collection, web, start)
    assert collected(collection, engine) == expected(engine)
    assert len(web.paths) == len(set(web.paths))
