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
    def __init__(self, hosts: Hosts, scheduler: Scheduler, scope: Scope, user_agent: str) -> None:
        self._hosts = hosts
        self._scheduler = scheduler
        self._scope = scope
        self._user_agent = user_agent
        self._cache: dict[str, tuple[Robots, float]] = {}
        self.dead_ends: dict[str, Failure] = {}
        """The origins to which a detour led, and why they cannot be reached."""
        self._awaited: set[str] = set()

    def rules(self, url: str) -> Robots | None:
        """None while they are unknown or stale."""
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

    def send_for(self, url: str, is_detour: bool = False) -> None:
        """Hold back the URL's host until its rules are known."""
        origin = origin_of(url)
        self._scheduler.pause(host_of(url))
        if origin not in self._awaited:
            self._awaited.add(origin)
            errand = RobotsRequest(f"{origin}/robots.txt", origin, is_detour=is_detour)
            self._scheduler.add_errand(host_of(url), errand)

    def receive(self, errand: RobotsRequest, outcome: Outcome) -> None:
        response, failure = outcome.response, outcome.failure
        if failure and failure.blame == "guard":
            self._scope.note_private(host_of(errand.url))
            self._conclude(errand, "")
        elif failure and errand.is_detour and errand.attempts + 1 >= ATTEMPTS:
            self._awaited.discard(errand.origin)
            self.dead_ends[errand.origin] = failure
            self._scheduler.unpause(host_of(errand.origin))
        elif failure:
            self._retry(errand, str(failure), failure.blame == "host" and not errand.is_detour)
        elif response and (response.status >= 500 or response.status == 429):
            cause = f"its robots.txt gives HTTP {response.status}"
            self._retry(errand, cause, blocked=response.status == 429)
        elif response and (target := self._onward(errand, response)):
            onward = errand._replace(url=target, hops=errand.hops + 1)
            self._scheduler.add_errand(host_of(target), onward)
        else:
            self._conclude(errand, outcome.robots)

    def _onward(self, errand: RobotsRequest, response: Response) -> str | None:
        target = response.redirect_target() if errand.hops < _REDIRECTS else None
        return None if target is None or self._scope.blocklist.match(target) else target

    def _conclude(self, errand: RobotsRequest, text: str) -> None:
        self._awaited.discard(errand.origin)
        self._hosts.put_robots(errand.origin, text)
        # A Crawl-delay holds from the request that brought it.
        self.rules(f"{errand.origin}/")
        self._scheduler.pace(host_of(errand.origin)).pause(time.monotonic())
        self._scheduler.unpause(host_of(errand.origin))

    def _retry(
        self, errand: RobotsRequest, cause: str, hopeless: bool = False, blocked: bool = False
    ) -> None:
        """Until robots.txt can be read, nothing may be fetched there."""
        attempts = errand.attempts + 1
        if hopeless or attempts >= ATTEMPTS:
            self._awaited.discard(errand.origin)
            self._scheduler.set_aside(host_of(errand.origin), Suspension(cause, blocked))
            self._scheduler.unpause(host_of(errand.origin))
            return
        host = host_of(errand.url)
        self._scheduler.pace(host).pause(time.monotonic(), _RETRY_SECONDS * attempts)
        self._scheduler.add_errand(host, errand._replace(attempts=attempts))
