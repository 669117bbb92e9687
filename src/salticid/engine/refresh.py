"""`--refresh`: asking again for what was fetched, and recording what has changed."""

from collections.abc import Iterator
from contextlib import contextmanager

from salticid.core.crawl import FIRST, Candidate, FetchedPage
from salticid.core.errors import SalticidError
from salticid.core.fetch import FetchError, Sitemap
from salticid.core.patterns import enclosing_site
from salticid.core.settings import Settings
from salticid.core.text import counted
from salticid.core.url import url_key
from salticid.engine.frontier import Frontier
from salticid.engine.scope import Scope
from salticid.page.differences import other_changes
from salticid.page.page import ParsedPage, parse
from salticid.store.changes import Changes
from salticid.store.folder import Store
from salticid.store.pages import PageRow
from salticid.store.urls import Urls

GONE = ("HTTP 404", "HTTP 410")
_SITEMAPS_FIRST = 3 * FIRST


class Refresh:
    """A round of revisits lasts, through kills and budgets, until each page has had its turn."""

    def __init__(self, store: Store, urls: Urls, run: int, is_asked: bool, is_full: bool) -> None:
        self._store = store
        self._pages = store.pages
        self._urls = urls
        self._changes = Changes(store.db, run)
        self._is_asked = is_asked
        self._is_full = is_full

    def conditional_headers(self, candidate: Candidate) -> dict[str, str]:
        etag, last_modified = self._changes.validators(candidate.key)
        headers = {"If-None-Match": etag, "If-Modified-Since": last_modified}
        return {name: value for name, value in headers.items() if value and not self._is_full}

    def apply_sitemap(self, sitemap: Sitemap, frontier: Frontier) -> None:
        """A page that its sitemap dates before our last visit needs no request."""
        for url, modified in ({} if self._is_full else sitemap.modified).items():
            entry, visited = self._urls.get(url_key(url)), self._changes.last_visit(url_key(url))
            if entry is None or entry.state != "queued" or visited is None:
                continue
            candidate = frontier.loaded(entry.candidate.key) or entry.candidate
            if frontier.is_taken(candidate.key):
                continue
            if modified < visited:
                candidate.evidence = b""
                frontier.settle(candidate, "fetched")
            else:
                candidate.score = 2 * FIRST
                frontier.update([candidate])

    @contextmanager
    def noting_new_urls(self, candidate: Candidate) -> Iterator[None]:
        """A URL is new if it first shows on a page that was seen before, or on a new one.

        The others were only waiting for a crawl that had not come so far.
        """
        last = self._urls.last_id()
        yield
        if self._urls.last_id() > last and self._changes.leads_to_new(candidate.key):
            self._changes.note_new_urls(after=last)

    def compare(self, fetched: FetchedPage) -> None:
        """To be called before the page is stored in its earlier version's place."""
        key, content = fetched.candidate.key, fetched.content
        earlier = self._pages.by_key(key)
        if content.noindex:
            self.mark_gone(fetched.candidate)
        elif earlier.gone_at if earlier else self._changes.is_new(key):
            self._changes.note(key, "new", None, fetched.response)
        elif earlier and self._has_changed(earlier, fetched):
            self._changes.note(key, "changed", earlier.response, fetched.response)

    def _has_changed(self, earlier: PageRow, fetched: FetchedPage) -> bool:
        archive, content = self._store.archive, fetched.content
        if archive.original_of(earlier.response) == archive.original_of(fetched.response):
            return False
        is_same = (earlier.title, earlier.text) == (content.title, content.text)
        # The first release, which recorded no opt-outs, read pages otherwise.
        if not is_same and earlier.opt_outs is not None:
            return True
        try:
            before = parse(archive.read(earlier.response), ParsedPage)
            after = parse(archive.read(fetched.response), ParsedPage)
            if not is_same and (before.title, before.text) != (after.title, after.text):
                return True
            return any(other_changes(before, after, content.text))
        except (SalticidError, FetchError):
            return not is_same

    def mark_gone(self, candidate: Candidate) -> None:
        """The page stays in the collection, with the time at which it was missed."""
        earlier = self._pages.by_key(candidate.key)
        if earlier and not earlier.gone_at:
            self._changes.note(candidate.key, "gone", earlier.response, None)
            self._pages.give_way(earlier.id)

    def notes(self) -> list[str]:
        if not self._is_asked:
            return []
        found = self._changes.count_in_run()
        notes = [
            f"Since the last look: {counted(found['new'], 'new page')}, {found['changed']:,} "
            f"changed, {found['gone']:,} gone. `salticid changes` lists them."
        ]
        if unchecked := self._changes.count_unchecked():
            reasons = ", ".join(f"{reason} ({count:,})" for reason, count in unchecked.items())
            notes.append(f"Not checked: {counted(unchecked.total(), 'stored page')}: {reasons}.")
        return notes


def open_refresh(
    store: Store, urls: Urls, run: int, settings: Settings, mode: str, scope: Scope
) -> Refresh | None:
    """Queue the pages of the run's sites again, if that is asked for.

    The sites of an unfinished round go on with it instead. Returns None for a crawl that was never
    refreshed, in which no queued URL is a revisit.
    """
    if mode == "own":
        return None
    changes, fact = Changes(store.db), f"{urls.command}.refresh_is_full"
    is_full: bool | None = store.facts.get(fact)
    if settings.refresh:
        wants_full = settings.full or mode == "refetch"
        goes_on = changes.is_round_open(urls.command, scope.is_waiting)
        goes_on = goes_on and bool(is_full or not wants_full)
        is_full = bool(goes_on and is_full) or wants_full
        store.facts.put(fact, is_full)
        # A round remembers the sites that it has left out, since a later run may take them in.
        left_out_fact = f"{urls.command}.refresh_left_out"
        left_out = set(store.facts.get(left_out_fact, []) if goes_on else scope.by_site)

        def is_due(host: str) -> bool:
            is_left_out = not goes_on or enclosing_site(host, scope.by_site) in left_out
            return is_left_out and not scope.is_waiting(host)

        changes.requeue_fetched(urls.command, FIRST, _SITEMAPS_FIRST, is_due)
        store.facts.put(left_out_fact, sorted(filter(scope.is_waiting, left_out)))
    return None if is_full is None else Refresh(store, urls, run, settings.refresh, is_full)
