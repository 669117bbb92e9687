"""Sites that are no forum, logins, and pages that fail."""

import json

import pytest
from crawlers.forum.checks import collect, collected, expected, posts_of, serve
from crawlers.forum.content import Content
from crawlers.forum.server import COOKIE
from loopback import Reply, html, prose

import salticid
from salticid.cli.forum import forum_facts
from salticid.crawlers.forum.kind import forum_status
from salticid.demo import almanac
from salticid.store.folder import reading


@pytest.fixture
def cookies(tmp_path):
    path = tmp_path / "cookies.txt"
    path.write_text("\t".join(["127.0.0.1", "FALSE", "/", "FALSE", "0", *COOKIE.split("=")]))
    return path


def blog(request):
    """Dated articles with comments, which is as near to a forum as a site comes."""
    menu = '<nav><a href="/">Home</a> <a href="/about">About</a> <a href="/login">Log in</a></nav>'
    if request.path.startswith("/20"):
        comments = "".join(
            f'<li class="comment"><b>reader{n}</b> <time>May {n}, 2024</time><p>{prose(n, 15)}</li>'
            for n in range(3, 6)
        )
        article = "".join(f"<p>{prose(f'{request.path}{n}')}</p>" for n in range(6))
        body = f"<article><h1>A day out</h1><time>May 2, 2024</time>{article}</article>"
        return f"<title>A day out - Notes</title>{menu}{body}<h2>Comments</h2><ol>{comments}</ol>"
    teasers = "".join(
        f'<article><h2><a href="/2024/05/day-out-{n}">{prose(n, 4)}</a></h2>'
        f"<time>May {30 - n}, 2024</time><p>{prose(-n, 30)}</p></article>"
        for n in range(1, 25)
    )
    return f"<title>Notes</title>{menu}{teasers}"


def maze(request):
    links = [(f"{request.path.rstrip('/')}/forum{n}", f"Forum {n}") for n in range(9)]
    return html(request.path, links=links)


def encyclopedia(request):
    return almanac.page(request.path) or Reply("", 404)


@pytest.mark.parametrize(
    ("site", "start"),
    [(blog, "/"), (blog, "/2024/05/day-out-3"), (maze, "/"), (encyclopedia, "/")],
)
def test_a_site_that_is_no_forum_is_told_so_within_30_requests(web, collection, site, start):
    web.fallback = site
    with pytest.raises(salticid.SalticidError, match=r"found no forum.*salticid crawl"):
        collect(collection, web, start)
    assert len(web.paths) <= 30
    assert posts_of(collection) == []


def test_the_command_exits_with_1_where_there_is_no_forum(web, cli):
    web.routes["/"] = html("A bakery")
    done = cli("forum", web.url(), "--delay", 0)
    assert done.returncode == 1
    assert "salticid crawl" in done.stderr


def test_a_start_that_cannot_be_fetched_is_named(web, collection):
    with pytest.raises(salticid.SalticidError, match=r"cannot fetch .*/gone: HTTP 404"):
        collect(collection, web, "/gone")


def test_a_forum_behind_a_login_names_cookies_and_opens_with_them(web, collection, cookies):
    engine = serve(web, content=Content(threads=8))
    engine.is_private = True
    with pytest.raises(salticid.SalticidError, match=r"behind a login.*cookies=FILE"):
        collect(collection, web, "/")
    assert list(collection.records("pages")) == []
    collect(collection, web, "/", cookies=cookies)
    assert collected(collection, engine) == expected(engine)


def test_open_lists_of_closed_threads_are_a_login_wall_too(web, collection):
    engine = serve(web)
    for thread in engine.content.threads:
        web.routes[engine.thread_url(thread)] = Reply("Members only", 403)
    with pytest.raises(salticid.SalticidError, match="cookies=FILE"):
        collect(collection, web, "/")
    assert len(web.paths) <= 30


def test_a_private_board_is_named_and_is_read_once_there_is_a_login(web, collection, cookies):
    engine = serve(web)
    engine.content.boards[2].is_private = True
    progress = collect(collection, web, "/")
    assert progress.stop_reason == "finished"
    notes = " ".join(progress.notes)
    assert 'Behind a login: board "For Sale"' in notes
    assert "counts 30 threads" in notes
    assert "not found: 5 threads" in notes
    progress = collect(collection, web, "/", cookies=cookies)
    assert collected(collection, engine) == expected(engine)
    assert progress.complete is True
    assert len(web.paths) == 6


def test_many_private_threads_are_not_taken_for_a_lapsed_login(web, collection):
    engine = serve(web)
    for thread in engine.listed(engine.content.boards[1]):
        web.routes[engine.thread_url(thread)] = engine.login_page()
    progress = collect(collection, web, "/")
    assert progress.stop_reason == "finished"
    assert len({post["thread_id"] for post in posts_of(collection)}) == 25


def test_a_lapsed_login_stops_the_run_and_loses_nothing(web, collection, cookies):
    engine = serve(web)
    engine.is_private = True

    def lapsing(request):
        engine.accepts_cookie = len(web.paths) < 15
        return engine(request)

    web.fallback = lapsing
    progress = collect(collection, web, "/", cookies=cookies)
    assert progress.stop_reason == "blocked"
    assert "login has lapsed" in " ".join(progress.notes)

    web.fallback, engine.accepts_cookie = engine, True
    assert collect(collection, web, "/", cookies=cookies).stop_reason == "finished"
    assert collected(collection, engine) == expected(engine)


def test_a_page_that_fails_is_named_and_leaves_room_for_its_posts(web, collection):
    engine = serve(web)
    thread = engine.content.threads[4]
    web.routes[engine.thread_url(thread, 3)] = Reply("", 400)
    progress = collect(collection, web, "/")
    assert f'page 3 of thread "{thread.title}" (HTTP 400)' in " ".join(progress.notes)
    missing = {post.text for post in thread.posts[10:15]}
    assert collected(collection, engine) == [p for p in expected(engine) if p[3] not in missing]

    web.routes.clear()
    collect(collection, web, "/", retry_failed=True)
    assert collected(collection, engine) == expected(engine)


def test_a_thread_that_no_list_leads_to_is_read_alone(web, collection):
    engine = serve(web)
    thread = engine.content.threads[4]
    web.routes["/robots.txt"] = Reply(
        "User-agent: *\nAllow: /read\nDisallow: /", 200, {}, "text/plain"
    )
    progress = collect(collection, web, engine.thread_url(thread, 2))
    assert [post["text"] for post in posts_of(collection)] == [post.text for post in thread.posts]
    assert "only this thread" in " ".join(progress.notes)


def test_the_command_sums_up_and_status_shows_the_patterns(web, cli, collection):
    serve(web)
    done = cli("forum", web.url(), "--delay", 0)
    assert done.returncode == 0
    assert "5 boards, 30 threads" in done.stderr
    with reading(collection.path) as store:
        (forum,) = json.loads(json.dumps(forum_status(store)))
    assert forum["patterns"] == {
        "index": r"/board\?id=\d+",
        "thread": r"/read\?id=\d+",
        "index flipping": r"/board\?id=\d+&page=\d+",
        "thread flipping": r"/read\?id=\d+&page=\d+",
    }
    assert ("  Thread", r"/read\?id=\d+") in forum_facts([forum])
