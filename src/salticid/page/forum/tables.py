"""The aligned records of a page, found from their columns of links."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise
from math import log, log1p

from salticid.page.forum import marks
from salticid.page.forum.box import INLINE, Box
from salticid.page.forum.survey import COUNT, POST_NUMBER, Survey

_MOST_LEVELS = 9
_MOST_RIVALS = 8
_LONGEST_ROW = 6000
_LONGEST_LONE_ROW = 600
_MOST_BOXES_ALONE = 250
_NOT_A_RECORD = re.compile(r"^(?:#|javascript:|mailto:)|=stats$|(?:stats|online)\.php")
_SORTING = re.compile(r"[?&;](?:sort|order)\w*=")
_FILTER = re.compile(r"[?&;/](?:prefix|label|tag|filter)s?(?:_?id)?[=/\[]")
_REPLY_PREFIX = re.compile(r"^(?:re|aw): ", re.IGNORECASE)
_NEVER_MAIN = marks.CONTROL | marks.QUOTE | marks.SIGNATURE | marks.HIDDEN


@dataclass(slots=True)
class Table:
    """Rows, and the main link of each."""

    links: list[Box]
    rows: list[Box]
    detailed: float
    """The share of rows that show a date or a count."""
    score: float = 0.0


def find_tables(survey: Survey) -> list[Table]:
    """The page's tables in page order. No two share a row."""
    candidates = [_table(survey, links) for links in _link_columns(survey)]
    for table in candidates:
        table.score = _score(survey, table)
    candidates.sort(key=lambda table: table.score, reverse=True)
    detailed = [table for table in candidates if table.detailed >= 0.5 and table.score > 2.5]
    best = detailed[:_MOST_RIVALS]
    tables = _disjoint(survey, [each for each in detailed if not _is_grouping(survey, each, best)])
    if not tables:
        # Pages made for crawlers list bare titles.
        bare = [table for table in candidates if _is_bare_list(table)]
        tables = sorted(bare, key=lambda table: -sum(link.size for link in table.links))[:1]
    return sorted(tables, key=lambda table: table.rows[0].index)


def _may_be_title(survey: Survey, link: Box) -> bool:
    if link.size < 2 or link.within & _NEVER_MAIN or link.index in survey.user_links:
        return False
    if _NOT_A_RECORD.search(href := link.get("href")) or (link.size < 12 and _SORTING.search(href)):
        return False
    if link.size < 12 and link.marks_above(3) & (marks.PAGER | marks.CRUMBS):
        return False
    text = survey.layout.text(link)
    stamp = survey.stamp_at.get(link.end - 1)
    if text.isdecimal() or POST_NUMBER.fullmatch(text) or (stamp and len(stamp.rest) < 5):
        return False
    # Posts repeat their thread's title.
    is_own = len(text) > 15 and survey.layout.document.title.startswith(_REPLY_PREFIX.sub("", text))
    return not is_own and any(map(str.isalnum, text))


def _link_columns(survey: Survey) -> list[list[Box]]:
    columns: dict[tuple[int, str, int], dict[int, Box]] = defaultdict(dict)
    for link in survey.layout.links:
        if not _may_be_title(survey, link):
            continue
        # Bold titles and plain ones are one column; of one block's links, a title leads.
        block = next((box for box in link.lineage(5) if box.tag not in INLINE), link)
        column = columns[block.path, block.name, _place(block)]
        rival = column.get(block.index)
        if rival is None or _displaces(link, rival):
            column[block.index] = link
    return [list(column.values()) for column in columns.values()]


def _displaces(link: Box, rival: Box) -> bool:
    """Whether a later link of a block is its title, and the earlier only a label or a tag."""
    if (link.marks ^ rival.marks) & marks.TITLE:
        return bool(link.marks & marks.TITLE)
    if link.index - rival.end > 3 or rival.size >= 24:
        return False
    return link.size > 1.5 * rival.size or bool(_FILTER.search(rival.get("href")))


def _place(block: Box) -> int:
    """Tells apart the cells of one row that have the same path."""
    place = 0
    for box in block.lineage(4):
        if box.marks & marks.LAST and box.tag not in ("tr", "li"):
            return -1
        if box.tag in ("td", "dd"):
            while box.before and place < 12:
                box, place = box.before, place + 1
            return place
    return place


