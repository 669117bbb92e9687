"""The honest end: what was collected, beside the forum's own counts, and what was not."""

from collections.abc import Iterator

from salticid.core.text import counted
from salticid.crawlers.forum.extraction.model import Totals
from salticid.crawlers.forum.state import ForumState
from salticid.crawlers.forum.store.pages import ForumPage
from salticid.crawlers.forum.store.reading import ForumReader, ForumRow
from salticid.engine.scope import BY_BOUNDS

_NAMED = 3
_NAME_LENGTH = 50


def summary(desk: ForumState, gone: int) -> Iterator[str]:
    site = desk.site
    forum = next(row for row in ForumReader(desk.context.store.db).forums() if row.id == desk.forum)
    counts = (forum.boards, "board"), (forum.threads, "thread"), (forum.posts, "post")
    yield f"{forum.title} ({forum.url}): {', '.join(counted(*each) for each in counts)} stored."
    if comparison := _comparison(forum, site.totals, site.is_complete):
        yield comparison
    if desk.posts.edited or gone:
        yield f"{counted(desk.posts.edited, 'post')} edited, {gone:,} gone."
    if not desk.places.board_at(site.key("index", site.entry)):
        yield "No list of threads was found from there, so only this thread was read."
    if walled := desk.agenda.pages.in_state("walled"):
        has_login = desk.context.settings.http_settings.cookies
        remedy = "Your login does not open them." if has_login else "Members can pass --cookies."
        yield f"Behind a login: {_named(desk, walled)}. {remedy}"
    if failed := desk.agenda.pages.in_state("failed"):
        is_chosen = all(page.reason in BY_BOUNDS for page in failed)
        remedy = "" if is_chosen else " To try again, add --retry-failed."
        yield f"Not read: {_named(desk, failed)}.{remedy}"


def _comparison(forum: ForumRow, shown: Totals, is_complete: bool) -> str | None:
    pairs = [("thread", shown.threads, forum.threads), ("post", shown.posts, forum.posts)]
    stated = [(noun, own, ours) for noun, own, ours in pairs if own is not None]
    if not stated:
        return None
    claim = f"The forum itself counts {' and '.join(counted(own, noun) for noun, own, _ in stated)}"
    if short := [counted(own - ours, noun) for noun, own, ours in stated if own > ours]:
        return f"{claim}; {'not found' if is_complete else 'still to come'}: {', '.join(short)}."
    return f"{claim}; none is missing."


def _named(desk: ForumState, pages: list[ForumPage]) -> str:
    names = [_name(desk, page) for page in pages[:_NAMED]]
    if others := pages[_NAMED:]:
        names.append(f"{len(others):,} more (see `salticid status --json`)")
    return "; ".join(names)


def _name(desk: ForumState, page: ForumPage) -> str:
    lead = page.lead
    if lead.role == "index":
        board = desk.places.board(lead.owner)
        name = f'board "{board.name[:_NAME_LENGTH]}"' if board and board.name else "the entry"
    else:
        thread = desk.places.thread(lead.owner)
        name = f'thread "{thread.title[:_NAME_LENGTH] if thread else page.url}"'
    place = name if lead.number == 1 else f"page {lead.number} of {name}"
    return f"{place} ({page.reason})" if page.state == "failed" else place
