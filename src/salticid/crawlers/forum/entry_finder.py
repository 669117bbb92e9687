"""Finding a forum's entry from any page of its site.

EntryFinder does no I/O: each of its steps is a generator that yields the URL it needs and is sent a
FetchResult. EntrySearch makes the requests. A run that was killed repeats them from the archive.
"""

import re
from collections import defaultdict, deque
from collections.abc import Generator, Iterable, Iterator
from typing import NamedTuple, TypeVar

from salticid.core.crawl import FIRST
from salticid.core.fetch import EXCLUDED, NOT_INCLUDED
from salticid.core.page import Link
from salticid.core.text import counted
from salticid.core.url import host_name, host_of, origin_of, site_of, url_key
from salticid.crawlers.forum.extraction.model import Row
from salticid.crawlers.forum.extraction.template import Template
from salticid.crawlers.forum.model import ExtractMeta, ForumPageData, Role
from salticid.crawlers.forum.page_queue import REFUSALS, extract_archived, url_status
from salticid.crawlers.forum.store.forums import entry_urls, response_at
from salticid.crawlers.forum.url_patterns import fields_of, identity, parts_of, shape_of
from salticid.engine.context import RunContext
from salticid.engine.request import Request

_FORUM = re.compile(
    r"forum|\bfor(?:en|os?)\b|fórum|\b(?:message ?)?boards?\b|discuss|communi(?:ty|dad|dade)"
    r"|\bbbs\b|communauté|\btalk\b|\bq ?& ?a\b|форум|论坛|論壇|社区|掲示板|フォーラム|게시판",
    re.IGNORECASE,
)
_DIRECTORY = re.compile(
    r"(?:all |view |browse )?(?:categories|forums?|boards|tags|kategorien|foren|catégories"
    r"|categor[ií]as|foros?|разделы|форумы?)(?: (?:list|index|home))?|(?:board )?index",
    re.IGNORECASE,
)
_ACCOUNT = re.compile(r"log[-_ ]?in|sign[-_ ]?(?:in|up)|regist|account|password", re.IGNORECASE)
_SHORT_ANCHOR = 40
_MIN_IN_GROUP = 3
# The last request may still be redirected or retried, and the total must stay within 30.
_MAX_REQUESTS = 24
_MANY_ROWS = 5
"""With this many rows a page is tested as a list, however it was classified."""

_MAX_TARGETS = 5
_MAX_MISSES = 3
_MAX_LEVELS = 4
_LIKELY_THREAD = 0.1
_MAX_STEPS_UP = 7
_SURE_THREAD = 0.9
_SEARCH_FACT = "forum.search"


class FetchResult(NamedTuple):
    """What came of a URL, and how many requests it took."""

    data: ForumPageData | None
    requests: int
    needs_login: bool = False


_T = TypeVar("_T")
Steps = Generator[str, FetchResult, _T]


class ForumEntry(NamedTuple):
    """The entry, further lists to start from, and example URLs of boards and threads."""

    page: ForumPageData
    role: Role
    """A thread only if no list was found. That thread is then all that is collected."""
    other_lists: list[ForumPageData]
    examples: list[tuple[Role, str]]

    @property
    def is_flat(self) -> bool:
        """Whether the entry lists threads page by page, and no boards."""
        return _count_boards(self.page) < 2 and self.page.pager.next_url is not None


class _LinkGroup(NamedTuple):
    """Links of one page that are probably all of one type."""

    urls: list[str]
    are_boards: bool = False
    has_counts: bool = False


