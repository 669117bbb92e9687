"""Finding a forum's entry from any page of its site, and proving that it leads to threads.

A search is a generator: it yields each URL that it needs, and is sent what is there. It keeps no
other state, so a run that was killed repeats it from the archive.
"""

from collections import defaultdict, deque
from collections.abc import Generator, Iterable, Iterator
from typing import NamedTuple, TypeVar

from salticid.learn.patterns.fields import atoms_of, identity, shape_of
from salticid.model.forum_crawl import Role, Sight
from salticid.strategy.forum import signposts

MOST_REQUESTS = 24
_MOST_STEPS_UP = 7
_MOST_BOARDS_TRIED = 5
_MOST_LEVELS = 4
_SURE = 0.9
_LIKELY_ENOUGH = 0.1


class Answer(NamedTuple):
    sight: Sight | None
    requests: int
    is_walled: bool = False


class Discovery(NamedTuple):
    entry: Sight
    role: Role
    """A thread only if no list was found, so that it must stand for the whole."""
    other_lists: list[Sight]
    examples: list[tuple[Role, str]]

    @property
    def is_flat(self) -> bool:
        """Whether the entry lists threads page by page, and no boards."""
        return _count_boards(self.entry) < 2 and self.entry.pager.next_url is not None


Result = TypeVar("Result")
Steps = Generator[str, Answer, Result]


class Scout:
    def __init__(self, known_entries: Iterable[str]) -> None:
        self.requests = 0
        self.wall: str | None = None
        """The first page that should have been the forum's, and asked for a login."""
        self._proven = set(map(identity, known_entries))
        self._seen: dict[str, Sight | None] = {}
        self._tried: set[str] = set()
        self._examples: list[tuple[Role, str]] = []

    def search(self, start: str) -> Steps[Discovery | None]:
        first = yield from self._look(start)
        if first is None:
            return None
        if found := (yield from self._climb(first)):
            return found
        if first.kind == "thread" and first.thread_chance > _SURE and len(first.posts) > 1:
            return Discovery(first, "thread", [], [])
        return (yield from self._wander(first))

    def _look(self, url: str, is_forums: bool = True) -> Steps[Sight | None]:
        key = identity(url)
        if key not in self._seen and self.requests < MOST_REQUESTS:
            answer = yield url
            self.requests += answer.requests
            self._seen[key] = sight = None if answer.is_walled else answer.sight
            if sight:
                self._seen.setdefault(identity(sight.url), sight)
            if answer.is_walled and is_forums:
                self.wall = self.wall or url
        return self._seen.get(key)

    def _wander(self, first: Sight) -> Steps[Discovery | None]:
        """Look about a site for its forum, by the links that speak of one and then by the rest."""
        hopeful = deque(signposts.ways_in(first))
        others = deque([*signposts.folders_above(first, linked=False), *signposts.menu(first)])
        visited = {identity(first.url)}
        while (hopeful or others) and self.requests < MOST_REQUESTS:
            is_hopeful = bool(hopeful)
            page = yield from self._look((hopeful or others).popleft(), is_hopeful)
            if page is None or identity(page.url) in visited:
                continue
            visited.add(identity(page.url))
            if (is_hopeful or page.kind != "other") and (found := (yield from self._climb(page))):
                return found
            hopeful.extend(signposts.ways_in(page)[:3])
        return None

    def _climb(self, page: Sight) -> Steps[Discovery | None]:
        """The outermost list of boards around a page, or else the outermost list of threads."""
        lists: dict[str, Sight] = {}
        folders = {identity(url) for url in signposts.folders_above(page, linked=True)}
        for url, is_sure in list(self._ways_up(page))[:_MOST_STEPS_UP]:
            if not is_sure and any(lists[key].pager.links for key in folders & lists.keys()):
                break
            above = yield from self._look(url, is_sure)
            if above and _is_entry_of(above, page) and (yield from self._prove(above)):
                return self._discovery(above, lists)
            if above and (above.is_list or (above.kind == "other" and _may_be_list(above, page))):
                lists[identity(above.url)] = above
        for entry in sorted(lists.values(), key=_rank)[:3]:
            if (yield from self._prove(entry)):
                return self._discovery((yield from self._improve(entry)), lists)
        return None

    def _improve(self, entry: Sight) -> Steps[Sight]:
        """A list of threads may link to a list of boards, or name a board in each row."""
        for url in signposts.directories(entry)[:2]:
            directory = yield from self._look(url, False)
            is_better = directory and _count_boards(directory) > _count_boards(entry) + 1
            if directory and is_better and (yield from self._prove(directory)):
                return directory
        yield from self._try_labels(entry)
        return entry

    def _ways_up(self, page: Sight) -> Iterator[tuple[str, bool]]:
        """Each with whether it is surely a part of the forum."""
        crumbs = signposts.crumbs_above(page)
        if page.kind == "other":
            # A profile or a search form, if it is the forum's at all.
            yield from ((url, True) for url in (*crumbs, page.url))
            nearest = signposts.folders_above(page, linked=True)[::-1]
            yield from ((url, False) for url in (*signposts.directories(page)[:2], *nearest))
            return
        linked = signposts.folders_above(page, linked=True)
        yield from ((url, True) for url in (*(crumbs or linked), page.url))
        rest = (*linked, *signposts.directories(page)[:2], *signposts.folders_above(page, False))
        yield from ((url, False) for url in rest)

    def _discovery(self, entry: Sight, lists: dict[str, Sight]) -> Discovery:
        """Lists above the entry, or beside it, may name threads that no board does."""
        others = [
            each
            for each in lists.values()
            if each is not entry and each.is_list and each.pager.links
            if len(signposts.crumbs_above(each)) == 0 and each.pager.current == 1
        ]
        return Discovery(entry, "index", others, self._examples)

    def _prove(self, page: Sight, level: int = 0) -> Steps[bool]:
        """Whether a list leads to threads, by itself or through its boards."""
        if identity(page.url) in self._proven:
            return True
        if identity(page.url) in self._tried or level > _MOST_LEVELS:
            return False
        self._tried.add(identity(page.url))
        for urls, are_boards in _targets(page):
            threads: list[str] = []
            misses = 0
            for url in urls[:_MOST_BOARDS_TRIED]:
                target = yield from self._look(url, page.is_list)
                if target and _is_thread(target, page):
                    threads.append(url)
                    if len(threads) == min(2, len(urls)):
                        self._examples += [("thread", each) for each in threads]
                        return True
                    continue
                may_be_board = are_boards or (not level and _is_bare(page))
                is_worth_trying = target is not None and (target.is_list or may_be_board)
                if target and is_worth_trying and (yield from self._prove(target, level + 1)):
                    self._examples.append(("index", url))
                    return True
                misses += not (are_boards and (target is None or target.is_list))
                if misses >= (2 if page.is_list else 1) + len(threads):
                    break
        return False

    def _try_labels(self, entry: Sight) -> Steps[None]:
        """In a list of all threads, each row may name its board."""
        labels: dict[str, dict[str, str]] = defaultdict(dict)
        for row in entry.rows:
            for link in row.links:
                if link.role in ("other", "board") and any(map(str.isalpha, link.text)):
                    labels[shape_of(link.url)][link.url] = link.text
        few = [each for each in labels.values() if 1 < len(each) < 0.8 * len(entry.rows)]
        for group in few[:2]:
            for url, text in list(group.items())[:2]:
                board = yield from self._look(url, False)
                if not (board and board.is_list and text in board.window_title):
                    break
                self._examples.append(("index", url))


