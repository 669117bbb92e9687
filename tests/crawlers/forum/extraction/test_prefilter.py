import pytest

from salticid.crawlers.forum.extraction.prefilter import MAX_TAGS, declares_thread, may_be_forum
from salticid.page.document import Document

URL = "https://birds.test/12"


def members(count, site=""):
    return "".join(f"<p><a href='{site}/user/{n}'>Reader {n}</a></p>" for n in range(count))


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<title>Bird forum</title>", True),
        (members(12), True),
        (members(4) + "<p>2 days ago<p>3 days ago", True),
        (members(4), False),
        (members(12, "https://videos.test"), False),
        (f"<p>Terns</p><div class=menu>{members(12)}</div>", False),
        ("<title>Bird forum</title>" + "<br>" * MAX_TAGS, False),
    ],
    ids=range(7),
)
def test_which_pages_are_read_in_full(html, expected):
    assert may_be_forum(Document(html, URL)) == expected


def test_one_declared_discussion_is_a_thread_but_a_list_of_them_is_not():
    item = "<div itemscope itemtype='https://schema.org/DiscussionForumPosting'>Terns</div>"
    script = '<script type=application/ld+json>{"@type": "QAPage"}</script>'
    pages = (item, script, item * 2, "<p>DiscussionForumPosting")
    assert [declares_thread(Document(html, URL)) for html in pages] == [True, True, False, False]
