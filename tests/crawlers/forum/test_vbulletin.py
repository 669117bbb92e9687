"""What vBulletin serves, in simulations."""

import re

import pytest
from crawlers.forum.checks import collect, collect_whole, posts_of, serve
from crawlers.forum.content import Content
from crawlers.forum.engines.vbulletin import VBulletin3, VBulletin4, VBulletin5
from crawlers.forum.server import without_session
from loopback import Reply


@pytest.mark.parametrize("style", [VBulletin3, VBulletin4, VBulletin5])
def test_t_12_and_12_title_with_an_s_hash_and_paths_are_each_paged_through(web, collection, style):
    engine = serve(web, style, Content(threads=14))
    collect_whole(collection, web, engine)
    pages = [path for path in map(without_session, web.paths) if path not in engine.wasted]
    assert sorted(pages) == sorted(engine.routes())
    threads = {web.url(engine.thread_url(thread)) for thread in engine.content.threads}
    assert {post["thread_url"] for post in posts_of(collection)} == threads


@pytest.mark.parametrize("start", ["/index.php", "/archive/index.php", "/showpost.php?p=110"])
def test_archive_showpost_goto_and_markread_are_skipped(web, collection, start):
    engine = serve(web, VBulletin3, Content(threads=10))
    collect_whole(collection, web, engine, start)
    assert not re.findall("archive|showpost|goto=|markread|RSS", " ".join(web.paths[1:]))


@pytest.mark.parametrize(("style", "recent"), [(VBulletin4, 3), (VBulletin3, 0)])
def test_a_board_that_daysprune_limits_is_widened(web, collection, style, recent):
    engine = serve(web, style, Content(threads=14))
    engine.recent = recent
    progress = collect_whole(collection, web, engine)
    assert not progress.missing


@pytest.mark.parametrize("answer", ["refuses", "ignores"])
def test_a_daysprune_that_cannot_be_widened_is_reported(web, collection, answer):
    engine = serve(web, VBulletin3, Content(threads=14))
    engine.recent = 3

    def narrow(request):
        if answer == "refuses" and "daysprune" in request.path:
            return Reply("", 400)
        request.path = request.path.replace("&daysprune=-1", "")
        return engine(request)

    web.fallback = narrow
    older, counted, *_ = collect(collection, web, engine.entry).missing
    assert "list only their recent threads" in older["why"]
    assert counted["what"] == "4 threads"
