"""Proving that a list leads to threads: a few targets of each of its columns vote."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from salticid.crawlers.forum import signposts
from salticid.crawlers.forum.extraction.model import Row
from salticid.crawlers.forum.lookout import Lookout, Steps
from salticid.crawlers.forum.model import ForumPageData, Role
from salticid.crawlers.forum.patterns.fields import identity, shape_of

MANY_ROWS = 5
"""So many make a page worth a trial as a list, whatever it was judged to be."""

_MOST_TARGETS = 5
_PATIENCE = 3
_MOST_LEVELS = 4
_LIKELY_ENOUGH = 0.1


class Column(NamedTuple):
    urls: list[str]
    are_boards: bool = False
    has_counts: bool = False


class Prover:
    def __init__(self, lookout: Lookout, known_entries: Iterable[str]) -> None:
        self._lookout = lookout
        self._known = set(map(identity, known_entries))
        self._tried: set[str] = set()
        self.examples: list[tuple[Role, str]] = []

    def prove(self, page: ForumPageData, level: int = 0) -> Steps[bool]:
        """Whether a list leads to threads, by itself or through its boards."""
        key = identity(page.url)
        if key in self._known:
            return True
        if key in self._tried or level > _MOST_LEVELS:
            return False
        self._tried.add(key)
        if page.wider and len(page.rows) < MANY_ROWS:
            page = (yield from self._lookout.look(page.wider, False)) or page
        columns = _columns(page)
        for at, column in enumerate(columns, 1):
            if (yield from self._vote(page, column, level)):
                if not (page.rows or page.pager.links):
                    yield from self._try_boards(columns[at:])
                return True
        return False

    def try_labels(self, entry: ForumPageData) -> Steps[None]:
        """In a list of all threads, each row may name its board."""
        labels: dict[str, dict[str, str]] = defaultdict(dict)
        for row in entry.rows:
            for link in row.links:
                if link.role in ("other", "board") and any(map(str.isalpha, link.text)):
                    labels[shape_of(link.url)][link.url] = link.text
        few = [each for each in labels.values() if 1 < len(each) < 0.8 * len(entry.rows)]
        for group in few[:2]:
            for url, text in list(group.items())[:2]:
                board = yield from self._lookout.look(url, False)
                if not (board and board.is_list and text in board.window_title):
                    break
                self.examples.append(("index", url))

    def _try_boards(self, columns: list[Column]) -> Steps[None]:
        """Where no rows were seen, the threads may have been only the latest of each board."""
        for column in columns:
            for url in column.urls[:2]:
                board = yield from self._lookout.look(url, False)
                if not (board and board.is_list):
                    break
                self.examples.append(("index", url))

    def _vote(self, page: ForumPageData, column: Column, level: int) -> Steps[bool]:
        """Two threads carry it, since an article with comments is now and then taken for one."""
        threads: list[str] = []
        misses = 0
        may_be_boards = column.are_boards or (not level and signposts.claims_forum(page))
        for url in column.urls[:_MOST_TARGETS]:
            target = yield from self._lookout.look(url, page.is_list)
            if target and _is_thread(target, page, column):
                threads.append(url)
                if len(threads) == min(2, len(column.urls)):
                    self.examples += [("thread", each) for each in threads]
                    return True
                continue
            board = target if target and (target.is_list or may_be_boards) else None
            if board and (yield from self.prove(board, level + 1)):
                self.examples += [("index", each) for each in _fellows(page, column, url)]
                return True
            # An empty or a private board says nothing against the others.
            misses += not (column.are_boards and (target is None or target.is_list))
            if misses >= (1 if level and not page.is_list else _PATIENCE) + len(threads):
                break
        return False


def _fellows(page: ForumPageData, column: Column, board: str) -> list[str]:
    """The boards that one vouches for. The pattern must reach those that are not seen as rows."""
    if not page.rows:
        return column.urls[:_MOST_TARGETS]
    # On other lists, threads that share a table with boards may have been taken for boards.
    alike = [url for url in column.urls if shape_of(url) == shape_of(board)]
    return [board, *alike[:_MOST_TARGETS]] if page.kind == "entry" else [board]


def _columns(page: ForumPageData) -> list[Column]:
    """The rows that were seen, the fullest table first, and then other links that are alike."""
    is_list = page.is_list or signposts.claims_forum(page) or len(page.rows) >= MANY_ROWS
    tables: dict[str, list[Row]] = defaultdict(list)
    for row in sorted(page.rows if is_list else [], key=_promise, reverse=True):
        tables["" if row.kind == "board" else shape_of(row.url)].append(row)
    ranked = sorted(tables.items(), key=lambda table: _weight(table[1]), reverse=True)
    columns = [
        Column([row.url for row in rows], not shape, any(row.numbers for row in rows))
        for shape, rows in ranked[:3]
    ]
    listed = {url for column in columns for url in column.urls}
    others = [Column(urls) for urls in signposts.alike_links(page) if listed.isdisjoint(urls)]
    return columns + others[: 1 if columns else 2]


def _weight(rows: list[Row]) -> tuple[bool, int]:
    """A box of latest posts shows no counts, and its links are seldom those of threads."""
    return len(rows) > 1 and any(row.numbers for row in rows), len(rows)


def _promise(row: Row) -> int:
    """An empty board proves nothing, and a thread with no reply proves little."""
    return min([*row.numbers, 3]) if row.numbers else 0


def _is_thread(page: ForumPageData, source: ForumPageData, column: Column) -> bool:
    if not page.posts or (column.are_boards and len(page.rows) >= MANY_ROWS):
        return False
    if page.kind == "thread":
        return True
    if page.is_list or len({post.author for post in page.posts if post.author}) < 2:
        return False
    # The list's word may make up for a page of a layout that analysis is unsure of.
    if source.is_list and column.has_counts:
        return True
    is_expected = source.is_list or signposts.claims_forum(source)
    return is_expected and page.thread_chance > _LIKELY_ENOUGH
