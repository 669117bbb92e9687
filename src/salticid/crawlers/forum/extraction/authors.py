"""Who wrote each post.

Every short text around a body is a candidate. Candidates that sit in the same slot of
their posts are judged together, since a rank or a label gives itself away across posts.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from salticid.crawlers.forum.extraction.breadcrumbs import is_named_trail
from salticid.crawlers.forum.extraction.frames import Frame
from salticid.crawlers.forum.extraction.survey import LONGEST_NAME, POST_NUMBER, Survey
from salticid.page.boxes import marks
from salticid.page.boxes.box import INLINE, Box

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
_EMPHASIS = ("b", "strong", "cite")
_HEAD_BOXES = 14
_LEAST_NAME_SCORE = 1.0
_SURE_NAME_SCORE = 2.5


class Name(NamedTuple):
    """A text that may name a post's author."""

    box: Box
    text: str
    slot: str
    score: float


def choose_authors(
    survey: Survey, frames: list[Frame], known: Mapping[str, float]
) -> list[Name | None]:
    """`known` gives the share of the site's pages on which each slot held the author."""
    candidates = [_names(survey, frame) for frame in frames]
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
    chosen = _without_stand_ins(survey, [_best(names, bonus) for names in candidates], candidates)
    # A guest's name has no link, and so another slot; but it leads the block where the others do.
    blocks = {_block(name.box) for name in chosen if name and len(columns[name.slot]) > 1}
    for at, names in enumerate(candidates):
        if chosen[at] is None and names and _block(names[0].box) in blocks:
            chosen[at] = names[0]
    return chosen


def _without_stand_ins(
    survey: Survey, chosen: list[Name | None], candidates: list[list[Name]]
) -> list[Name | None]:
    """Where a post has no name, a rank or a place wins. Other posts show those beside a name."""

    def is_linked(name: Name) -> bool:
        return bool(name.box.link and name.box.link.index in survey.user_links)

    beside = {
        name.slot
        for best, names in zip(chosen, candidates, strict=True)
        if best and is_linked(best)
        for name in names
        if name.text != best.text and _block(name.box) != _block(best.box)
    }

    def stands_in(name: Name) -> bool:
        return name.slot in beside and name.score < _SURE_NAME_SCORE and not is_linked(name)

    return [None if name and stands_in(name) else name for name in chosen]


def _best(names: list[Name], bonus: Mapping[str, float]) -> Name | None:
    best = max(names, key=lambda name: name.score + bonus[name.slot], default=None)
    return best if best and best.score + bonus[best.slot] > _LEAST_NAME_SCORE else None


def _block(text: Box) -> str:
    return next((box for box in text.lineage(6) if box.tag not in INLINE), text).slot


def _names(survey: Survey, frame: Frame) -> list[Name]:
    boxes, body = survey.layout.boxes, frame.body
    around = boxes[frame.start : body.index] + boxes[body.end : frame.end]
    if survey.dates.of(body) and not frame.around(survey.dates):
        around = boxes[body.index : min(body.end, body.index + _HEAD_BOXES)] + around
    portraits = {box.get("alt") for box in around if box.tag == "img"}
    portraits |= {box.link.get("href") for box in around if box.tag == "img" and box.link}
    barred = marks.QUOTE | marks.HIDDEN
    names: list[Name] = []
    previous = ""
    for box in around:
        if not box.text or box.within & barred:
            continue
        text, introduced = _name_in(survey, box)
        if 1 < len(text) <= LONGEST_NAME and not _is_label(survey, box, text):
            score = _name_score(survey, box, text)
            score += 2 * (introduced or bool(ENDS_IN_BY.search(previous[-12:])))
            score += text in portraits or bool(box.link and box.link.get("href") in portraits)
            score -= 0.4 * min(len(names), 5) + (box.index >= body.end)
            score -= 2 * (previous.endswith(":") and not ENDS_IN_BY.search(previous[-12:]))
            score -= 3 * bool(re.search("edit|repl(?:y|ied) to", previous[:30], re.IGNORECASE))
            names.append(Name(box, text, box.parent.slot, score))
        previous = box.text
    return names


def _is_label(survey: Survey, box: Box, text: str) -> bool:
    """Whether a text is one of the site's own words, or the thread's title."""
    if _NOT_A_NAME.match(text):
        return True
    if box.link:
        return any(map(is_named_trail, box.link.lineage(3)))
    is_title = " " in text and survey.layout.document.title.startswith(text)
    return is_title or _FIELD.fullmatch(text) is not None


def _name_in(survey: Survey, box: Box) -> tuple[str, bool]:
    """The part of a text that could be a name, and whether a "by" introduces it."""
    text = box.text
    if stamp := survey.stamp_at.get(box.index):
        text = "" if stamp.aside else max(stamp.rest.split("\n"), key=len)
    elif POST_NUMBER.fullmatch(text):
        return "", False
    elif box.link or box.parent.tag in _EMPHASIS:
        whole = box.parent
        # A name may be set in several colours, or have a styled first letter.
        if whole.size > box.size and whole.size <= LONGEST_NAME and not whole.parent.size > 200:
            text = text if box.spaced or box.before is None else survey.layout.text(whole)
        return text.removeprefix("@"), False
    text = _AFTER_NAME.sub("", text[:80].strip(_TRIM + ":()" if stamp else _TRIM))
    introduced = _BY_NAME.match(text)
    return (introduced[1], True) if introduced else (text.removeprefix("@"), False)


def _name_score(survey: Survey, box: Box, text: str) -> float:
    element = box.parent
    near = element.marks_above(2)
    to_user = bool(box.link and box.link.index in survey.user_links)
    names = " ".join(element.names + element.parent.names).lower()
    return (
        2.5 * to_user
        + 0.5 * bool(box.link)
        + 1.5 * bool(near & marks.AUTHOR)
        + 1.0 * bool(element.marks_above(5) & marks.AUTHOR)
        + 1.5 * ("name" in names or "nick" in names)
        + 1.0 * (element.tag in _EMPHASIS or element.parent.tag in _EMPHASIS)
        + 0.5 * bool(box.within & marks.HEADING)
        - 2.5 * bool(element.marks & (marks.RANK | marks.JOINED))
        - 1.5 * bool(near & marks.TITLE and not to_user)
        - 3.0 * bool(element.marks_above(4) & (marks.EDIT | marks.TOOLS))
        - 2.0 * bool(box.within & (marks.CONTROL | marks.SIGNATURE))
        - 0.7 * max(0, text.count(" ") - 1)
    )
