"""A forum's comments that only a button loads, in a real Chromium."""

import pytest
from crawlers.forum.checks import collect, posts_of, serve
from crawlers.forum.content import Content
from crawlers.forum.server import Engine
from engine.rendering.apps import data
from loopback import prose

pytestmark = pytest.mark.usefixtures("chromium")

LOADS = """<script>async function load(button, id) {
    const more = await (await fetch("/comments/" + id, {method: "%s"})).json();
    button.insertAdjacentHTML("beforebegin", more);
    button.className += " hidden";
}</script>"""


class Folding(Engine):
    """The posts of one thread have five comments each, of which two are served."""

    method = "GET"

    @property
    def discussed(self):
        return next(each for each in self.content.threads if len(each.posts) == 2).posts

    def comments(self, post, numbers):
        byline = f"{self.user('dunlin77')} {self.date(post.time)}"
        texts = (prose(10 * post.id + number, 12) for number in numbers)
        return "".join(f'<div class="comment"><p>{text}</p>{byline}</div>' for text in texts)

    def post(self, thread, post):
        markup = super().post(thread, post)
        if post not in self.discussed:
            return markup
        button = f'<a class="load-comments" onclick="load(this, {post.id})">Mehr</a>'
        shown = f'<div class="comments">{self.comments(post, (0, 1))}{button}</div>'
        return f"{markup.removesuffix('</div>')}{shown}</div>{LOADS % self.method}"


@pytest.fixture
def engine(web):
    engine = serve(web, Folding, Content(threads=12))
    for post in engine.discussed:
        web.routes[f"/comments/{post.id}"] = data(engine.comments(post, (2, 3, 4)))
    return engine


def comments_in(collection):
    return [post for post in posts_of(collection) if post["parent"]]


def test_they_are_collected_and_outlast_a_refresh_without_a_browser(web, collection, engine):
    assert collect(collection, web, "/").complete is True
    written = [prose(10 * post.id + n, 12) for post in engine.discussed for n in range(5)]
    comments = comments_in(collection)
    assert [each["text"] for each in comments] == written
    assert [each["position"] for each in comments] == [2, 3, 4, 5, 6, 8, 9, 10, 11, 12]

    collect(collection, web, "/", refresh=True, full=True, render="never")
    assert [each["gone_at"] for each in comments_in(collection)] == [None] * 10


def test_those_that_come_by_post_are_a_gap(web, collection, engine):
    engine.method = "POST"
    progress = collect(collection, web, "/")
    assert [gap["what"] for gap in progress.missing] == ["Comments"]
    assert len(comments_in(collection)) == 4
    assert {request.method for request in web.requests} == {"GET"}
