import os
import pty
from collections import Counter

import pytest
from crawlers.forum.checks import serve
from crawlers.forum.content import Content
from crawlers.forum.server import Engine
from loopback import html, prose
from upkeep.traces import files_holding, serve_forum

import salticid
from salticid import SalticidError, UsageError


@pytest.fixture
def two_sites(web, crawl, collection):
    for host in ("keep.test", "www.drop.test"):
        links = ["/private/a", "/b"]
        web.routes[f"http://{host}/"] = html(host, links=links)
        for path in links:
            text = f"Word{len(host)}x{len(path)}. {prose(host + path)}"
            web.routes[f"http://{host}{path}"] = html(f"Page {len(path)}", text)
    crawl(["http://keep.test/", "http://www.drop.test/"], "words")
    collection.index()
    collection.search("word13x2")
    collection.mark("http://www.drop.test/b", True)


def urls(collection):
    return {page["url"] for page in collection.records()}


def test_a_site_leaves_no_trace_and_stays_out(two_sites, web, crawl, collection):
    text = prose("www.drop.test/b")[:40]
    assert len(files_holding(collection, text.split()[0])) >= 2
    assert collection.remove(site="drop.test")["pages"] == 3
    assert files_holding(collection, text) == files_holding(collection, text.split()[0]) == []
    assert files_holding(collection, "drop.test/b") == []
    assert collection.search("word9x2")[0].url == "http://keep.test/b"
    web.requests.clear()
    crawl([], refresh=True)
    with pytest.raises(SalticidError, match="removed"):
        crawl(["http://www.drop.test/"])
    assert not [request for request in web.page_requests if "drop" in request.url]
    assert len(urls(collection)) == 3


def test_several_options_narrow_one_another(two_sites, collection):
    before = urls(collection)
    collection.remove(site="keep.test", url="/private/*")
    assert before - urls(collection) == {"http://keep.test/private/a"}


def test_an_author_goes_from_every_file_and_others_posts_stay(web, collection, tmp_path):
    serve_forum(web)
    collection.forum(web.url(), delay=0)
    collection.forum(web.url(), delay=0, refresh=True, full=True)
    collection.index()
    posts = list(collection.records("posts"))
    quotes = [quote["text"] for post in posts for quote in post["quotes"]]
    quoted = next(post for post in posts if any(quote in post["text"] for quote in quotes))
    name = quoted["author"]
    theirs = [post["text"] for post in posts if post["author"] == name]
    collection.search(name)
    copy = salticid.Collection(tmp_path / "copy")
    copy.add(collection.path)
    assert collection.remove(author=name, dry_run=True)["posts"] == len(theirs)
    assert collection.remove(author=name.upper())["posts"] == len(theirs)

    others = Counter(post["author"] for post in posts if post["author"] != name)
    own_words = [quote[:40] for quote in quotes if any(quote in text for text in theirs)]
    for step in (
        lambda: None,
        lambda: collection.forum(web.url(), delay=0, refresh=True, full=True),
        lambda: collection.add(copy.path),
        lambda: collection.add(copy.path / "warc"),
    ):
        step()
        assert Counter(post["author"] for post in collection.records("posts")) == others
        for trace in (name, *(text[:40] for text in theirs), *own_words):
            assert files_holding(collection, trace) == [], trace


class WithSources(Engine):
    def post(self, thread, post):
        source = f'<div class="raw-text hidden">{post.text}</div>'
        return super().post(thread, post).replace('<div class="but', f'{source}<div class="but')


def test_the_hidden_source_of_a_short_post_goes_too(web, collection):
    engine = serve(web, WithSources, Content(threads=6))
    post = engine.content.threads[1].posts[-1]
    post.text, post.quoted = "Try quillwort.", None
    collection.forum(web.url(), delay=0)
    assert files_holding(collection, "quillwort")
    collection.remove(author=post.author)
    assert files_holding(collection, "quillwort") == []


def test_an_authors_article_goes_and_a_longer_name_stays(web, crawl, collection, stored):
    web.routes = {
        "/": html("Home", f"New from Ann Voss and from Joann Vossen. {prose(1)}", ["/a"]),
        "/a": html("Terns", head='<meta name="author" content="Ann Voss">'),
    }
    crawl()
    erased = collection.remove(author="Ann Voss")
    assert (erased["pages"], erased["mentions"]) == (1, 1)
    assert stored()["/"]["text"].startswith("New from [erased] and from Joann Vossen.")
    assert files_holding(collection, prose("Terns")[:30]) == []


@pytest.mark.parametrize("named", [{}, {"url": "*"}, {"author": " - "}])
def test_naming_nothing_is_refused(two_sites, collection, named):
    with pytest.raises(UsageError):
        collection.remove(**named)
    assert len(urls(collection)) == 6


def test_the_command_says_what_it_will_erase_and_asks(two_sites, collection, cli):
    assert "nothing is erased" in cli("remove", "--url", "/none/*", "--yes").stderr
    unasked = cli("remove", "--site", "drop.test", input="y\n")
    assert unasked.returncode == 2 and "3 pages" in unasked.stderr and "--yes" in unasked.stderr
    for answer, left in ((b"n\n", 6), (b"y\n", 3)):
        keyboard, terminal = pty.openpty()
        os.write(keyboard, answer)
        assert "Erase 3 pages?" in cli("remove", "--site", "drop.test", stdin=terminal).stderr
        os.close(keyboard)
        os.close(terminal)
        assert len(urls(collection)) == left
