"""The forum crawler: first the search for a forum's entry, then a pass over the forum."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from salticid.core.errors import UsageError
from salticid.core.fetch import BY_BOUNDS
from salticid.core.progress import StopReason
from salticid.core.settings import Bounds, Settings
from salticid.core.text import counted
from salticid.crawlers.forum.attachments import AttachmentFetcher
from salticid.crawlers.forum.collector import Collector
from salticid.crawlers.forum.entry_finder import EntrySearch, ForumEntry
from salticid.crawlers.forum.extraction.model import Totals
from salticid.crawlers.forum.extraction.page import extract
from salticid.crawlers.forum.model import ExtractMeta, ForumPageData, ForumRequest
from salticid.crawlers.forum.page_queue import ForumResult, ForumScorer, ForumState
from salticid.crawlers.forum.selection import Selection
from salticid.crawlers.forum.site import ForumSite
from salticid.crawlers.forum.store.contents import STARTS_FACT
from salticid.crawlers.forum.store.forums import ForumPage, add_forum, saved_sites
from salticid.crawlers.forum.store.reading import ForumReader, ForumRow
from salticid.crawlers.topic.trainer import adopt_topic
from salticid.engine.crawler import Crawler, Policy
from salticid.engine.request import Request
from salticid.engine.scope import Scope, stored_scope
from salticid.store.folder import Store
from salticid.store.urls import Urls

COMMAND = "forum"
_RANKED_FOR_FACT = "forum.ranked_for"
_MAX_NAMED = 3
_NAME_LENGTH = 50


@dataclass(eq=False)
class ForumCrawler(Crawler):
    """Collects a forum's posts, given any page of it."""

    name = COMMAND
    # The collector tells a private board from a lapsed login. A refresh reads only what is new.
    policy = Policy(refresh="own", detects_logout=False, catches_errors=False)
    meta_type = ForumRequest

    url: str
    topic: str | None
    attachments: bool
    retopic: bool
    selection: Selection = field(default_factory=Selection)
    scorer: ForumScorer = field(init=False)
    _search: EntrySearch | None = None
    _collector: Collector | None = None

    def start(self) -> list[Request]:
        return [Request(self.url)]

    extract = staticmethod(extract)

    def on_setup(self, store: Store, settings: Settings) -> None:
        """If the topic has changed, what is stored and queued is rescored first."""
        adopt_topic(store, self.topic, self.retopic)
        self.scorer = ForumScorer(store.topic)
        if store.topic and store.facts.get(_RANKED_FOR_FACT) != store.topic:
            store.facts.put(_RANKED_FOR_FACT, store.topic)
            urls = Urls(store.db, COMMAND)
            for batch in urls.ranked_batches():
                self.scorer.rescore(batch)
                urls.put(batch)

    def make_scope(self, store: Store, bounds: Bounds, seeds: Sequence[Request]) -> Scope:
        return stored_scope(store, COMMAND, bounds, seeds, same_site=True)

    def on_open(self) -> None:
        self._fetcher = AttachmentFetcher(self.context)
        if not self._reopen(self.url):
            self._search = EntrySearch(self.context, self.url)
        self._advance()

    def worker_meta(self, request: Request) -> ExtractMeta:
        return self.scorer.extract_meta(request.meta)

    def on_page(self, request: Request, data: ForumPageData) -> None:
        if request.meta and self._collector:
            response = request.fetched.response
            self._collector.on_page(ForumResult(request.meta, data, response, request.candidate))
        self._advance()

    def on_file(self, request: Request, response: int) -> None:
        self._fetcher.store(request.candidate, response)

    def on_redirect(self, request: Request, target: str) -> None:
        if request.meta and self._collector:
            queue = self._collector.state.queue
            queue.dispatch(target, request.meta, request.candidate, request.anchor)

    def on_failure(self, request: Request, reason: str) -> None:
        if request.meta and self._collector:
            self._collector.state.queue.dispatch(request.url, request.meta)

    async def on_turn(self, is_idle: bool) -> None:
        self._advance()
        if is_idle and self._collector:
            self._collector.on_idle()
            self._advance()

    def is_blocked(self) -> bool:
        return bool(self._collector and self._collector.state.site.login_lapsed)

    def on_commit(self) -> None:
        self._advance()
        if self._collector:
            self._collector.state.repo.save_site()

    def on_close(self, reason: StopReason) -> list[str]:
        collector = self._collector
        if collector is None:
            return ["The forum's entry has not been found yet."]
        if reason == "budget":
            collector.reread_outdated()
        notes = list(_summary(collector.state, collector.gone))
        if reason != "finished":
            return notes
        forum = collector.state.forum
        if missing := self.attachments and self._fetcher.count_missing(forum):
            notes.append(f"{counted(missing, 'attachment')} could not be fetched.")
        if not self.context.stats.requests:
            notes.append("All was read before. To look for new posts, add --refresh.")
        return notes

    def why_failed(self) -> str | None:
        if self._search:
            return self._search.failure()
        state = self._collector and self._collector.state
        if state and state.site.is_complete:
            return self._unknown_board(state.forum, state.site.selection)
        return None

    def _unknown_board(self, forum: int, selection: Selection) -> str | None:
        boards = ForumReader(self.context.store.db).boards(forum) if selection.boards else []
        return selection.unknown_board([board.path for board in boards])

    def _selection_for(self, forum: int, site: ForumSite) -> Selection:
        stored = Selection() if self.context.settings.bounds.reset else site.selection
        may_find_more = (
            site.selection.boards or self.context.settings.refresh or not site.is_complete
        )
        if not may_find_more and (problem := self._unknown_board(forum, self.selection)):
            raise UsageError(problem)
        return self.selection.applied_to(stored)

    def _advance(self) -> None:
        """Do all that needs no further response."""
        if search := self._search:
            search.advance()
            if search.found:
                self._search = None
                self._on_entry_found(search.found, search.round)
        if self._collector is None:
            return
        state = self._collector.state
        self._collector.process_resolved()
        self.context.stats.found["new post"] = state.posts.added
        attached, state.attached = state.attached, []
        if self.attachments:
            for urls, source in attached:
                self._fetcher.add(urls, source)
            self.context.stats.found["attachment"] = self._fetcher.added

    def _reopen(self, url: str) -> int | None:
        """Resume the stored forum that the URL is known to belong to, if any. Returns its id."""
        store = self.context.store
        known = store.facts.get(STARTS_FACT, {}).get(url)
        for forum, site in saved_sites(store.db).items():
            if forum == known or site.is_entry(url):
                collector = Collector(ForumState(self.context, self.scorer, forum, site))
                collector.resume(self._selection_for(forum, site))
                self._use(collector)
                return forum
        return None

    def _on_entry_found(self, entry: ForumEntry, round: int) -> None:
        store, page = self.context.store, entry.page
        forum = self._reopen(page.url)
        if forum is None:
            site = ForumSite(page.url, round, is_flat=entry.is_flat, selection=self.selection)
            forum = add_forum(store.db, site.public_url(page.url), page.window_title or page.title)
            collector = Collector(ForumState(self.context, self.scorer, forum, site))
            collector.begin(entry)
            self._use(collector)
        store.facts.put(STARTS_FACT, store.facts.get(STARTS_FACT, {}) | {self.url: forum})

    def _use(self, collector: Collector) -> None:
        self._collector = collector
        self.scorer.forum, self.scorer.site = collector.state.forum, collector.state.site
        if self.attachments:
            self._fetcher.add_missing(collector.state.forum)


