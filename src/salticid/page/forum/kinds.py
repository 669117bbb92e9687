"""The features that tell an entry, an index and a thread from other pages."""

import re
from itertools import pairwise
from math import log1p

from salticid.model.forum import Crumb
from salticid.model.page import Kind
from salticid.page.forum import marks
from salticid.page.forum.bodies import Column
from salticid.page.forum.dates import sort_key
from salticid.page.forum.gate import FORUM_WORD
from salticid.page.forum.listing import POSTS, REPLIES, THREADS, board_evidence
from salticid.page.forum.survey import Survey
from salticid.page.forum.tables import Table

KINDS: tuple[Kind, ...] = ("entry", "index", "thread", "other")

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
)
_ELSEWHERE = re.compile(
    r"search|suche|recherche|profil|member ?list|user ?list|members|users?\b|log ?in|sign ?(?:in|up)"
    r"|regist|calendar|help\b|faq|print|error"
)
_EDITORIAL_URL = re.compile(r"blog|news|article|product|docs?\b|wiki|/20\d\d/")
_THREAD_MARKUP = '[itemtype*="DiscussionForumPosting"], [itemtype*="QAPage"]'


def describe_page(
    survey: Survey, columns: list[Column], tables: list[Table], crumbs: list[Crumb]
) -> list[float]:
    return [
        *_describe_posts(survey, columns),
        *_describe_tables(survey, tables),
        *_describe_words(survey, crumbs),
    ]


def _describe_posts(survey: Survey, columns: list[Column]) -> list[float]:
    if not columns:
        return [-1.0] + [0.0] * 12
    column = max(columns, key=lambda column: column.score)
    frames, layout = column.frames, survey.layout
    sample = frames[:8]

    def share(flags: list[int]) -> float:
        return sum(map(bool, flags)) / len(flags)

    # Search results and profiles show posts too, but each under the title of its own thread.
    titles = [
        {
            layout.text(box).removeprefix("Re: ").removeprefix("RE: ")
            for box in layout.boxes[frame.start : frame.body.index]
            if box.link is box and box.size > 16 and box.index not in survey.user_links
            if not survey.dates.of(box)
        }
        for frame in sample
    ]
    prose = survey.prose.total + 1
    return [
        max(-8.0, min(column.score, 6.0)) / 8,
        column.score > 0,
        len(frames) == 1,
        min(log1p(len(frames)), 3.0),
        sum(survey.prose.of(frame.body) for frame in frames) / prose,
        survey.prose.between(0, frames[0].start) / prose,
        min(log1p(survey.prose.between(0, frames[0].start)), 9.0),
        share([frame.around(survey.dates) for frame in sample]),
        share([frame.around(survey.users) for frame in sample]),
        share([frame.around(survey.numbers) for frame in sample]),
        share([frame.around(survey.counts) for frame in sample]),
        sum(bool(one - other) for one, other in pairwise(titles)) / len(sample),
        _trend(survey, [(frame.start, frame.end) for frame in frames]),
    ]


def _trend(survey: Survey, spans: list[tuple[int, int]]) -> float:
    """From 1 where the latest dates of successive stretches rise, to -1 where they fall."""
    latest = [
        max(
            (
                sort_key(stamp.reading.moment)
                for index in range(start, end)
                if (stamp := survey.stamp_at.get(index))
            ),
            default="",
        )
        for start, end in spans[:12]
    ]
    steps = [(later > one) - (later < one) for one, later in pairwise(filter(None, latest))]
    return sum(steps) / (len(steps) + 1)


def _describe_tables(survey: Survey, tables: list[Table]) -> list[float]:
    if not tables:
        return [0.0] * 14
    main = max(tables, key=lambda table: sum(row.size for row in table.rows))
    rows = main.rows
    size = sum(row.size for row in rows) + 1
    evidence = [board_evidence(survey, table, 0) for table in tables]
    boards = sum(len(table.rows) for table, own in zip(tables, evidence, strict=True) if own > 0)
    return [
        1.0,
        min(log1p(len(rows)), 3.0),
        main.score,
        main.detailed,
        size / (survey.layout.root.size + 1),
        sum(link.size for link in main.links) / size,
        sum(map(survey.prose.of, rows)) / size,
        sum(bool(survey.dates.of(row)) for row in rows) / len(rows),
        sum(bool(survey.users.of(row)) for row in rows) / len(rows),
        sum(min(survey.counts.of(row), 2) for row in rows) / len(rows),
        _trend(survey, [(row.index, row.end) for row in rows]),
        max(-3.0, min(evidence[tables.index(main)], 3.0)),
        min(abs(evidence[tables.index(main)]), 4.0),
        boards / sum(len(table.rows) for table in tables),
    ]


def _describe_words(survey: Survey, crumbs: list[Crumb]) -> list[float]:
    layout = survey.layout
    document = layout.document
    labels = "\n".join({box.text for box in layout.texts if box.size < 28}).lower()
    notes = "\n".join(box.text for box in layout.texts[:400] if 10 < box.size < 120).lower()
    title = document.title[:200].lower()
    url = document.url.lower()
    # A slug repeats the title, which may hold any word.
    place = re.sub(r"\w+(?:-\w+){2,}", "", url.split("/", 3)[-1][:300])
    named = [box.marks for box in layout.boxes if box.marks]
    hrefs = "\n".join(link.get("href")[:60] for link in layout.links).lower()
    return [
        *(bool(pattern.search(labels)) for pattern in _LABELS),
        bool(_EMPTY_BOARD.search(notes)),
        bool(FORUM_WORD.search(url)),
        bool(FORUM_WORD.search(title)),
        bool(_ELSEWHERE.search(place)),
        bool(_ELSEWHERE.match(title) or any(_ELSEWHERE.match(c.text.lower()) for c in crumbs[-2:])),
        bool(_EDITORIAL_URL.search(url)),
        any(map(str.isdecimal, place)),
        not re.sub(r"index|forums?|php|html?|\W", "", place),
        min(len(crumbs), 3),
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
