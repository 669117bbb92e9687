"""The rows of a list of boards or threads."""

import re
from typing import Literal

from salticid.crawlers.forum.extraction.link_columns import FEED, follows_by
from salticid.crawlers.forum.extraction.model import Row, RowLink
from salticid.crawlers.forum.extraction.stamps import Calendar, stamps_between
from salticid.crawlers.forum.extraction.survey import COUNT, Survey
from salticid.crawlers.forum.extraction.tables import Table
from salticid.page.boxes import marks
from salticid.page.boxes.box import Box, line_of
from salticid.page.dates.parser import sort_key
from salticid.page.pagination.page_links import PAGE_WORD, page_number, url_tokens

THREADS = (
    r"topics|threads|discussions|themen|sujets|temas|tópicos|discussioni|onderwerpen|tematy|wątki"
    r"|ämnen|emner|konular|темы|тем|主题|主題"
)
POSTS = (
    r"posts|messages|beiträge|mensajes|mensagens|messaggi|berichten|posty|inlägg|indlæg|mesajlar"
    r"|сообщений|сообщения|帖子"
)
REPLIES = (
    r"repl(?:y|ies)|views?|comments?|answers|antworten|zugriffe|aufrufe|hits|réponses|vues|vus"
    r"|respuestas|vistas|respostas|risposte|visite|reacties|odpowiedzi|svar|ответы|ответов"
    r"|просмотр\w*|回复|查看"
)
_THREADS = re.compile(rf"\b(?:{THREADS})\b", re.IGNORECASE)
_REPLIES = re.compile(rf"\b(?:{REPLIES})\b", re.IGNORECASE)
_STICKY = re.compile(r"(?:sticky|pinned|announcement|wichtig|angepinnt|épinglé)\b", re.IGNORECASE)
_BOARD_URL = re.compile(r"forum|board|categor|/[cf]/|[?&;](?:f|fid|cat)=", re.IGNORECASE)
_THREAD_URL = re.compile(r"thread|topic|discussion|thema|sujet|/[td]/|[?&;]t(?:id)?=", re.I)
_LAST_PAGE = re.compile(rf"\w{{4,9}} (?:{PAGE_WORD})", re.IGNORECASE)
_MULTIPLES = {"k": 1000, "K": 1000, "M": 1000000}


def board_evidence(survey: Survey, table: Table, at: int) -> float:
    """Above 0 if a row looks like a board, and below if it looks like a thread."""
    layout, link, row = survey.layout, table.links[at], table.rows[at]
    boxes = layout.inside(row)
    labels = " ".join(box.text for box in boxes if box.size < 24 and not link.holds(box))
    first = table.rows[0].index
    header = " ".join(box.text for box in layout.boxes[max(0, first - 30) : first] if box.size < 24)
    words = 2.0 * (bool(_THREADS.search(labels)) - bool(_REPLIES.search(labels)))
    words = words or bool(_THREADS.search(header)) - 2.0 * bool(_REPLIES.search(header))
    names = link.marks_above(link.depth - row.depth + 1)
    # The last part of a URL is often the title, which may hold any word.
    href = re.sub(r"\b\w+(?:-\w+){2,}|^\w*:?//[^/]*", "", link.get("href")[:200])
    titles = [box for box in boxes if box.link is box and box.size > 11 and box is not link]
    return (
        words
        + 1.0 * (bool(names & marks.BOARD) - bool(names & marks.THREAD))
        + (-2.0 if _THREAD_URL.search(href) else 1.0 * bool(_BOARD_URL.search(href)))
        + 0.7 * (survey.prose.of(row) > 25)
        + 0.7 * any(box.marks_above(4) & marks.LAST and not survey.users.of(box) for box in titles)
        - 1.0 * (sum(box.index in survey.user_links and box.size > 1 for box in boxes) > 1)
        - (link.size - 20) / 40
        - 0.6 * (len(table.rows) >= 15)
    )