def _targets(page: Sight) -> list[tuple[list[str], bool]]:
    """Columns of links to try, each with whether it seems to be one of boards."""
    tables: dict[tuple[str, str], list[str]] = defaultdict(list)
    rows = page.rows if page.is_list else []
    # An empty board proves nothing.
    for row in sorted(rows, key=lambda row: row.kind == "board" and not any(row.numbers)):
        tables[row.kind, "" if row.kind == "board" else shape_of(row.url)].append(row.url)
    ranked = sorted(tables.items(), key=lambda table: (table[0][0] != "board", -len(table[1])))
    if len(ranked) > 1 and len(ranked[1][1]) > len(ranked[0][1]) and page.kind == "index":
        ranked[:2] = ranked[1], ranked[0]
    listed = {row.url for row in rows}
    bare = [(urls, False) for urls in signposts.columns(page) if listed.isdisjoint(urls)]
    return [(urls, kind == "board") for (kind, _), urls in ranked[:3]] + bare[: 1 if rows else 2]


def _count_boards(page: Sight) -> int:
    return sum(row.kind == "board" for row in page.rows) if page.is_list else 0


def _is_directory(page: Sight) -> bool:
    boards = _count_boards(page)
    return boards > 1 and (page.kind == "entry" or boards == len(page.rows))


def _rank(page: Sight) -> tuple[bool, bool, int]:
    return not _is_directory(page), not page.is_list, len(atoms_of(page.url))


def _is_entry_of(above: Sight, page: Sight) -> bool:
    """Whether to look no further. A host may have several forums, and a number is a board's."""
    if not _is_directory(above) or "#" in shape_of(above.url):
        return False
    if above is page:
        return page.kind == "entry" or bool(page.crumbs)
    known = {identity(url) for url in (page.url, *(link.url for link in page.links))}
    is_linked = any(identity(row.url) in known for row in above.rows)
    return is_linked or page.kind == "other" or above.url in signposts.crumbs_above(page)


def _may_be_list(above: Sight, page: Sight) -> bool:
    """Whether a page in which no list was seen is worth a trial of its links."""
    if page.kind == "thread":
        return any(shape_of(urls[0]) == shape_of(page.url) for urls in signposts.columns(above))
    return above is page or _is_bare(above)


def _is_bare(page: Sight) -> bool:
    return not page.is_list and signposts.speaks_of_forum(f"{page.url} {page.window_title}")


def _is_thread(page: Sight, source: Sight) -> bool:
    if page.kind == "thread" or not page.posts:
        return bool(page.posts)
    is_talk = len({post.author for post in page.posts if post.author}) > 1
    is_expected = source.is_list or _is_bare(source)
    return is_talk and is_expected and not page.is_list and page.thread_chance > _LIKELY_ENOUGH
