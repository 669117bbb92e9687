"""Building the posts of a thread page, with their ids, permalinks and accepted answer."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain, islice, pairwise
from typing import NamedTuple

from salticid.core.url import host_of
from salticid.crawlers.forum.extraction import content
from salticid.crawlers.forum.extraction.bodies import BodyColumn, Frame, post_frames
from salticid.crawlers.forum.extraction.bylines import AuthorName, choose_authors, choose_dates
from salticid.crawlers.forum.extraction.dates import DateOrder, PageDate
from salticid.crawlers.forum.extraction.members import member_id
from salticid.crawlers.forum.extraction.model import Post, Quote
from salticid.crawlers.forum.extraction.nesting import (
    find_comments,
    nested_parents,
    offers_more_comments,
    posts_before_comments,
)
from salticid.crawlers.forum.extraction.page_stats import POST_NUMBER, PageStats
from salticid.crawlers.forum.extraction.quotes import QuoteReader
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
# A post's date may link to the list of its edits.
_HISTORY = re.compile(r"[/=](?:revisions?|history|timeline)/?$")
_ID_ATTRIBUTE = re.compile(r"data-(?:post|comment|message|reply|answer|p)?[-_]?id")
_ACCEPTED = re.compile(
    r"(?:accepted|best|chosen) (?:answer|solution)|solution|lösung|beste antwort|meilleure réponse",
    re.IGNORECASE,
)


class _Found(NamedTuple):
    """Where a post is, and its byline."""

    frame: Frame
    author: AuthorName | None
    date: PageDate | None


class PostSource(NamedTuple):
    """A post, and the boxes that it was read from."""

    post: Post
    frame: Frame
    byline: list[Box]
    quotes: dict[int, Quote]
    """By the index of each one's box."""


class PostExtractor:
    """Reads the posts in the best of a page's columns, and the comments under them."""

    def __init__(
        self, stats: PageStats, columns: list[BodyColumn], date_order: DateOrder, template: Template
    ) -> None:
        self._stats = stats
        self._date_order = date_order
        self._template = template
        comment_slots = template.usual(template.comments)
        self._columns = posts_before_comments(stats, columns, comment_slots)
        frames = _answer_frames(stats.tree) or post_frames(stats, self._columns)
        comments = find_comments(stats, frames, comment_slots)
        self.hides_comments = any(offers_more_comments(stats, each) for each in comments)
        self._found = self._with_bylines(list(map(_above_comments, frames, comments)), template)
        self._comments = self._with_bylines([*chain(*comments)], Template())
        members = [each.author.text for each in self._found + self._comments if each.author]
        members += template.endings
        self._quotes = QuoteReader(stats, members, template)
        self._signatures = set(template.signatures)
        self._endings: dict[str, list[int]] = {}
        self.sources: list[PostSource] = []
        self.posts = self._read_thread(comments)

    def page_template(self) -> Template:
        """The template of this page alone. Only a page of several posts shows the slots."""
        template = Template(signatures=sorted(self._signatures), endings=self._endings)
        template.captions = dict.fromkeys(sorted(self._quotes.learned), 1)
        template.comments = _commonest(each.frame.root.slot for each in self._comments)
        if len(self._found) > 1:
            keys = {_bodies(column.frames): column.keys for column in self._columns}
            bodies = _bodies([each.frame for each in self._found])
            if bodies != _bodies(self._columns[0].frames):  # the opening post is styled apart
                template.openings = dict.fromkeys(keys.get(bodies[:1], []), 1)
                bodies = bodies[1:]
            template.pages = 1
            template.bodies = dict.fromkeys(keys.get(bodies, []), 1)
            template.authors = _commonest(each.author.slot for each in self._found if each.author)
            template.dates = _commonest(each.date.box.slot for each in self._found if each.date)
        return template

    def _with_bylines(self, frames: list[Frame], known: Template) -> list[_Found]:
        authors = choose_authors(self._stats, frames, known.shares(known.authors))
        dates = choose_dates(self._stats, frames, self._date_order, known.shares(known.dates))
        return list(map(_Found, frames, authors, dates))

    def _read_thread(self, comments: list[list[Frame]]) -> list[Post]:
        """The posts in page order, each followed by its comments."""
        frames = [each.frame for each in self._found]
        posts, remarks = self._read_posts(self._found), iter(self._read_posts(self._comments))
        _mark_accepted(self._stats.tree.document, frames, posts)
        parents, kept = nested_parents(frames), _without_ads(posts)
        thread: list[Post] = []
        places: dict[int | None, int] = {}
        for at, post in enumerate(posts):
            if at in kept:
                post.parent, places[at] = places.get(parents[at]), len(thread)
                thread.append(post)
            for comment in islice(remarks, len(comments[at])):
                comment.parent, comment.is_comment = places.get(at), True
                comment.accepted, comment.number = False, None
                comment.id = comment.id and f"comment {comment.id}"  # numbered apart from posts
                thread.append(comment)
        return thread

    def _read_posts(self, found: list[_Found]) -> list[Post]:
        stats, tree = self._stats, self._stats.tree
        frames = [each.frame for each in found]
        posts = list(map(self._post_with_byline, found))
        drafts = []
        for post, (frame, author, date), omitted in zip(
            posts, found, content.find_boilerplate(stats, frames), strict=True
        ):
            byline = [part.box for part in (author, date) if part]
            omitted |= content.byline_boxes(tree, frame.body, byline)
            quotes = self._quotes.read(frame.body, omitted)
            omitted |= quotes.captions
            self.sources.append(PostSource(post, frame, byline, quotes.by_box))
            lines = content.lines_of(tree, frame.body, {*omitted, *quotes.by_box})
            ending = content.ending_of(author.text, lines) if author else []
            drafts.append((post, frame, omitted, quotes.by_box, lines, ending))
        # A signature shows only across posts, so the bodies are cut in a second pass.
        self._learn_signatures(posts, [ending for *_, ending in drafts])
        for post, frame, omitted, quoted, lines, ending in drafts:
            end = content.signature_start(lines, ending, self._signatures)
            if end < len(lines):
                omitted.update(range(lines[end].start, frame.body.end))
            post.text, post.quotes = content.join_lines(lines[:end]), list(quoted.values())
            post.html = content.html_of(tree, frame.body, omitted, quoted)
            post.links = content.links_in(stats, frame.body, {*omitted, *quoted})
            post.attachments = content.attachments_of(stats, frame, set(quoted))
        _add_references(stats, frames, [each.date for each in found], posts)
        return posts

    def _post_with_byline(self, found: _Found) -> Post:
        frame, author, date = found
        post = Post(author.text if author else None, None, None, "")
        if author and (link := _profile_link(self._stats, frame, author)):
            post.author_url = self._stats.tree.url(link)
            post.author_id = post.author_url and member_id(post.author_url, author.text)
        if date:
            post.date, post.date_text = self._date_order.moment(date).isoformat(), date.text or None
            post.date_order_guessed = self._date_order.is_guess(date)
        return post

    def _learn_signatures(self, posts: list[Post], endings: list[list[int]]) -> None:
        earlier: dict[str, list[list[int]]] = defaultdict(list)
        for post, ending in zip(posts, endings, strict=True):
            if (name := post.author) and len(ending) > 1:
                for other in [self._template.endings.get(name, []), *earlier[name][-3:]]:
                    self._signatures.update(content.shared_lines(ending, other))
                earlier[name].append(ending)
                self._endings[name] = ending


