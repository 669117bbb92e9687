"""Which of a page's repeated elements are the bodies of its posts.

Elements that share a name or a place form a column. A network scores each column by what its
members hold (prose) and what stands around each of them (one date, one author).
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from math import log1p
from operator import attrgetter

from salticid.model.forum import Template
from salticid.page.forum import marks
from salticid.page.forum.frames import Frame, frame_bodies
from salticid.page.forum.layout import INLINE, Box
from salticid.page.forum.network import networks
from salticid.page.forum.survey import Survey, Tally

_NEVER_BODIES = (INLINE - {"span", "font"}) | {"br", "hr", "h1", "h2", "h3", "h4", "tbody"}
_LOOKS = ("colspan", "width", "valign", "bgcolor", "style")
_MOST_COLUMNS = 30
_MOST_SINGLES = 30
_TEMPLATE_BONUS = 8.0


@dataclass(slots=True)
class Column:
    """Elements that may be the bodies of the page's posts."""

    keys: list[str]
    """The names and places that select exactly these elements."""
    frames: list[Frame]
    features: list[float]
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
        scores = networks()["bodies"]([column.features for column in columns])[:, 0]
        for column, score in zip(columns, scores.tolist(), strict=True):
            column.score = score
            votes = max(template.bodies.get(key, 0) for key in column.keys)
            column.familiarity = votes / max(template.pages, 1)
    return sorted(columns, key=attrgetter("merit"), reverse=True)


def find_columns(survey: Survey, template: Template) -> list[Column]:
    keys_of: dict[tuple[Box, ...], list[str]] = defaultdict(list)
    for key, members in _members_by_key(survey).items():
        if len(members) > 1:
            members = _innermost(members)
            # In a bare table, the cells that head the posts look like those that hold them.
            undated = tuple(box for box in members if not survey.dates.of(box))
            if 0.3 <= len(undated) / len(members) <= 0.7:
                keys_of[undated].append(f"{key}!")
        keys_of[tuple(members)].append(key)
    prose = {members: sum(map(survey.prose.of, members)) for members in keys_of}
    ranked = sorted(filter(prose.__getitem__, prose), key=prose.__getitem__, reverse=True)
    several = [members for members in ranked if len(members) > 1][:_MOST_COLUMNS]
    singles = [
        members for members in ranked if len(members) == 1 and survey.dates.of(members[0]) < 4
    ][:_MOST_SINGLES]
    known = [members for members, keys in keys_of.items() if template.bodies.keys() & keys]
    columns = []
    for members in dict.fromkeys([*several, *singles, *known]):
        frames = frame_bodies(survey, list(members))
        columns.append(
            Column(keys_of[members], frames, describe(survey, frames, survey.layout.root.end))
        )
    return columns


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
            names = (f"[{looks}]", f":{min(places[box.parent.index, box.tag], 6)}")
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


def _innermost(members: list[Box]) -> list[Box]:
    members = sorted(members, key=attrgetter("index"))
    outer = zip(members, members[1:], strict=False)
    return [box for box, following in outer if box.end <= following.index] + members[-1:]


def describe(survey: Survey, frames: list[Frame], page_end: int) -> list[float]:
    """The features of a column, as if the page ended at the box `page_end`."""
    count = len(frames)
    bodies = [frame.body for frame in frames]
    prose = sum(map(survey.prose.of, bodies))
    size = sum(body.size for body in bodies) + 1
    sample = frames[:: max(1, count // 8)]

    def marked(mark: int) -> float:
        return sum(1 for frame in sample if frame.body.marks & mark) / len(sample)

    def inside_and_around(tally: Tally) -> list[float]:
        inside = [tally.of(frame.body) for frame in sample]
        around = [frame.around(tally) for frame in sample]
        return [
            1 - inside.count(0) / len(sample),
            log1p(sum(inside) / len(sample)),
            1 - around.count(0) / len(sample),
            log1p(sum(around) / len(sample)),
        ]

    middle = frames[count // 2]
    body = middle.body
    prose_around = sum(frame.around(survey.prose) for frame in frames)
    dated = sum(1 for frame in frames if frame.around(survey.dates))
    return [
        count == 1,
        min(log1p(count), 3.0),
        prose / (survey.prose.between(0, page_end) + 1),
        prose / (prose + prose_around + 1),
        prose / size,
        min(log1p(prose / count), 7.0),
        sum(map(survey.repeated.of, bodies)) / size,
        sum(map(survey.linked.of, bodies)) / size,
        sum(1 for each in bodies if survey.prose.of(each) < 4) / count,
        dated / (survey.dates.between(0, page_end) + 1),
        sum(1 for frame in frames if frame.around(survey.users))
        / (survey.users.between(0, page_end) + 1),
        sum(1 for each in bodies if each.within & marks.CHROME) / count,
        len({each.path for each in bodies}) > 1,
        log1p(middle.around(survey.linked)),
        min(body.depth - middle.root.depth, 5),
        body.parent.size == body.size,
        survey.prose.of(body) / (survey.prose.of(body.parent) + 1),
        body.tag == "p",
        body.tag in INLINE,
        body.tag in ("li", "ul", "ol", "dd", "dl", "tr", "table"),
        "text" in body.get("itemprop"),
        bool(body.parent.marks_above(3) & marks.POST),
        bool(body.parent.marks_above(2) & marks.BODY),
        marked(marks.BODY),
        marked(marks.CONTENT),
        marked(marks.POST),
        marked(marks.AUTHOR | marks.TITLE | marks.DATE | marks.RANK | marks.EDIT),
        *inside_and_around(survey.dates),
        *inside_and_around(survey.users),
        *inside_and_around(survey.names),
        *inside_and_around(survey.numbers)[::2],
        *inside_and_around(survey.headings)[::2],
        *inside_and_around(survey.furniture)[::2],
    ]