def _table(survey: Survey, links: list[Box]) -> Table:
    depths = Counter(_parting_depth(*pair) for pair in pairwise(links))
    # Links within one row part deeper than rows do, but there is no date or count between them.
    usable = [
        depth
        for depth in sorted(depths, reverse=True)
        if sum(_is_detailed(survey, _row(survey, link, depth)) for link in links[:6])
        > 0.6 * len(links[:6])
    ]
    depth = usable[0] if usable else max(depths, key=depths.__getitem__, default=None)
    link_of: dict[Box, Box] = {}
    for link in links:
        link_of.setdefault(_row(survey, link, depth), link)
    detailed = sum(_is_detailed(survey, row) for row in link_of) / len(link_of)
    return Table(list(link_of.values()), list(link_of), detailed)


def _parting_depth(link: Box, following: Box) -> int:
    for box in link.lineage(_MOST_LEVELS):
        if box.parent.holds(following):
            return box.depth
    return max(1, link.depth - _MOST_LEVELS)


def _row(survey: Survey, link: Box, depth: int | None) -> Box:
    row, most = link, 0
    for box in link.lineage(_MOST_LEVELS):
        if depth is None and not _may_stand_alone(survey, box):
            break
        details = bool(survey.dates.of(box)) + bool(survey.counts.of(box))
        if depth is not None or details > most:
            row, most = box, details
        if box.depth == depth or (box.tag in ("tr", "li") and details):
            return box
        if depth is None and details == 2:
            break
    return row


def _may_stand_alone(survey: Survey, row: Box) -> bool:
    """Whether this could be a table's only row, and not the page's whole header."""
    if row.size > _LONGEST_LONE_ROW or row.end - row.index > _MOST_BOXES_ALONE:
        return False
    boxes = survey.layout.inside(row)
    return not any(box.tag in ("h1", "th") or box.marks & marks.CRUMBS for box in boxes)


def _is_detailed(survey: Survey, row: Box) -> bool:
    return (
        row.link is None
        and row.size < _LONGEST_ROW
        and bool(survey.dates.of(row) or survey.counts.of(row))
    )


def _score(survey: Survey, table: Table) -> float:
    """How much a column looks like the titles of its rows."""
    layout, links, count = survey.layout, table.links, len(table.links)
    total = 0.0
    pairs = list(zip(links, table.rows, strict=True))[:8]
    for link, row in pairs:
        near = link.marks_above(min(3, link.depth - row.depth + 1))
        text_before = survey.linked.between(row.index, link.index)
        total += (
            0.6 * log(min(link.size, 40))
            + 1.0 * bool(link.within & marks.HEADING or near & marks.TITLE)
            + 0.5 * bool(near & (marks.THREAD | marks.BOARD))
            + 0.5 * bool(row.marks_above(3) & (marks.THREAD | marks.BOARD))
            + 0.7 * (bool(survey.dates.of(row)) + min(survey.counts.of(row), 2) / 2)
            - 0.5 * log1p(text_before)
            - 2.0 * bool(link.marks_above(link.depth - row.depth) & marks.LAST)
            - 1.5 * bool(link.marks_above(2) & (marks.AUTHOR | marks.CRUMBS | marks.PAGER))
            - 2.0 * bool(link.within & marks.CHROME)
            - 1.0 * ("#" in link.get("href"))
            - 2.0 * bool(COUNT.fullmatch(layout.text(link)) and link.size < 12)
        )
    variety = len({link.get("href") for link in links}) / count
    wording = len({layout.text(link) for link in links[:8]}) / len(pairs)
    return total / len(pairs) + 0.5 * min(log(count), 2.5) - 3 * (2 - variety - wording)


def _is_grouping(survey: Survey, table: Table, rivals: list[Table]) -> bool:
    """Whether its links only head groups, such as categories, of a rival's rows."""
    starts = [row.index for row in table.rows]

    def details(rows: list[Box]) -> int:
        return sum(survey.dates.of(row) + survey.counts.of(row) for row in rows)

    for rival in rivals:
        if rival.score > table.score - 2.5:
            places = [bisect_right(starts, row.index) - 1 for row in rival.rows]
            held = [
                row
                for row, at in zip(rival.rows, places, strict=True)
                if table.rows[at].holds(row) and not row.holds(table.links[at])
                if survey.counts.of(row) and survey.dates.of(row)
            ]
            is_finer = len(held) > len(table.rows) or rival.score > table.score - 1
            if is_finer and details(held) > 0.8 * details(table.rows):
                return True
    return False


def _disjoint(survey: Survey, ranked: list[Table]) -> list[Table]:
    taken = bytearray(len(survey.layout.boxes))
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
    is_navigation = link.within & marks.CHROME or link.marks_above(4) & marks.CRUMBS
    is_item = table.rows[0].tag not in INLINE and len(table.rows) > 1
    return is_item and not is_navigation and table.score > 1.5
