import re

import pytest

from salticid.crawlers.forum.paging import step_between
from salticid.crawlers.forum.site import ForumSite
from salticid.crawlers.forum.url_patterns import (
    UrlPattern,
    fields_of,
    generalise,
    identity,
    session_parts,
    shape_of,
    without_session,
)

SITE = "http://example.test"


def learned(*paths):
    pattern = UrlPattern()
    for path in paths:
        pattern.learn(SITE + path)
    return pattern


@pytest.mark.parametrize(
    ("examples", "fitting", "unfitting"),
    [
        (["/v.php?t=4&f=1", "/v.php?f=2&t=77"], "/v.php?t=9&f=30", "/v.php?t=9&f=3&view=print"),
        (["/i.php?topic=4.0", "/i.php?topic=51.0"], "/i.php?topic=7.0", "/i.php?topic=7.msg12"),
        (["/t/the-cat.4/", "/t/the-dog.15/"], "/t/an-owl.2/", "/t/an-owl.2/latest"),
        (["/s.php?4-One", "/s.php?5-Two-Words"], "/s.php?61-Three", "/s.php?goto=next"),
        (["/thread-4-1-1.html", "/thread-9-1-2.html"], "/thread-5-1-3.html", "/thread-5-2-3.html"),
        (["/a-cat-t4.html", "/dogs-t15.html"], "/owl-2-t6.html", "/owl-2-f6.html"),
        (["/f/one/", "/f/two/", "/f/one/in/", "/f/two/on/"], "/f/x/y/", "/users/x/"),
    ],
)
def test_a_pattern_is_as_general_as_its_examples(examples, fitting, unfitting):
    pattern = learned(*examples)
    assert pattern.fits(SITE + fitting)
    assert not pattern.fits(SITE + unfitting)


def test_a_word_that_opens_many_titles_is_no_chance():
    expression = generalise([f"/Board-{word}" for word in ("Owls", "Cats", "Help", "Sale", "Chat")])
    assert re.fullmatch(expression, "/Board-Small-Dogs")
    assert not re.fullmatch(expression, "/User-ann")


def test_an_id_that_looks_like_a_session_is_kept():
    ids = [f"5f3a9c0d1e2b4a6c8d0e1f2{number}" for number in range(4)]
    rows = [f"{SITE}/board?id={each}" for each in ids[:2]]
    assert not session_parts([*rows, f"{SITE}/read?id={ids[2]}", f"{SITE}/user?id={ids[3]}"], rows)


def test_a_wrong_example_among_many_does_no_harm():
    assert generalise([*(f"/t/{number}" for number in range(2, 30)), "/u/ann/posts"]) == r"/t/\d+"


def test_a_pattern_that_has_stopped_fitting_gives_way():
    old, new = ([f"{form}{number}" for number in range(2, 66)] for form in ("/t/", "/topic?id="))
    assert learned(*old, *new).expression == r"/topic\?id=\d+"


def step(first, later):
    return step_between(fields_of(SITE + first), fields_of(SITE + later))


@pytest.mark.parametrize(
    ("first", "second", "third", "other_view"),
    [
        ("/v?t=7", "/v?start=10&t=7", "/v?t=7&start=20", "/v?t=7&start=10&view=print"),
        ("/i?topic=7.0", "/i?topic=7.15", "/i?topic=7.30", "/i?topic=7.msg15"),
        ("/t/name.7/", "/t/name.7/page-2", "/t/name.7/page-3", "/t/name.7/post-2"),
        ("/t/name/7", "/t/name/7?page=2", "/t/name/7?page=3", "/t/name/7/2"),
        ("/s?7-Name", "/s?7-Name/page2", "/s?7-Name/page3", "/s?7-Name&p=2"),
        ("/t-7-1-1.html", "/t-7-2-1.html", "/t-7-3-1.html", "/t-7-1-2.html"),
    ],
)
def test_later_pages_share_a_style_that_other_views_lack(first, second, third, other_view):
    assert step(first, second).style == step(first, third).style != step(first, other_view).style
    assert step(first, second).numbers < step(first, third).numbers
    assert step(first, third.replace("7", "8")) is None


def test_shapes_tell_sorts_of_page_apart():
    assert shape_of(f"{SITE}/topic/4/a-cat") == shape_of(f"{SITE}/topic/51/the-dog")
    assert shape_of(f"{SITE}/i.php?action=read&id=4") != shape_of(f"{SITE}/i.php?action=user&id=4")


def test_a_folder_and_its_front_page_are_one_place():
    assert identity(f"{SITE}/forum/") == identity("https://www.example.test/forum/index.php")


def test_only_a_session_is_taken_out_of_a_url():
    token = "0a1b2c3d4e5f6a7b8c9d"
    assert without_session(f"{SITE}/i?sid={token}&b=1.0;sort=x#p2") == f"{SITE}/i?b=1.0;sort=x#p2"
    assert without_session(f"{SITE}/i?id={token}") == f"{SITE}/i?id={token}"
    assert without_session(f"{SITE}/i?7-Name&k={token}", {"k="}) == f"{SITE}/i?7-Name"


def test_a_duplicate_that_would_merge_distinct_threads_is_not_learned_from():
    site = ForumSite(SITE, 1)
    distinct = [f"{SITE}/t/{number}-title?f=1" for number in range(5)]
    assert not site.learn_from_duplicate("thread", distinct[0], f"{SITE}/post?p=9", distinct)
    assert site.learn_from_duplicate("thread", distinct[0], f"{SITE}/t/0-renamed?f=2", distinct)
    assert site.key("thread", f"{SITE}/t/3-anything?f=7") == site.key("thread", distinct[3])
