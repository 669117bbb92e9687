"""Classifying a page as a forum's entry, a board's index, a thread or something else."""

import re
from collections.abc import Callable
from itertools import pairwise
from math import log1p

import numpy as np

from salticid.core.page import Kind
from salticid.crawlers.forum.extraction.bodies import WEIGHTS_FILE, BodyColumn, Frame
from salticid.crawlers.forum.extraction.listing import (
    POSTS,
    REPLIES,
    THREADS,
    Table,
    board_evidence,
)
from salticid.crawlers.forum.extraction.model import Crumb
from salticid.crawlers.forum.extraction.page_stats import PageStats
from salticid.crawlers.forum.extraction.prefilter import FORUM_WORD
from salticid.ml.network import load_networks
from salticid.page.boxes import flags
from salticid.page.dates import sort_key

KINDS: tuple[Kind, ...] = ("entry", "index", "thread", "other")

_TEMPLATE_THREAD_BONUS = 4.0
_ON_FORUM_BONUS = 0.5
_EMPTY_BOARD_BONUS = 3.5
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
_UTILITY_PAGE = (
    r"search(?: results?)?|suche|recherche|profile?|(?:member|user)(?: ?list|s)?|log ?in"
    r"|sign ?(?:in|up)|register|calendar|print\w*|recent|popular"
    r"|unread|tags?|stats|faq|terms|privacy"
)
_UTILITY_URL = re.compile(rf"(?:^|[/=?&;])(?:{_UTILITY_PAGE})(?:$|[/.?&;])")
_UTILITY_TITLE = re.compile(rf"(?:{_UTILITY_PAGE})(?:$|:| [-–|•/])")
_EDITORIAL_URL = re.compile(r"blog|news|article|product|docs?\b|wiki|/20\d\d/")
_THREAD_MARKUP = '[itemtype*="DiscussionForumPosting"], [itemtype*="QAPage"]'


def classify(
    stats: PageStats,
    columns: list[BodyColumn],
    tables: list[Table],
    crumbs: list[Crumb],
    is_on_forum: bool,
) -> dict[Kind, float]:
    """The probability of each kind."""
    features = describe_page(stats, columns, tables, crumbs)
    logits = load_networks(WEIGHTS_FILE)["kinds"].logits([features])[0]
    if columns and columns[0].frames[0].around(stats.names):
        logits[KINDS.index("thread")] += _TEMPLATE_THREAD_BONUS * columns[0].template_share
    logits[KINDS.index("other")] -= _ON_FORUM_BONUS * is_on_forum
    if crumbs and _is_empty_board(stats):
        logits[KINDS.index("index")] += _EMPTY_BOARD_BONUS
    odds = np.exp(logits - logits.max())
    return dict(zip(KINDS, (odds / odds.sum()).tolist(), strict=True))


def describe_page(
    stats: PageStats, columns: list[BodyColumn], tables: list[Table], crumbs: list[Crumb]
) -> list[float]:
    """The page's features: of its likeliest posts, of its tables, and of its words."""
    return [
        *_describe_posts(stats, columns, tables),
        *_describe_tables(stats, tables),
        *_describe_words(stats, crumbs),
    ]


def _describe_posts(
    stats: PageStats, columns: list[BodyColumn], tables: list[Table]
) -> list[float]:
    if not columns:
        return [-2.0] + [0.0] * 14
    column = max(columns, key=lambda column: column.score)
    frames, tree = column.frames, stats.tree
    sample = frames[:8]

    def share(test: Callable[[Frame], object]) -> float:
        return sum(bool(test(frame)) for frame in sample) / len(sample)

    # Search results and profiles show posts too, but each under the title of its own thread.
    titles = [
        {
            tree.text(box).removeprefix("Re: ").removeprefix("RE: ")
            for box in tree.boxes[frame.start : frame.body.index]
            if box.link is box and box.size > 16 and box.index not in stats.user_links
            if not stats.dates.of(box)
        }
        for frame in sample
    ]
    # Nor are the excerpts in a list of threads posts.
    heads = [
        link.index
        for table in tables
        if len(table.links) > 2 or table.score > 4.5
        for link in table.links[:16]
        if "#" not in link.get("href") and link.size > 11
    ]
    listed = share(lambda frame: any(frame.start <= at < frame.body.index for at in heads))
    score = min(column.score, 6.0) - 9 * listed * (listed > 0.5)
    prose = stats.prose.total + 1
    varied = sum(bool(one - other) for one, other in pairwise(titles)) / len(sample)
    bylined = sum(1 for frame in sample if frame.around(stats.dates) and frame.around(stats.users))
    return [
        max(-8.0, score) / 4,
        score > 0,
        len(frames) == 1,
        min(log1p(len(frames)), 3.0),
        sum(stats.prose.of(frame.body) for frame in frames) / prose,
        stats.prose.between(0, frames[0].start) / prose,
        min(log1p(stats.prose.between(0, frames[0].start)), 9.0),
        share(lambda frame: frame.around(stats.dates)),
        share(lambda frame: frame.around(stats.users)),
        share(lambda frame: frame.around(stats.numbers)),
        share(lambda frame: frame.around(stats.counts)),
        varied,
        min(log1p(bylined), 2.0) * (score > 0) * (1 - varied),
        share(lambda frame: stats.dates.of(frame.body) and not frame.around(stats.dates)),
        _trend(stats, [(frame.start, frame.end) for frame in frames]),
    ]


