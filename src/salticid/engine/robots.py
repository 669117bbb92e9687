"""Getting each origin's robots.txt and tdmrep.json before anything else is fetched there."""

import time

from salticid.core.fetch import Failure, Outcome, Response
from salticid.core.limits import ATTEMPTS
from salticid.core.text import counted
from salticid.core.url import host_of, origin_of, url_key
from salticid.engine.scheduler import RobotsRequest, Scheduler, Suspension
from salticid.engine.scope import Scope
from salticid.net.opt_outs import TDM_PATH
from salticid.net.robots import Robots
from salticid.store.folder import Store

_REDIRECTS = 5  # RFC 9309
_CACHED = 2_000
_RETRY_SECONDS = 0.5


class RobotsCache:
    """The robots.txt rules of each origin, from memory, the store or the site."""

    def __init__(self, store: Store, scheduler: Scheduler, scope: Scope, user_agent: str) -> None:
        self._hosts = store.hosts
        self._pages = store.pages
        self._scheduler = scheduler
        self._scope = scope
        self._user_agent = user_agent
        self._cache: dict[str, tuple[Robots, float]] = {}
        self.unreachable: dict[str, Failure] = {}
        """The origins that only a change of scheme led to, and why they cannot be reached."""
        self._awaited: set[str] = set()
        self._tdm_awaited: set[str] = set()
        self._tdm_failures = 0

    def rules(self, url: str) -> Robots | None:
        """The rules for the URL's origin. None while they are unknown or stale."""
        rules, stale_at = self._latest(origin_of(url))
        return rules if stale_at > time.time() else None

    def opt_outs(self, url: str, waives_tdm: bool = False) -> set[str]:
        """The uses that the URL's site refuses for it."""
        rules, _ = self._latest(origin_of(url))
        return rules.opt_outs.of(url, waives_tdm) if rules else set()

    def notes(self) -> list[str]:
        if not self._tdm_failures:
            return []
        sites = counted(self._tdm_failures, "site")
        return [f"The tdmrep.json of {sites} could not be read, so some opt-outs may be missed."]

    def _latest(self, origin: str) -> tuple[Robots | None, float]:
        if cached := self._cache.get(origin):
            return cached
        stored = self._hosts.robots(origin)
        if stored is None:
            return None, 0.0
        if len(self._cache) >= _CACHED:
            del self._cache[next(iter(self._cache))]
        text, tdm_file, stale_at = stored
        rules = Robots(text, self._user_agent, tdm_file)
        self._cache[origin] = rules, stale_at
        if stale_at > time.time():
            self._scheduler.pace(host_of(origin)).obey_crawl_delay(rules.crawl_delay)
        return rules, stale_at

    def is_awaited(self, url: str) -> bool:
        return origin_of(url) in self._awaited

    def fetch(self, url: str, changes_scheme: bool = False) -> None:
        """Ask for robots.txt, and hold back the URL's host until it has come."""
        origin = origin_of(url)
        self._scheduler.pause(host_of(url))
        if origin not in self._awaited:
            self._awaited.add(origin)
            request = RobotsRequest(f"{origin}/robots.txt", origin, changes_scheme=changes_scheme)
            self._scheduler.add_auxiliary(host_of(url), request)

    def fetch_tdm_file(self, origin: str) -> None:
        """Like `fetch`, once robots.txt is known."""
        request = RobotsRequest(origin + TDM_PATH, origin, is_tdm=True)
        rules, _ = self._latest(origin)
        if rules and not rules.allows(request.url):
            self._conclude_tdm(origin, "")
            return
        self._scheduler.pause(host_of(origin))
        if origin not in self._tdm_awaited:
            self._tdm_awaited.add(origin)
            self._scheduler.add_auxiliary(host_of(origin), request)

    def fetch_unread_tdm_files(self, most: int | None) -> None:
        """For the sites whose pages were stored without."""
        for origin in self._hosts.without_tdm_file()[:most]:
            if not self._scope.blocklist.match(f"{origin}/"):
                self.fetch_tdm_file(origin)

    def receive(self, request: RobotsRequest, outcome: Outcome) -> None:
        response, failure = outcome.response, outcome.failure
        if request.is_tdm:
            self._receive_tdm(request, outcome)
        elif failure and failure.blame == "guard":
            self._scope.note_private(host_of(request.url))
            self._conclude(request, "")
        elif failure and request.changes_scheme and request.attempts + 1 >= ATTEMPTS:
            self._awaited.discard(request.origin)
            self.unreachable[request.origin] = failure
            self._scheduler.unpause(host_of(request.origin))
        elif failure:
            hopeless = failure.blame == "host" and not request.changes_scheme
            self._retry(request, str(failure), hopeless)
        elif response and (response.status >= 500 or response.status == 429):
            cause = f"its robots.txt gives HTTP {response.status}"
            self._retry(request, cause, blocked=response.status == 429)
        elif response and (target := self._onward(request, response)):
            onward = request._replace(url=target, hops=request.hops + 1)
            self._scheduler.add_auxiliary(host_of(target), onward)
        else:
            self._conclude(request, outcome.robots)

    def _receive_tdm(self, request: RobotsRequest, outcome: Outcome) -> None:
        """Few sites have the file, so it gets one try, and a redirect to a page is a no."""
        response = outcome.response
        target = response and self._onward(request, response)
        if target and target.endswith("/tdmrep.json") and target != request.url:
            onward = request._replace(url=target, hops=request.hops + 1)
            self._scheduler.add_auxiliary(host_of(target), onward)
            return
        self._tdm_failures += not response or response.status >= 500 or response.status == 429
        self._conclude_tdm(request.origin, outcome.robots if "tdm-" in outcome.robots else "")

    def _conclude_tdm(self, origin: str, text: str) -> None:
        self._tdm_awaited.discard(origin)
        self._hosts.put_tdm_file(origin, text)
        self._cache.pop(origin, None)
        self._scheduler.unpause(host_of(origin))
        rules, _ = self._latest(origin)
        if rules and rules.opt_outs.reserves_any:
            for url in self._pages.urls_at(origin):
                self._pages.add_opt_outs(url_key(url), rules.opt_outs.of(url))

    def _onward(self, request: RobotsRequest, response: Response) -> str | None:
        target = response.redirect_target() if request.hops < _REDIRECTS else None
        return None if target is None or self._scope.blocklist.match(target) else target

    def _conclude(self, request: RobotsRequest, text: str) -> None:
        self._awaited.discard(request.origin)
        self._hosts.put_robots(request.origin, text)
        self._cache.pop(request.origin, None)
        # A Crawl-delay holds from the request that brought it.
        self.rules(f"{request.origin}/")
        self._scheduler.pace(host_of(request.origin)).pause(time.monotonic())
        self._scheduler.unpause(host_of(request.origin))

    def _retry(
        self, request: RobotsRequest, cause: str, hopeless: bool = False, blocked: bool = False
    ) -> None:
        """Until robots.txt can be read, nothing may be fetched there."""
        attempts = request.attempts + 1
        if hopeless or attempts >= ATTEMPTS:
            self._awaited.discard(request.origin)
            self._scheduler.suspend(host_of(request.origin), Suspension(cause, blocked))
            self._scheduler.unpause(host_of(request.origin))
            return
        host = host_of(request.url)
        self._scheduler.pace(host).pause(time.monotonic(), _RETRY_SECONDS * attempts)
        self._scheduler.add_auxiliary(host, request._replace(attempts=attempts))
