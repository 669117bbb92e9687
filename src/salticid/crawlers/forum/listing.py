"""The boards and threads that a list leads to: by its layout, checked against the patterns."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from salticid.core.url import canonical
from salticid.crawlers.forum.extraction.model import Row, Totals
from salticid.crawlers.forum.model import ForumPageData, Mark, Role
from salticid.crawlers.forum.patterns.fields import fields_of, shape_of
from salticid.crawlers.forum.site import GUESSED, Site


class Item(NamedTuple):
    role: Role
    url: str
    title: str
    clue: str = ""
    mark: Mark | None = None
    """None if it has no row of its own."""
    is_sticky: bool = False
    within: str | None = None
    """The URL of the board that its row puts it in, where that is not the list itself."""


def items_of(
    site: Site, sight: ForumPageData, known_role: Callable[[str], Role | None]
) -> list[Item]:
    """Boards come first, and each URL once. What is known of a URL outweighs how it is listed."""
    items: dict[tuple[Role, str], Item] = {}
    host = fields_of(sight.url).host
    for item in (*_from_rows(site, sight), *_from_links(site, sight)):
        if site.role_of(item.url) is None and (role := known_role(item.url)):
            item = item._replace(role=role, clue="")
        is_elsewhere = fields_of(item.url).host != host or site.is_entry(item.url)
        if not is_elsewhere and not site.avoids(item.clue):
            items.setdefault((item.role, site.key(item.role, item.url)), item)
    return sorted(items.values(), key=lambda item: item.role)


def shown_totals(sight: ForumPageData) -> Totals:
    """The entry's own totals, or else the sums of its boards' counts."""
    if sight.totals.threads or sight.totals.posts:
        return sight.totals
    counts = [set(row.numbers) for row in sight.rows if row.kind == "board"]
    if len(counts) < 2 or not all(0 < len(each) <= 2 for each in counts):
        return Totals()
    threads, posts = sum(map(min, counts)), sum(map(max, counts))
    return Totals(threads, posts) if threads < posts else Totals()


def _from_rows(site: Site, sight: ForumPageData) -> Iterator[Item]:
    counted = {row.table for row in sight.rows if row.numbers}
    has_counts = sum(row.table in counted for row in sight.rows) > 1
    for row in sight.rows:
        item = _from_row(site, row)
        if has_counts and row.table not in counted and item.role == "thread" and item.clue:
            # A box of latest posts. Their threads are most likely listed under other URLs.
            item = item._replace(clue=GUESSED + item.clue, mark=None)
        boards = [
            link
            for link in row.links
            if link.text and link.role not in ("user", "page", "last_post")
            if site.role_of(link.url) == "index"
            or (link.role == "board" and item.role == "index" and item.mark and item.mark.numbers)
        ]
        yield item._replace(within=boards[0].url) if boards and item.role == "thread" else item
        for link in boards:
            within = item.url if item.role == "index" else None
            yield Item("index", link.url, link.text, _clue(site, "index", link.url), within=within)


def _from_row(site: Site, row: Row) -> Item:
    url, title = row.url, row.title
    if row.kind == "thread" and not site.pattern("thread").fits(url):
        # The link that was taken for its title may be a label's, or its author's.
        others = (link for link in row.links if link.role == "other" and link.text)
        if fitting := next((link for link in others if site.role_of(link.url) == "thread"), None):
            url, title = fitting.url, fitting.text
    role = site.role_of(url) or ("thread" if row.kind == "thread" else "index")
    last_post = next((canonical(link.url) for link in row.links if link.role == "last_post"), None)
    mark = Mark(tuple(row.numbers), row.date, last_post and site.shown(last_post))
    return Item(role, url, title, _clue(site, role, url), mark, row.sticky)


def _from_links(site: Site, sight: ForumPageData) -> Iterator[Item]:
    """What fits a pattern, though it was not seen as a row."""
    explained = {
        sight.url,
        *(row.url for row in sight.rows),
        *(crumb.url for crumb in sight.crumbs),
        *(link.url for link in sight.pager.links),
        *(
            link.url
            for row in sight.rows
            for link in row.links
            if link.role in ("user", "page") or (link.role == "last_post" and site.role_of(row.url))
        ),
    }
    has_rows = any(site.pattern("thread").fits(row.url) for row in sight.rows)
    has_boards = any(site.role_of(row.url) == "index" for row in sight.rows)
    for link in sight.links:
        if link.url in explained or not link.text:
            continue
        role = "thread" if site.pattern("thread").fits(link.url) else site.role_of(link.url)
        if role == "index" or (role and (link.in_main or not has_rows)):
            # On a list in which no rows were seen, these links are all there is.
            mark = Mark() if role == "thread" and not (has_rows or has_boards) else None
            yield Item(role, link.url, link.text, f"{GUESSED}{role} {shape_of(link.url)}", mark)


def _clue(site: Site, role: Role, url: str) -> str:
    return "" if site.pattern(role).fits(url) else f"{role} {shape_of(url)}"
