"""Which of a page's repeated elements are the bodies of its posts.

Elements that share a name or a place form a column. A network scores each column by what its
members hold (prose) and what stands around each of them (one date, one author).
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter
from pathlib import Path

import numpy as np

from salticid.crawlers.forum.extraction.column_features import describe_columns
from salticid.crawlers.forum.extraction.frames import Frame, frame_bodies, has_byline
from salticid.crawlers.forum.extraction.model import Template
from salticid.crawlers.forum.extraction.survey import Survey
from salticid.ml.network import load_networks
from salticid.ml.vectors import Floats
from salticid.page.boxes import marks
from salticid.page.boxes.box import INLINE, Box

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
_NEVER_BODIES = (INLINE - {"span", "font"}) | {"br", "hr", "h1", "h2", "h3", "h4", "tbody"}
_LOOKS = ("colspan", "width", "valign", "bgcolor", "style")
_MOST_COLUMNS = 30
_MOST_SINGLES = 30
_TEMPLATE_BONUS = 8.0
_OPENING_SHARE = 0.7
_MOST_RIVALS = 8
_WIDEST_LEAD = 5.0
_LEAST_MERIT = -3.0
_MOST_CELLS = 5


@dataclass(slots=True)
class Column:
    """Elements that may be the bodies of the page's posts."""

    keys: list[str]
    """The names and places that select exactly these elements."""
    frames: list[Frame]
    features: Floats
    score: float = 0.0
    """The log odds that these are posts."""
    familiarity: float = 0.0
    """The share of the template's pages whose posts stood here."""

    @property
    def merit(self) -> float:
        return self.score + _TEMPLATE_BONUS * self.familiarity


def rank_columns(survey: Survey, template: Template) -> list[Column]:
    """The page's columns, the likeliest first."""
    columns = find_columns(survey, template)
    if columns:
        scores = score_features(np.stack([column.features for column in columns]))
        for column, score in zip(columns, scores.tolist(), strict=True):
            column.score = score
            votes = max(
                max(template.bodies.get(key, 0), _OPENING_SHARE * template.openings.get(key, 0))
                for key in column.keys
            )
            column.familiarity = votes / max(template.pages, 1)
    columns.sort(key=attrgetter("merit"), reverse=True)
    for at, column in enumerate(columns[1:_MOST_RIVALS], 1):
        if column.merit > max(_LEAST_MERIT, columns[0].merit - _WIDEST_LEAD) and _extends(
            survey, column, columns[0]
        ):
            columns.insert(0, columns.pop(at))
    return columns


def _extends(survey: Survey, column: Column, best: Column) -> bool:
    """Whether a column has the best one's bodies, and further ones with a date and an author."""
    if len(column.frames) <= len(best.frames):
        return False

    def outline(body: Box) -> tuple[int, int]:
        return survey.prose.between(0, body.index), survey.prose.of(body)

    known = {outline(frame.body) for frame in best.frames}
    further = [frame for frame in column.frames if outline(frame.body) not in known]
    return len(further) + len(best.frames) == len(column.frames) and all(
        has_byline(survey, frame) and not frame.body.within & marks.CHROME for frame in further
    )


def find_columns(survey: Survey, template: Template) -> list[Column]:
    keys_of: dict[tuple[Box, ...], list[str]] = defaultdict(list)
    for key, boxes in _members_by_key(survey).items():
        keys_of[tuple(boxes)].append(key)
    for members in [members for members in keys_of if len(members) > 1]:
        keys = keys_of.pop(members)
        innermost = _innermost(members)
        keys_of[innermost] += keys
        # In a bare table, the cells that head the posts look like those that hold them.
        undated = tuple(box for box in innermost if not survey.dates.of(box))
        if 0.3 <= len(undated) / len(innermost) <= 0.7:
            keys_of[undated] += [f"{key}!" for key in keys]
    prose = {members: sum(map(survey.prose.of, members)) for members in keys_of}
    ranked = sorted(filter(prose.__getitem__, prose), key=prose.__getitem__, reverse=True)
    several = [members for members in ranked if len(members) > 1][:_MOST_COLUMNS]
    singles = [
        members for members in ranked if len(members) == 1 and survey.dates.of(members[0]) < 4
    ][:_MOST_SINGLES]
    places = {*template.bodies, *template.openings}
    known = [members for members, keys in keys_of.items() if not places.isdisjoint(keys)]
    chosen = dict.fromkeys([*several, *singles, *known])
    if not chosen:
        return []
    framed = [frame_bodies(survey, list(members)) for members in chosen]
    features = describe_columns(survey, framed, survey.layout.root.end)
    return list(map(Column, map(keys_of.__getitem__, chosen), framed, features))


def _members_by_key(survey: Survey) -> dict[str, list[Box]]:
    alike: dict[tuple[str, tuple[str, ...], str, int], list[Box]] = defaultdict(list)
    places: Counter[tuple[int, str]] = Counter()
    barred = marks.QUOTE | marks.SIGNATURE | marks.CONTROL
    for box in survey.layout.boxes[1:]:
        if box.tag in _NEVER_BODIES or box.within & barred or box.link or box.end == box.index + 1:
            continue
        names = box.names
        if not names:
            places[box.parent.index, box.tag] += 1
            looks = "".join(box.get(name)[:24] for name in _LOOKS) if box.attributes else ""
            place = places[box.parent.index, box.tag]
            names = (f"[{looks}]", f":{place}") if place <= _MOST_CELLS else (f"[{looks}]",)
        alike[box.tag, names, box.parent.name, box.path].append(box)
    members: dict[str, list[Box]] = defaultdict(list)
    for (tag, names, parent, path), boxes in alike.items():
        for name in dict.fromkeys(names[:4] + names[-2:]):
            members[f"{tag}.{name}@{path:x}"] += boxes
            members[f"{parent}>{tag}.{name}"] += boxes
            if boxes[0].names:
                members[f"{tag}.{name}"] += boxes
            else:
                members[f"{parent}>{tag}.{name}@{path:x}"] += boxes
    return members


def _innermost(members: tuple[Box, ...]) -> tuple[Box, ...]:
    boxes = sorted(members, key=attrgetter("index"))
    return (*(box for box, after in pairwise(boxes) if box.end <= after.index), boxes[-1])


def score_features(features: Floats) -> Floats:
    """For each column's features, the logit that the column holds the bodies of posts."""
    return load_networks(WEIGHTS_FILE)["bodies"].logits(features)[:, 0]
