"""The evidence on whether a column of elements holds a page's posts."""

import numpy as np

from salticid.crawlers.forum.extraction.frames import Frame
from salticid.crawlers.forum.extraction.survey import Survey
from salticid.ml.vectors import Floats
from salticid.page.boxes import marks
from salticid.page.boxes.box import INLINE

_BYLINE = marks.AUTHOR | marks.TITLE | marks.DATE | marks.RANK | marks.EDIT
_BODY_MARKS = np.array([marks.BODY, marks.CONTENT, marks.POST, _BYLINE])[:, None]
_LISTS = ("li", "ul", "ol", "dd", "dl", "tr", "table")


def describe_columns(survey: Survey, columns: list[list[Frame]], page_end: int) -> Floats:
    """A row of features for each column, as if the page ended at the box `page_end`."""
    tallies = (survey.prose, survey.repeated, survey.linked, survey.dates, survey.users)
    others = (survey.names, survey.numbers, survey.headings, survey.furniture)
    sums = np.stack([tally.array for tally in (*tallies, *others)])
    start, opens, closes, end, size, named, within = np.array(
        [
            (start, body.index, body.end, end, body.size, body.marks, body.within)
            for frames in columns
            for body, _, start, end in frames
        ]
    ).T
    count = np.array([len(frames) for frames in columns])
    firsts = count.cumsum() - count

    def total(values: np.ndarray) -> np.ndarray:
        summed: np.ndarray = np.add.reduceat(values, firsts, axis=-1, dtype=np.float32)
        return summed

    each_inside = sums[:, closes] - sums[:, opens]
    each_around = sums[:, end] - sums[:, start] - each_inside
    inside, around = total(each_inside), total(each_around)
    having_inside, having_around = total(each_inside > 0), total(each_around > 0)
    prose, whole_page = inside[0], sums[:, page_end, None] + 1
    features = np.vstack(
        [
            count == 1,
            np.log1p(count).clip(max=3),
            prose / whole_page[0],
            prose / (prose + around[0] + 1),
            np.log1p(prose / count).clip(max=7),
            inside[:3] / (total(size) + 1),
            np.log1p(around[2] / count),
            total(each_inside[0] < 4) / count,
            having_around[3:5] / whole_page[3:5],
            having_inside[3:] / count,
            having_around[3:] / count,
            np.log1p(inside[3:6] / count),
            np.log1p(around[3:6] / count),
            total(within & marks.CHROME > 0) / count,
            total(named & _BODY_MARKS > 0) / count,
            np.array([_describe_member(survey, frames) for frames in columns]).T,
        ]
    )
    return features.T.astype(np.float32)


def _describe_member(survey: Survey, frames: list[Frame]) -> list[float]:
    body, root, _, _ = frames[len(frames) // 2]
    parent = body.parent
    return [
        body.path != frames[0].body.path,
        min(body.depth - root.depth, 5),
        parent.size == body.size,
        survey.prose.of(body) / (survey.prose.of(parent) + 1),
        body.tag == "p",
        body.tag in INLINE,
        body.tag in _LISTS,
        "text" in body.get("itemprop"),
        bool(parent.marks_above(3) & marks.POST),
        bool(parent.marks_above(2) & marks.BODY),
        bool(parent.marks_above(4) & marks.LAST),
    ]
