"""A forum is collected whole or says what is missing, and a part of it can be chosen."""

from datetime import datetime, timedelta

import pytest
from crawlers.forum.checks import collect, collect_whole, collected, expected, posts_of, serve
from crawlers.forum.content import Content
from crawlers.forum.server import Engine
from loopback import Reply
from web.harness import serving, watch

from salticid import SalticidError, analyze


def between(engine, since, until):
    return [row for row in expected(engine) if since <= row[4][:10] <= until]


def after(web, engine, path, change):
    """Changes the forum once `path` has been served."""
    pending = [change]

    def page(request):
        reply = engine(request)
        if request.path == path and pending:
            pending.pop()()
        return reply

    web.fallback = page


def test_the_forums_counts_confirm_that_nothing_is_missing(web, collection):
    engine = serve(web)
    assert collect(collection, web, "/", max_pages=12).complete is False
    assert collect_whole(collection, web, engine).complete is True
    assert collection.status()["missing"] == []


def test_a_thread_whose_pager_is_hidden_is_named(web, collection):
    engine = serve(web)
    long, pager = engine.content.threads[4], engine.pager
    engine.pager = lambda url, *rest: "" if url(1) == engine.thread_url(long) else pager(url, *rest)
    long.posts[-1].time = long.posts[0].time
    progress = collect(collection, web, "/")
    assert progress.complete is False
    [gap] = progress.missing
    assert (gap["what"], gap["urls"]) == ("12 posts", [web.url(engine.thread_url(long))])
    thread = next(each for each in posts_of(collection) if each["thread_title"] == long.title)
    with serving(collection) as server:
        client = server.client()
        assert "12 posts: the forum counts" in client.get("/forums/1").text
        shown = client.get(f"/threads/{thread['thread_id']}").text
        assert "counts 17 posts here, and 5 are stored" in shown


@pytest.mark.parametrize("status", [200, 403])
def test_a_rate_limit_in_disguise_loses_nothing(web, collection, status):
    engine = serve(web)
    threads, boards = engine.content.threads, engine.content.boards
    limited = {
        engine.thread_url(threads[4], 2),
        engine.thread_url(threads[9], 3),
        engine.thread_url(threads[7]),
        engine.board_url(boards[0], 2),
        engine.board_url(boards[4]),
    }

    def page(request):
        if request.path not in limited:
            return engine(request)
        limited.remove(request.path)
        return Reply(engine.frame("Hinweis", "<p>Bitte etwas langsamer.</p>"), status)

    web.fallback = page
    assert collect_whole(collection, web, engine).complete is True
    assert not limited


def test_a_post_that_slides_onto_a_page_already_read_is_found(web, collection):
    engine = serve(web)
    long = engine.content.threads[4]
    after(web, engine, engine.thread_url(long), lambda: long.posts.pop(2))
    collect(collection, web, "/")
    assert {post.text for post in long.posts} <= {post["text"] for post in posts_of(collection)}


def test_a_thread_that_slides_onto_a_page_already_read_is_found(web, collection):
    engine = serve(web)
    workshop, _, _, empty, _ = engine.content.boards
    moved = engine.listed(workshop)[2]
    after(web, engine, engine.board_url(workshop), lambda: setattr(moved, "board", empty))
    collect(collection, web, "/")
    assert len(posts_of(collection)) == len(engine.content.posts)


@pytest.mark.parametrize(
    ("name", "boards"),
    [("workshop", {"Workshop", "Hand Tools"}), ("Workshop / Hand Tools", {"Hand Tools"})],
)
def test_a_board_comes_with_those_in_it_and_no_other(web, collection, name, boards):
    engine = serve(web)
    # A small board has too few threads to show which number in a row counts the replies.
    assert collect(collection, web, "/", boards=name).complete is (len(boards) > 1 or None)
    wanted = [row for row in expected(engine) if row[5] in boards]
    assert collected(collection, engine) == wanted
    others = [each for each in engine.content.threads if each.board.name not in boards]
    assert len({engine.thread_url(each) for each in others} & set(web.paths)) <= 1
    collect(collection, web, "/", refresh=True)
    assert collected(collection, engine) == wanted
    collect_whole(collection, web, engine, reset_scope=True)


