"""Acting on challenges, login walls and pages that say they are missing."""

from collections import Counter

from salticid.core.blocking import CHALLENGE, CHALLENGED, LOGIN, MISSING, BlockPage
from salticid.core.crawl import GIVEN, Candidate
from salticid.core.fetch import Outcome
from salticid.core.text import counted
from salticid.core.url import host_name, host_of, origin_of, site_of
from salticid.engine.blocking.detector import BlockDetector, BlockedRequest
from salticid.engine.blocking.logins import Logins
from salticid.engine.blocking.queries import stored_urls
from salticid.engine.blocking.redirects import TO_LOGIN, RedirectTracer
from salticid.engine.crawler import Mission
from salticid.engine.scheduler import Suspension
from salticid.page.blocking.addresses import may_be_sitemap, names_login
from salticid.page.blocking.notice import LONGEST_WALL


class BlockHandler:
    """A URL in doubt stays taken, and so queued on disk, until it fails or its host is paused."""

    def __init__(self, mission: Mission) -> None:
        self._mission = mission
        self._parts = mission.parts
        self._logins = Logins(self._parts)
        self._detours = RedirectTracer(self._parts)
        self._doubts: dict[str, BlockDetector] = {}
        self._met: Counter[str] = Counter()

    def intercept(self, candidate: Candidate, outcome: Outcome) -> bool:
        """Sees every response. True if it was a wall, and the candidate has been dealt with."""
        if candidate.source == "sitemap file":
            return self._drop_stray_sitemap(candidate, outcome)
        wall = self._wall(candidate, outcome)
        if wall is None:
            if self._doubts and outcome.wall is None and _is_page(outcome):
                self._passed(candidate.url, outcome.id)
            return False
        self._mission.after_wall(candidate, outcome)
        firsts = [candidate]
        # A harvest waits for the very request that it sent.
        if wall.reason in (CHALLENGE, LOGIN) and candidate.source != "query":
            firsts = self._detours.retrace(candidate, wall)
        for first in firsts:
            met = TO_LOGIN if wall.reason == LOGIN and first is not candidate else wall
            if self._is_in_doubt(first, met, candidate.url):
                self._doubt(first, met, outcome.id)
            else:
                self._fail(first, met)
        return True

    def wind_up(self) -> None:
        """With nothing else to fetch, decide on the URLs that are in doubt."""
        for host, doubts in self._doubts.items():
            if doubts.is_likely():
                self._pause(host, doubts)
            while doubts.open:
                doubt = doubts.open.pop()
                self._fail(doubt.candidate, doubt.wall)

    def notes(self) -> list[str]:
        """What the user should know at the end of the run."""
        met, notes = self._met, []
        if met[CHALLENGE]:
            urls = counted(met[CHALLENGE], "URL")
            notes.append(f"{urls} met a challenge for browsers, which salticid does not solve.")
        if met[MISSING]:
            pages = counted(met[MISSING], "soft 404")
            notes.append(f"Left out {pages}, which `salticid audit` lists.")
        return [*notes, *self._logins.notes()]

    def _drop_stray_sitemap(self, candidate: Candidate, outcome: Outcome) -> bool:
        """Read as a sitemap, a wall would not be fetched again when a page redirects to it."""
        target = outcome.response.redirect_target() if outcome.response else None
        if target is None or may_be_sitemap(target):
            return False
        self._parts.frontier.settle(candidate, "read", "redirects to a page")
        return True

    def _wall(self, candidate: Candidate, outcome: Outcome) -> BlockPage | None:
        wall, response, reading = outcome.wall, outcome.response, outcome.reading
        if response is None:
            return None
        if wall and wall.reason != LOGIN:
            # A search that finds nothing may say so in the words of a soft 404.
            return None if wall.reason == MISSING and candidate.source == "query" else wall
        if wall is None and reading and candidate.hops and len(reading.text) <= LONGEST_WALL:
            wall = TO_LOGIN if names_login(candidate.url) else None  # a script draws its form
        if wall and reading and self._is_wanted_login(candidate):
            self._detours.note_entrance(candidate.url, wall)
            return None
        if wall or reading or candidate.source == "attachment":
            return wall
        target = response.redirect_target()
        if target and (wall := self._detours.wall_ahead(candidate, target)):
            return None if wall is TO_LOGIN and self._is_wanted_login(candidate) else wall
        return self._logins.hint_of_lapse(candidate, response)

    def _is_wanted_login(self, candidate: Candidate) -> bool:
        """A site's login page is a page like any other, except to a forum's crawl."""
        return self._logins.is_open_ended and self._detours.seeks_login(candidate)

    def _is_in_doubt(self, first: Candidate, wall: BlockPage, reached: str) -> bool:
        if wall.reason == CHALLENGE:
            is_own = site_of(host_name(first.url)) == site_of(host_name(reached))
            return is_own or first.source in GIVEN
        return self._logins.may_have_lapsed(first, wall)

    def _doubt(self, candidate: Candidate, wall: BlockPage, request: int) -> None:
        host = host_of(candidate.url)
        if host not in self._doubts:
            read = stored_urls(self._parts.store.db, host) if self._logins.covers(host) else ()
            self._doubts[host] = BlockDetector(read)
        doubts = self._doubts[host]
        if host in self._parts.scheduler.troubles:
            self._keep_queued(candidate)
            return
        doubts.add(candidate, wall, request)
        if doubts.is_sure():
            self._pause(host, doubts)

    def _passed(self, url: str, request: int) -> None:
        if doubts := self._doubts.get(host_of(url)):
            for doubt in doubts.lift(url, request):
                self._fail(doubt.candidate, doubt.wall)

    def _pause(self, host: str, doubts: BlockDetector) -> None:
        is_challenge = doubts.open[-1].wall.reason == CHALLENGE
        cause = CHALLENGED if is_challenge else self._logins.cause(host)
        self._parts.scheduler.set_aside(host, Suspension(cause, blocked=True))
        # The wall may have stood in the place of robots.txt too.
        self._parts.store.hosts.forget_robots(origin_of(doubts.open[-1].candidate.url))
        for doubt in doubts.lifted_too_soon():
            self._take_back(doubt)
        while doubts.open:
            self._keep_queued(doubts.open.pop(0).candidate)

    def _keep_queued(self, candidate: Candidate) -> None:
        candidate.attempts = 1
        self._parts.frontier.give_back(candidate)

    def _take_back(self, doubt: BlockedRequest) -> None:
        entry = self._parts.urls.get(doubt.candidate.key)
        if entry and entry.state == "failed" and self._logins.is_open_ended:
            self._count(doubt.candidate, doubt.wall, -1)
            doubt.candidate.attempts = 1
            self._parts.frontier.add([doubt.candidate])

    def _fail(self, candidate: Candidate, wall: BlockPage) -> None:
        self._parts.strategy.miss(candidate)
        self._parts.frontier.settle(candidate, "failed", wall.reason, wall.evidence or None)
        self._count(candidate, wall, 1)

    def _count(self, candidate: Candidate, wall: BlockPage, number: int) -> None:
        self._parts.tally.failed += number
        self._met[wall.reason] += number
        self._logins.count(candidate, wall, number)


def _is_page(outcome: Outcome) -> bool:
    is_unchanged = outcome.response is not None and outcome.response.status == 304
    return is_unchanged or outcome.reading is not None
