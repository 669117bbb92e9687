"""Who wrote each post, and when.

Every short text and every date around a body is a candidate. Candidates that sit in the same slot
of their posts are scored together, since a rank or a date of joining shows itself across posts.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from salticid.crawlers.forum.extraction.bodies import Frame
from salticid.crawlers.forum.extraction.dates import DateOrder, PageDate, dates_between
from salticid.crawlers.forum.extraction.headings import is_named_trail
from salticid.crawlers.forum.extraction.page_stats import (
    EMPHASIS,
    LONGEST_NAME,
    POST_NUMBER,
    PageStats,
)
from salticid.page.boxes import flags
from salticid.page.boxes.tree import INLINE, Box
from salticid.page.dates import sort_key

_EDGE_BOXES = 14
_BY = r"by|von|par|por|di|door|przez|av|af|от|автор|author|autor|auteur|from|de"
ENDS_IN_BY = re.compile(rf"(?:^|\s)(?:{_BY}):?$", re.IGNORECASE)
_BY_NAME = re.compile(rf"^(?:\w+ )?(?:{_BY}):? (.+)", re.IGNORECASE)
_AFTER_NAME = re.compile(
    r"(?:[ ,]+(?:on|at|am|le|el|wrote|said|says|schrieb|a écrit|mon|tue|wed|thu|fri|sat|sun))+$",
    re.IGNORECASE,
)
_NOT_A_NAME = re.compile(
    r"[\W\d]*$|\d[\d:,.]* (?:[ap]m|uhr|likes?|posts?)$|"
    r".*(?::$|: )|(?:re|aw):|(?:posted|post|by|wrote|on|at|reply|quote|profile?|report|"
    r"share|top|online|offline|member|author|op|permalink|posts|messages|beiträge|find|pm|"
    r"wrote on|says|said|view profile|moderator|administrator|(?:new|senior|junior) member)$",
    re.IGNORECASE,
)
_FIELD = re.compile(r"joined|join date|registered|location|points|reaction score", re.IGNORECASE)
_TRIM = " ,;|»«•·–—-\n"
_MIN_NAME_SCORE = 1.0
_SURE_NAME_SCORE = 2.5


class AuthorName(NamedTuple):
    """A text that may name a post's author."""

    box: Box
    text: str
    slot: str
    score: float


def choose_authors(
    stats: PageStats, frames: list[Frame], known: Mapping[str, float]
) -> list[AuthorName | None]:
    """`known` gives the share of the site's pages on which each slot held the author."""
    candidates = [_names(stats, frame) for frame in frames]
    columns: dict[str, dict[int, str]] = defaultdict(dict)
    for number, names in enumerate(candidates):
        for name in names:
            columns[name.slot].setdefault(number, name.text)
    bonus = {}
    for slot, column in columns.items():
        variety = len(set(column.values()))
        constant = variety == 1 and len(column) > 2
        bonus[slot] = len(column) / len(frames) + (variety > 1) - 2 * constant
        bonus[slot] += 4 * known.get(slot, 0)
    chosen = _without_false_names(stats, [_best(names, bonus) for names in candidates], candidates)
    # A guest's name has no link, and so another slot; but it leads the block where the others do.
    blocks = {_block(name.box) for name in chosen if name and len(columns[name.slot]) > 1}
    for at, names in enumerate(candidates):
        if chosen[at] is None and names and _block(names[0].box) in blocks:
            chosen[at] = names[0]
    return chosen


def _without_false_names(
    stats: PageStats, chosen: list[AuthorName | None], candidates: list[list[AuthorName]]
) -> list[AuthorName | None]:
    """Drop a rank or a location that won for lack of a name. Other posts show it beside one."""
    beside = {
        name.slot
        for best, names in zip(chosen, candidates, strict=True)
        if best and stats.in_user_link(best.box)
        for name in names
        if name.text != best.text and _block(name.box) != _block(best.box)
    }

    def is_false_name(name: AuthorName) -> bool:
        is_sure = name.score >= _SURE_NAME_SCORE or stats.in_user_link(name.box)
        return name.slot in beside and not is_sure

    return [None if name and is_false_name(name) else name for name in chosen]


def _best(names: list[AuthorName], bonus: Mapping[str, float]) -> AuthorName | None:
    best = max(names, key=lambda name: name.score + bonus[name.slot], default=None)
    return best if best and best.score + bonus[best.slot] > _MIN_NAME_SCORE else None


def _block(text: Box) -> str:
    """The slot of the block element around a text."""
    return next((box for box in text.lineage(6) if box.tag not in INLINE), text).slot


def _names(stats: PageStats, frame: Frame) -> list[AuthorName]:
    boxes, body = stats.tree.boxes, frame.body
    around = boxes[frame.start : body.index] + boxes[body.end : frame.end]
    if stats.dates.of(body) and not frame.around(stats.dates):
        around = boxes[body.index : min(body.end, body.index + _EDGE_BOXES)] + around
    avatars = {box.get("alt") for box in around if box.tag == "img"}
    avatars |= {box.link.get("href") for box in around if box.tag == "img" and box.link}
    excluded = flags.QUOTE | flags.HIDDEN
    names: list[AuthorName] = []
    previous = ""
    for box in around:
        if not box.text or box.inherited & excluded:
            continue
        text, introduced = _name_in(stats, box)
        if 1 < len(text) <= LONGEST_NAME and not _is_label(stats, box, text):
            score = _name_score(stats, box, text)
            score += 2 * (introduced or bool(ENDS_IN_BY.search(previous[-12:])))
            score += text in avatars or bool(box.link and box.link.get("href") in avatars)
            score -= 0.4 * min(len(names), 5) + (box.index >= body.end)
            score -= 2 * (previous.endswith(":") and not ENDS_IN_BY.search(previous[-12:]))
            score -= 3 * bool(re.search("edit|repl(?:y|ied) to", previous[:30], re.IGNORECASE))
            names.append(AuthorName(box, text, box.parent.slot, score))
        previous = box.text
    return names


