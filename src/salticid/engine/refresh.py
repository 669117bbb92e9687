"""`crawl --refresh`: asking again for what was fetched, and noting what has changed."""

from salticid.core.crawl import FIRST, Candidate
from salticid.core.fetch import Sitemap
from salticid.core.page import PageContent
from salticid.core.text import counted
from salticid.core.url import url_key
from salticid.engine.run import Run
from salticid.store.changes import Changes
from salticid.store.folder import Store

GONE = ("HTTP 404", "HTTP 410")
_SITEMAPS_FIRST = 3 * FIRST
_IS_FULL = "crawl.refresh_is_full"


class Revisits:
    """A round of revisits lasts, through kills and budgets, until each page has had its turn."""

    def __init__(self, parts: Run) -> None:
        self._parts = parts
        self._changes = Changes(parts.store.db, parts.run)
        self._is_full: bool = parts.store.facts.get(_IS_FULL, False)

    def headers_for(self, candidate: Candidate) -> dict[str, str]:
        etag, last_modified = self._changes.validators(candidate.key)
        headers = {"If-None-Match": etag, "If-Modified-Since": last_modified}
        return {name: value for name, value in headers.items() if value and not self._is_full}

    def heed(self, sitemap: Sitemap) -> None:
        """A page that its sitemap dates before our last look needs no request."""
        parts = self._parts
        for url, modified in ({} if self._is_full else sitemap.modified).items():
            entry, looked = parts.urls.get(url_key(url)), self._changes.last_look(url_key(url))
            if entry is None or entry.state != "queued" or looked is None:
                continue
            candidate = parts.frontier.loaded(entry.candidate.key) or entry.candidate
            if parts.frontier.is_taken(candidate.key):
                continue
            if modified < looked:
                parts.frontier.settle(candidate, "fetched")
            else:
                candidate.score = 2 * FIRST
                parts.frontier.update([candidate])

    def compare(self, candidate: Candidate, reading: PageContent, response: int) -> None:
        """To be called before the page is stored in its earlier version's place."""
        earlier = self._parts.store.pages.by_key(candidate.key)
        if reading.noindex:
            self.gone(candidate)
        elif (earlier is None and self._parts.settings.refresh) or (earlier and earlier.gone_at):
            self._changes.note(candidate.key, "new", None, response)
        elif earlier and (earlier.title, earlier.text) != (reading.title, reading.text):
            self._changes.note(candidate.key, "changed", earlier.response, response)

    def gone(self, candidate: Candidate) -> None:
        """The page stays in the collection, with the time at which it was missed."""
        earlier = self._parts.store.pages.by_key(candidate.key)
        if earlier and not earlier.gone_at:
            self._changes.note(candidate.key, "gone", earlier.response, None)

    def summary(self) -> str:
        found = self._changes.count_in_run()
        return (
            f"Since the last look: {counted(found['new'], 'new page')}, {found['changed']:,} "
            f"changed, {found['gone']:,} gone. `salticid changes` lists them."
        )


def has_begun(store: Store) -> bool:
    """Whether the collection was ever refreshed, so that a queued URL may be a revisit."""
    return store.facts.get(_IS_FULL) is not None


def begin_round(store: Store, command: str, full: bool) -> None:
    """Queue every page again, unless an earlier round is unfinished."""
    changes, facts = Changes(store.db), store.facts
    if changes.is_round_open(command) and (facts.get(_IS_FULL, False) or not full):
        return
    facts.put(_IS_FULL, full)
    changes.requeue_fetched(command, FIRST, _SITEMAPS_FIRST)
