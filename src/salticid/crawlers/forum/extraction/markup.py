"""What schema.org markup says of a question and its answers, where a page has any."""

import json
import re
from itertools import pairwise

from salticid.crawlers.forum.extraction.frames import Frame
from salticid.crawlers.forum.extraction.model import Post
from salticid.page.boxes.box import Box
from salticid.page.boxes.tree import BoxTree
from salticid.page.document import Document

_ACCEPTED_KEY = re.compile(r'"acceptedAnswer"\s*+:\s*+\[?\s*+')
_MOST_LEVELS = 12
_OPENING = 40


def answer_frames(layout: BoxTree) -> list[Frame]:
    """The question and the answers, without their comments. Empty unless all are marked."""
    if "schema.org/Answer" not in layout.document.html:
        return []
    bodies = [box for box in layout.boxes if box.attributes and box.get("itemprop") == "text"]
    marked = [(body, scope) for body in bodies if (scope := _scope_of(body))]
    if len(marked) < 2 or any(a.holds(b) for (a, _), (b, _) in pairwise(marked)):
        return []
    last = marked[-1][0]
    look = last.tag, last.names, last.parent.names
    if sum((box.tag, box.names, box.parent.names) == look for box in layout.boxes) > len(marked):
        return []
    ceilings = [*(scope.index for _, scope in marked[1:]), layout.root.end]
    return [
        Frame(body, scope, scope.index, _start_of_comments(layout, body, min(scope.end, ceiling)))
        for (body, scope), ceiling in zip(marked, ceilings, strict=True)
    ]


def mark_accepted(document: Document, frames: list[Frame], posts: list[Post]) -> None:
    """Where the markup names the accepted answer, it outweighs the page's labels."""
    if "acceptedAnswer" not in document.html:
        return
    opening = _letters(_accepted_text(document))[:_OPENING]
    # The question may show it too, and later posts may quote it.
    for frame, post in zip(frames[1:], posts[1:], strict=True):
        scope = _scope_of(frame.body)
        is_marked = scope and "acceptedAnswer" in scope.get("itemprop")
        if is_marked or (opening and opening in _letters(post.html)):
            for each in posts:
                each.accepted = each is post
            return


def _scope_of(body: Box) -> Box | None:
    scope = next((box for box in body.parent.lineage(_MOST_LEVELS) if box.get("itemtype")), None)
    return scope if scope and scope.get("itemtype").endswith(("/Question", "/Answer")) else None


def _start_of_comments(layout: BoxTree, body: Box, end: int) -> int:
    after = layout.boxes[body.end : end]
    return next((box.index for box in after if "comments" in box.names), max(end, body.end))


def _accepted_text(document: Document) -> str:
    """As JSON-LD gives it."""
    key = _ACCEPTED_KEY.search(document.html)
    if key is None:
        return ""
    try:
        answer, _ = json.JSONDecoder(strict=False).raw_decode(document.html, key.end())
    except (ValueError, RecursionError):
        return ""
    return str(answer.get("text", "")) if isinstance(answer, dict) else ""


def _letters(html: str) -> str:
    return re.sub(r"<[^<>]*>|&#?\w{1,8};|\W", "", html)
