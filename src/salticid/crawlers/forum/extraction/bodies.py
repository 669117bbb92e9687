"""Finding the bodies of a page's posts, and the stretch of the page that belongs to each.

Elements that share a class name or a position form a column. A network scores each column by what
its members hold (prose) and what stands around each of them (one date, one author).
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from salticid.crawlers.forum.extraction.page_stats import PageStats, PrefixSum
from salticid.crawlers.forum.extraction.template import Template
from salticid.ml.network import load_networks
from salticid.ml.vectors import Floats
from salticid.page.boxes import flags
from salticid.page.boxes.tree import INLINE, Box
from salticid.page.pagination.pager import read_pager

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")

_MAX_FRAME_LEVELS = 12
_MAX_FRAME_LEVELS_ALONE = 7
_MAX_SIBLINGS = 8
_BYLINE = flags.AUTHOR | flags.TITLE | flags.DATE | flags.RANK | flags.EDIT
_BODY_FLAGS = np.array([flags.BODY, flags.CONTENT, flags.POST, _BYLINE])[:, None]
_LISTS = ("li", "ul", "ol", "dd", "dl", "tr", "table")
_NEVER_BODIES = (INLINE - {"span", "font"}) | {"br", "hr", "h1", "h2", "h3", "h4", "tbody"}
_STYLING = ("colspan", "width", "valign", "bgcolor", "style")
_MAX_COLUMNS = 30
_MAX_SINGLES = 30
_TEMPLATE_BONUS = 8.0
_OPENING_SHARE = 0.7
_MAX_ALTERNATIVES = 8
_MAX_SCORE_GAP = 5.0
_MIN_TOTAL_SCORE = -3.0
_MAX_CELLS = 5
_MIN_OPENING_SCORE = -3.0
_MIN_REPLY_SCORE = -1.0


class Frame(NamedTuple):
    """A post: its body, and around it the boxes from `start` up to `end`."""

    body: Box
    root: Box
    """The largest element that holds this body and no other."""
    start: int
    end: int

    def around(self, sums: PrefixSum) -> int:
        return sums.between(self.start, self.end) - sums.of(self.body)

    def surrounds(self, box: Box) -> bool:
        return self.start <= box.index < self.end and not self.body.holds(box)


@dataclass(slots=True)
class BodyColumn:
    """Elements that may be the bodies of the page's posts."""

    keys: list[str]
    """The class names and positions that select exactly these elements."""
    frames: list[Frame]
    features: Floats
    score: float = 0.0
    """The log odds that these are posts."""
    template_share: float = 0.0
    """The share of the template's pages whose posts stood here."""

    @property
    def total_score(self) -> float:
        return self.score + _TEMPLATE_BONUS * self.template_share


def rank_columns(stats: PageStats, template: Template) -> list[BodyColumn]:
    """The page's columns, the likeliest first."""
    columns = find_columns(stats, template)
    if columns:
        scores = _score_features(np.stack([column.features for column in columns]))
        for column, score in zip(columns, scores.tolist(), strict=True):
            column.score = score
            votes = max(
                max(template.bodies.get(key, 0), _OPENING_SHARE * template.openings.get(key, 0))
                for key in column.keys
            )
            column.template_share = votes / max(template.pages, 1)
    columns.sort(key=attrgetter("total_score"), reverse=True)
    for at, column in enumerate(columns[1:_MAX_ALTERNATIVES], 1):
        least = max(_MIN_TOTAL_SCORE, columns[0].total_score - _MAX_SCORE_GAP)
        if column.total_score > least and _extends(stats, column, columns[0]):
            columns.insert(0, columns.pop(at))
    return columns


def _extends(stats: PageStats, column: BodyColumn, best: BodyColumn) -> bool:
    """Whether a column has the best one's bodies, and further ones with a date and an author."""
    if len(column.frames) <= len(best.frames):
        return False

    def outline(body: Box) -> tuple[int, int]:
        return stats.prose.between(0, body.index), stats.prose.of(body)

    known = {outline(frame.body) for frame in best.frames}
    further = [frame for frame in column.frames if outline(frame.body) not in known]
    return len(further) + len(best.frames) == len(column.frames) and all(
        _has_byline(stats, frame) and not frame.body.inherited & flags.CHROME for frame in further
    )


