"""The aligned records of a page, found from their columns of links."""

from bisect import bisect_left, bisect_right
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from math import log, log1p
from operator import attrgetter

from salticid.crawlers.forum.extraction.link_columns import link_columns
from salticid.crawlers.forum.extraction.survey import COUNT, Survey
from salticid.page.boxes import marks
from salticid.page.boxes.box import INLINE, Box

_MOST_LEVELS = 9
_MOST_RIVALS = 8
_LONGEST_ROW = 6000
_LONGEST_LONE_ROW = 600
_MOST_BOXES_ALONE = 250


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
    candidates = [_table(survey, links) for links in link_columns(survey)]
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
            first, last = (
                bisect_left(rival.rows, index, key=attrgetter("index"))
                for index in (starts[0], table.rows[-1].end)
            )
            rows = rival.rows[first:last]
            places = [bisect_right(starts, row.index) - 1 for row in rows]
            held = [
                row
                for row, at in zip(rows, places, strict=True)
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
