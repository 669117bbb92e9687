"""Posts that stand under other posts: replies in a tree, and short comments."""

import re
from collections import defaultdict
from collections.abc import Collection
from itertools import chain, pairwise

from salticid.crawlers.forum.extraction.bodies import BodyColumn, Frame, post_frames
from salticid.crawlers.forum.extraction.dates import dates_between
from salticid.crawlers.forum.extraction.page_stats import PageStats
from salticid.page.boxes import flags
from salticid.page.boxes.tree import Box
from salticid.page.pagination.links import named_role

_MAX_LEVELS = 6
_USUAL_SHARE = 0.7
_LONGEST_CHAIN = 4
_MIN_REMARK = 20
_FEWEST_BEFORE_MORE = 2
_BOXES_TO_BUTTON = 60
# Names in code are English whatever the page's language.
_LOADS_MORE = re.compile(r"(?:load|show|expand)\S*(?:comment|more)|more\S*comment", re.IGNORECASE)
_EVENT = re.compile(r"(?:^|[-_])(?:event|system[-_]?(?:note|message)|small-action)$", re.IGNORECASE)
_BYLINE = flags.AUTHOR | flags.RANK | flags.DATE | flags.EDIT
_NOT_SAID = flags.CHROME | flags.CONTROL | flags.HIDDEN | flags.SIGNATURE | flags.HEADING


def nested_parents(frames: list[Frame]) -> list[int | None]:
    """For each post of one column, the place of the post whose replies it stands among."""
    parents: list[int | None] = []
    open_posts: list[int] = []
    for place, frame in enumerate(frames):
        while open_posts and not _is_under(frame.body, frames[open_posts[-1]].body):
            open_posts.pop()
        parents.append(open_posts[-1] if open_posts else None)
        open_posts.append(place)
    # A tag that is never closed puts each post inside the one before it.
    is_unclosed = len(open_posts) == len(frames) > _LONGEST_CHAIN
    return [None] * len(frames) if is_unclosed else parents


def _is_under(body: Box, other: Box) -> bool:
    """Whether the markup that holds `other` comes again inside itself, around `body`."""
    if body.depth <= other.depth:
        return False
    outer, inner = other, body
    while not outer.holds(body):
        outer, inner = outer.parent, inner.parent
    return outer.tag == inner.tag and (
        outer.names == inner.names or bool({*outer.names} & {*inner.names})
    )


def find_comments(
    stats: PageStats, frames: list[Frame], known: Collection[str]
) -> list[list[Frame]]:
    """The comments under each post. `known` are the slots in which the site has shown some.

    A comment is the smallest element after a post that has a date, a member and words of its own.
    """
    ends = [*(frame.start for frame in frames[1:]), _end_of_last(frames)]
    slots: dict[str, list[tuple[int, Frame]]] = defaultdict(list)
    for place, (frame, end) in enumerate(zip(frames, ends, strict=True)):
        for comment in _candidates(stats, frame, end):
            slots[comment.root.slot].append((place, comment))
    comments: list[list[Frame]] = [[] for _ in frames]
    for slot, found in slots.items():
        if slot in known or _are_comments(stats, [comment for _, comment in found]):
            for place, comment in found:
                comments[place].append(comment)
    return [_disjoint(each) for each in comments]


def posts_before_comments(
    stats: PageStats, columns: list[BodyColumn], known: Collection[str]
) -> list[BodyColumn]:
    """The ranking, corrected where many comments have outscored the posts that they stand under."""
    best, *others = columns
    bodies = [frame.body for frame in best.frames]
    is_named = _is_named_comment(bodies[0])
    for column in others:
        if (is_named or column.total_score > 0) and _may_have_as_comments(column, bodies):
            ranked = [column, *(each for each in others if each is not column)]
            comments = find_comments(stats, post_frames(stats, ranked), known)
            # Posts score low beside many comments, so two with comments are evidence enough.
            is_likely = column.total_score > 0 or sum(map(bool, comments)) > 1
            if is_likely and _holds_all([each.root for each in chain(*comments)], bodies):
                return ranked
    return columns


def _may_have_as_comments(column: BodyColumn, bodies: list[Box]) -> bool:
    frames = column.frames
    # A lone post above the rest is an opening post, unless it stands where the site's posts do.
    is_column = len(frames) > 1 or column.template_share > _USUAL_SHARE
    return is_column and len(frames) < len(bodies) and frames[0].body.end <= bodies[0].index


