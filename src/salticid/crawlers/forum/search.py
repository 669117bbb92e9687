"""Running the search for a forum's entry, one request at a time."""

from salticid.core.crawl import FIRST
from salticid.core.text import counted
from salticid.core.url import host_of, url_key
from salticid.crawlers.forum.extraction.model import Template
from salticid.crawlers.forum.lookout import Answer, Lookout
from salticid.crawlers.forum.model import Hint
from salticid.crawlers.forum.scout import Discovery, Scout
from salticid.crawlers.forum.shelf import REFUSALS, fate_of, look_again
from salticid.crawlers.forum.store.forums import entry_urls
from salticid.crawlers.forum.store.pages import response_at
from salticid.engine.context import RunContext
from salticid.engine.request import Request

_UNDER_WAY = "forum.search"


class Search:
    def __init__(self, context: RunContext, start: str) -> None:
        self._context = context
        self._start = start
        self._lookout = Lookout()
        self._steps = Scout(self._lookout, entry_urls(context.store.db)).search(start)
        self._needed: str | None = next(self._steps)
        earlier, round = context.store.facts.get(_UNDER_WAY) or (None, 0)
        self.round: int = round if earlier == start else context.run_number
        context.store.facts.put(_UNDER_WAY, (start, self.round))
        self.discovery: Discovery | None = None

    def advance(self) -> None:
        """Go on as far as the pages that are in allow."""
        while self._needed:
            fate = fate_of(self._context, self._needed, self.round)
            if fate.state == "wanted":
                self._ask(fate.url)
            if fate.state in ("wanted", "queued") and not self._is_out_of_reach(fate.url):
                return
            is_walled, response = fate.reason in REFUSALS, fate.response
            if is_walled:  # a login page may link to the parts that are open to all
                response = response_at(self._context.store.db, url_key(fate.url)) or 0
            sight = response and look_again(self._context, response, Hint(Template()))
            try:
                self._needed = self._steps.send(Answer(sight or None, fate.requests, is_walled))
            except StopIteration as end:
                self._needed, self.discovery = None, end.value
                self._context.store.facts.put(_UNDER_WAY, None)

    def failure(self) -> str | None:
        if self._lookout.wall and not self._needed:
            if self._context.settings.http_settings.cookies:
                return (
                    f"{self._lookout.wall} asks for a login in spite of --cookies; "
                    "log in with your browser, and export its cookies.txt again"
                )
            return (
                f"{self._lookout.wall} is behind a login; if you are a member, "
                "pass your browser's cookies.txt with --cookies"
            )
        if cause := self._context.why_none_was_fetched([self._start]):
            return cause
        if self._needed:
            return None
        return (
            f"found no forum at {self._start} in {counted(self._lookout.requests, 'request')}; "
            "give the address of one of its threads, or fetch the site with `salticid crawl`"
        )

    def _is_out_of_reach(self, url: str) -> bool:
        """A host beside the site's own that is down must not hold the search up."""
        is_beside = self._needed != self._start and host_of(url) != host_of(self._start)
        return is_beside and self._context.is_suspended(url)

    def _ask(self, url: str) -> None:
        if self._needed == self._start:
            want = Request(url, priority=FIRST, source="seed", again=True)
        else:
            # A forum may have a host of its own beside the site's.
            self._context.scope.add_site(url)
            start = self._context.urls.destination(url_key(self._start))
            want = Request(
                url, priority=FIRST, parent=start.candidate.key if start else None, again=True
            )
        self._context.enqueue(want)
