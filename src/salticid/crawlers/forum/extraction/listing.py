"""The rows of a list of boards or threads, and the totals beside them.

A table may be made of any tags. It is found by a column of links that stand in the same place row
after row, which may be the rows' titles.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise
from math import log, log1p
from operator import attrgetter
from typing import Literal

from salticid.crawlers.forum.extraction.bylines import ENDS_IN_BY
from salticid.crawlers.forum.extraction.dates import DateOrder, dates_between
from salticid.crawlers.forum.extraction.model import Row, RowLink, Totals
from salticid.crawlers.forum.extraction.page_stats import COUNT, POST_NUMBER, PageStats
from salticid.page.boxes import flags
from salticid.page.boxes.tree import INLINE, Box, BoxTree, line_of
from salticid.page.dates import sort_key
from salticid.page.pagination.links import PAGE_WORD, page_number, url_tokens

_FEED = re.compile(r"(?i:=rss\d?)\b|\.(?:rss|atom)$|/rss/?$")
_NOT_A_RECORD = re.compile(
    rf"^(?:#|javascript:|mailto:)|=stats$|(?:stats|online)\.php|{_FEED.pattern}"
)
_SORTING = re.compile(r"[?&;](?:sort|order)\w*=")
_FILTER = re.compile(r"[?&;/](?:prefix|label|tag|filter)s?(?:_?id)?[=/\[]")
_REPLY_PREFIX = re.compile(r"^(?:re|aw): ", re.IGNORECASE)
_NEVER_MAIN = flags.CONTROL | flags.QUOTE | flags.SIGNATURE | flags.HIDDEN
_MAX_LEVELS = 9
_FEWEST_TO_COMPARE = 2
_MAX_ALTERNATIVES = 8
_LONGEST_ROW = 6000
_LONGEST_LONE_ROW = 600
_MAX_BOXES_ALONE = 250
THREADS = (
    r"topics|threads|discussions|themen|sujets|temas|tópicos|discussioni|onderwerpen|tematy|wątki"
    r"|ämnen|emner|konular|темы|тем|主题|主題"
)
_QUESTIONS = r"questions|fragen|preguntas|perguntas|domande|vragen|pytań|вопрос(?:ов|а)|个问题"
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


@dataclass(slots=True)
class Table:
    """Rows, and the main link of each."""

    links: list[Box]
    rows: list[Box]
    detailed: float
    """The share of rows that show a date or a count."""
    score: float


def find_tables(stats: PageStats) -> list[Table]:
    """The page's tables in page order. No two share a row."""
    candidates = [_table(stats, links) for links in _link_columns(stats)]
    candidates.sort(key=lambda table: table.score, reverse=True)
    detailed = [table for table in candidates if table.detailed >= 0.5 and table.score > 2.5]
    best = detailed[:_MAX_ALTERNATIVES]
    tables = _disjoint(stats, [each for each in detailed if not _is_grouping(stats, each, best)])
    if not tables:
        # Pages made for crawlers list bare titles.
        bare = [table for table in candidates if _is_bare_list(table)]
        tables = sorted(bare, key=lambda table: -sum(link.size for link in table.links))[:1]
    return sorted(tables, key=lambda table: table.rows[0].index)


def _table(stats: PageStats, links: list[Box]) -> Table:
    depths = Counter(_split_depth(*pair) for pair in pairwise(links))
    # Links within one row part deeper than rows do, but there is no date or count between them.
    usable = [
        depth
        for depth in sorted(depths, reverse=True)
        if sum(_is_detailed(stats, _row(stats, link, depth)) for link in links[:6])
        > 0.6 * len(links[:6])
    ]
    depth = usable[0] if usable else max(depths, key=depths.__getitem__, default=None)
    link_of: dict[Box, Box] = {}
    for link in links:
        link_of.setdefault(_row(stats, link, depth), link)
    detailed = sum(_is_detailed(stats, row) for row in link_of) / len(link_of)
    rows, titles = list(link_of), list(link_of.values())
    return Table(titles, rows, detailed, _score(stats, titles, rows))


def _split_depth(link: Box, following: Box) -> int:
    for box in link.lineage(_MAX_LEVELS):
        if box.parent.holds(following):
            return box.depth
    return max(1, link.depth - _MAX_LEVELS)