class EntrySearch:
    """Feeds an EntryFinder from the archive, and queues the pages that are not there yet."""

    def __init__(self, context: RunContext, start: str) -> None:
        self._context = context
        self._start = start
        self._finder = EntryFinder(entry_urls(context.store.db))
        self._steps = self._finder.search(start)
        self._needed: str | None = next(self._steps)
        earlier, round = context.store.facts.get(_SEARCH_FACT) or (None, 0)
        self.round: int = round if earlier == start else context.run_number
        context.store.facts.put(_SEARCH_FACT, (start, self.round))
        self.found: ForumEntry | None = None

    def advance(self) -> None:
        """Go on until a page is needed that has not been fetched."""
        while self._needed:
            status = url_status(self._context, self._needed, self.round)
            if status.state == "new":
                self._enqueue(status.url)
            if status.state in ("new", "queued") and not self._is_out_of_reach(status.url):
                return
            needs_login, response = status.reason in REFUSALS, status.response
            if needs_login:  # a login page may link to the parts that are open to all
                response = response_at(self._context.store.db, url_key(status.url))
            data = response and extract_archived(self._context, response, ExtractMeta(Template()))
            result = FetchResult(data or None, status.requests, needs_login)
            try:
                self._needed = self._steps.send(result)
            except StopIteration as end:
                self._needed, self.found = None, end.value
                self._context.store.facts.put(_SEARCH_FACT, None)

    def failure(self) -> str | None:
        if self._finder.login_url and not self._needed:
            if self._context.settings.http_settings.cookies:
                return (
                    f"{self._finder.login_url} asks for a login in spite of --cookies; "
                    "log in with your browser, and export its cookies.txt again"
                )
            return (
                f"{self._finder.login_url} is behind a login; if you are a member, "
                "pass your browser's cookies.txt with --cookies"
            )
        if cause := self._context.why_none_was_fetched([self._start]):
            return cause
        if self._needed:
            return None
        skipped = self._context.urls.count_reasons("skipped", self._context.run_number)
        if filtered := skipped.get(NOT_INCLUDED, 0) + skipped.get(EXCLUDED, 0):
            return (
                f"found no forum at {self._start}, where --include or --exclude barred "
                f"{counted(filtered, 'link')}; add --reset-scope, and choose boards with --board"
            )
        failed = self._context.urls.count_reasons("failed", self._context.run_number)
        if faults := [reason for reason in failed if reason.startswith("HTTP 5")]:
            pages = counted(sum(failed[reason] for reason in faults), "page")
            return (
                f"found no forum at {self._start}, where {pages} answered {faults[0]}; "
                "the site is down or busy, so try again later with --retry-failed"
            )
        return (
            f"found no forum at {self._start} in {counted(self._finder.requests, 'request')}; "
            "give the address of one of its threads, or fetch the site with `salticid crawl`"
        )

    def _is_out_of_reach(self, url: str) -> bool:
        """Whether the URL is on another host that is down, which must not hold the search up."""
        is_other_host = self._needed != self._start and host_of(url) != host_of(self._start)
        return is_other_host and self._context.is_suspended(url)

    def _enqueue(self, url: str) -> None:
        if self._needed == self._start:
            request = Request(url, priority=FIRST, source="seed", again=True)
        else:
            # A forum may have a host of its own beside the site's.
            self._context.scope.add_site(url)
            start = self._context.urls.destination(url_key(self._start))
            parent = start.candidate.key if start else None
            request = Request(url, priority=FIRST, parent=parent, again=True)
        self._context.enqueue(request)