def row_kinds(survey: Survey, table: Table) -> list[Literal["board", "thread"]]:
    """Rows follow their table, unless they plainly differ: sub-boards may share it with threads."""
    evidence = [board_evidence(survey, table, at) for at in range(len(table.rows))]
    mean = sum(evidence) / len(evidence)
    return ["board" if (own if abs(own) > 2 else mean) > 0 else "thread" for own in evidence]


def read_rows(survey: Survey, tables: list[Table], calendar: Calendar) -> list[Row]:
    layout = survey.layout
    rows: list[tuple[int, Row]] = []
    for number, table in enumerate(tables):
        for link, box, kind in zip(table.links, table.rows, row_kinds(survey, table), strict=True):
            if (url := layout.url(link)) is None:
                continue
            boxes = layout.inside(box)
            row = Row(url, layout.text(link), kind, number, text=line_of(boxes))
            row.links = _other_links(survey, link, boxes, row)
            row.numbers = _numbers(survey, boxes, row)
            row.date = _latest_date(survey, box, link, calendar)
            row.sticky = any(_marks_sticky(each) for each in boxes if not link.holds(each))
            rows.append((box.index, row))
    return [row for _, row in sorted(rows, key=lambda pair: pair[0])]


def _marks_sticky(box: Box) -> bool:
    return bool(box.marks & marks.STICKY or _STICKY.match(box.text)) and not box.is_switched_off


def _other_links(survey: Survey, main: Box, boxes: list[Box], row: Row) -> list[RowLink]:
    layout = survey.layout
    own_tokens = url_tokens(row.url)
    links: dict[str, RowLink] = {}
    for box in boxes:
        url = layout.url(box) if box.link is box and not box.get("href").startswith("#") else None
        if url is None or url == row.url or FEED.search(url):
            continue
        link = RowLink(url, layout.text(box), "other")
        is_dated = box.end - 1 in survey.stamp_at
        if box.index in survey.user_links or (not is_dated and follows_by(box)):
            link.role = "user"
        elif _is_page_label(link.text) and not is_dated and own_tokens - {"0"} <= url_tokens(url):
            link.role = "page"
        elif is_dated or "#" in box.get("href") or box.marks_above(4) & marks.LAST:
            link.role = "last_post"
        elif row.kind == "board" and box.size and _is_alike(main.get("href"), box.get("href")):
            link.role = "board"
        elif row.kind == "board" and _THREAD_URL.search(box.get("href")):
            link.role = "last_post"
        if url not in links or not links[url].text:
            links[url] = link
    return list(links.values())


def _is_page_label(text: str) -> bool:
    return bool(page_number(text) or _LAST_PAGE.fullmatch(text))


def _is_alike(href: str, other: str) -> bool:
    """Whether two links lead to the same sort of page, going by how they start."""
    stem = re.split(r"\d|[^/=?]*/?$", href.split("//")[-1].partition("/")[2] or href, maxsplit=1)[0]
    if not stem and ("?" in href) != ("?" in other):
        return False
    return stem in other and not (_THREAD_URL.search(other) and not _THREAD_URL.search(href))


def _count_in(text: str) -> int | None:
    """The number in "1,204", "Replies: 3" or "1.2k views"."""
    match = COUNT.fullmatch(text)
    if match is None:
        return None
    if match[2] and len(match[1]) < 6:
        return round(float(re.sub("[, ]", ".", match[1])) * _MULTIPLES[match[2]])
    return int(re.sub(r"\D", "", match[1]))


def _numbers(survey: Survey, boxes: list[Box], row: Row) -> list[int]:
    labels = {row.url, *(link.url for link in row.links if link.role in ("page", "user", "board"))}
    counts = (
        _count_in(box.text)
        for box in boxes
        if box.text and box.index not in survey.stamp_at
        if not (box.link and survey.layout.url(box.link) in labels)
    )
    return [count for count in counts if count is not None]


def _latest_date(survey: Survey, row: Box, link: Box, calendar: Calendar) -> str | None:
    moments = [
        calendar.moment(stamp)
        for stamp in stamps_between(survey.stamps, row.index, row.end)
        if stamp.exact or not link.holds(stamp.box)
    ]
    return max(moments, key=sort_key).isoformat() if moments else None
