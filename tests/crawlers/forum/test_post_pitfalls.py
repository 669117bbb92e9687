"""Dates, authors and sessions, on any forum."""

import re
from datetime import date, datetime, timedelta
from hashlib import md5
from itertools import count

import pytest
from crawlers.forum.checks import collect, collect_whole, posts_of, serve
from crawlers.forum.content import Content
from crawlers.forum.engines.discourse import Discourse
from crawlers.forum.engines.vbulletin import VBulletin3
from crawlers.forum.engines.xenforo import XenForo
from crawlers.forum.server import Engine, a, without_session

import salticid


@pytest.mark.parametrize(("form", "language"), [("%m/%d/%Y", "en-GB"), ("%d/%m/%Y", "en-US")])
def test_03_04_2021_is_read_in_the_order_of_the_whole_site(web, collection, form, language):
    """The language misleads, and one post alone, in the thread that is read last, tells."""

    class Numeric(Engine):
        def date(self, time):
            return f"{time:{form} %H:%M}"

        def last_post(self, thread):
            return self.user(thread.posts[-1].author)

    engine = serve(web, Numeric, Content(threads=10))
    engine.language = language
    for at, post in enumerate(engine.content.posts):
        post.time = datetime(2021, 3, 4) + timedelta(hours=2 * at)
    engine.content.threads[5].posts[-1].time = datetime(2021, 3, 25)
    collect_whole(collection, web, engine)


@pytest.mark.parametrize(
    ("shown", "days", "clock"),
    [
        ('Yesterday, <span class="time">09:15 PM</span>', 1, "T21:15:00"),
        ("Yesterday", 1, ""),
        ("Gestern um 21:15", 1, "T21:15:00"),
        ("3 days ago", 3, ""),
    ],
)
def test_yesterday_counts_from_the_time_of_the_fetch(web, collection, shown, days, clock):
    engine = serve(web, content=Content(threads=4))
    engine.date = lambda time: shown
    collect(collection, web, "/")
    posts = posts_of(collection)
    assert len(posts) == len(engine.content.posts)
    for post in posts:
        day = date.fromisoformat(post["fetched_at"][:10]) - timedelta(days=days)
        assert post["date"] == f"{day}{clock}"


@pytest.mark.parametrize("style", [Engine, XenForo, VBulletin3, Discourse])
@pytest.mark.parametrize("every", [3, 1], ids=["some", "all"])
def test_a_post_with_no_author_is_kept_with_null(web, collection, style, every):
    class Anonymous(style):
        def post(self, thread, post):
            name = rf"<a [^>]*>(<span[^>]*>)?{post.author}(</span>)?</a>( \(\w+\))?"
            markup = super().post(thread, post)
            return markup if post.id % every else re.sub(name, "", markup)

    engine = serve(web, Anonymous, Content(threads=9))
    collect(collection, web, engine.entry)
    written = {p.text: p.author if p.id % every else None for p in engine.content.posts}
    assert {post["text"]: post["author"] for post in posts_of(collection)} == written


@pytest.mark.parametrize(
    ("name", "ticket", "fresh_for"),
    [
        ("sid", lambda digest: f"a1{digest}", "page"),
        ("sid", lambda digest: f"a:1b{digest}", "page"),
        ("sid", lambda digest: str(int(digest, 16))[:9], "page"),
        ("ticket", lambda digest: f"1{digest[:9]}", "link"),
    ],
    ids=["hash", "with a colon", "digits", "short and for each link"],
)
def test_links_with_a_fresh_sid_lead_to_each_page_once(web, collection, name, ticket, fresh_for):
    serial = count()

    class Sessions(Engine):
        def link(self, url, text, extra=""):
            seed = next(serial) if fresh_for == "link" else len(web.requests)
            value = ticket(md5(str(seed).encode()).hexdigest())
            return a(f"{url}{'&' if '?' in url else '?'}{name}={value}", text, extra)

    engine = serve(web, Sessions, Content(threads=14))
    collect_whole(collection, web, engine)
    assert sorted(map(without_session, web.paths)) == sorted(engine.routes())
    assert f"{name}=" not in repr(posts_of(collection))
    engine.content.reply(engine.content.threads[4])
    collect_whole(collection, web, engine, refresh=True)
    assert len(web.paths) <= 5


def test_a_notice_under_a_later_pages_header_is_no_post():
    engine = Engine(Content())
    thread = engine.content.threads[4]
    byline = f"{engine.user(thread.posts[0].author)} {engine.date(thread.posts[0].time)}"
    notice = "Our server moves on Friday, so the site may be slow for some hours that evening."
    header = f'</h1><ul><li>{byline}</li></ul><div class="message">{notice}</div>'
    html = engine.thread_page(thread, 2).replace("</h1>", header)
    posts = salticid.analyze(html, "https://example.org/read?id=15&page=2").posts
    assert [post.text for post in posts] == [post.text for post in thread.posts[5:10]]


def test_a_question_is_kept_where_only_its_answers_are_marked():
    engine = Engine(Content())
    thread, plain = engine.content.threads[4], engine.post

    def post(thread, shown):
        if shown is thread.posts[0]:
            return plain(thread, shown).replace('class="content"', 'class="content first"')
        marked = plain(thread, shown).replace('class="content"', 'class="content" itemprop="text"')
        return marked.replace('class="post"', 'class="post" itemtype="https://schema.org/Answer"')

    engine.post = post
    posts = salticid.analyze(engine.thread_page(thread, 1), "https://example.org/read?id=15").posts
    assert [post.text for post in posts] == [post.text for post in thread.posts[:5]]