class EntryFinder:
    """Climbs by breadcrumbs and folders, and accepts a list once it has led to threads."""

    def __init__(self, known_entries: Iterable[str]) -> None:
        self.requests = 0
        self.login_url: str | None = None
        """The first URL that should have been the forum's, and asked for a login."""
        self._login_page: ForumPageData | None = None
        self._seen: dict[str, ForumPageData | None] = {}
        self._known = set(map(identity, known_entries))
        self._tried: set[str] = set()
        self._examples: list[tuple[Role, str]] = []

    def search(self, start: str) -> Steps[ForumEntry | None]:
        first = yield from self._fetch(start)
        if first is None:
            if self._login_page is None:
                return None
            # The rest of the forum may be open to all.
            page = self._login_page
            return (yield from self._climb(page)) or (yield from self._explore(page, []))
        if found := (yield from self._climb(first)):
            return found
        if first.kind == "thread" and first.thread_chance > _SURE_THREAD and len(first.posts) > 1:
            return ForumEntry(first, "thread", [], [])
        rest = [*_folders_above(first, linked=False), *_menu_links(first)]
        return (yield from self._explore(first, rest))

    def _fetch(self, url: str, is_in_forum: bool = True) -> Steps[ForumPageData | None]:
        """None for a page that fails or asks for a login, and for all once the budget is spent."""
        key = identity(url)
        if key not in self._seen and self.requests < _MAX_REQUESTS:
            result = yield url
            self.requests += result.requests
            self._seen[key] = data = None if result.needs_login else result.data
            if data:
                self._seen.setdefault(identity(data.url), data)
            if result.needs_login and is_in_forum and self.login_url is None:
                self.login_url, self._login_page = url, result.data
        return self._seen.get(key)

    def _explore(self, first: ForumPageData, rest: list[str]) -> Steps[ForumEntry | None]:
        """Search a site for its forum: links that mention one first, and then the rest."""
        promising, others = deque(_forum_links(first)), deque(rest)
        visited = {identity(first.url)}
        while (promising or others) and self.requests < _MAX_REQUESTS:
            is_promising = bool(promising)
            page = yield from self._fetch((promising or others).popleft(), is_promising)
            if page is None or identity(page.url) in visited:
                continue
            visited.add(identity(page.url))
            if (is_promising or page.kind != "other") and (found := (yield from self._climb(page))):
                return found
            promising.extend(_forum_links(page)[:3])
            others.extend(_menu_links(page))
        return None

    def _climb(self, page: ForumPageData) -> Steps[ForumEntry | None]:
        """The outermost list of boards around a page, or else the outermost list of threads."""
        lists: dict[str, ForumPageData] = {}
        folders = {identity(url) for url in _folders_above(page, linked=True)}
        for url, is_sure in list(_parent_urls(page))[:_MAX_STEPS_UP]:
            if not is_sure and any(lists[key].pager.links for key in folders & lists.keys()):
                break
            above = yield from self._fetch(url, is_sure)
            if above and _is_entry_of(above, page) and (yield from self._leads_to_threads(above)):
                return self._result(above, lists)
            if above and _may_be_list(above, page):
                lists[identity(above.url)] = above
        for entry in sorted(lists.values(), key=_rank)[:3]:
            if (yield from self._leads_to_threads(entry)):
                return self._result((yield from self._improve(entry)), lists)
        return None

    def _improve(self, entry: ForumPageData) -> Steps[ForumPageData]:
        """Prefer a list of boards, if this list of threads links to one."""
        for url in _board_list_links(entry)[:2]:
            directory = yield from self._fetch(url, False)
            is_better = directory and _count_boards(directory) > _count_boards(entry) + 1
            if directory and is_better and (yield from self._leads_to_threads(directory)):
                return directory
        yield from self._try_labels(entry)
        return entry

    def _result(self, entry: ForumPageData, lists: dict[str, ForumPageData]) -> ForumEntry:
        """Add the lists above or beside the entry, which may name threads that no board does."""
        boards = {identity(row.url) for row in entry.rows}
        others = [
            each
            for key, each in lists.items()
            if each is not entry and key not in boards and not _crumbs_above(each)
            if each.is_list and each.pager.links and each.pager.current == 1
            if len(parts_of(each.url)) <= len(parts_of(entry.url))
        ]
        return ForumEntry(entry, "index", others, self._examples)

    def _leads_to_threads(self, page: ForumPageData, level: int = 0) -> Steps[bool]:
        """Whether a list leads to threads, by itself or through its boards."""
        key = identity(page.url)
        if key in self._known:
            return True
        if key in self._tried or level > _MAX_LEVELS:
            return False
        self._tried.add(key)
        if page.all_time_url and len(page.rows) < _MANY_ROWS:
            page = (yield from self._fetch(page.all_time_url, False)) or page
        groups = _link_groups(page)
        for at, group in enumerate(groups, 1):
            if (yield from self._sample_group(page, group, level)):
                if not (page.rows or page.pager.links):
                    # The threads may be only the latest of each board.
                    for other in groups[at:]:
                        yield from self._try_boards(dict.fromkeys(other.urls[:2], ""))
                return True
        return False

    def _sample_group(self, page: ForumPageData, group: _LinkGroup, level: int) -> Steps[bool]:
        """Fetch a few links of a group, and return whether they lead to threads.

        It takes two threads, since an article with comments is now and then taken for one.
        """
        threads: list[str] = []
        misses = 0
        may_be_boards = group.are_boards or (not level and _claims_forum(page))
        for url in group.urls[:_MAX_TARGETS]:
            target = yield from self._fetch(url, page.is_list)
            if target and _is_thread(target, page, group):
                threads.append(url)
                if len(threads) == min(2, len(group.urls)):
                    self._examples += [("thread", each) for each in threads]
                    return True
                continue
            board = target if target and (target.is_list or may_be_boards) else None
            if board and (yield from self._leads_to_threads(board, level + 1)):
                self._examples += [("index", each) for each in _example_boards(page, group, url)]
                return True
            # An empty or a private board says nothing against the others.
            misses += not (group.are_boards and (target is None or target.is_list))
            if misses >= (1 if level and not page.is_list else _MAX_MISSES) + len(threads):
                break
        return False

    def _try_boards(self, links: dict[str, str]) -> Steps[None]:
        """Take two links as examples of boards, if they lead to lists titled by their labels."""
        for url, label in list(links.items())[:2]:
            board = yield from self._fetch(url, False)
            if not (board and board.is_list and label in board.window_title):
                break
            self._examples.append(("index", url))

    def _try_labels(self, entry: ForumPageData) -> Steps[None]:
        """Look for boards among the labels: in a list of all threads, a row may name its board."""
        labels: dict[str, dict[str, str]] = defaultdict(dict)
        for row in entry.rows:
            for link in row.links:
                is_label = link.role in ("other", "board") and any(map(str.isalpha, link.text))
                if is_label and _is_on_site(link.url, entry):
                    labels[shape_of(link.url)][link.url] = link.text
        few = [each for each in labels.values() if 1 < len(each) < 0.8 * len(entry.rows)]
        for links in few[:2]:
            yield from self._try_boards(links)


