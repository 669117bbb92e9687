"""The notes at the end of a run: what was collected, and what could not be read."""

from collections.abc import Iterator

from salticid.core.text import counted
from salticid.crawlers.forum.extraction.model import Totals
from salticid.crawlers.forum.state import ForumState
from salticid.crawlers.forum.store.forums import ForumPage
from salticid.crawlers.forum.store.reading import ForumReader, ForumRow
from salticid.engine.scope import BY_BOUNDS

_MAX_NAMED = 3
_NAME_LENGTH = 50


def summary(state: ForumState, gone: int) -> Iterator[str]:
    site, forums = state.site, ForumReader(state.context.store.db).forums()
    forum = next(row for row in forums if row["id"] == state.forum)
    counts = (forum["boards"], "board"), (forum["threads"], "thread"), (forum["posts"], "post")
    stored = ", ".join(counted(*each) for each in counts)
    yield f"{forum['title']} ({forum['url']}): {stored} stored."
    if comparison := _comparison(forum, site.totals, site.is_complete):
        yield comparison
    if state.posts.edited or gone:
        yield f"{counted(state.posts.edited, 'post')} edited, {gone:,} gone."
    if not state.repo.board_at(site.entry):
        yield "No list of threads was found from there, so only this thread was read."
    if walled := state.pages.in_state("walled"):
        has_login = state.context.settings.http_settings.cookies
        remedy = "Your login does not open them." if has_login else "Members can pass --cookies."
        yield f"Behind a login: {_named(state, walled)}. {remedy}"
    if failed := state.pages.in_state("failed"):
        is_chosen = all(page.reason in BY_BOUNDS for page in failed)
        remedy = "" if is_chosen else " To try again, add --retry-failed."
        yield f"Not read: {_named(state, failed)}.{remedy}"
    if site.hides_old_threads:
        yield "Some boards list only their recent threads, so older ones may be missing."


def _comparison(forum: ForumRow, shown: Totals, is_complete: bool) -> str | None:
    """Compare what was collected with the forum's own counts."""
    pairs = [("thread", shown.threads, forum["threads"]), ("post", shown.posts, forum["posts"])]
    stated = [(noun, own, ours) for noun, own, ours in pairs if own is not None]
    if not stated:
        return None
    claim = f"The forum itself counts {' and '.join(counted(own, noun) for noun, own, _ in stated)}"
    if short := [counted(own - ours, noun) for noun, own, ours in stated if own > ours]:
        return f"{claim}; {'not found' if is_complete else 'still to come'}: {', '.join(short)}."
    return f"{claim}; none is missing."


def _named(state: ForumState, pages: list[ForumPage]) -> str:
    names = [_name(state, page) for page in pages[:_MAX_NAMED]]
    if others := pages[_MAX_NAMED:]:
        names.append(f"{len(others):,} more (see `salticid status --json`)")
    return "; ".join(names)


def _name(state: ForumState, page: ForumPage) -> str:
    request = page.request
    if request.role == "index":
        board = state.repo.board(request.owner)
        name = f'board "{board.name[:_NAME_LENGTH]}"' if board and board.name else "the entry"
    else:
        thread = state.repo.thread(request.owner)
        name = f'thread "{thread.title[:_NAME_LENGTH] if thread else page.url}"'
    place = name if request.number == 1 else f"page {request.number} of {name}"
    return f"{place} ({page.reason})" if page.state == "failed" else place
