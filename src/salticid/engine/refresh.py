"""`--refresh`: asking again for what was fetched, and recording what has changed."""

from salticid.core.crawl import FIRST, Candidate, FetchedPage
from salticid.core.fetch import Sitemap
from salticid.core.settings import Settings
from salticid.core.text import counted
from salticid.core.url import url_key
from salticid.engine.frontier import Frontier
from salticid.store.changes import Changes
from salticid.store.folder import Store
from salticid.store.urls import Urls

GONE = ("HTTP 404", "HTTP 410")
_SITEMAPS_FIRST = 3 * FIRST


class Refresh:
    """A round of revisits lasts, through kills and budgets, until each page has had its turn."""

    def __init__(self, store: Store, urls: Urls, run: int, is_asked: bool, is_full: bool) -> None:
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

    def compare(self, fetched: FetchedPage) -> None:
        """To be called before the page is stored in its earlier version's place."""
        key, content = fetched.candidate.key, fetched.content
        earlier = self._pages.by_key(key)
        if content.noindex:
            self.mark_gone(fetched.candidate)
        elif (earlier is None and self._is_asked) or (earlier and earlier.gone_at):
            self._changes.note(key, "new", None, fetched.response)
        elif earlier and (earlier.title, earlier.text) != (content.title, content.text):
            self._changes.note(key, "changed", earlier.response, fetched.response)

    def mark_gone(self, candidate: Candidate) -> None:
        """The page stays in the collection, with the time at which it was missed."""
        earlier = self._pages.by_key(candidate.key)
        if earlier and not earlier.gone_at:
            self._changes.note(candidate.key, "gone", earlier.response, None)

    def notes(self) -> list[str]:
        if not self._is_asked:
            return []
        found = self._changes.count_in_run()
        return [
            f"Since the last look: {counted(found['new'], 'new page')}, {found['changed']:,} "
            f"changed, {found['gone']:,} gone. `salticid changes` lists them."
        ]


def open_refresh(
    store: Store, urls: Urls, run: int, settings: Settings, mode: str
) -> Refresh | None:
    """Queue every page again, if that is asked for and no earlier round is unfinished.

    Returns None for a crawl that was never refreshed, in which no queued URL is a revisit.
    """
    if mode == "own":
        return None
    changes, fact = Changes(store.db), f"{urls.command}.refresh_is_full"
    is_full: bool | None = store.facts.get(fact)
    wants_full = settings.full or mode == "refetch"
    goes_on = settings.refresh and changes.is_round_open(urls.command)
    if settings.refresh and not (goes_on and (is_full or not wants_full)):
        is_full = wants_full
        store.facts.put(fact, is_full)
        changes.requeue_fetched(urls.command, FIRST, _SITEMAPS_FIRST)
    return None if is_full is None else Refresh(store, urls, run, settings.refresh, is_full)
