"""Building the posts of a thread page, with their ids, permalinks and accepted answer."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

from salticid.crawlers.forum.extraction import content
from salticid.crawlers.forum.extraction.bodies import BodyColumn, Frame, post_frames
from salticid.crawlers.forum.extraction.bylines import AuthorName, choose_authors, choose_dates
from salticid.crawlers.forum.extraction.dates import DateOrder, PageDate
from salticid.crawlers.forum.extraction.model import Post
from salticid.crawlers.forum.extraction.page_stats import POST_NUMBER, PageStats
from salticid.crawlers.forum.extraction.template import Template
from salticid.page.boxes import flags
from salticid.page.boxes.tree import Box, BoxTree
from salticid.page.document import Document

_ACCEPTED_KEY = re.compile(r'"acceptedAnswer"\s*+:\s*+\[?\s*+')
_MAX_LEVELS = 12
_COMPARED_LETTERS = 40
_NUMBER = re.compile(r"\d+")
_NUMBERED_NAME = re.compile(r"[A-Za-z_-]{0,30}\d{1,18}")
_OPENING_NAME = re.compile(r"(?:discussion|topic|thread|node|question)[-_]?\d", re.IGNORECASE)
_ID_ATTRIBUTE = re.compile(r"data-(?:post|comment|message|reply|answer|p)?[-_]?id")
_ACCEPTED = re.compile(
    r"(?:accepted|best|chosen) (?:answer|solution)|solution|lösung|beste antwort|meilleure réponse",
    re.IGNORECASE,
)


class PostExtractor:
    """Reads the posts in the best of a page's columns."""

    def __init__(
        self, stats: PageStats, columns: list[BodyColumn], date_order: DateOrder, template: Template
    ) -> None:
        self._stats = stats
        self._date_order = date_order
        self._template = template
        self._frames = _answer_frames(stats.tree) or post_frames(stats, columns)
        self._columns = columns
        self._authors = choose_authors(stats, self._frames, template.shares(template.authors))
        self._dates = choose_dates(stats, self._frames, date_order, template.shares(template.dates))
        self._signatures = set(template.signatures)
        self._endings: dict[str, list[int]] = {}
        self.posts = self._read_posts()

    def page_template(self) -> Template:
        """The template of this page alone. Only a page of several posts shows the slots."""
        template = Template(signatures=sorted(self._signatures), endings=self._endings)
        if len(self._frames) > 1:
            keys = {_bodies(column.frames): column.keys for column in self._columns}
            bodies = _bodies(self._frames)
            if bodies != _bodies(self._columns[0].frames):  # the opening post is styled apart
                template.openings = dict.fromkeys(keys.get(bodies[:1], []), 1)
                bodies = bodies[1:]
            template.pages = 1
            template.bodies = dict.fromkeys(keys.get(bodies, []), 1)
            template.authors = _commonest(author.slot for author in self._authors if author)
            template.dates = _commonest(date.box.slot for date in self._dates if date)
        return template

    def _read_posts(self) -> list[Post]:
        stats, tree, frames = self._stats, self._stats.tree, self._frames
        boilerplate = content.find_boilerplate(stats, frames)
        posts = list(map(self._post_with_byline, self._authors, self._dates))
        drafts = []
        for post, frame, omitted, author, date in zip(
            posts, frames, boilerplate, self._authors, self._dates, strict=True
        ):
            byline = [part.box for part in (author, date) if part]
            omitted |= content.byline_boxes(tree, frame.body, byline)
            post.quotes, quoted = content.find_quotes(stats, frame.body, omitted)
            lines = content.lines_of(tree, frame.body, omitted | quoted)
            ending = content.ending_of(author.text, lines) if author else []
            drafts.append((post, frame, omitted, quoted, lines, ending))
        # A signature shows only across posts, so the bodies are cut in a second pass.
        self._learn_signatures([ending for *_, ending in drafts])
        for post, frame, omitted, quoted, lines, ending in drafts:
            end = content.signature_start(lines, ending, self._signatures)
            if end < len(lines):
                omitted.update(range(lines[end].start, frame.body.end))
            post.text = content.join_lines(lines[:end])
            post.html = content.html_of(tree, frame.body, omitted)
            post.links = content.links_in(stats, frame.body, omitted | quoted)
            post.attachments = content.attachments_of(stats, frame, quoted)
        _add_references(stats, frames, self._dates, posts)
        _mark_accepted(tree.document, frames, posts)
        return _without_ads(posts)

    def _post_with_byline(self, author: AuthorName | None, date: PageDate | None) -> Post:
        post = Post(author.text if author else None, None, None, "")
        if author and (link := author.box.link) and link.get("href") != "#":
            post.author_url = self._stats.tree.url(link)
        if date:
            post.date, post.date_text = self._date_order.moment(date).isoformat(), date.text or None
            post.date_order_guessed = self._date_order.is_guess(date)
        return post

    def _learn_signatures(self, endings: list[list[int]]) -> None:
        earlier: dict[str, list[list[int]]] = defaultdict(list)
        for author, ending in zip(self._authors, endings, strict=True):
            if author and len(ending) > 1:
                name = author.text
                for other in [self._template.endings.get(name, []), *earlier[name][-3:]]:
                    self._signatures.update(content.shared_lines(ending, other))
                earlier[name].append(ending)
                self._endings[name] = ending


def _bodies(frames: list[Frame]) -> tuple[Box, ...]:
    return tuple(frame.body for frame in frames)


def _commonest(slots: Iterable[str]) -> dict[str, int]:
    return {slot: 1 for slot, _ in Counter(slots).most_common(1)}


