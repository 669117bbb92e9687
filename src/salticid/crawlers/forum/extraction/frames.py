"""Given the bodies of posts, the stretch of the page that belongs to each."""

from typing import NamedTuple

from salticid.crawlers.forum.extraction.survey import Survey, Tally
from salticid.page.boxes.box import Box

_MOST_LEVELS = 12
_MOST_LEVELS_ALONE = 7
_MOST_SIBLINGS = 8


class Frame(NamedTuple):
    """A post: its body, and around it the boxes from `start` up to `end`."""

    body: Box
    root: Box
    """The largest element that holds this body and no other."""
    start: int
    end: int

    def around(self, tally: Tally) -> int:
        return tally.between(self.start, self.end) - tally.of(self.body)

    def surrounds(self, box: Box) -> bool:
        return self.start <= box.index < self.end and not self.body.holds(box)


def frame_bodies(survey: Survey, bodies: list[Box]) -> list[Frame]:
    if len(bodies) == 1:
        return [frame_alone(survey, bodies[0], survey.layout.root.end)]
    floors = [0, *(body.end for body in bodies[:-1])]
    ceilings = [*(body.index for body in bodies[1:]), survey.layout.root.end]
    roots = list(map(_widest, bodies, floors, ceilings))
    if roots[0].depth < roots[1].depth and len(roots) > 2:
        # An opening post that stands apart from the replies must not take in the page's header.
        alone = frame_alone(survey, bodies[0], bodies[1].index).root
        roots[0] = alone.parent if alone.depth > roots[0].depth else roots[0]
    lead = _leading_siblings(survey, roots)
    starts = [
        [root, *_siblings_before(root, floor)[:lead]][-1].index
        for root, floor in zip(roots, floors, strict=True)
    ]
    ends = [
        start if root.parent is following.parent else root.end
        for root, following, start in zip(roots, roots[1:], starts[1:], strict=False)
    ]
    last = roots[-1]
    ends.append(min(last.end + max(0, ends[-1] - roots[-2].end), last.parent.end))
    return list(map(Frame, bodies, roots, starts, ends))


def frame_alone(survey: Survey, body: Box, ceiling: int) -> Frame:
    """The smallest element that gives a body a date and an author, before the box `ceiling`."""
    best, most = Frame(body, body, body.index, body.end), 0
    for root in body.parent.lineage(_MOST_LEVELS_ALONE):
        frame = Frame(body, root, root.index, min(root.end, ceiling))
        found = (
            2 * bool(frame.around(survey.dates))
            + bool(frame.around(survey.users))
            + bool(frame.around(survey.names))
        )
        if found > most:
            best, most = frame, found
        if found == 4:
            break
    return best


def has_byline(survey: Survey, frame: Frame) -> bool:
    authors = survey.users if survey.users.total > 1 else survey.names
    return bool(frame.around(survey.dates) and frame.around(authors))


def _widest(body: Box, floor: int, ceiling: int) -> Box:
    root = body
    for _ in range(_MOST_LEVELS):
        parent = root.parent
        if parent.index < floor or parent.end > ceiling or parent is root:
            break
        root = parent
    return root


def _siblings_before(root: Box, floor: int) -> list[Box]:
    siblings: list[Box] = []
    box = root.before
    while box and box.index >= floor and len(siblings) < _MOST_SIBLINGS:
        siblings.append(box)
        box = box.before
    return siblings


def _leading_siblings(survey: Survey, roots: list[Box]) -> int:
    """How many of the siblings between two posts head the second: those that the first has too."""
    firsts = _siblings_before(roots[0], 0)
    seconds = _siblings_before(roots[1], roots[0].end)
    if roots[0].parent is not roots[1].parent:
        return 0 if survey.dates.of(roots[1]) else len(seconds)
    count = 0
    for first, second in zip(firsts, seconds, strict=False):
        if first.tag != second.tag or bool(survey.dates.of(first)) != bool(survey.dates.of(second)):
            break
        count += 1
    return count
