"""Making the requests that the EntryFinder needs, one at a time."""

from salticid.core.crawl import FIRST
from salticid.core.text import counted
from salticid.core.url import host_of, url_key
from salticid.crawlers.forum.entry_finder import EntryFinder, FetchResult, ForumEntry
from salticid.crawlers.forum.extraction.template import Template
from salticid.crawlers.forum.model import ExtractMeta
from salticid.crawlers.forum.page_queue import REFUSALS, extract_archived, url_status
from salticid.crawlers.forum.store.forums import entry_urls
from salticid.crawlers.forum.store.pages import response_at
from salticid.engine.context import RunContext
from salticid.engine.request import Request

_SEARCH_FACT = "forum.search"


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
                response = response_at(self._context.store.db, url_key(status.url)) or 0
            data = response and extract_archived(self._context, response, ExtractMeta(Template()))
            try:
                self._needed = self._steps.send(
                    FetchResult(data or None, status.requests, needs_login)
                )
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
            request = Request(
                url, priority=FIRST, parent=start.candidate.key if start else None, again=True
            )
        self._context.enqueue(request)