def _row(stats: PageStats, link: Box, depth: int | None) -> Box:
    row, most = link, 0
    for box in link.lineage(_MAX_LEVELS):
        if depth is None and not _may_stand_alone(stats, box):
            break
        details = bool(stats.dates.of(box)) + bool(stats.counts.of(box))
        if depth is not None or details > most:
            row, most = box, details
        if box.depth == depth or (box.tag in ("tr", "li") and details):
            return box
        if depth is None and details == 2:
            break
    return row


def _may_stand_alone(stats: PageStats, row: Box) -> bool:
    """Whether this could be a table's only row, and not the page's whole header."""
    if row.size > _LONGEST_LONE_ROW or row.end - row.index > _MAX_BOXES_ALONE:
        return False
    boxes = stats.tree.inside(row)
    return not any(box.tag in ("h1", "th") or box.flags & flags.CRUMBS for box in boxes)


def _is_detailed(stats: PageStats, row: Box) -> bool:
    return (
        row.link is None
        and row.size < _LONGEST_ROW
        and bool(stats.dates.of(row) or stats.counts.of(row))
    )


def _score(stats: PageStats, links: list[Box], rows: list[Box]) -> float:
    """How much a column looks like the titles of its rows."""
    tree, count = stats.tree, len(links)
    total = 0.0
    pairs = list(zip(links, rows, strict=True))[:8]
    for link, row in pairs:
        near = link.flags_above(min(3, link.depth - row.depth + 1))
        text_before = stats.linked.between(row.index, link.index)
        total += (
            0.6 * log(min(link.size, 40))
            + 1.0 * bool(link.inherited & flags.HEADING or near & flags.TITLE)
            + 0.5 * bool(near & (flags.THREAD | flags.BOARD))
            + 0.5 * bool(row.flags_above(3) & (flags.THREAD | flags.BOARD))
            + 0.7 * (bool(stats.dates.of(row)) + min(stats.counts.of(row), 2) / 2)
            - 0.5 * log1p(text_before)
            - 2.0 * bool(link.flags_above(link.depth - row.depth) & flags.LAST)
            - 1.5 * bool(link.flags_above(2) & (flags.AUTHOR | flags.CRUMBS | flags.PAGER))
            - 2.0 * bool(link.inherited & flags.CHROME)
            - 1.0 * ("#" in link.get("href"))
            - 2.0 * bool(COUNT.fullmatch(tree.text(link)) and link.size < 12)
        )
    variety = len({link.get("href") for link in links}) / count
    wording = len({tree.text(link) for link in links[:8]}) / len(pairs)
    return total / len(pairs) + 0.5 * min(log(count), 2.5) - 3 * (2 - variety - wording)


def _is_grouping(stats: PageStats, table: Table, others: list[Table]) -> bool:
    """Whether its links only head groups, such as categories, of another table's rows."""
    starts = [row.index for row in table.rows]

    def details(rows: list[Box]) -> int:
        return sum(stats.dates.of(row) + stats.counts.of(row) for row in rows)

    for other in others:
        if other.score > table.score - 2.5:
            first, last = (
                bisect_left(other.rows, index, key=attrgetter("index"))
                for index in (starts[0], table.rows[-1].end)
            )
            rows = other.rows[first:last]
            positions = [bisect_right(starts, row.index) - 1 for row in rows]
            held = [
                row
                for row, at in zip(rows, positions, strict=True)
                if table.rows[at].holds(row) and not row.holds(table.links[at])
                if stats.counts.of(row) and stats.dates.of(row)
            ]
            is_finer = len(held) > len(table.rows) or other.score > table.score - 1
            if is_finer and details(held) > 0.8 * details(table.rows):
                return True
    return False


def _disjoint(stats: PageStats, ranked: list[Table]) -> list[Table]:
    taken = bytearray(len(stats.tree.boxes))
    tables = []
    for table in ranked:
        free = [at for at, row in enumerate(table.rows) if taken.find(1, row.index, row.end) < 0]
        if 2 * len(free) < len(table.rows):
            continue
        table.links = [table.links[at] for at in free]
        table.rows = [table.rows[at] for at in free]
        for row in table.rows:
            taken[row.index : row.end] = b"\1" * (row.end - row.index)
        tables.append(table)
    return tables


def _is_bare_list(table: Table) -> bool:
    link = table.links[0]
    is_navigation = link.inherited & flags.CHROME or link.flags_above(4) & flags.CRUMBS
    is_item = table.rows[0].tag not in INLINE and len(table.rows) > 1
    return is_item and not is_navigation and table.score > 1.5