def _parent_urls(page: ForumPageData) -> Iterator[tuple[str, bool]]:
    """The pages above this one, each with whether it is surely a part of the forum."""
    crumbs, linked = _crumbs_above(page), _folders_above(page, linked=True)
    directories = _board_list_links(page)[:2]
    if page.kind == "other":  # a profile or a search form, if it is the forum's at all
        sure, unsure = crumbs, [*directories, *reversed(linked)]
    else:
        sure = crumbs or linked
        unsure = [*linked, *directories, *_folders_above(page, linked=False)]
    yield from ((url, True) for url in (*sure, page.url))
    yield from ((url, False) for url in unsure if url not in sure)


def _count_boards(page: ForumPageData) -> int:
    return sum(row.kind == "board" for row in page.rows) if page.is_list else 0


def _is_directory(page: ForumPageData) -> bool:
    boards = _count_boards(page)
    return boards > 1 and (page.kind == "entry" or boards == len(page.rows))


def _is_numbered(page: ForumPageData) -> bool:
    """Whether the URL holds an id, as is common for boards and threads and rare for entries."""
    return "#" in shape_of(page.url)


def _acts_as_list(page: ForumPageData) -> bool:
    """Whether a page is a list, or has a pager and rows with counts as a list does."""
    counted = sum(bool(row.numbers) for row in page.rows)
    is_paged = page.kind == "other" and bool(page.pager.links)
    return page.is_list or (is_paged and counted >= _MANY_ROWS)


def _rank(page: ForumPageData) -> tuple[bool, bool, int]:
    return not _is_directory(page), not _acts_as_list(page), len(parts_of(page.url))


def _is_entry_of(above: ForumPageData, page: ForumPageData) -> bool:
    """Whether `above` is this page's entry, so that the climb ends. A host may have several."""
    if not _is_directory(above) or _is_numbered(above):
        return False
    if above is page:
        return page.kind == "entry" or bool(page.crumbs)
    known = {identity(url) for url in (page.url, *(link.url for link in page.links))}
    is_linked = any(identity(row.url) in known for row in above.rows)
    return is_linked or page.kind == "other" or above.url in _crumbs_above(page)


def _may_be_list(above: ForumPageData, page: ForumPageData) -> bool:
    """Whether a page's links are worth testing, though it may not be classified as a list."""
    if _acts_as_list(above):
        return True
    if above.kind == "thread":
        return len(above.rows) >= _MANY_ROWS and not _is_numbered(above)
    if page.kind == "thread":
        shapes = (shape_of(urls[0]) for urls in _similar_links(above))
        return shape_of(page.url) in shapes or _claims_forum(above)
    return above is page or _claims_forum(above)


def _link_groups(page: ForumPageData) -> list[_LinkGroup]:
    """The rows, the best table first, and then other links of one shape."""
    is_list = page.is_list or _claims_forum(page) or len(page.rows) >= _MANY_ROWS
    tables: dict[str, list[Row]] = defaultdict(list)
    rows = [row for row in page.rows if is_list and _is_on_site(row.url, page)]
    for row in sorted(rows, key=_row_priority, reverse=True):
        tables["" if row.kind == "board" else shape_of(row.url)].append(row)
    ranked = sorted(tables.items(), key=lambda table: _table_priority(table[1]), reverse=True)
    groups = [
        _LinkGroup([row.url for row in table], not shape, any(row.numbers for row in table))
        for shape, table in ranked[:3]
    ]
    listed = {url for group in groups for url in group.urls}
    others = [_LinkGroup(urls) for urls in _similar_links(page) if listed.isdisjoint(urls)]
    return groups + others[: 1 if groups else 2]


def _table_priority(rows: list[Row]) -> tuple[bool, int]:
    """Tables with counts come first: a box of latest posts has none, and seldom links threads."""
    return len(rows) > 1 and any(row.numbers for row in rows), len(rows)