def find_columns(stats: PageStats, template: Template) -> list[BodyColumn]:
    """The candidate columns with their features, not yet scored."""
    keys_of: dict[tuple[Box, ...], list[str]] = defaultdict(list)
    for key, boxes in _members_by_key(stats).items():
        keys_of[tuple(boxes)].append(key)
    for members in [members for members in keys_of if len(members) > 1]:
        keys = keys_of.pop(members)
        innermost = _innermost(members)
        keys_of[innermost] += keys
        # In a bare table, the cells that head the posts look like those that hold them.
        undated = tuple(box for box in innermost if not stats.dates.of(box))
        if 0.3 <= len(undated) / len(innermost) <= 0.7:
            keys_of[undated] += [f"{key}!" for key in keys]
    prose = {members: sum(map(stats.prose.of, members)) for members in keys_of}
    ranked = sorted(filter(prose.__getitem__, prose), key=prose.__getitem__, reverse=True)
    several = [members for members in ranked if len(members) > 1][:_MAX_COLUMNS]
    singles = [
        members for members in ranked if len(members) == 1 and stats.dates.of(members[0]) < 4
    ][:_MAX_SINGLES]
    known_keys = {*template.bodies, *template.openings}
    known = [members for members, keys in keys_of.items() if not known_keys.isdisjoint(keys)]
    chosen = dict.fromkeys([*several, *singles, *known])
    if not chosen:
        return []
    framed = [_frames_of(stats, list(members)) for members in chosen]
    features = _describe_columns(stats, framed, stats.tree.root.end)
    return list(map(BodyColumn, map(keys_of.__getitem__, chosen), framed, features))


def _members_by_key(stats: PageStats) -> dict[str, list[Box]]:
    alike: dict[tuple[str, tuple[str, ...], str, int], list[Box]] = defaultdict(list)
    positions: Counter[tuple[int, str]] = Counter()
    excluded = flags.QUOTE | flags.SIGNATURE | flags.CONTROL | flags.DIALOG | flags.SOURCE
    for box in stats.tree.boxes[1:]:
        is_empty = box.end == box.index + 1
        if is_empty or box.tag in _NEVER_BODIES or box.inherited & excluded or box.link:
            continue
        names = box.names
        if not names:
            positions[box.parent.index, box.tag] += 1
            style = "".join(box.get(name)[:24] for name in _STYLING) if box.attributes else ""
            position = positions[box.parent.index, box.tag]
            names = (f"[{style}]", f":{position}") if position <= _MAX_CELLS else (f"[{style}]",)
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


def post_frames(stats: PageStats, columns: list[BodyColumn]) -> list[Frame]:
    """The best column's posts, and an opening post or replies that are styled unlike them."""
    frames = columns[0].frames
    if opening := _opening_post(stats, columns, frames[0]):
        return [opening, *frames]
    if len(frames) == 1:
        for column in columns[1:]:
            first = column.frames[0]
            is_below = first.start >= frames[0].end and not first.body.inherited & flags.CHROME
            if is_below and column.total_score > _MIN_REPLY_SCORE and _has_byline(stats, first):
                return [*frames, *column.frames]
    return frames


def _opening_post(stats: PageStats, columns: list[BodyColumn], first: Frame) -> Frame | None:
    bodies = dict.fromkeys(column.frames[0].body for column in columns)
    frames = [
        _frame_alone(stats, body, first.start)
        for body in bodies
        if body.end <= first.start and not stats.dates.of(body) and stats.prose.of(body) > 10
        if not body.inherited & flags.CHROME
    ]
    taken = _moments(stats, first)
    frames = [
        frame
        for frame in frames
        if _has_byline(stats, frame)
        # The replies may lie within the opening post, but then its body must be named as one.
        if frame.root.end <= first.start or frame.body.flags & flags.CONTENT
        # A thread's header may repeat the byline of its first post, beside some notice.
        if not _moments(stats, frame) & taken
    ]
    # On a later page, the header has the byline of a post that is not there.
    if frames and read_pager(stats.tree).current > 1:
        frames = [frame for frame in frames if _is_marked_as_post(frame)]
    if not frames:
        return None
    features = _describe_columns(stats, [[frame] for frame in frames], first.start)
    scores = _score_features(features)
    return frames[int(scores.argmax())] if scores.max() > _MIN_OPENING_SCORE else None


def _is_marked_as_post(frame: Frame) -> bool:
    return bool(frame.root.flags & flags.POST) or "text" in frame.body.get("itemprop")


def _moments(stats: PageStats, frame: Frame) -> set[str]:
    """The dates around a post that are exact to the minute."""
    parsed_dates = (date.parsed for date in stats.page_dates if frame.surrounds(date.box))
    return {
        parsed.moment.isoformat()[:16]
        for parsed in parsed_dates
        if isinstance(parsed.moment, datetime) and not parsed.rough
    }


