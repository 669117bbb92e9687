"""What a page's labels, title and URL say of its kind."""

import re
from math import log1p

from salticid.crawlers.forum.extraction.gate import FORUM_WORD
from salticid.crawlers.forum.extraction.listing import POSTS, REPLIES, THREADS
from salticid.crawlers.forum.extraction.model import Crumb
from salticid.crawlers.forum.extraction.survey import Survey
from salticid.page.boxes import marks

_LABELS = [
    re.compile(rf"\b(?:{words})\b")
    for words in (
        THREADS,
        POSTS,
        REPLIES,
        r"last (?:post|message|reply)|letzter beitrag|dernier message|último mensaje|started by"
        r"|most recent|freshness|последнее сообщение",
        r"quote|zitieren|citer|citar|цитата|joined|join date|registered|registriert|inscription",
        r"new (?:topic|thread|discussion)|neues thema|nouveau sujet|nuevo tema|новая тема",
        r"forums?|foren|foros?|форумы?",
        r"cart|price|pricing|shop|buy|newsletter|subscribe|read more|contact us|careers",
    )
]
_EMPTY_BOARD = re.compile(
    r"\b(?:no|keine|aucun|pas de|no hay|нет) (?:\w+ )?(?:topics|threads|discussions|themen|sujets?"
    r"|temas|тем)\b|(?:forum|board|category) is empty"
    r"|(?<![^\n])no messages\b"
)
# Boards have names such as "Members' garden" too, so these must be a whole part of URL or title.
_ELSEWHERE = (
    r"search(?: results?)?|suche|recherche|profile?|(?:member|user)(?: ?list|s)?|log ?in"
    r"|sign ?(?:in|up)|register|calendar|print\w*|recent|popular"
    r"|unread|tags?|stats|faq|terms|privacy"
)
_ELSEWHERE_URL = re.compile(rf"(?:^|[/=?&;])(?:{_ELSEWHERE})(?:$|[/.?&;])")
_ELSEWHERE_TITLE = re.compile(rf"(?:{_ELSEWHERE})(?:$|:| [-–|•/])")
_EDITORIAL_URL = re.compile(r"blog|news|article|product|docs?\b|wiki|/20\d\d/")
_THREAD_MARKUP = '[itemtype*="DiscussionForumPosting"], [itemtype*="QAPage"]'


def is_empty_board(survey: Survey) -> bool:
    """Whether the page says so. With nothing in it, its layout cannot."""
    layout = survey.layout
    if survey.dates.total > 8 or _ELSEWHERE_URL.search(_place(layout.document.url)):
        return False
    notes = (
        box.text
        for box in layout.texts
        if 8 < box.size < 120 and not box.link and not box.within & marks.CHROME
    )
    return bool(_EMPTY_BOARD.search("\n".join(notes).lower()))


def _place(url: str) -> str:
    """The path and query. A slug is left out: it repeats the title, which may hold any word."""
    return re.sub(r"\b\w+(?:-\w+){2,}", "", url.lower().split("/", 3)[-1][:300])


def describe_words(survey: Survey, crumbs: list[Crumb]) -> list[float]:
    layout = survey.layout
    document = layout.document
    labels = "\n".join({box.text for box in layout.texts if box.size < 28}).lower()

    title = document.title[:200].lower()
    url = document.url.lower()
    place = _place(url)
    named = [box.marks for box in layout.boxes if box.marks]
    hrefs = "\n".join(link.get("href")[:60] for link in layout.links).lower()
    return [
        *(bool(pattern.search(labels)) for pattern in _LABELS),
        bool(FORUM_WORD.search(url)),
        bool(FORUM_WORD.search(title)),
        is_empty_board(survey),
        bool(_ELSEWHERE_URL.search(place)),
        bool(
            _ELSEWHERE_TITLE.match(title)
            or any(_ELSEWHERE_TITLE.match(c.text.lower()) for c in crumbs[-2:])
        ),
        bool(_EDITORIAL_URL.search(url)),
        any(map(str.isdecimal, place)),
        not re.sub(r"index|forums?|php|html?|\W", "", place),
        min(len(crumbs), 3),
        any(box.get("type") == "password" for box in layout.boxes if box.tag == "input"),
        document.tree.css_first(_THREAD_MARKUP) is not None,
        min(
            log1p(sum(hrefs.count(word) for word in ("forum", "thread", "topic", "discussion"))), 3
        ),
        min(log1p(len(survey.user_links)), 3),
        min(log1p(survey.dates.total), 3),
        survey.linked.total / (layout.root.size + 1),
        *(
            min(log1p(sum(1 for own in named if own & mark)), 2.5)
            for mark in (marks.THREAD, marks.BOARD, marks.POST, marks.SIGNATURE)
        ),
    ]
