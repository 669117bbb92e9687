"""Finding the tables of a page, whatever tags they are made of.

Links that stand in the same place row after row form a column, and may be the rows' titles.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise
from math import log, log1p
from operator import attrgetter

from salticid.crawlers.forum.extraction.bylines import ENDS_IN_BY
from salticid.crawlers.forum.extraction.page_stats import COUNT, POST_NUMBER, PageStats
from salticid.page.boxes import flags
from salticid.page.boxes.tree import INLINE, Box

FEED = re.compile(r"(?i:=rss\d?)\b|\.(?:rss|atom)$|/rss/?$")
_NOT_A_RECORD = re.compile(
    rf"^(?:#|javascript:|mailto:)|=stats$|(?:stats|online)\.php|{FEED.pattern}"
)
_SORTING = re.compile(r"[?&;](?:sort|order)\w*=")
_FILTER = re.compile(r"[?&;/](?:prefix|label|tag|filter)s?(?:_?id)?[=/\[]")
_REPLY_PREFIX = re.compile(r"^(?:re|aw): ", re.IGNORECASE)
_NEVER_MAIN = flags.CONTROL | flags.QUOTE | flags.SIGNATURE | flags.HIDDEN
_MAX_LEVELS = 9
_MAX_ALTERNATIVES = 8
_LONGEST_ROW = 6000
_LONGEST_LONE_ROW = 600
_MAX_BOXES_ALONE = 250


@dataclass(slots=True)
class Table:
    """Rows, and the main link of each."""

    links: list[Box]
    rows: list[Box]
    detailed: float
    """The share of rows that show a date or a count."""
    score: float = 0.0


def find_tables(stats: PageStats) -> list[Table]:
    """The page's tables in page order. No two share a row."""
    candidates = [_table(stats, links) for links in _link_columns(stats)]
    for table in candidates:
        table.score = _score(stats, table)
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
    return Table(list(link_of.values()), list(link_of), detailed)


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


def _score(stats: PageStats, table: Table) -> float:
    """How much a column looks like the titles of its rows."""
    tree, links, count = stats.tree, table.links, len(table.links)
    total = 0.0
    pairs = list(zip(links, table.rows, strict=True))[:8]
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
            places = [bisect_right(starts, row.index) - 1 for row in rows]
            held = [
                row
                for row, at in zip(rows, places, strict=True)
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


def follows_by(link: Box) -> bool:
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
    if follows_by(link):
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
