"""Beginning a pass over a forum: the first, a later one, or the rest of one that was stopped."""

import msgspec

from salticid.crawlers.forum.model import ForumRequest
from salticid.crawlers.forum.scorer import ForumScorer
from salticid.crawlers.forum.scout import Discovery
from salticid.crawlers.forum.site import Mode, Site
from salticid.crawlers.forum.state import ForumState
from salticid.crawlers.forum.store.forums import add_forum, saved_sites
from salticid.engine.context import RunContext

_STARTS = "forum.starts"


def reopen(context: RunContext, scorer: ForumScorer, start: str) -> ForumState | None:
    """None unless the URL is known to be a stored forum's."""
    known = context.store.facts.get(_STARTS, {}).get(start)
    for forum, saved in saved_sites(context.store.db).items():
        site = msgspec.json.decode(saved, type=Site)
        if forum == known or site.is_entry(start):
            return _resume(ForumState(context, scorer, forum, site))
    return None


def found(
    context: RunContext, scorer: ForumScorer, start: str, discovery: Discovery, round: int
) -> ForumState:
    entry = discovery.entry
    desk = reopen(context, scorer, entry.url) or _begin(context, scorer, discovery, round)
    context.store.facts.put(_STARTS, context.store.facts.get(_STARTS, {}) | {start: desk.forum})
    return desk


def _begin(
    context: RunContext, scorer: ForumScorer, discovery: Discovery, round: int
) -> ForumState:
    entry = discovery.entry
    site = Site(entry.url, round, is_flat=discovery.is_flat)
    for role, url in discovery.examples:
        site.pattern(role).learn(url)
    forum = add_forum(context.store.db, site.shown(entry.url), entry.window_title or entry.title)
    desk = ForumState(context, scorer, forum, site)
    if discovery.role == "thread":
        thread = desk.thread_at(entry.url, "")
        desk.agenda.ask(entry.url, ForumRequest(forum, "thread", thread.id))
        return desk
    for page in (entry, *discovery.other_lists):
        desk.agenda.ask(
            page.url, ForumRequest(forum, "index", desk.board_at(page.url, None, None).id)
        )
    return desk


def _resume(desk: ForumState) -> ForumState:
    site, agenda, settings = desk.site, desk.agenda, desk.context.settings
    mode: Mode = "full" if settings.full else "refresh"
    is_new_pass = settings.refresh and (site.is_complete or (settings.full and site.mode != mode))
    if is_new_pass:
        site.round, site.mode, site.is_complete = desk.context.run_number, mode, False
        if settings.full:
            site.trials.clear()
            site.hides_old_threads = False
        for page in agenda.pages.starting_points():
            agenda.insist(page.url, page.lead)
    if settings.retry_failed or is_new_pass:
        agenda.retry("failed")
    if settings.retry_failed or settings.http_settings.cookies or site.has_lapsed:
        agenda.retry("walled")
    site.has_lapsed = False
    agenda.pursue_all()
    return desk