def _is_label(stats: PageStats, box: Box, text: str) -> bool:
    """Whether a text is one of the site's own words, or the thread's title."""
    if _NOT_A_NAME.match(text):
        return True
    if box.link:
        return any(map(is_named_trail, box.link.lineage(3)))
    is_title = " " in text and stats.tree.document.title.startswith(text)
    return is_title or _FIELD.fullmatch(text) is not None


def _name_in(stats: PageStats, box: Box) -> tuple[str, bool]:
    """The part of a text that could be a name, and whether a "by" introduces it."""
    text = box.text
    if date := stats.date_at.get(box.index):
        text = "" if date.is_incidental else max(date.rest.split("\n"), key=len)
    elif POST_NUMBER.fullmatch(text):
        return "", False
    elif box.link or box.parent.tag in EMPHASIS:
        whole = box.parent
        # A name may be set in several colours, or have a styled first letter.
        if whole.size > box.size and whole.size <= LONGEST_NAME and not whole.parent.size > 200:
            text = text if box.spaced or box.before is None else stats.tree.text(whole)
        return text.removeprefix("@"), False
    text = _AFTER_NAME.sub("", text[:80].strip(_TRIM + ":()" if date else _TRIM))
    introduced = _BY_NAME.match(text)
    return (introduced[1], True) if introduced else (text.removeprefix("@"), False)


def _name_score(stats: PageStats, box: Box, text: str) -> float:
    element = box.parent
    near = element.flags_above(2)
    to_user = stats.in_user_link(box)
    names = " ".join(element.names + element.parent.names).lower()
    return (
        2.5 * to_user
        + 0.5 * bool(box.link)
        + 1.5 * bool(near & flags.AUTHOR)
        + 1.0 * bool(element.flags_above(5) & flags.AUTHOR)
        + 1.5 * ("name" in names or "nick" in names)
        + 1.0 * (element.tag in EMPHASIS or element.parent.tag in EMPHASIS)
        + 0.5 * bool(box.inherited & flags.HEADING)
        - 2.5 * bool(element.flags & (flags.RANK | flags.JOINED))
        - 1.5 * bool(near & flags.TITLE and not to_user)
        - 3.0 * bool(element.flags_above(4) & (flags.EDIT | flags.TOOLS))
        - 2.0 * bool(box.inherited & (flags.CONTROL | flags.SIGNATURE))
        - 0.7 * max(0, text.count(" ") - 1)
    )


def choose_dates(
    stats: PageStats, frames: list[Frame], date_order: DateOrder, known: Mapping[str, float]
) -> list[PageDate | None]:
    """Each post's own date, rather than that of an edit or of its author's joining."""
    candidates = [_date_candidates(stats, frame) for frame in frames]
    columns: dict[str, dict[int, str]] = defaultdict(dict)
    for number, dates in enumerate(candidates):
        for date in dates:
            columns[date.box.slot].setdefault(number, sort_key(date_order.moment(date)))
    bonus = {
        slot: len(column) / len(frames) + 2 * _order(list(column.values())) + 3 * known.get(slot, 0)
        for slot, column in columns.items()
    }

    def best(dates: list[PageDate]) -> PageDate | None:
        # Nobody posts before joining, so of two unlabelled dates the later is the post's.
        days = [sort_key(date_order.moment(date))[:10] for date in dates]
        earliest = min(days, default="")
        scores = [
            _date_score(date) + bonus[date.box.slot] + 0.4 * (day > earliest)
            for date, day in zip(dates, days, strict=True)
        ]
        return dates[scores.index(max(scores))] if dates else None

    return list(map(best, candidates))


def _date_candidates(stats: PageStats, frame: Frame) -> list[PageDate]:
    in_frame = dates_between(stats.page_dates, frame.start, frame.end)
    dates = [date for date in in_frame if date.may_date_post]
    around = [date for date in dates if frame.surrounds(date.box)]
    body = frame.body
    return around or [
        date
        for date in dates
        if date.box.index < body.index + _EDGE_BOXES or date.box.index > body.end - _EDGE_BOXES
        if date.exact or isinstance(date.parsed.moment, datetime) or len(date.rest) < 12
    ]


def _order(moments: list[str]) -> float:
    """1 for dates that only rise or only fall, and about 0 for dates in no order."""
    steps = [(later > earlier) - (later < earlier) for earlier, later in pairwise(moments)]
    moves = sum(map(abs, steps))
    return abs(sum(steps)) / moves if moves else 0.5


def _date_score(date: PageDate) -> float:
    near = date.box.flags_above(3)
    return (
        1.5 * isinstance(date.parsed.moment, datetime)
        + 1.0 * date.exact
        + 0.5 * bool(date.text)
        + 0.5 * bool(date.box.link)
        + 0.5 * bool(near & flags.DATE)
        - 0.5 * date.parsed.rough
        - 2.0 * bool(near & flags.LAST)
        - 1.0 * bool(date.box.inherited & flags.SIGNATURE)
        - 0.02 * len(date.rest)
    )
