"""Finding a forum's entry from any page of its site."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from salticid.crawlers.forum import signposts
from salticid.crawlers.forum.lookout import Lookout, Steps
from salticid.crawlers.forum.model import ForumPageData, Role
from salticid.crawlers.forum.patterns.fields import atoms_of, identity, shape_of
from salticid.crawlers.forum.proof import MANY_ROWS, Prover

_MOST_STEPS_UP = 7
_SURE = 0.9


class Discovery(NamedTuple):
    entry: ForumPageData
    role: Role
    """A thread only if no list was found, so that it must stand for the whole."""
    other_lists: list[ForumPageData]
    examples: list[tuple[Role, str]]

    @property
    def is_flat(self) -> bool:
        """Whether the entry lists threads page by page, and no boards."""
        return _count_boards(self.entry) < 2 and self.entry.pager.next_url is not None


class Scout:
    def __init__(self, lookout: Lookout, known_entries: Iterable[str]) -> None:
        self._lookout = lookout
        self._look = lookout.look
        self._prover = Prover(lookout, known_entries)

    def search(self, start: str) -> Steps[Discovery | None]:
        first = yield from self._look(start)
        if first is None:
            # The rest of the forum may be open to all.
            login_page = self._lookout.login_page
            if login_page is None:
                return None
            return (yield from self._climb(login_page)) or (yield from self._wander(login_page, []))
        if found := (yield from self._climb(first)):
            return found
        if first.kind == "thread" and first.thread_chance > _SURE and len(first.posts) > 1:
            return Discovery(first, "thread", [], [])
        rest = [*signposts.folders_above(first, linked=False), *signposts.menu(first)]
        return (yield from self._wander(first, rest))

    def _wander(self, first: ForumPageData, rest: list[str]) -> Steps[Discovery | None]:
        """Look about a site for its forum, by the links that speak of one and then by the rest."""
        hopeful, others = deque(signposts.ways_in(first)), deque(rest)
        visited = {identity(first.url)}
        while (hopeful or others) and not self._lookout.is_spent:
            is_hopeful = bool(hopeful)
            page = yield from self._look((hopeful or others).popleft(), is_hopeful)
            if page is None or identity(page.url) in visited:
                continue
            visited.add(identity(page.url))
            if (is_hopeful or page.kind != "other") and (found := (yield from self._climb(page))):
                return found
            hopeful.extend(signposts.ways_in(page)[:3])
        return None

    def _climb(self, page: ForumPageData) -> Steps[Discovery | None]:
        """The outermost list of boards around a page, or else the outermost list of threads."""
        lists: dict[str, ForumPageData] = {}
        folders = {identity(url) for url in signposts.folders_above(page, linked=True)}
        for url, is_sure in list(_ways_up(page))[:_MOST_STEPS_UP]:
            if not is_sure and any(lists[key].pager.links for key in folders & lists.keys()):
                break
            above = yield from self._look(url, is_sure)
            if above and _is_entry_of(above, page) and (yield from self._prover.prove(above)):
                return self._discovery(above, lists)
            if above and _may_be_list(above, page):
                lists[identity(above.url)] = above
        for entry in sorted(lists.values(), key=_rank)[:3]:
            if (yield from self._prover.prove(entry)):
                return self._discovery((yield from self._improve(entry)), lists)
        return None

    def _improve(self, entry: ForumPageData) -> Steps[ForumPageData]:
        """A list of threads may link to a list of boards, or name a board in each row."""
        for url in signposts.directories(entry)[:2]:
            directory = yield from self._look(url, False)
            is_better = directory and _count_boards(directory) > _count_boards(entry) + 1
            if directory and is_better and (yield from self._prover.prove(directory)):
                return directory
        yield from self._prover.try_labels(entry)
        return entry

    def _discovery(self, entry: ForumPageData, lists: dict[str, ForumPageData]) -> Discovery:
        """Lists above the entry, or beside it, may name threads that no board does."""
        boards = {identity(row.url) for row in entry.rows}
        others = [
            each
            for key, each in lists.items()
            if each is not entry and key not in boards and not signposts.crumbs_above(each)
            if each.is_list and each.pager.links and each.pager.current == 1
            if len(atoms_of(each.url)) <= len(atoms_of(entry.url))
        ]
        return Discovery(entry, "index", others, self._prover.examples)


def _ways_up(page: ForumPageData) -> Iterator[tuple[str, bool]]:
    """Each with whether it is surely a part of the forum."""
    crumbs, linked = signposts.crumbs_above(page), signposts.folders_above(page, linked=True)
    directories = signposts.directories(page)[:2]
    if page.kind == "other":  # a profile or a search form, if it is the forum's at all
        sure, unsure = crumbs, [*directories, *reversed(linked)]
    else:
        sure = crumbs or linked
        unsure = [*linked, *directories, *signposts.folders_above(page, linked=False)]
    yield from ((url, True) for url in (*sure, page.url))
    yield from ((url, False) for url in unsure if url not in sure)


def _count_boards(page: ForumPageData) -> int:
    return sum(row.kind == "board" for row in page.rows) if page.is_list else 0


def _is_directory(page: ForumPageData) -> bool:
    boards = _count_boards(page)
    return boards > 1 and (page.kind == "entry" or boards == len(page.rows))


def _is_numbered(page: ForumPageData) -> bool:
    """As boards and threads often are, and entries seldom."""
    return "#" in shape_of(page.url)


def _acts_as_list(page: ForumPageData) -> bool:
    """A page that turns through rows with counts is a list, whatever it was judged to be."""
    counted = sum(bool(row.numbers) for row in page.rows)
    is_paged = page.kind == "other" and bool(page.pager.links)
    return page.is_list or (is_paged and counted >= MANY_ROWS)


def _rank(page: ForumPageData) -> tuple[bool, bool, int]:
    return not _is_directory(page), not _acts_as_list(page), len(atoms_of(page.url))


def _is_entry_of(above: ForumPageData, page: ForumPageData) -> bool:
    """Whether to look no further. A host may have several forums."""
    if not _is_directory(above) or _is_numbered(above):
        return False
    if above is page:
        return page.kind == "entry" or bool(page.crumbs)
    known = {identity(url) for url in (page.url, *(link.url for link in page.links))}
    is_linked = any(identity(row.url) in known for row in above.rows)
    return is_linked or page.kind == "other" or above.url in signposts.crumbs_above(page)


def _may_be_list(above: ForumPageData, page: ForumPageData) -> bool:
    """Whether a page is worth a trial of its links, though it may have been judged no list."""
    if _acts_as_list(above):
        return True
    if above.kind == "thread":
        return len(above.rows) >= MANY_ROWS and not _is_numbered(above)
    if page.kind == "thread":
        shapes = (shape_of(urls[0]) for urls in signposts.alike_links(above))
        return shape_of(page.url) in shapes or signposts.claims_forum(above)
    return above is page or signposts.claims_forum(above)