def _summary(state: ForumState, gone: int) -> Iterator[str]:
    """The notes at the end of a run: what was collected, and what could not be read."""
    site, forums = state.site, ForumReader(state.context.store.db).forums()
    forum = next(row for row in forums if row["id"] == state.forum)
    counts = (forum["boards"], "board"), (forum["threads"], "thread"), (forum["posts"], "post")
    stored = ", ".join(counted(*each) for each in counts)
    yield f"{forum['title']} ({forum['url']}): {stored} stored."
    if selection := site.selection.describe():
        yield f"Only posts {selection} are collected. For all, add --reset-scope."
    elif comparison := _comparison(forum, site.totals, site.is_complete):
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


def _comparison(forum: ForumRow, shown: Totals, is_complete: bool) -> str | None:
    """Compare what was collected with the forum's own counts."""
    pairs = [("thread", shown.threads, forum["threads"]), ("post", shown.posts, forum["posts"])]
    stated = [(noun, own, ours) for noun, own, ours in pairs if own is not None]
    if not stated:
        return None
    claim = f"The forum itself counts {' and '.join(counted(own, noun) for noun, own, _ in stated)}"
    if short := [counted(own - ours, noun) for noun, own, ours in stated if own > ours]:
        return f"{claim}; {'not found' if is_complete else 'still to come'}: {', '.join(short)}."
    return f"{claim}."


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