def _row_priority(row: Row) -> int:
    """Busy rows come first: an empty board proves nothing, and a thread with no reply little."""
    return min([*row.numbers, 3]) if row.numbers else 0


def _is_thread(page: ForumPageData, source: ForumPageData, group: _LinkGroup) -> bool:
    if not page.posts or (group.are_boards and len(page.rows) >= _MANY_ROWS):
        return False
    if page.kind == "thread":
        return True
    if page.is_list or len({post.author for post in page.posts if post.author}) < 2:
        return False
    # A link from a list with counts makes up for a layout that the classifier is unsure of.
    if source.is_list and group.has_counts:
        return True
    is_expected = source.is_list or _claims_forum(source)
    return is_expected and page.thread_chance > _LIKELY_THREAD


def _example_boards(page: ForumPageData, group: _LinkGroup, board: str) -> list[str]:
    """Example URLs for the pattern of boards, which must also cover those not seen as rows."""
    if not page.rows:
        return group.urls[:_MAX_TARGETS]
    # On other lists, threads that share a table with boards may have been taken for boards.
    alike = [url for url in group.urls if shape_of(url) == shape_of(board)]
    return [board, *alike[:_MAX_TARGETS]] if page.kind == "entry" else [board]


def _crumbs_above(data: ForumPageData) -> list[str]:
    """The URLs of the breadcrumbs on this site, outermost first."""
    own = identity(data.url)
    urls = (crumb.url for crumb in data.crumbs if crumb.url)
    return [url for url in urls if identity(url) != own and _is_on_site(url, data)]


def _folders_above(data: ForumPageData, linked: bool) -> list[str]:
    """The folders that the page lies in, outermost first: those that it links to, or the rest."""
    links = {identity(link.url): link.url for link in reversed(data.links)}
    origin = origin_of(data.url)
    path = data.url.removeprefix(origin).partition("?")[0]
    folders = [origin + path[: slash.end()] for slash in re.finditer("/", path)]
    if not path.endswith("/") and "?" in data.url:
        folders.append(origin + path)
    keys = {identity(folder): folder for folder in reversed(folders)}
    keys.pop(identity(data.url), None)
    return [links.get(key, keys[key]) for key in reversed(keys) if (key in links) == linked]


def _board_list_links(data: ForumPageData) -> list[str]:
    """The links with a label such as "All forums"."""
    return [link.url for link in _navigation_links(data) if _DIRECTORY.fullmatch(link.text)]


def _forum_links(data: ForumPageData) -> list[str]:
    """The links that mention a forum, those that do so in their label first."""
    links = [link for link in _navigation_links(data) if _FORUM.search(f"{link.text} {link.url}")]
    links.sort(key=lambda link: (not _FORUM.search(link.text), len(link.url)))
    return [link.url for link in links]


def _menu_links(data: ForumPageData) -> list[str]:
    """The links to the site's other sections."""
    links = sorted(_navigation_links(data), key=lambda link: (link.in_main, link.url.count("/")))
    return [link.url for link in links]


def _claims_forum(data: ForumPageData) -> bool:
    """Whether a page that is not classified as a list calls itself a forum."""
    words = f"{data.url} {data.window_title} {data.title}"
    return not data.is_list and _FORUM.search(words) is not None


def _similar_links(data: ForumPageData) -> list[list[str]]:
    """Links of one shape with many words, as the titles in a list are. The wordiest come first."""
    groups: dict[str, list[Link]] = defaultdict(list)
    host = fields_of(data.url).host
    for link in data.links:
        is_candidate = _is_wordy(link.text) and fields_of(link.url).host == host
        if is_candidate and not _ACCOUNT.search(link.url):
            groups[shape_of(link.url)].append(link)
    ranked = sorted(groups.values(), key=lambda links: -sum(len(link.text) for link in links))
    return [[link.url for link in links] for links in ranked if len(links) >= _MIN_IN_GROUP]


def _is_wordy(text: str) -> bool:
    """Whether a text reads as a title, and not as a date or a count."""
    return sum(map(str.isalpha, text)) > 2 * sum(map(str.isdigit, text))


def _navigation_links(data: ForumPageData) -> list[Link]:
    return [
        link
        for link in data.links
        if len(link.text) <= _SHORT_ANCHOR and _is_on_site(link.url, data)
        if not _ACCOUNT.search(f"{link.text} {link.url}")
    ]


def _is_on_site(url: str, data: ForumPageData) -> bool:
    one, other = host_name(url), host_name(data.url)
    return one == other or site_of(one) == site_of(other)
