"""`RunContext`: what a crawler may see of its run, and ask of it."""

import re
import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from salticid.core.crawl import Candidate
from salticid.core.fetch import BARRED, CHALLENGE, FORBIDDEN, LOGIN, PRIVATE
from salticid.core.text import counted
from salticid.core.url import host_of, url_key, web_url
from salticid.engine.request import Request
from salticid.engine.scheduler import Suspension
from salticid.engine.scope import NOT_TEXT

if TYPE_CHECKING:
    from salticid.engine.run import Run

_SERVER_FAULT = re.compile(r"HTTP (?:5\d\d|429|408)")
_REMEDIES = {
    BARRED: "start from a page that it allows, or ask the site's owner",
    PRIVATE: "pass --allow-private to go there",
    NOT_TEXT: "start from a web page, a document or a feed",
    LOGIN: "if you have a login there, pass fresh cookies with --cookies",
    FORBIDDEN: "if you have a login there, pass fresh cookies with --cookies",
    CHALLENGE: "salticid does not solve those, so ask the site's owner to let it in",
}


class RunContext:
    """A crawler's view of the run. The frontier, the scheduler and the workers are not in it."""

    def __init__(self, run: "Run", report_waiting: Callable[[str], bool]) -> None:
        self._run = run
        self.report_waiting = report_waiting
        """Show what `on_turn` is waiting for. Returns False once the run is told to stop."""
        self.store = run.store
        """A crawler with tables of its own makes its repositories on `store.db`."""
        self.urls = run.urls
        """What has become of each URL of this crawler. Change it only through the methods here."""
        self.rows = run.rows
        self.settings = run.settings
        self.scope = run.scope
        self.stats = run.stats
        self.run_number = run.number

    @property
    def queue_size(self) -> int:
        return self._run.frontier.size

    def enqueue(self, *requests: Request) -> None:
        """Queue requests at once, as `on_page` does with those that it yields."""
        self._run.enqueuer.add_requests(requests)

    def requeue(self, candidate: Candidate) -> None:
        """Put an entry that has left the queue back, as it is."""
        self._run.frontier.add([candidate])

    def enqueue_sitemaps(self, origin: str) -> None:
        """Queue the sitemaps that the origin's robots.txt names, or else the usual one."""
        rules = self._run.robots.rules(f"{origin}/")
        named = [web_url(origin, location) for location in (rules.sitemaps if rules else [])]
        self._run.enqueuer.add_sitemaps([url for url in named if url] or [f"{origin}/sitemap.xml"])

    def is_barred(self, url: str) -> bool:
        """Whether robots.txt is known to bar the URL."""
        rules = self._run.robots.rules(url)
        return rules is not None and not rules.allows(url)

    def has_login(self, url: str) -> bool:
        """Whether the user gave cookies for the URL's host."""
        return self._run.cookies.has_login(host_of(url))

    def is_suspended(self, url: str) -> bool:
        return host_of(url) in self._run.scheduler.suspensions

    def slow_down(self, url: str) -> None:
        """Leave longer gaps for a while, because an answer may have been a rate limit."""
        self._run.scheduler.pace(host_of(url)).slow_down(time.monotonic())
        self._run.scheduler.reconsider(host_of(url))

    def suspend(self, url: str, cause: str) -> None:
        """Stop asking the URL's host, which has turned us away. Its queue is kept."""
        self._run.scheduler.suspend(host_of(url), Suspension(cause, blocked=True))

    def unfetched_notes(self) -> list[str]:
        """Sentences that say why this run's requests failed or were skipped."""
        notes = []
        for state in ("failed", "skipped"):
            if reasons := self.urls.count_reasons(state, self.run_number):
                listed = ", ".join(f"{reason} ({count:,})" for reason, count in reasons.items())
                requests = counted(sum(reasons.values()), "request")
                notes.append(f"{requests} {state}: {listed}.")
        return notes

    def why_nothing_came(self) -> str | None:
        """None unless no seed could be fetched, or every request of this run failed."""
        if self.stats.handled:
            return None
        if cause := self.why_none_was_fetched([seed.url for seed in self._run.seeds]):
            return cause
        if self.stats.failed:
            return f"every request failed. {' '.join(self.unfetched_notes())}"
        return None

    def why_none_was_fetched(self, seeds: Sequence[str]) -> str | None:
        """None if a seed was fetched, or if the first still waits its turn."""
        if not seeds or any(self.urls.was_read(url_key(seed)) for seed in seeds):
            return None
        cause = self.why_not_fetched(seeds[0])
        if cause is None:
            return None
        if len(seeds) == 1:
            return f"cannot fetch {seeds[0]}: {cause}"
        return f"none of the {len(seeds)} seeds came; first {seeds[0]}: {cause}"

    def why_not_fetched(self, url: str) -> str | None:
        """The cause and the remedy. None if the URL was fetched, or still waits its turn."""
        entry = self.urls.destination(url_key(url))
        if entry is None or entry.state in ("fetched", "read"):
            return None
        reached = entry.candidate.url
        opening = "" if reached == url else f"it leads to {reached}: "
        if entry.state == "queued":
            suspension = self._run.scheduler.suspensions.get(host_of(reached))
            return suspension and opening + _with_remedy(reached, suspension.cause)
        cause = f"{entry.reason} ({entry.detail})" if entry.detail else entry.reason
        return f"{opening}{cause}; {_remedy(entry.reason or '')}"


def _remedy(reason: str) -> str:
    if _SERVER_FAULT.search(reason):
        return "the site is down or busy, so try again later with --retry-failed"
    return _REMEDIES.get(reason, "check the address")


def _with_remedy(url: str, cause: str) -> str:
    if ";" in cause:  # it has its own
        return cause
    if "certificate" in cause:
        return f"{cause}; if you trust its issuer, name that one's certificate in SSL_CERT_FILE"
    if "robots.txt" in cause:
        return f"{cause}; nothing may be fetched until that is mended, so try again later"
    if _SERVER_FAULT.search(cause):
        return f"{cause}; the site is down or busy, so try again later"
    if url.startswith("https") and "name" not in cause:
        return f"{cause}; check the address, or try it with http://"
    return f"{cause}; check the address and your connection"