def test_days_are_both_included_and_old_threads_are_not_fetched(web, collection):
    engine = serve(web, content=Content(threads=60))
    since, until = (f"{engine.content.posts[at].time:%Y-%m-%d}" for at in (-40, -10))
    collect(collection, web, "/", since=since, until=until)
    assert collected(collection, engine) == between(engine, since, until)
    assert len(web.paths) < 35


def test_old_threads_are_not_fetched_where_each_lasts_only_minutes(web, collection):
    engine = serve(web, content=Content(threads=60))
    for day, thread in enumerate(engine.content.threads):
        for minute, post in enumerate(thread.posts):
            post.time = datetime(2023, 3, 1, 9, minute) + timedelta(days=day)
    collect(collection, web, "/", since="2023-04-20")
    assert collected(collection, engine) == between(engine, "2023-04-20", "2099")
    assert len(web.paths) < 35


def test_posts_keep_their_positions_when_earlier_ones_are_left_out(web, collection):
    engine = serve(web)
    posts = engine.content.threads[4].posts
    since, until = (f"{posts[at].time:%Y-%m-%d}" for at in (7, 12))
    collect(collection, web, "/", since=since, until=until)
    assert collected(collection, engine) == between(engine, since, until)
    collect_whole(collection, web, engine, reset_scope=True)


def test_a_row_that_shows_when_its_thread_began_hides_no_reply(web, collection):
    engine = serve(web)
    engine.last_post = lambda thread: engine.date(thread.posts[0].time)
    late = engine.content.reply(engine.content.threads[2])
    collect(collection, web, "/", since=late.time.date())
    assert late.text in [post["text"] for post in posts_of(collection)]


def test_the_boards_are_listed_and_nothing_is_stored(web, cli, collection):
    serve(web)
    listed = cli("forum", web.url(), "--list-boards", "--delay", 0).stdout.splitlines()
    assert listed == [
        "For Sale",
        "General Chat",
        "Old Notices",
        "Workshop",
        "Workshop / Hand Tools",
    ]
    assert len(web.paths) <= 10
    assert not (collection.path / "collection.db").exists()


def test_an_unknown_board_is_answered_with_the_nearest_names(web, collection):
    serve(web)
    with pytest.raises(SalticidError, match=r'no board "Hand Tool".* are "Hand Tools"'):
        collect(collection, web, "/", boards="Hand Tool")
    assert len(web.paths) <= 10


@pytest.mark.parametrize(
    ("days", "cause"),
    [
        ({"since": "03/04/2021"}, "clearly"),
        ({"since": "2021-05-01", "until": "2021-04-01"}, "after"),
    ],
)
def test_days_that_are_unclear_are_refused(web, collection, days, cause):
    with pytest.raises(SalticidError, match=cause):
        collect(collection, web, "/", **days)
    assert web.paths == []


def test_a_board_and_days_are_chosen_in_the_browser(web, collection):
    engine = serve(web)
    form = {"kind": "forum", "urls": web.url(), "boards": "For Sale", "since": "2023-04-01"}
    with serving(collection) as server:
        client = server.client()
        client.post("/crawl", data=form)
        watch(client)
        assert "since 2023-04-01 are collected" in client.get("/forums/1").text
    wanted = [row for row in between(engine, "2023-04-01", "2099") if row[5] == "For Sale"]
    assert wanted
    assert collected(collection, engine) == wanted


@pytest.mark.parametrize(
    ("shown", "meant"),
    [
        ("9 กุมภาพันธ์ 2565 21:05", "2022-02-09T21:05"),
        ("9 ก.พ. 65 21:05", "2022-02-09T21:05"),
        ("2019년 11월 3일 오전 12시 5분", "2019-11-03T00:05"),
        ("2019年11月3日 午後4時30分", "2019-11-03T16:30"),
    ],
)
def test_dates_in_other_calendars_and_words(web, shown, meant):
    engine = serve(web)
    engine.date = lambda time: shown
    page = analyze(engine.thread_page(engine.content.threads[4], 1), "https://example.org/read")
    assert {post.date[:16] for post in page.posts} == {meant}


