"""How a site refers to a post: its id, anchor, permalink and number."""

import re
from collections import Counter
from typing import NamedTuple

from salticid.crawlers.forum.extraction.frames import Frame
from salticid.crawlers.forum.extraction.stamps import Stamp
from salticid.crawlers.forum.extraction.survey import POST_NUMBER, Survey
from salticid.page.boxes import marks
from salticid.page.boxes.box import Box

_NUMBER = re.compile(r"\d+")
_NUMBERED_NAME = re.compile(r"[A-Za-z_-]{0,30}\d{1,18}")
_OPENING_NAME = re.compile(r"(?:discussion|topic|thread|node|question)[-_]?\d", re.IGNORECASE)
_ID_ATTRIBUTE = re.compile(r"data-(?:post|comment|message|reply|answer|p)?[-_]?id")
_ACCEPTED = re.compile(
    r"(?:accepted|best|chosen) (?:answer|solution)|solution|lösung|beste antwort|meilleure réponse",
    re.IGNORECASE,
)


class Reference(NamedTuple):
    id: str | None
    anchor: str | None
    permalink: str | None
    number: int | None
    accepted: bool


def read_references(
    survey: Survey, frames: list[Frame], stamps: list[Stamp | None]
) -> list[Reference]:
    surroundings = [_surroundings(survey, frame, len(frames) == 1) for frame in frames]
    names = [_numbered_names(boxes) for boxes in surroundings]
    uses = Counter(name for own in names for name in set(own))
    references = []
    for boxes, own, stamp in zip(surroundings, names, stamps, strict=True):
        unique = [name for name in own if uses[name] == 1]
        label = next((box for box in boxes if _shown_number(box)), None)
        link = _permalink(survey, boxes, set(unique), [label, stamp.box if stamp else None])
        permalink = survey.layout.exact_url(link.get("href")) if link else None
        fragment = (permalink or "").partition("#")[2]
        anchor = fragment if fragment in unique else next(iter(unique), None)
        references.append(
            Reference(
                _post_id(boxes, fragment or anchor, permalink),
                anchor,
                permalink,
                _shown_number(label) if label else None,
                any(map(_marks_accepted, boxes)),
            )
        )
    if all(reference.accepted for reference in references[1:]) and len(references) > 2:
        # Every post has the mark, so style sheets decide where it shows.
        return [reference._replace(accepted=False) for reference in references]
    return references


def _surroundings(survey: Survey, frame: Frame, alone: bool) -> list[Box]:
    boxes, body, root = survey.layout.boxes, frame.body, frame.root
    outer = []
    if alone:
        wrappers = [box for box in root.parent.lineage(3) if box.size <= root.size + 120]
        root = wrappers[-1] if wrappers else root
        outer = wrappers[::-1]
    if root.before and root.before.tag == "a" and not root.before.size:
        outer.insert(0, root.before)
    around = boxes[frame.start : body.index + 1] + boxes[body.end : frame.end]
    return [box for box in outer + around if not box.within & marks.SIGNATURE]


def _numbered_names(boxes: list[Box]) -> list[str]:
    names = (
        box.get("id") or (box.get("name") if box.tag == "a" else "")
        for box in boxes
        if box.attributes and not (box.marks & marks.AUTHOR and not box.marks & marks.POST)
    )
    return [name for name in names if _NUMBERED_NAME.fullmatch(name)]


def _shown_number(box: Box) -> int | None:
    if box.get("itemprop") == "position" and box.get("content")[:9].isdecimal():
        return int(box.get("content")[:9])
    if not box.text or box.size > 24:
        return None
    if match := POST_NUMBER.fullmatch(box.text):
        return int("".join(_NUMBER.findall(match[1])))
    holder = (box.link or box.parent).before
    follows_sign = holder is not None and holder.text.endswith("#")
    if box.text.isdecimal() and (follows_sign or box.parent.get("itemprop") == "position"):
        return int(box.text)
    return None


def _permalink(
    survey: Survey, boxes: list[Box], names: set[str], labels: list[Box | None]
) -> Box | None:
    links = [box for box in boxes if box.link is box and box.index not in survey.user_links]
    candidates = [
        *(link for link in links if link.get("href").partition("#")[2] in names),
        *(label.link for label in labels if label and label.link),
        *(link for link in links if "permalink" in f"{link.names}{link.get('title')}".lower()),
        *(link for link in links if link.get("rel") == "bookmark"),
    ]
    return next((link for link in candidates if _NUMBER.search(link.get("href"))), None)


def _post_id(boxes: list[Box], anchor: str | None, permalink: str | None) -> str | None:
    if anchor and _OPENING_NAME.match(anchor):
        return anchor  # numbered as a thread, so a reply may have the same number
    for box in boxes[:6]:
        for attribute, value in box.attributes.items():
            if value and not box.marks & marks.AUTHOR and _ID_ATTRIBUTE.fullmatch(attribute):
                return value
    numbers = _NUMBER.findall(anchor or "") or _NUMBER.findall((permalink or "").split("/", 3)[-1])
    return numbers[-1] if numbers else None


def _marks_accepted(box: Box) -> bool:
    is_labelled = 0 < len(box.text) < 20 and not box.link and _ACCEPTED.fullmatch(box.text)
    if not (is_labelled or box.marks & marks.ACCEPTED) or box.within & marks.CONTROL:
        return False
    return not box.is_switched_off and "d-none" not in box.names
