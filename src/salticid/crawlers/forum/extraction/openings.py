"""Threads whose opening post is styled unlike the replies."""

from datetime import datetime
from typing import NamedTuple

from salticid.crawlers.forum.extraction.bodies import Column, score_features
from salticid.crawlers.forum.extraction.column_features import describe_columns
from salticid.crawlers.forum.extraction.frames import Frame, frame_alone, has_byline
from salticid.crawlers.forum.extraction.survey import Survey
from salticid.page.boxes import marks

_LEAST_OPENING_SCORE = -3.0
_LEAST_REPLY_SCORE = -1.0


class Places(NamedTuple):
    """The keys of the column of a thread's replies, and of its opening post if that differs."""

    replies: list[str]
    opening: list[str]

    @classmethod
    def of(cls, columns: list[Column], frames: list[Frame]) -> "Places":
        keys = {tuple(frame.body for frame in each.frames): each.keys for each in columns}
        bodies = tuple(frame.body for frame in frames)
        if bodies == tuple(frame.body for frame in columns[0].frames):
            return cls(keys[bodies], [])
        return cls(keys.get(bodies[1:], []), keys.get(bodies[:1], []))


def with_unlike_posts(survey: Survey, columns: list[Column]) -> list[Frame]:
    """The best column's posts, and an opening post or replies that are styled unlike them."""
    frames = columns[0].frames
    if opening := _opening_post(survey, columns, frames[0]):
        return [opening, *frames]
    if len(frames) == 1:
        for column in columns[1:]:
            first = column.frames[0]
            is_below = first.start >= frames[0].end and not first.body.within & marks.CHROME
            if is_below and column.merit > _LEAST_REPLY_SCORE and has_byline(survey, first):
                return [*frames, *column.frames]
    return frames


def _opening_post(survey: Survey, columns: list[Column], first: Frame) -> Frame | None:
    bodies = dict.fromkeys(column.frames[0].body for column in columns)
    frames = [
        frame_alone(survey, body, first.start)
        for body in bodies
        if body.end <= first.start and not survey.dates.of(body) and survey.prose.of(body) > 10
        if not body.within & marks.CHROME
    ]
    frames = [frame for frame in frames if has_byline(survey, frame)]
    # The replies may lie within the opening post, but then its body must be named as one.
    frames = [
        frame
        for frame in frames
        if frame.root.end <= first.start or frame.body.marks & marks.CONTENT
    ]
    # A thread's header may repeat the byline of its first post, beside some notice.
    taken = _moments(survey, first)
    frames = [frame for frame in frames if not _moments(survey, frame) & taken]
    if not frames:
        return None
    features = describe_columns(survey, [[frame] for frame in frames], first.start)
    scores = score_features(features)
    return frames[int(scores.argmax())] if scores.max() > _LEAST_OPENING_SCORE else None


def _moments(survey: Survey, frame: Frame) -> set[str]:
    """The dates around a post that are exact to the minute."""
    readings = (stamp.reading for stamp in survey.stamps if frame.surrounds(stamp.box))
    return {
        reading.moment.isoformat()[:16]
        for reading in readings
        if isinstance(reading.moment, datetime) and not reading.rough
    }