def _frames_of(stats: PageStats, bodies: list[Box]) -> list[Frame]:
    if len(bodies) == 1:
        return [_frame_alone(stats, bodies[0], stats.tree.root.end)]
    floors = [0, *(body.end for body in bodies[:-1])]
    ceilings = [*(body.index for body in bodies[1:]), stats.tree.root.end]
    roots = list(map(_widest, bodies, floors, ceilings))
    if roots[0].depth < roots[1].depth and len(roots) > 2:
        # An opening post that stands apart from the replies must not take in the page's header.
        alone = _frame_alone(stats, bodies[0], bodies[1].index).root
        roots[0] = alone.parent if alone.depth > roots[0].depth else roots[0]
    leading = _leading_siblings(stats, roots)
    starts = [
        [root, *_siblings_before(root, floor)[:leading]][-1].index
        for root, floor in zip(roots, floors, strict=True)
    ]
    ends = [
        start if root.parent is following.parent else root.end
        for root, following, start in zip(roots, roots[1:], starts[1:], strict=False)
    ]
    last = roots[-1]
    ends.append(min(last.end + max(0, ends[-1] - roots[-2].end), last.parent.end))
    return list(map(Frame, bodies, roots, starts, ends))


def _frame_alone(stats: PageStats, body: Box, ceiling: int) -> Frame:
    """The smallest element that gives a body a date and an author, before the box `ceiling`."""
    best, most = Frame(body, body, body.index, body.end), 0
    for root in body.parent.lineage(_MAX_FRAME_LEVELS_ALONE):
        frame = Frame(body, root, root.index, min(root.end, ceiling))
        found = (
            2 * bool(frame.around(stats.dates))
            + bool(frame.around(stats.users))
            + bool(frame.around(stats.names))
        )
        if found > most:
            best, most = frame, found
        if found == 4:
            break
    return best


def _has_byline(stats: PageStats, frame: Frame) -> bool:
    authors = stats.users if stats.users.total > 1 else stats.names
    return bool(frame.around(stats.dates) and frame.around(authors))


def _widest(body: Box, floor: int, ceiling: int) -> Box:
    root = body
    for _ in range(_MAX_FRAME_LEVELS):
        if root.parent.index < floor or root.parent.end > ceiling:
            break
        root = root.parent
    return root


def _siblings_before(root: Box, floor: int) -> list[Box]:
    siblings: list[Box] = []
    box = root.before
    while box and box.index >= floor and len(siblings) < _MAX_SIBLINGS:
        siblings.append(box)
        box = box.before
    return siblings


def _leading_siblings(stats: PageStats, roots: list[Box]) -> int:
    """How many siblings before each root belong to its post, going by the first two posts."""
    firsts = _siblings_before(roots[0], 0)
    seconds = _siblings_before(roots[1], roots[0].end)
    if roots[0].parent is not roots[1].parent:
        return 0 if stats.dates.of(roots[1]) else len(seconds)
    count = 0
    for first, second in zip(firsts, seconds, strict=False):
        if first.tag != second.tag or bool(stats.dates.of(first)) != bool(stats.dates.of(second)):
            break
        count += 1
    return count


def _describe_columns(stats: PageStats, columns: list[list[Frame]], page_end: int) -> Floats:
    """A row of features for each column, as if the page ended at the box `page_end`."""
    counts = (stats.prose, stats.repeated, stats.linked, stats.dates, stats.users)
    others = (stats.names, stats.numbers, stats.headings, stats.boilerplate)
    sums = np.stack([each.array for each in (*counts, *others)])
    start, opens, closes, end, size, named, inherited = np.array(
        [
            (start, body.index, body.end, end, body.size, body.flags, body.inherited)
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
            total(inherited & flags.CHROME > 0) / count,
            total(named & _BODY_FLAGS > 0) / count,
            np.array([_describe_member(stats, frames) for frames in columns]).T,
        ]
    )
    return features.T.astype(np.float32)


def _describe_member(stats: PageStats, frames: list[Frame]) -> list[float]:
    body, root, _, _ = frames[len(frames) // 2]
    parent = body.parent
    return [
        body.path != frames[0].body.path,
        min(body.depth - root.depth, 5),
        parent.size == body.size,
        stats.prose.of(body) / (stats.prose.of(parent) + 1),
        body.tag == "p",
        body.tag in INLINE,
        body.tag in _LISTS,
        "text" in body.get("itemprop"),
        bool(parent.flags_above(3) & flags.POST),
        bool(parent.flags_above(2) & flags.BODY),
        bool(parent.flags_above(4) & flags.LAST),
    ]


def _score_features(features: Floats) -> Floats:
    """For each column's features, the logit that the column holds the bodies of posts."""
    return load_networks(WEIGHTS_FILE)["bodies"].logits(features)[:, 0]