def _link_columns(stats: PageStats) -> list[list[Box]]:
    columns: dict[tuple[int, str, int], dict[int, Box]] = defaultdict(dict)
    for link in stats.tree.links:
        if not _may_be_title(stats, link):
            continue
        # Bold titles and plain ones are one column; of one block's links, a title leads.
        block = next((box for box in link.lineage(5) if box.tag not in INLINE), link)
        column = columns[block.path, block.name, _cell_number(block)]
        other = column.get(block.index)
        if other is None or _displaces(stats, link, other):
            column[block.index] = link
    return list(filter(None, (_titles(stats, [*column.values()]) for column in columns.values())))


def _may_be_title(stats: PageStats, link: Box) -> bool:
    if link.size < 2 or link.inherited & _NEVER_MAIN or link.index in stats.user_links:
        return False
    if _NOT_A_RECORD.search(href := link.get("href")) or (link.size < 12 and _SORTING.search(href)):
        return False
    if link.size < 12 and link.flags_above(3) & (flags.PAGER | flags.CRUMBS):
        return False
    text = stats.tree.text(link)
    # Posts repeat their thread's title.
    is_own = len(text) > 15 and stats.tree.document.title.startswith(_REPLY_PREFIX.sub("", text))
    return not is_own and any(map(str.isalnum, text))


def _follows_by(link: Box) -> bool:
    """Whether a link comes after "by", as a member's name does whatever its URL."""
    return link.before is not None and ENDS_IN_BY.search(link.before.text[-12:]) is not None


def _is_number_or_date(stats: PageStats, link: Box) -> bool:
    text = stats.tree.text(link)
    date = stats.date_at.get(link.end - 1)
    return bool(text.isdecimal() or POST_NUMBER.fullmatch(text) or (date and len(date.rest) < 5))


def _titles(stats: PageStats, links: list[Box]) -> list[Box]:
    """The links that may be titles. One such as "2024" is, but only among titles with words."""
    worded = [link for link in links if not _is_number_or_date(stats, link)]
    return links if len(worded) > 0.7 * len(links) else worded


def _displaces(stats: PageStats, link: Box, other: Box) -> bool:
    """Whether a later link of a block is its title, and the earlier only a label or a tag."""
    if _follows_by(link):
        return False
    if _is_number_or_date(stats, link):
        return bool(_FILTER.search(other.get("href")))
    if _is_number_or_date(stats, other):
        return True
    if (link.flags ^ other.flags) & flags.TITLE:
        return bool(link.flags & flags.TITLE)
    if link.index - other.end > 3 or other.size >= 24:
        return False
    return link.size > 1.5 * other.size or bool(_FILTER.search(other.get("href")))


def _cell_number(block: Box) -> int:
    """A number that tells apart the cells of one row that have the same path."""
    place = 0
    for box in block.lineage(4):
        if box.flags & flags.LAST and box.tag not in ("tr", "li"):
            return -1
        if box.tag in ("td", "dd"):
            while box.before and place < 12:
                box, place = box.before, place + 1
            return place
    return place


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


def count_unlinked_rows(stats: PageStats, table: Table) -> int:
    """The rows beside a table's own that have plain text where those have their links."""
    if len(table.rows) < _FEWEST_TO_COMPARE:
        return 0
    tree, row, link = stats.tree, table.rows[-1], table.links[-1]
    places = link.path, link.parent.path

    def has_bare_title(other: Box) -> bool:
        texts = (box for box in tree.inside(other) if box.size > 3 and box.text)
        title = next((box for box in texts if box.parent.path in places), None)
        return title is not None and title.link is None and title.index not in stats.repeats

    others = (box for box in tree.children(row.parent) if box not in table.rows)
    alike = (box for box in others if box.name == row.name and stats.dates.of(box))
    return sum(map(has_bare_title, alike))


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
    """Each row's kind is its table's, unless it plainly differs, as a sub-board's may."""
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
        if url is None or url == row.url or _FEED.search(url):
            continue
        link = RowLink(url, tree.text(box), "other")
        is_dated = box.end - 1 in stats.date_at
        if box.index in stats.user_links or (not is_dated and _follows_by(box)):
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
    threads, posts = _stated_counts(text, f"{THREADS}|{_QUESTIONS}"), _stated_counts(text, POSTS)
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