def _above_comments(frame: Frame, comments: list[Frame]) -> Frame:
    return frame._replace(end=min(frame.end, comments[0].start)) if comments else frame


def _profile_link(stats: PageStats, frame: Frame, author: AuthorName) -> Box | None:
    """The link on the author's name, or else that on the picture beside it."""
    if (link := author.box.link) and not link.get("href").startswith("#"):
        # A guest's name may link to their own site.
        is_local = host_of(stats.tree.url(link) or "") == host_of(stats.tree.document.url)
        return link if is_local or link.index in stats.user_links else None
    boxes = stats.tree.boxes[frame.start : frame.body.index]
    return next((box for box in boxes if box.index in stats.user_links and not box.size), None)


def _bodies(frames: list[Frame]) -> tuple[Box, ...]:
    return tuple(frame.body for frame in frames)


def _commonest(slots: Iterable[str]) -> dict[str, int]:
    return {slot: 1 for slot, _ in Counter(slots).most_common(1)}


def _without_ads(posts: list[Post]) -> set[int]:
    """The places of the posts that are no advertisements in a post's style, nor shown twice."""
    dated = sum(1 for post in posts if post.date) > 0.6 * len(posts)
    identified = sum(1 for post in posts if post.id) > 0.6 * len(posts)
    numbered = sum(1 for post in posts if post.number and post.author_url) > 0.6 * len(posts)
    kept: dict[tuple[str | None, ...], int] = {}
    for at, post in enumerate(posts):
        is_ad = dated and not post.date and not (post.id if identified else post.author)
        # Some sites number only the replies, and a guest has a number but no profile.
        is_ad |= numbered and at > 0 and not (post.number or post.author_url)
        is_blank = not (post.text or post.quotes or post.attachments or post.author)
        if not is_ad and not is_blank:
            kept.setdefault((post.id, post.author, post.date, post.text), at)
    return set(kept.values())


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
    numbered = (link for link in candidates if _NUMBER.search(link.get("href")))
    return next((link for link in numbered if not _HISTORY.search(link.get("href"))), None)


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
    return not box.is_hidden


def _answer_frames(tree: BoxTree) -> list[Frame]:
    """A schema.org question and its answers, without comments. Empty unless all are marked."""
    if "schema.org/Answer" not in tree.document.html:
        return []
    bodies = [box for box in tree.boxes if box.attributes and box.get("itemprop") == "text"]
    marked = [(body, scope) for body in bodies if (scope := _scope_of(body))]
    if len(marked) < 2 or any(a.holds(b) for (a, _), (b, _) in pairwise(marked)):
        return []
    if not marked[0][1].get("itemtype").endswith("/Question"):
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