def test_a_filter_that_hides_the_forum_is_named(web, collection):
    serve(web)
    with pytest.raises(SalticidError, match="or exclude barred"):
        collect(collection, web, "/", include="*f=1*")


def test_an_empty_board_in_a_numbered_row_is_no_gap(web, collection):
    engine = serve(web)
    row = engine.board_row
    engine.board_row = lambda board: row(board).replace("<tr>", f"<tr><td>{board.id}</td>")
    assert collect_whole(collection, web, engine).complete is True


def without_totals(engine):
    """Neither the entry nor a board's row counts threads."""
    engine.entry_page = lambda: engine.frame("Forums", engine.board_table(engine.boards_in(None)))
    engine.board_row = lambda board: (
        f"<tr><td>{engine.link(engine.board_url(board), board.name)}"
        f"<p>Everything that belongs under {board.name.lower()}.</p></td>"
        f"<td>{engine.board_facts(board)[2]}</td></tr>"
    )


def test_lists_that_plainly_end_confirm_a_forum_with_no_totals(web, collection):
    engine = serve(web)
    without_totals(engine)
    assert collect_whole(collection, web, engine).complete is True


def test_a_row_without_a_link_is_a_gap_where_nothing_counts_threads(web, collection):
    engine = serve(web)
    without_totals(engine)
    hidden, link = engine.content.threads[2], engine.link
    engine.link = lambda url, text, *rest: text if text == hidden.title else link(url, text, *rest)
    [gap] = collect(collection, web, "/").missing
    assert (gap["what"], gap["why"]) == ("1 thread", "listed without a link")


def test_a_broken_pager_gives_way_to_the_link_in_the_head(web, collection):
    engine = serve(web)
    board_page = engine.board_page

    def page(board, number):
        if number * engine.threads_a_page >= len(engine.listed(board)):
            return board_page(board, number)
        head = f'<link rel="next" href="{engine.board_url(board, number + 1)}">'
        link = engine.link(f"/board?id={board.id}&p={number + 1}", "Next", ' rel="next"')
        pager = f'<ul class="pager"><li>{link}</ul>'
        return board_page(board, number).replace("<header>", f"{head}<header>") + pager

    def ignoring_the_pager(request):
        request.path = request.path.partition("&p=")[0]
        return engine(request)

    pager = engine.pager
    engine.pager = lambda url, *rest: "" if "board" in url(1) else pager(url, *rest)
    engine.board_page, web.fallback = page, ignoring_the_pager
    collect_whole(collection, web, engine)


@pytest.mark.parametrize("label", ["↓ Older...", "Ältere Themen", "Następna strona"])
def test_a_list_goes_on_by_a_lone_link(web, collection, label):
    engine = serve(web)
    engine.board_url = lambda board, page=1: f"/board?id={board.id}" + f"&x={page * 6}" * (page > 1)
    engine.pager = lambda url, number, last: engine.link(url(number + 1), label) * (number < last)
    collect_whole(collection, web, engine)


def test_the_last_page_keeps_its_positions_when_those_before_it_fail(web, collection):
    engine = serve(web)
    long = engine.content.threads[4]
    while len(long.posts) < 23:
        engine.content.reply(long)
    first = engine.content.reply(engine.content.threads[9])
    web.routes[engine.thread_url(long, 3)] = Reply("Broken", 400)
    assert collect(collection, web, "/").complete is False
    positions = {post["text"]: post["position"] for post in posts_of(collection)}
    assert positions[first.text] == 12
    assert positions[long.posts[-1].text] == 23