def _trend(stats: PageStats, spans: list[tuple[int, int]]) -> float:
    """From 1 where the latest dates of successive spans rise, to -1 where they fall."""
    latest = []
    for start, end in spans[:12]:
        dates = filter(None, map(stats.date_at.get, range(start, end)))
        latest.append(max((sort_key(date.parsed.moment) for date in dates), default=""))
    steps = [(later > one) - (later < one) for one, later in pairwise(filter(None, latest))]
    return sum(steps) / (len(steps) + 1)


def _describe_tables(stats: PageStats, tables: list[Table]) -> list[float]:
    if not tables:
        return [0.0] * 17
    main = max(tables, key=lambda table: sum(row.size for row in table.rows))
    rows = main.rows
    size = sum(row.size for row in rows) + 1
    evidence = [board_evidence(stats, table, 0) for table in tables]
    details = stats.dates, stats.counts, stats.users
    complete = sum(all(each.of(row) for each in details) for row in rows)
    boards = sum(len(table.rows) for table, own in zip(tables, evidence, strict=True) if own > 0)
    return [
        1.0,
        min(log1p(len(rows)), 3.0),
        main.score,
        main.detailed,
        min(log1p(complete), 2.5),
        bool(rows[0].flags_above(3) & (flags.THREAD | flags.BOARD)),
        bool(FORUM_WORD.search(main.links[0].get("href").split("//")[-1].partition("/")[2])),
        size / (stats.tree.root.size + 1),
        sum(link.size for link in main.links) / size,
        sum(map(stats.prose.of, rows)) / size,
        sum(bool(stats.dates.of(row)) for row in rows) / len(rows),
        sum(bool(stats.users.of(row)) for row in rows) / len(rows),
        sum(min(stats.counts.of(row), 2) for row in rows) / len(rows),
        _trend(stats, [(row.index, row.end) for row in rows]),
        max(-3.0, min(evidence[tables.index(main)], 3.0)),
        min(abs(evidence[tables.index(main)]), 4.0),
        boards / sum(len(table.rows) for table in tables),
    ]


def _describe_words(stats: PageStats, crumbs: list[Crumb]) -> list[float]:
    tree = stats.tree
    document = tree.document
    labels = "\n".join({box.text for box in tree.texts if box.size < 28}).lower()

    title = document.title[:200].lower()
    url = document.url.lower()
    place = _path_without_slug(url)
    named = [box.flags for box in tree.boxes if box.flags]
    hrefs = "\n".join(link.get("href")[:60] for link in tree.links).lower()
    forum_links = sum(map(hrefs.count, ("forum", "thread", "topic", "discussion")))
    titles = [title, *(crumb.text.lower() for crumb in crumbs[-2:])]
    return [
        *(bool(pattern.search(labels)) for pattern in _LABELS),
        bool(FORUM_WORD.search(url)),
        bool(FORUM_WORD.search(title)),
        _is_empty_board(stats),
        bool(_UTILITY_URL.search(place)),
        any(map(_UTILITY_TITLE.match, titles)),
        bool(_EDITORIAL_URL.search(url)),
        any(map(str.isdecimal, place)),
        not re.sub(r"index|forums?|php|html?|\W", "", place),
        min(len(crumbs), 3),
        any(box.get("type") == "password" for box in tree.boxes if box.tag == "input"),
        document.tree.css_first(_THREAD_MARKUP) is not None,
        min(log1p(forum_links), 3),
        min(log1p(len(stats.user_links)), 3),
        min(log1p(stats.dates.total), 3),
        stats.linked.total / (tree.root.size + 1),
        *(
            min(log1p(sum(1 for own in named if own & flag)), 2.5)
            for flag in (flags.THREAD, flags.BOARD, flags.POST, flags.SIGNATURE)
        ),
    ]


def _is_empty_board(stats: PageStats) -> bool:
    """Whether the page says that it has no threads. Its layout cannot show it to be a board."""
    tree = stats.tree
    if stats.dates.total > 8 or _UTILITY_URL.search(_path_without_slug(tree.document.url)):
        return False
    notes = (
        box.text
        for box in tree.texts
        if 8 < box.size < 120 and not box.link and not box.inherited & flags.CHROME
    )
    return bool(_EMPTY_BOARD.search("\n".join(notes).lower()))


def _path_without_slug(url: str) -> str:
    """The path and query. A slug is left out: it repeats the title, which may hold any word."""
    return re.sub(r"\b\w+(?:-\w+){2,}", "", url.lower().split("/", 3)[-1][:300])
