"""The features that tell an entry, an index and a thread from other pages."""

from itertools import pairwise
from math import log1p

from salticid.core.page import Kind
from salticid.crawlers.forum.extraction.bodies import Column
from salticid.crawlers.forum.extraction.gate import FORUM_WORD
from salticid.crawlers.forum.extraction.listing import board_evidence
from salticid.crawlers.forum.extraction.model import Crumb
from salticid.crawlers.forum.extraction.survey import Survey
from salticid.crawlers.forum.extraction.tables import Table
from salticid.crawlers.forum.extraction.wording import describe_words
from salticid.page.boxes import marks
from salticid.page.dates.parser import sort_key

KINDS: tuple[Kind, ...] = ("entry", "index", "thread", "other")


def describe_page(
    survey: Survey, columns: list[Column], tables: list[Table], crumbs: list[Crumb]
) -> list[float]:
    return [
        *_describe_posts(survey, columns, tables),
        *_describe_tables(survey, tables),
        *describe_words(survey, crumbs),
    ]


def _describe_posts(survey: Survey, columns: list[Column], tables: list[Table]) -> list[float]:
    if not columns:
        return [-2.0] + [0.0] * 14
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
    # Nor are the excerpts in a list of threads posts.
    heads = [
        link
        for table in tables
        if len(table.links) > 2 or table.score > 4.5
        for link in table.links[:16]
        if "#" not in link.get("href") and link.size > 11
    ]
    listed = share(
        [any(frame.start <= link.index < frame.body.index for link in heads) for frame in sample]
    )
    score = min(column.score, 6.0) - 9 * listed * (listed > 0.5)
    prose = survey.prose.total + 1
    varied = sum(bool(one - other) for one, other in pairwise(titles)) / len(sample)
    bylined = sum(
        1 for frame in sample if frame.around(survey.dates) and frame.around(survey.users)
    )
    return [
        max(-8.0, score) / 4,
        score > 0,
        len(frames) == 1,
        min(log1p(len(frames)), 3.0),
        sum(survey.prose.of(frame.body) for frame in frames) / prose,
        survey.prose.between(0, frames[0].start) / prose,
        min(log1p(survey.prose.between(0, frames[0].start)), 9.0),
        share([frame.around(survey.dates) for frame in sample]),
        share([frame.around(survey.users) for frame in sample]),
        share([frame.around(survey.numbers) for frame in sample]),
        share([frame.around(survey.counts) for frame in sample]),
        varied,
        min(log1p(bylined), 2.0) * (score > 0) * (1 - varied),
        share([survey.dates.of(frame.body) and not frame.around(survey.dates) for frame in sample]),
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
        return [0.0] * 17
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
        min(
            log1p(
                sum(
                    1
                    for row in rows
                    if survey.dates.of(row) and survey.counts.of(row) and survey.users.of(row)
                )
            ),
            2.5,
        ),
        bool(rows[0].marks_above(3) & (marks.THREAD | marks.BOARD)),
        bool(FORUM_WORD.search(main.links[0].get("href").split("//")[-1].partition("/")[2])),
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
