"""A quick test that spares most pages of the web a full reading as a forum's."""

import re
from bisect import bisect_right

from salticid.page.content import outside_landmarks
from salticid.page.document import Document

FORUM_WORD = re.compile(
    r"forum|\bboards?\b|thread|topic|discuss|communit|\bforos?\b|fórum|bbs|\btalk|/questions/"
    r"|форум|论坛|論壇|掲示板|게시판"
)
_LINK_WORDS = (
    "forum",
    "thread",
    "topic",
    "discuss",
    "member",
    "profil",
    "user",
    "/u/",
    "/d/",
    "/t/",
)
MAX_TAGS = 100_000
_MAX_LINKS = 400
_MIN_WORDS = 4
_MIN_WORDS_WITHOUT_TIMES = 12
_MIN_TIMES = 2
_LONGEST_BYLINE = 200
_TIME = re.compile(r"\d:[0-5]\d(?!\d)|\bago\b|\d[분分]")
_CLOCK = re.compile(rb":[0-5]\d(?:[<Z+]| ?[AaPp][Mm]| Uhr)")
_MINUTES = ("분<".encode(), "分<".encode())
_SMALL_PAGE = 40_000
_THREAD_TYPE = re.compile(r'"@type"\s*+:\s*+"(?:DiscussionForumPosting|QAPage)"')
_THREAD_ITEM = "[itemtype$='/DiscussionForumPosting'],[itemtype$='/QAPage']"


def may_be_forum(document: Document) -> bool:
    """Whether the page says it is a forum, is small and shows times, or links as a forum does."""
    if len(document.markup) > 3 * MAX_TAGS and document.markup.count(b"<") > MAX_TAGS:
        return False
    if FORUM_WORD.search(f"{document.url} {document.title[:300]}".lower()):
        return True
    if len(document.markup) < _SMALL_PAGE and _has_clock(document.markup):
        return True
    links = document.tree.tags("a")[:_MAX_LINKS]
    if _forum_words([link.attributes.get("href") or "" for link in links]) < _MIN_WORDS:
        return False
    words = _forum_words(_inner_links(document))
    return words >= _MIN_WORDS_WITHOUT_TIMES or (words >= _MIN_WORDS and _shows_times(document))


def declares_thread(document: Document) -> bool:
    """Whether the page's schema.org markup has one discussion or question. A list has several."""
    scripts = document.tree.css("script[type*='ld+json']")
    in_json = sum(len(_THREAD_TYPE.findall(script.text())) for script in scripts)
    in_markup = len(document.tree.css(_THREAD_ITEM))
    return max(in_json, in_markup) == 1


def _has_clock(markup: bytes) -> bool:
    # In one pattern they would have no common first byte, which slows the search.
    return bool(_CLOCK.search(markup)) or (
        not markup.isascii() and any(map(markup.__contains__, _MINUTES))
    )


def _forum_words(references: list[str]) -> int:
    return sum(map(" ".join(references).count, _LINK_WORDS))


def _inner_links(document: Document) -> list[str]:
    """The links within the site and outside its menus. Any page may link a profile elsewhere."""
    layout = document.layout
    is_content = [*outside_landmarks(layout), True]
    ends = [block.end for block in layout.blocks]
    host = document.url.partition("//")[2].partition("/")[0].removeprefix("www.")
    references = [
        span.node.attributes.get("href") or ""
        for span in layout.spans
        if span.tag == "a" and is_content[bisect_right(ends, span.start)]
    ]
    return [each for each in references[:_MAX_LINKS] if "//" not in each[:8] or host in each]


def _shows_times(document: Document) -> bool:
    bylines = (block.text for block in document.layout.blocks if len(block.text) < _LONGEST_BYLINE)
    times = len(document.tree.tags("time")) + sum(map(bool, map(_TIME.search, bylines)))
    return times >= _MIN_TIMES