@pytest.mark.parametrize(
    ("around", "button", "is_complete"),
    [
        ("", "", False),
        ("", " hidden", True),
        (" overflow-hidden", "", False),
        (" d-none d-md-block", "", False),
    ],
)
def test_comments_behind_a_button_are_a_gap(web, collection, around, button, is_complete):
    engine = serve(web)
    thread, post = engine.content.threads[4], engine.post
    remarks = "".join(
        f'<div class="comment"><p>{text}</p>{engine.user("dunlin77")} '
        f"{engine.date(thread.posts[0].time)}</div>"
        for text in ("Which model is that, exactly?", "And how old would you say it is?")
    )
    link = f'<a class="load-comments{button}">Mehr</a>'
    more = f'<div class="comments{around}">{remarks}{link}</div></div>'
    engine.post = lambda own, each: (
        post(own, each).removesuffix("</div>") + more
        if each is thread.posts[0]
        else post(own, each)
    )
    progress = collect(collection, web, "/")
    assert progress.complete is is_complete
    assert [gap["what"] for gap in progress.missing] == ["Comments"] * (not is_complete)


def test_threads_that_the_server_fails_on_are_named_as_the_cause(web, collection):
    engine = serve(web, content=Content(threads=1))
    web.routes[engine.thread_url(engine.content.threads[0])] = Reply("Oops", 501)
    web.routes[engine.post_url(None, engine.content.threads[0].latest)] = Reply("Oops", 501)
    with pytest.raises(SalticidError, match="answered HTTP 501"):
        collect(collection, web, "/")


def read_thread(engine):
    return analyze(engine.thread_page(engine.content.threads[4], 1), "https://example.org/read")


def test_a_members_bare_name_is_a_quotes_caption(web):
    engine = serve(web)
    first, second, *_ = engine.content.threads[4].posts
    second.quoted = first
    engine.quote = lambda post: f"<blockquote><em>{post.author}</em><br>{post.text}</blockquote>"
    [quote] = read_thread(engine).posts[1].quotes
    assert (quote.author, quote.text) == (first.author, first.text)


def test_adverts_in_and_among_posts_are_left_out(web):
    engine = serve(web)
    posts, post = engine.content.threads[4].posts, engine.post
    inset = '<div class="content"><div data-nosnippet><p>Sponsored by Acme</p></div>'

    def with_adverts(thread, each):
        html = post(thread, each).replace("</time>", f"</time> <b>#{posts.index(each) + 1}</b>")
        if each is not posts[0]:
            return html
        advert = post(thread, each).replace(engine.user(each.author), "<b>Sponsor</b>")
        advert = advert.replace(each.text, "Take a look at our shop, which has all that you need.")
        return html.replace('<div class="content">', inset) + advert

    engine.post = with_adverts
    assert [each.text for each in read_thread(engine).posts] == [each.text for each in posts[:5]]


def test_a_date_that_links_to_the_edits_is_no_permalink(web):
    engine = serve(web)
    date = engine.date
    engine.date = lambda time: engine.link(f"/posts/{time:%j%H%M}/revisions/", date(time))
    assert {post.permalink for post in read_thread(engine).posts} == {None}


def test_posts_keep_their_positions_past_a_page_that_has_no_link(web, collection):
    engine = serve(web)
    long, link = engine.content.threads[9], engine.link
    lost = engine.thread_url(long, 2)
    engine.link = lambda url, text, *rest: str(text) if url == lost else link(url, text, *rest)
    assert collect(collection, web, "/").complete is False
    positions = {post["text"]: post["position"] for post in posts_of(collection)}
    assert positions[long.posts[-1].text] == 11


CLUB = "The club of the Millpond makers and menders"


class InAClub(Engine):
    """The forum lies under a club's page, which heads each list with its counts."""

    entry = "/club/talk"

    def board_url(self, board, page=1):
        return f"/club{super().board_url(board, page)}"

    def thread_table(self, threads):
        link, replies = self.link("/club", CLUB), "<td>12 replies</td><td>40 views</td>"
        club = f"<tr><td>{link}</td>{replies}<td>{self.last_post(threads[0])}</td></tr>"
        return super().thread_table(threads).replace("</tr>", f"</tr>{club}", 1)


def test_the_page_above_a_list_is_not_taken_for_one_of_its_threads(web, collection):
    engine = serve(web, InAClub)
    welcome = engine.post(engine.content.threads[0], Content(seed=9).posts[-1])
    web.routes["/club"] = engine.frame(CLUB, welcome)
    collect_whole(collection, web, engine)