def _is_named_comment(box: Box) -> bool:
    return any("comment" in name.lower() for each in box.lineage(2) for name in each.names)


def _holds_all(roots: list[Box], bodies: list[Box]) -> bool:
    """Both are in page order."""
    remaining = iter(roots)
    return all(any(root.holds(body) for root in remaining) for body in bodies)


def offers_more_comments(stats: PageStats, comments: list[Frame]) -> bool:
    """Whether a button that loads more follows the comments under a post."""
    if len(comments) < _FEWEST_BEFORE_MORE:
        return False
    start = comments[-1].end
    for box in stats.tree.boxes[start : start + _BOXES_TO_BUTTON]:
        if box.index in stats.date_at:
            break  # the next post has begun
        is_button = box.tag == "button" or (box.tag == "a" and box.get("href")[:1] in ("", "#"))
        if is_button and box.size and not box.is_hidden:
            names = " ".join(box.names)
            says_more = _LOADS_MORE.search(names) or named_role(stats.tree.text(box)) == "next"
            if says_more and "hidden" not in names:
                return True
    return False


def _end_of_last(frames: list[Frame]) -> int:
    """A post that is alone on its page has a frame no larger than its byline needs."""
    last = frames[-1]
    is_alone = len(frames) == 1 or last.body.name != frames[-2].body.name
    return last.root.parent.parent.end if is_alone else max(last.end, last.root.end)


def _candidates(stats: PageStats, post: Frame, end: int) -> list[Frame]:
    dates = [
        date for date in dates_between(stats.page_dates, post.start, end) if date.may_date_post
    ]
    found = []
    # The first date is the post's own.
    for date in dates[1:]:
        if date.box.index < post.body.end or date.box.inherited & _NOT_SAID:
            continue
        for root in date.box.lineage(_MAX_LEVELS):
            if root.index < post.body.end or root.end > end or root.holds(dates[0].box):
                break
            if stats.users.of(root) and (body := _remark_in(stats, root)):
                if not _is_event(root, post.body):
                    found.append(Frame(body, root, root.index, root.end))
                break
    return found


def _is_event(root: Box, post_body: Box) -> bool:
    """Whether it is a line of the thread's log, such as "Ann closed this"."""
    around = (box for box in root.lineage(3) if not box.holds(post_body))
    return any(_EVENT.search(name) for box in around for name in box.names)


def _is_said(stats: PageStats, box: Box) -> bool:
    """Whether a text may be a member's words, and not a part of their byline."""
    holder = box.parent
    if box.link or box.index in stats.date_at or not any(map(str.isalpha, box.text)):
        return False
    if box.inherited & _NOT_SAID or holder.flags & _BYLINE:
        return False
    is_label = box.index in stats.repeats and box.size < _MIN_REMARK
    return not is_label or holder.tag == "p" or bool(holder.flags & flags.CONTENT)


def _remark_in(stats: PageStats, root: Box) -> Box | None:
    """The element that holds what is said in `root`, which may be `root` itself."""
    words = [box for box in stats.tree.inside(root) if _is_said(stats, box)]
    if not words:
        return None
    body = max(words, key=lambda box: box.size).parent
    while body is not root and not (stats.dates.of(body.parent) or _names_author(stats, body)):
        body = body.parent
    # One of several paragraphs that stand beside the byline.
    is_part = body is not root and any(
        box.parent.parent is body.parent and box.parent.tag == "p" and box.parent is not body
        for box in words
    )
    return body.parent if is_part else body


def _names_author(stats: PageStats, box: Box) -> bool:
    """Whether a member is named beside a box."""
    return stats.users.of(box.parent) > stats.users.of(box)


def _are_comments(stats: PageStats, found: list[Frame]) -> bool:
    """Notes of edits, lists of likes and related threads have a date and a member too."""
    is_named = any(_is_named_comment(each.root) for each in found)
    says_something = any(stats.prose.of(each.body) >= _MIN_REMARK for each in found)
    has_titles = all(stats.linked.of(each.root) > 2 * stats.prose.of(each.body) for each in found)
    return is_named or (says_something and not has_titles)


def _disjoint(comments: list[Frame]) -> list[Frame]:
    """In page order, and without any that holds another's words."""
    comments = sorted(dict.fromkeys(comments), key=lambda each: (each.start, -each.end))
    return [one for one, after in pairwise(comments) if one.end <= after.start] + comments[-1:]
