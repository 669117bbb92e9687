"""What is stored of posts, and how it comes out."""

import csv
import io

import pyarrow.parquet
import pytest
from crawlers.forum.checks import collect, collected, expected, posts_of, serve
from crawlers.forum.content import Content
from crawlers.forum.engines.vbulletin import VBulletin4
from crawlers.forum.oddities import Tags
from crawlers.forum.server import Engine, a
from loopback import Reply, redirect

from salticid.crawlers.forum.store.reading import ForumReader
from salticid.demo import forum as hide
from salticid.store.folder import reading


@pytest.fixture
def birders(web, collection):
    web.fallback = lambda request: hide.page(request.path) or Reply("", 404)
    collect(collection, web, hide.ENTRY)
    return collection


def test_the_demo_forum_is_read_whole_with_every_field(web, birders):
    written = [post for board in hide.boards() for each in board.threads for post in each.posts]
    posts = {post["text"]: post for post in posts_of(birders)}
    assert sorted(posts) == sorted(post.text for post in written)
    question, answer = posts[written[1].text], posts[written[2].text]
    assert answer | {"html": None, "fetched_at": None, "hash": None, "changed_at": None} == {
        "id": answer["id"],
        "url": web.url("/thread?id=1#p3"),
        "thread_id": question["thread_id"],
        "thread_url": web.url("/thread?id=1"),
        "thread_title": "Kingfisher back on the mill race",
        "board": "Sightings",
        "board_path": ["Sightings"],
        "position": 3,
        "author": "reedmace",
        "author_id": "reedmace",
        "date": "2024-04-15T18:01:00",
        "date_text": "15 Apr 2024, 18:01",
        "text": written[2].text,
        "html": None,
        "markdown": f"> **tideline:**\n>\n> {written[2].quote}\n\n{written[2].text}",
        "hash": None,
        "changed_at": None,
        "parent": None,
        "quotes": [{"author": "tideline", "text": written[2].quote}],
        "links": [],
        "attachments": [],
        "files": [],
        "reply_to": question["id"],
        "accepted": False,
        "relevance": None,
        "fetched_at": None,
        "gone_at": None,
    }


def test_every_format_holds_every_post(birders, tmp_path):
    texts = [post["text"] for post in posts_of(birders)]
    for name in ("posts.csv", "posts.parquet", "posts.txt"):
        assert birders.export("posts", tmp_path / name) == len(texts)
    with (tmp_path / "posts.csv").open(encoding="utf-8-sig") as file:
        assert [row["text"] for row in csv.DictReader(file)] == texts
    assert pyarrow.parquet.read_table(tmp_path / "posts.parquet")["text"].to_pylist() == texts
    assert all(text in (tmp_path / "posts.txt").read_text() for text in texts)


def test_markdown_is_a_file_for_each_thread(birders, tmp_path):
    assert birders.export("posts", tmp_path / "threads", format="markdown") == 11
    (file,) = (tmp_path / "threads").glob("*-kingfisher-back-on-the-mill-race.md")
    lines = file.read_text().splitlines()
    assert lines[0] == "# Kingfisher back on the mill race"
    assert [line for line in lines if line.startswith("## ")][-1] == "## 6. tideline"
    assert "> Was the lower half of the bill orange?" in lines


def test_a_post_stays_text_in_markdown(web, collection):
    engine = serve(web, content=Content(threads=6))
    engine.content.reply(engine.content.threads[0], "# Try &lt;script&gt; or [this](javascript:x)")
    collect(collection, web, "/")
    collection.export("posts", output := io.BytesIO(), format="markdown")
    assert rb"\# Try \<script\> or \[this\](javascript:x)" in output.getvalue()


def test_boards_threads_and_posts_can_be_read_a_part_at_a_time(birders):
    with reading(birders.path) as store:
        reader = ForumReader(store.db)
        (forum,) = reader.forums()
        assert (forum["boards"], forum["threads"], forum["posts"]) == (3, 11, 28)
        board = reader.boards(forum["id"])[0]
        assert (board.name, board.threads) == ("Sightings", 5)
        (thread,) = reader.threads(board=board.id, limit=2, offset=4)
        assert reader.thread(thread.id) == thread
        assert (thread.author, thread.posts) == ("reedmace", 6)
        assert [post.position for post in reader.posts(thread.id, limit=2, offset=3)] == [4, 5]


def test_a_hit_links_to_the_post(web, birders):
    assert web.url("/thread?id=1&start=4#p5") in [hit.url for hit in birders.search("burrow")]


@pytest.mark.parametrize(("style", "session"), [(VBulletin4, "&s="), (Tags, "ticket=")])
def test_no_session_id_is_exported(web, collection, style, session):
    collect(collection, web, serve(web, style, Content(threads=10)).entry)
    assert session in web.paths[-1]
    assert session not in repr(posts_of(collection))


