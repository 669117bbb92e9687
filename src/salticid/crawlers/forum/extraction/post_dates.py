"""Which of the dates around a post is its own, and not that of an edit or of joining."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from itertools import pairwise

from salticid.crawlers.forum.extraction.frames import Frame
from salticid.crawlers.forum.extraction.stamps import Calendar, Stamp, stamps_between
from salticid.crawlers.forum.extraction.survey import Survey
from salticid.page.boxes import marks
from salticid.page.dates.parser import sort_key

_EDGE_BOXES = 14


def choose_dates(
    survey: Survey, frames: list[Frame], calendar: Calendar, known: Mapping[str, float]
) -> list[Stamp | None]:
    candidates = [_stamps(survey, frame) for frame in frames]
    columns: dict[str, dict[int, str]] = defaultdict(dict)
    for number, stamps in enumerate(candidates):
        for stamp in stamps:
            columns[stamp.box.slot].setdefault(number, sort_key(calendar.moment(stamp)))
    bonus = {
        slot: len(column) / len(frames) + 2 * _order(list(column.values())) + 3 * known.get(slot, 0)
        for slot, column in columns.items()
    }

    def best(stamps: list[Stamp]) -> Stamp | None:
        # Nobody posts before joining, so of two unlabelled dates the later is the post's.
        earliest = min((sort_key(calendar.moment(stamp))[:10] for stamp in stamps), default="")
        return max(
            stamps,
            key=lambda stamp: (
                _date_score(stamp)
                + bonus[stamp.box.slot]
                + 0.4 * (sort_key(calendar.moment(stamp))[:10] > earliest)
            ),
            default=None,
        )

    return list(map(best, candidates))


def _stamps(survey: Survey, frame: Frame) -> list[Stamp]:
    stamps = [
        stamp
        for stamp in stamps_between(survey.stamps, frame.start, frame.end)
        if not (stamp.aside or stamp.box.within & marks.QUOTE)
    ]
    around = [stamp for stamp in stamps if frame.surrounds(stamp.box)]
    body = frame.body
    return around or [
        stamp
        for stamp in stamps
        if stamp.box.index < body.index + _EDGE_BOXES or stamp.box.index > body.end - _EDGE_BOXES
        if stamp.exact or isinstance(stamp.reading.moment, datetime) or len(stamp.rest) < 12
    ]


def _order(moments: list[str]) -> float:
    """1 for dates that only rise or only fall, and about 0 for dates in no order."""
    steps = [(later > earlier) - (later < earlier) for earlier, later in pairwise(moments)]
    moves = sum(map(abs, steps))
    return abs(sum(steps)) / moves if moves else 0.5


def _date_score(stamp: Stamp) -> float:
    near = stamp.box.marks_above(3)
    return (
        1.5 * isinstance(stamp.reading.moment, datetime)
        + 1.0 * stamp.exact
        + 0.5 * bool(stamp.text)
        + 0.5 * bool(stamp.box.link)
        + 0.5 * bool(near & marks.DATE)
        - 0.5 * stamp.reading.rough
        - 2.0 * bool(near & marks.LAST)
        - 1.0 * bool(stamp.box.within & marks.SIGNATURE)
        - 0.02 * len(stamp.rest)
    )
