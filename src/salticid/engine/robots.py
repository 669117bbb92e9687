"""Getting each origin's robots.txt before anything else is fetched there."""

import time

from salticid.core.fetch import Failure, Outcome, Response
from salticid.core.limits import ATTEMPTS
from salticid.core.url import host_of, origin_of
from salticid.engine.scheduler import RobotsRequest, Scheduler, Suspension
from salticid.engine.scope import Scope
from salticid.net.robots import Robots
from salticid.store.hosts import Hosts

_REDIRECTS = 5  # RFC 9309
_CACHED = 2_000
_RETRY_SECONDS = 0.5


class RobotsCache:
    """The robots.txt rules of each origin, from memory, the store or the site."""

    def __init__(self, hosts: Hosts, scheduler: Scheduler, scope: Scope, user_agent: str) -> None:
        self._hosts = hosts
        self._scheduler = scheduler
        self._scope = scope
        self._user_agent = user_agent
        self._cache: dict[str, tuple[Robots, float]] = {}
        self.unreachable: dict[str, Failure] = {}
        """The origins that only a change of scheme led to, and why they cannot be reached."""
        self._awaited: set[str] = set()

    def rules(self, url: str) -> Robots | None:
        """The rules for the URL's origin. None while they are unknown or stale."""
        origin = origin_of(url)
        cached = self._cache.get(origin)
        if cached and cached[1] > time.time():
            return cached[0]
        stored = self._hosts.robots(origin)
        if stored is None:
            return None
        if len(self._cache) >= _CACHED:
            del self._cache[next(iter(self._cache))]
        rules = Robots(stored[0], self._user_agent)
        self._cache[origin] = rules, stored[1]
        self._scheduler.pace(host_of(url)).obey_crawl_delay(rules.crawl_delay)
        return rules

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

    def receive(self, request: RobotsRequest, outcome: Outcome) -> None:
        response, failure = outcome.response, outcome.failure
        if failure and failure.blame == "guard":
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

    def _onward(self, request: RobotsRequest, response: Response) -> str | None:
        target = response.redirect_target() if request.hops < _REDIRECTS else None
        return None if target is None or self._scope.blocklist.match(target) else target

    def _conclude(self, request: RobotsRequest, text: str) -> None:
        self._awaited.discard(request.origin)
        self._hosts.put_robots(request.origin, text)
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