def test_attachments_are_stored_only_when_asked_for(web, collection):
    engine = serve(web, content=Content(threads=6))
    engine.content.posts[1].picture = "/files/../uploads/my%20shed.png"
    engine.content.posts[2].picture = "/uploads/lost.png"
    web.routes["/uploads/my%20shed.png"] = redirect("/store/1")
    web.routes["/store/1"] = Reply(b"\x89PNG shed", content_type="image/png")
    collect(collection, web, "/")
    assert not any("uploads" in path for path in web.paths)

    progress = collect(collection, web, "/", attachments=True)
    (post,) = [post for post in posts_of(collection) if post["files"]]
    assert post["attachments"] == [web.url("/uploads/my%20shed.png")]
    assert post["files"][0]["path"].endswith("-my-shed.png")
    assert (collection.path / post["files"][0]["path"]).read_bytes() == b"\x89PNG shed"
    assert "1 attachment could not be fetched." in progress.notes


def test_a_topic_is_collected_first_and_filters_the_export(web, collection):
    engine = serve(web)
    content = engine.content
    content.boards[2].name = "Birds and Wildlife"
    titles = ["Owls nesting in the barn", "Which bird sings at night?"]
    for title in titles:
        thread = content.start_thread(content.boards[2], 0, title)
        content.reply(thread, "The birds have three chicks in the nest, and both birds feed them.")
    collect(collection, web, "/", topic="birds", max_pages=14)
    assert {post["thread_title"] for post in posts_of(collection)} >= set(titles)
    collect(collection, web, "/")
    assert collected(collection, engine) == expected(engine)
    relevant = {post["thread_title"] for post in collection.records("posts", relevant=True)}
    assert relevant == set(titles)


def test_a_parameter_that_makes_duplicates_is_learned_and_then_ignored(web, collection):
    class Announced(Engine):
        """Each board lists every thread, under a URL that names the board."""

        def __call__(self, request):
            request.path = request.path.partition("&from=")[0]
            return super().__call__(request)

        def board_page(self, board, number):
            rows = self.thread_table(self.content.threads)
            for thread in self.content.threads:
                url = self.thread_url(thread)
                rows = rows.replace(a(url, thread.title), a(f"{url}&from={board.id}", thread.title))
            return self.frame(board.name, self.board_table(self.boards_in(board)) + rows, [board])

    engine = serve(web, Announced, Content(threads=20))
    collect(collection, web, "/")
    assert collected(collection, engine) == expected(engine)
    assert len(web.paths) < len(engine.routes()) + 10


def test_pages_that_analysis_misjudges_are_read_by_the_patterns(web, collection):
    engine = serve(web)
    board, thread = engine.content.boards[2], engine.content.threads[9]
    links = ", ".join(a(engine.thread_url(each), each.title) for each in engine.listed(board))
    web.routes[engine.board_url(board)] = engine.frame(board.name, f"<p>See {links}.</p>", [board])
    pager = engine.pager(lambda number: engine.thread_url(thread, number), 2, 3)
    web.routes[engine.thread_url(thread, 2)] = engine.thread_page(thread, 2).replace(
        pager, a(engine.thread_url(thread, 3), "and so it went on")
    )
    collect(collection, web, "/")
    assert collected(collection, engine) == expected(engine)


def test_a_board_s_pager_on_a_thread_is_not_taken_for_the_thread_s_own(web, collection):
    class TwoPagers(Engine):
        def thread_page(self, thread, number):
            place = self.listed(thread.board).index(thread) // self.threads_a_page + 1
            pager = self.pager(lambda n: self.board_url(thread.board, n), place, 3)
            return super().thread_page(thread, number).replace("<main>", f"<main>{pager}")

    engine = serve(web, TwoPagers)
    collect(collection, web, "/")
    assert collected(collection, engine) == expected(engine)


def test_a_thread_s_page_corrects_a_link_that_is_not_its_title(web, collection):
    engine = serve(web)
    board = engine.content.boards[2]
    title = engine.listed(board)[0].title
    web.routes[engine.board_url(board)] = engine.board_page(board, 1).replace(title, "Read it here")
    collect(collection, web, "/")
    assert collected(collection, engine) == expected(engine)


def test_a_pager_that_never_ends_is_left(web, collection):
    class Endless(Engine):
        """Any page past the last shows the last again."""

        def __call__(self, request):
            address, _, number = request.path.partition("&page=")
            self.number = int(number or 1)
            pages = [path for path in self.routes() if path.partition("&page=")[0] == address]
            request.path = (pages[: self.number] or [address])[-1]
            return super().__call__(request)

        def pager(self, url, number, last):
            return super().pager(url, self.number, self.number + 1)

    engine = serve(web, Endless, Content(threads=10))
    collect(collection, web, "/", max_pages=60)
    assert collected(collection, engine) == expected(engine)
    assert len(web.paths) <= len(engine.routes()) + 15


def test_a_forum_of_one_page_is_read(web, collection):
    class OneList(Engine):
        shows_boards = False

        def entry_page(self):
            return self.frame("Forum", self.thread_table(self.content.threads))

        def crumbs(self, boards):
            return ""

    engine = serve(web, OneList, Content(threads=3))
    collect(collection, web, "/")
    assert collected(collection, engine) == expected(engine)
    assert len(web.paths) == 4