def _without_ads(posts: list[Post]) -> list[Post]:
    """Drop advertisements that are styled as posts, and posts that are shown twice."""
    dated = sum(1 for post in posts if post.date) > 0.6 * len(posts)
    identified = sum(1 for post in posts if post.id) > 0.6 * len(posts)
    kept: dict[tuple[str | None, ...], Post] = {}
    for post in posts:
        is_ad = dated and not post.date and not (post.id if identified else post.author)
        is_blank = not (post.text or post.quotes or post.attachments or post.author)
        if not is_ad and not is_blank:
            kept.setdefault((post.id, post.author, post.date, post.text), post)
    return list(kept.values())


def _add_references(
    stats: PageStats, frames: list[Frame], dates: list[PageDate | None], posts: list[Post]
) -> None:
    """Give each post the site's id, anchor, permalink and number for it, and its accepted badge."""
    surroundings = [_surroundings(stats, frame, len(frames) == 1) for frame in frames]
    names = [_numbered_names(boxes) for boxes in surroundings]
    uses = Counter(name for own in names for name in set(own))
    for post, boxes, own, date in zip(posts, surroundings, names, dates, strict=True):
        unique = [name for name in own if uses[name] == 1]
        label = next((box for box in boxes if _shown_number(box)), None)
        link = _permalink(stats, boxes, set(unique), [label, date.box if date else None])
        post.permalink = stats.tree.exact_url(link.get("href")) if link else None
        fragment = (post.permalink or "").partition("#")[2]
        post.anchor = fragment if fragment in unique else next(iter(unique), None)
        post.id = _post_id(boxes, fragment or post.anchor, post.permalink)
        post.number = _shown_number(label) if label else None
        post.accepted = any(map(_shows_accepted, boxes))
    if len(posts) > 2 and all(post.accepted for post in posts[1:]):
        # Every post has the badge, so style sheets decide where it shows.
        for post in posts:
            post.accepted = False


def _surroundings(stats: PageStats, frame: Frame, alone: bool) -> list[Box]:
    boxes, body, root = stats.tree.boxes, frame.body, frame.root
    outer = []
    if alone:
        wrappers = [box for box in root.parent.lineage(3) if box.size <= root.size + 120]
        root = wrappers[-1] if wrappers else root
        outer = wrappers[::-1]
    if root.before and root.before.tag == "a" and not root.before.size:
        outer.insert(0, root.before)
    around = boxes[frame.start : body.index + 1] + boxes[body.end : frame.end]
    return [box for box in outer + around if not box.inherited & flags.SIGNATURE]


def _numbered_names(boxes: list[Box]) -> list[str]:
    names = (
        box.get("id") or (box.get("name") if box.tag == "a" else "")
        for box in boxes
        if box.attributes and not (box.flags & flags.AUTHOR and not box.flags & flags.POST)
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
    stats: PageStats, boxes: list[Box], names: set[str], labels: list[Box | None]
) -> Box | None:
    links = [box for box in boxes if box.link is box and box.index not in stats.user_links]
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
            if value and not box.flags & flags.AUTHOR and _ID_ATTRIBUTE.fullmatch(attribute):
                return value
    numbers = _NUMBER.findall(anchor or "") or _NUMBER.findall((permalink or "").split("/", 3)[-1])
    return numbers[-1] if numbers else None


def _shows_accepted(box: Box) -> bool:
    is_labelled = 0 < len(box.text) < 20 and not box.link and _ACCEPTED.fullmatch(box.text)
    if not (is_labelled or box.flags & flags.ACCEPTED) or box.inherited & flags.CONTROL:
        return False
    return not box.is_hidden and "d-none" not in box.names


def _answer_frames(tree: BoxTree) -> list[Frame]:
    """A schema.org question and its answers, without comments. Empty unless all are marked."""
    if "schema.org/Answer" not in tree.document.html:
        return []
    bodies = [box for box in tree.boxes if box.attributes and box.get("itemprop") == "text"]
    marked = [(body, scope) for body in bodies if (scope := _scope_of(body))]
    if len(marked) < 2 or any(a.holds(b) for (a, _), (b, _) in pairwise(marked)):
        return []
    last = marked[-1][0]
    style = last.tag, last.names, last.parent.names
    if sum((box.tag, box.names, box.parent.names) == style for box in tree.boxes) > len(marked):
        return []
    ceilings = [*(scope.index for _, scope in marked[1:]), tree.root.end]
    return [
        Frame(body, scope, scope.index, _start_of_comments(tree, body, min(scope.end, ceiling)))
        for (body, scope), ceiling in zip(marked, ceilings, strict=True)
    ]


def _mark_accepted(document: Document, frames: list[Frame], posts: list[Post]) -> None:
    """Where schema.org markup names the accepted answer, it outweighs the page's labels."""
    if "acceptedAnswer" not in document.html:
        return
    start = _letters(_accepted_text(document))[:_COMPARED_LETTERS]
    # The question may show it too, and later posts may quote it.
    for frame, post in zip(frames[1:], posts[1:], strict=True):
        scope = _scope_of(frame.body)
        is_marked = scope and "acceptedAnswer" in scope.get("itemprop")
        if is_marked or (start and start in _letters(post.html)):
            for each in posts:
                each.accepted = each is post
            return


def _scope_of(body: Box) -> Box | None:
    scope = next((box for box in body.parent.lineage(_MAX_LEVELS) if box.get("itemtype")), None)
    return scope if scope and scope.get("itemtype").endswith(("/Question", "/Answer")) else None


def _start_of_comments(tree: BoxTree, body: Box, end: int) -> int:
    after = tree.boxes[body.end : end]
    return next((box.index for box in after if "comments" in box.names), max(end, body.end))


def _accepted_text(document: Document) -> str:
    """The accepted answer's text, from JSON-LD."""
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
