"""Later runs: resuming, refreshing, and several forums in one collection."""

import subprocess
import sys
import time

import pytest
from crawlers.forum.checks import collect, collected, expected, posts_of, serve
from crawlers.forum.content import Content
from crawlers.forum.engines.invision import Invision
from crawlers.forum.engines.xenforo import XenForo
from crawlers.forum.oddities import Paths, Tags
from crawlers.forum.server import Engine
from loopback import Reply, Web


def by_text(collection):
    return {post["text"]: post for post in posts_of(collection)}


def test_a_finished_forum_is_not_fetched_again(web, collection):
    serve(web, content=Content(threads=6))
    collect(collection, web, "/")
    progress = collect(collection, web, "/")
    assert web.paths == []
    assert "--refresh" in progress.notes[-1]


def test_a_refresh_reads_only_what_changed(web, collection):
    engine = serve(web)
    collect(collection, web, "/")
    thread = engine.content.threads[9]
    engine.content.reply(thread)
    progress = collect(collection, web, "/", refresh=True)
    workshop = thread.board.parent
    wanted = ["/", engine.board_url(workshop), engine.board_url(thread.board)]
    assert web.paths == [*wanted, engine.thread_url(thread, 3)]
    assert progress.found["new post"] == 1


@pytest.mark.parametrize("style", [Engine, Tags], ids=["with ids", "without"])
def test_a_full_refresh_finds_edits_and_deletions(web, collection, style):
    engine = serve(web, style)
    content = engine.content
    for post in content.posts:
        post.quoted = None
    collect(collection, web, "/")
    before = by_text(collection)
    long = content.threads[4]
    edited, old_text = long.posts[5], long.posts[5].text
    edited.text = "On second thoughts, the kettle was never mine to sell, so I have given it back."
    deleted = [long.posts.pop(1), long.posts.pop(1), *content.threads.pop(7).posts]
    added = content.reply(long)

    progress = collect(collection, web, "/", refresh=True, full=True)
    after = by_text(collection)
    assert len(posts_of(collection)) == len(before) + 1
    assert {text for text, post in after.items() if post["gone_at"]} == {p.text for p in deleted}
    before[edited.text] = before.pop(old_text)
    for text, post in before.items():
        assert (after[text]["id"], after[text]["position"]) == (post["id"], post["position"])
    assert after[added.text]["position"] == 18
    assert f"1 post edited, {len(deleted)} gone." in progress.notes


def test_a_forum_that_is_closed_for_repairs_has_lost_nothing(web, collection):
    serve(web, content=Content(threads=6))
    collect(collection, web, "/")
    web.fallback = Reply("<title>Closed</title><p>Back soon.")
    collect(collection, web, "/", refresh=True, full=True)
    assert not any(post["gone_at"] for post in posts_of(collection))


@pytest.mark.parametrize("style", [XenForo, Paths])
def test_a_thread_that_is_renamed_and_moved_keeps_its_posts(web, collection, style):
    engine = serve(web, style)
    collect(collection, web, engine.entry)
    ids = {text: post["id"] for text, post in by_text(collection).items()}
    thread = engine.content.threads[4]
    thread.title, thread.board = "Solved at last by a kind stranger", engine.content.boards[1]
    engine.content.reply(thread)
    collect(collection, web, engine.entry, refresh=True)
    assert collected(collection, engine) == expected(engine)
    assert ids.items() <= {text: post["id"] for text, post in by_text(collection).items()}.items()


def test_patterns_are_relearned_when_the_site_changes_its_urls(web, collection):
    content = serve(web).content
    collect(collection, web, "/")
    ids = sorted(post["id"] for post in posts_of(collection))
    engine = serve(web, Invision, content)
    progress = collect(collection, web, "/", refresh=True)
    assert collected(collection, engine) == expected(engine)
    assert sorted(post["id"] for post in posts_of(collection)) == ids
    assert all("/topic/" in post["thread_url"] for post in posts_of(collection))
    assert "5 boards, 30 threads" in progress.notes[0]


def test_runs_of_two_requests_add_up_to_one_whole_run(web, collection):
    engine = serve(web, XenForo, Content(threads=10))
    start, paths = engine.thread_url(engine.content.threads[4], 2), []
    for _ in range(30):
        progress = collect(collection, web, start, max_pages=2)
        paths += web.paths
        if progress.stop_reason == "finished":
            break
    assert collected(collection, engine) == expected(engine)
    assert sorted(paths) == sorted([*engine.routes(), *set(engine.wasted)])


@pytest.mark.parametrize("fatal_request", [3, 12], ids=["mid-learning", "mid-thread"])
def test_a_kill_loses_and_doubles_no_post(web, collection, fatal_request):
    engine = serve(web, content=Content(threads=10))
    command = [sys.executable, "-m", "salticid", "forum", web.url(), "--delay", "0"]

    def killing(request):
        number = web.page_requests.index(request) + 1 if request in web.page_requests else 0
        if number >= fatal_request - 1:
            time.sleep(1.3)  # so that some of the work is committed, and some is not
        if number > fatal_request:
            process.kill()
        return engine(request)

    web.fallback = killing
    with subprocess.Popen([*command, "-c", collection.path], stderr=subprocess.DEVNULL) as process:
        assert process.wait(100) != 0
    web.fallback = engine
    collect(collection, web, "/")
    assert collected(collection, engine) == expected(engine)
    assert "/" not in web.paths


def test_two_forums_share_a_collection_and_each_run_keeps_to_its_own(web, collection):
    first = serve(web, content=Content(threads=10))
    collect(collection, web, "/", max_pages=6)
    with Web() as other_web:
        second = serve(other_web, Invision, Content(threads=6, seed=2))
        web.requests.clear()
        collect(collection, other_web, "/")
    assert web.paths == []
    collect(collection, web, "/")
    assert collected(collection, first) == sorted(expected(first) + expected(second))


def test_another_page_of_a_stored_forum_adds_no_second_forum(web, collection):
    engine = serve(web, content=Content(threads=10))
    collect(collection, web, "/")
    collect(collection, web, engine.thread_url(engine.content.threads[2]))
    assert collected(collection, engine) == expected(engine)
    assert len(web.paths) == 2
