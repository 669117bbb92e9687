"""A quick look that spares most pages of the web a full reading."""

import re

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
_MOST_LINKS = 400
_LEAST_WORDS = 4
_CLOCK = re.compile(r":[0-5]\d(?:[<Z+]| ?[AaPp][Mm]| Uhr)")
_SMALL_PAGE = 40_000


def may_be_forum(document: Document) -> bool:
    """Whether the page says it is a forum, links as one does, or is small and shows times."""
    if FORUM_WORD.search(f"{document.url} {document.title[:300]}".lower()):
        return True
    hrefs = " ".join([link.attrs.sget("href") for link in document.tree.tags("a")[:_MOST_LINKS]])
    if sum(map(hrefs.count, _LINK_WORDS)) >= _LEAST_WORDS:
        return True
    return len(document.html) < _SMALL_PAGE and _CLOCK.search(document.html) is not None
