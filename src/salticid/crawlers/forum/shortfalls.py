"""Checking what is stored of a forum against the counts that it shows, and naming the gaps."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import msgspec

from salticid.core.completeness import EXAMPLES, RESUME, Completeness, Missing, combined, gap
from salticid.core.fetch import BY_BOUNDS
from salticid.core.text import counted
from salticid.crawlers.forum.model import HIDES_COMMENTS, Activity
from salticid.crawlers.forum.site import ForumSite
from salticid.crawlers.forum.store.forums import ACTIVITY, ForumPages, saved_sites
from salticid.crawlers.gaps import remedy_for
from salticid.store.folder import Store

_ROUNDED_FROM = 1_000
_ROUNDING = 0.05
_WIDEN = "run the same command with --reset-scope --retry-failed"
_THREADS = """
SELECT threads.id, threads.url, coalesce(mark, 'null'), board, sum(NOT is_comment),
    min(number), max(number), count(*)
FROM threads JOIN posts ON thread = threads.id
WHERE forum = :forum AND gone_at IS NULL {} GROUP BY threads.id"""
# A few others show whether the rows count posts or replies.
_ONE_AND_A_SAMPLE = """AND threads.id IN (
    SELECT :thread UNION SELECT * FROM (SELECT id FROM threads WHERE forum = :forum LIMIT 200))"""
_BOARDS = """
SELECT id, url, coalesce(mark, 'null'), name, path, parent, EXISTS (
    SELECT 1 FROM forum_pages WHERE role = 'index' AND owner = id AND number = 1 AND state = 'read')
FROM boards WHERE forum = ? AND name IS NOT NULL"""


class Count(NamedTuple):
    """A thread's posts or a board's threads: those stored, and those that the forum counts."""

    id: int
    url: str
    stored: int
    stated: int | None

    @property
    def lacking(self) -> int:
        stated = self.stated or 0
        is_rounded = stated >= _ROUNDED_FROM and stated % 100 == 0
        lacking = stated - self.stored
        return lacking if lacking > is_rounded * _ROUNDING * stated else 0


class ForumCounts:
    """The counts of one forum. Of a selection of days, the forum's own say nothing."""

    def __init__(
        self, db: sqlite3.Connection, forum: int, site: ForumSite, thread: int | None = None
    ) -> None:
        """With `thread`, only that thread's count is right."""
        self._db, self._forum, self._site = db, forum, site
        query = _THREADS.format("" if thread is None else _ONE_AND_A_SAMPLE)
        self._thread_rows = db.execute(query, {"forum": forum, "thread": thread}).fetchall()

    @cached_property
    def threads(self) -> list[Count]:
        counts, numbered = [], {}
        for thread, url, mark, _, stored, first, last, _ in self._thread_rows:
            activity = ACTIVITY.decode(mark) or Activity()
            counts.append(Count(thread, url, stored, self._site.post_count(activity)))
            # Numbers that run far ahead count the whole forum's posts, and not the thread's.
            numbered[thread] = last if first == 1 and last <= 4 * stored else None
        if self._site.selection.has_days:
            return [each._replace(stated=None) for each in counts]
        surplus = Counter(each.stored - each.stated for each in counts if each.stated is not None)
        counts_replies = surplus[1] > surplus[0]
        return [
            each._replace(
                stated=numbered[each.id] if each.stated is None else each.stated + counts_replies
            )
            for each in counts
        ]

    @cached_property
    def boards(self) -> list[Count]:
        """A row does not say which of its numbers is which, or if it includes the sub-boards."""
        rows = self._db.execute(_BOARDS, (self._forum,)).fetchall()
        parents = {row[0]: row[5] for row in rows}
        own = Counter(row[3] for row in self._thread_rows)
        within: Counter[int] = Counter()
        for board, threads in own.items():
            around = set()
            while board in parents and board not in around:
                around.add(board)
                board = parents[board]
            within.update(dict.fromkeys(around, threads))
        counts, selection = [], self._site.selection
        for board, url, mark, name, path, _, is_read in rows:
            if is_read and selection.has_board([*msgspec.json.decode(path), name]):
                numbers = (ACTIVITY.decode(mark) or Activity()).numbers
                stated = _stated_threads(numbers, own[board], within[board])
                stated = None if selection.has_days else stated
                counts.append(Count(board, url, within[board], stated))
        return counts

    @cached_property
    def totals(self) -> dict[str, Count]:
        """The whole forum's threads and posts."""
        site, selection = self._site, self._site.selection
        if selection.has_days or selection.limits_boards:
            return {}
        posts = sum(row[-1] for row in self._thread_rows)  # with comments, which it may count
        return {
            "thread": Count(self._forum, site.entry, len(self.threads), site.totals.threads),
            "post": Count(self._forum, site.entry, posts, site.totals.posts),
        }

    @property
    def confirms_all(self) -> bool:
        """Whether there are counts that would show a missing thread, and a missing post."""
        stated = {noun for noun, total in self.totals.items() if total.stated}
        unknown = sum(each.stated is None for each in self.threads)
        has_posts = 10 * unknown < len(self.threads)
        return "post" in stated or (has_posts and (self.counts_threads or self._lists_have_ended))

    @property
    def counts_threads(self) -> bool:
        """Whether the forum, or else each board, says how many threads it has."""
        by_board = bool(self.boards) and all(each.stated is not None for each in self.boards)
        return by_board or bool("thread" in self.totals and self.totals["thread"].stated)

    @property
    def _lists_have_ended(self) -> bool:
        return self._site.lists_have_ended and not self._site.selection.has_days


