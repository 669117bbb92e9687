"""The rows of a list of boards or threads, and the totals beside them."""

import re
from typing import Literal

from salticid.crawlers.forum.extraction.dates import DateOrder, dates_between
from salticid.crawlers.forum.extraction.model import Row, RowLink, Totals
from salticid.crawlers.forum.extraction.page_stats import COUNT, PageStats
from salticid.crawlers.forum.extraction.tables import FEED, Table, follows_by
from salticid.page.boxes import flags
from salticid.page.boxes.tree import Box, BoxTree, line_of
from salticid.page.dates.parser import sort_key
from salticid.page.pagination.links import PAGE_WORD, page_number, url_tokens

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
_NUMBER = r"(\d{1,3}(?:[,. ]\d{3}){1,3}|\d{1,9})"
_TOTAL = r"total(?: number of| de)?|insgesamt|nombre (?:total )?de|всего"


def read_rows(stats: PageStats, tables: list[Table], date_order: DateOrder) -> list[Row]:
    tree = stats.tree
    rows: list[tuple[int, Row]] = []
    for number, table in enumerate(tables):
        for link, box, kind in zip(table.links, table.rows, _row_kinds(stats, table), strict=True):
            if (url := tree.url(link)) is None:
                continue
            boxes = tree.inside(box)
            row = Row(url, tree.text(link), kind, number)
            row.links = _other_links(stats, link, boxes, row)
            row.numbers = _numbers(stats, boxes, row)
            row.date = _latest_date(stats, box, link, date_order)
            row.sticky = any(_shows_sticky(each) for each in boxes if not link.holds(each))
            rows.append((box.index, row))
    return [row for _, row in sorted(rows, key=lambda pair: pair[0])]


def board_evidence(stats: PageStats, table: Table, at: int) -> float:
    """Above 0 if a row looks like a board, and below if it looks like a thread."""
    tree, link, row = stats.tree, table.links[at], table.rows[at]
    boxes = tree.inside(row)
    labels = " ".join(box.text for box in boxes if box.size < 24 and not link.holds(box))
    first = table.rows[0].index
    header = " ".join(box.text for box in tree.boxes[max(0, first - 30) : first] if box.size < 24)
    words = 2.0 * (bool(_THREADS.search(labels)) - bool(_REPLIES.search(labels)))
    words = words or bool(_THREADS.search(header)) - 2.0 * bool(_REPLIES.search(header))
    names = link.flags_above(link.depth - row.depth + 1)
    # The last part of a URL is often the title, which may hold any word.
    href = re.sub(r"\b\w+(?:-\w+){2,}|^\w*:?//[^/]*", "", link.get("href")[:200])
    titles = [box for box in boxes if box.link is box and box.size > 11 and box is not link]
    return (
        words
        + 1.0 * (bool(names & flags.BOARD) - bool(names & flags.THREAD))
        + (-2.0 if _THREAD_URL.search(href) else 1.0 * bool(_BOARD_URL.search(href)))
        + 0.7 * (stats.prose.of(row) > 25)
        + 0.7 * any(box.flags_above(4) & flags.LAST and not stats.users.of(box) for box in titles)
        - 1.0 * (sum(box.index in stats.user_links and box.size > 1 for box in boxes) > 1)
        - (link.size - 20) / 40
        - 0.6 * (len(table.rows) >= 15)
    )


def _row_kinds(stats: PageStats, table: Table) -> list[Literal["board", "thread"]]:
    """Rows follow their table, unless they plainly differ: sub-boards may share it with threads."""
    evidence = [board_evidence(stats, table, at) for at in range(len(table.rows))]
    mean = sum(evidence) / len(evidence)
    return ["board" if (own if abs(own) > 2 else mean) > 0 else "thread" for own in evidence]


def _shows_sticky(box: Box) -> bool:
    return bool(box.flags & flags.STICKY or _STICKY.match(box.text)) and not box.is_hidden


def _other_links(stats: PageStats, main: Box, boxes: list[Box], row: Row) -> list[RowLink]:
    tree = stats.tree
    own_tokens = url_tokens(row.url)
    links: dict[str, RowLink] = {}
    for box in boxes:
        url = tree.url(box) if box.link is box and not box.get("href").startswith("#") else None
        if url is None or url == row.url or FEED.search(url):
            continue
        link = RowLink(url, tree.text(box), "other")
        is_dated = box.end - 1 in stats.date_at
        if box.index in stats.user_links or (not is_dated and follows_by(box)):
            link.role = "user"
        elif _is_page_label(link.text) and not is_dated and own_tokens - {"0"} <= url_tokens(url):
            link.role = "page"
        elif is_dated or "#" in box.get("href") or box.flags_above(4) & flags.LAST:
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


def _numbers(stats: PageStats, boxes: list[Box], row: Row) -> list[int]:
    labels = {row.url, *(link.url for link in row.links if link.role in ("page", "user", "board"))}
    counts = (
        _count_in(box.text)
        for box in boxes
        if box.text and box.index not in stats.date_at
        if not (box.link and stats.tree.url(box.link) in labels)
    )
    return [count for count in counts if count is not None]


def _latest_date(stats: PageStats, row: Box, link: Box, date_order: DateOrder) -> str | None:
    moments = [
        date_order.moment(date)
        for date in dates_between(stats.page_dates, row.index, row.end)
        if date.exact or not link.holds(date.box)
    ]
    return max(moments, key=sort_key).isoformat() if moments else None


def read_totals(tree: BoxTree, tables: list[Table]) -> Totals:
    """The counts of threads and posts that stand outside the rows."""
    rows = [row for table in tables if len(table.rows) > 1 for row in table.rows]
    boxes, start = [], 0
    for row in sorted(rows, key=lambda row: row.index):
        boxes += tree.boxes[start : row.index]
        start = row.end
    text = line_of(boxes + tree.boxes[start:])
    threads, posts = _stated_counts(text, THREADS), _stated_counts(text, POSTS)
    # In "Threads 30 Posts 94", only a form that gives both tells whose the 30 is.
    for pair in zip(threads, posts, strict=True):
        if None not in pair:
            return Totals(*pair)
    return Totals(*(next((n for n in each if n is not None), None) for each in (threads, posts)))


def _stated_counts(text: str, words: str) -> list[int | None]:
    """The largest count that the text gives in each wording, the least ambiguous wording first."""
    forms = (
        rf"(?:{_TOTAL}) (?:{words}):? {_NUMBER}\b",
        rf"\b(?:{words})(?: (?:{_TOTAL}))? ?: ?{_NUMBER}\b",
        rf"\b{_NUMBER} (?:{words})\b",
        rf"\b(?:{words}) {_NUMBER}\b",
    )
    found = (re.findall(form, text, re.IGNORECASE) for form in forms)
    return [max((int(re.sub(r"\D", "", n)) for n in each), default=None) for each in found]