def _stated_threads(numbers: tuple[int, ...], own: int, within: int) -> int | None:
    if own in numbers or within in numbers:
        return within
    # Of threads and posts, the lower number is the threads', unless the other counts only replies.
    return min(numbers) if len(numbers) > 1 and min(numbers) > within else None


def completeness(store: Store) -> Completeness:
    forums = saved_sites(store.db).items()
    return combined(forum_completeness(store.db, forum, site) for forum, site in forums)


def forum_completeness(db: sqlite3.Connection, forum: int, site: ForumSite) -> Completeness:
    pages = ForumPages(db, forum, site)
    missing = list(_unread_pages(pages, site))
    if not site.is_complete:
        return Completeness(missing)
    if site.hides_old_threads:
        why = "some boards list only their recent threads"
        missing.append(Missing(what="Older threads", why=why, remedy=None, count=None, urls=[]))
    counts = ForumCounts(db, forum, site)
    cause = "and some pages were not read" if missing else "and no page led to the rest"
    for noun, holder, parts in (
        ("thread", "board", counts.boards),
        ("post", "thread", counts.threads),
    ):
        short = [each for each in parts if each.lacking]
        lacking, total = sum(each.lacking for each in short), counts.totals.get(noun)
        urls = [each.url for each in short]
        if total and total.lacking >= max(lacking, 1):
            why = f"the forum counts {total.stated:,}, {cause}"
            missing.append(gap(total.lacking, noun, why, urls=urls or [total.url]))
        elif lacking:
            missing.append(
                gap(lacking, noun, f"some {holder}s count more than they gave, {cause}", urls=urls)
            )
    unlinked = sum(end.unlinked_rows for end in site.list_ends.values())
    if unlinked and not counts.counts_threads:
        missing.append(gap(unlinked, "thread", "listed without a link", urls=[site.entry]))
    if urls := [site.public_url(page.url) for page in pages.read_in_part()]:
        why = f"on {counted(len(urls), 'page')}, {HIDES_COMMENTS}"
        missing.append(
            Missing(what="Comments", why=why, remedy=None, count=None, urls=urls[:EXAMPLES])
        )
    return Completeness(missing, counts.confirms_all)


def _unread_pages(pages: ForumPages, site: ForumSite) -> Iterator[Missing]:
    if queued := pages.in_state("queued"):
        urls = (site.public_url(page.url) for page in queued)
        yield gap(len(queued), "page", "still queued, with those that they lead to", RESUME, urls)
    by_reason = defaultdict(list)
    for page in (*pages.in_state("walled"), *pages.in_state("failed")):
        by_reason[page.reason or "unreadable"].append(site.public_url(page.url))
    for reason, unread in by_reason.items():
        remedy = _WIDEN if reason in BY_BOUNDS else remedy_for(reason)
        yield gap(len(unread), "page", reason, remedy, unread)


def thread_gaps(db: sqlite3.Connection, forum: int, site: ForumSite, thread: int) -> Iterator[str]:
    """Sentences on why the stored posts may not be the whole thread."""
    for count in ForumCounts(db, forum, site, thread).threads:
        if count.id == thread and count.lacking:
            yield f"The forum counts {count.stated:,} posts here, and {count.stored:,} are stored."
    query = (
        "SELECT number, coalesce(reason, 'still queued') FROM forum_pages WHERE role = 'thread'"
        " AND owner = ? AND state IN ('queued', 'walled', 'failed')"
    )
    for number, reason in db.execute(query, (thread,)):
        yield f"Page {number:,} was not read: {reason}."
    query = "SELECT 1 FROM forum_pages WHERE role = 'thread' AND owner = ? AND reason = ?"
    if db.execute(query, (thread, HIDES_COMMENTS)).fetchone():
        yield f"On the site, {HIDES_COMMENTS}."
    if site.selection.has_days:
        yield f"Only posts {site.selection.describe()} are collected."
