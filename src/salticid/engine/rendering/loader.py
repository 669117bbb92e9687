"""Fetching what one page's scripts ask for, under the crawl's own rules."""

import asyncio
import json
import re
from collections import OrderedDict
from weakref import WeakValueDictionary

from salticid.core import limits
from salticid.core.actions import is_action
from salticid.core.crawl import Candidate
from salticid.core.fetch import (
    CHALLENGE,
    TRANSIENT_STATUSES,
    BlockPage,
    FetchError,
    Job,
    Outcome,
    Response,
)
from salticid.core.url import host_name, host_of, origin_of, site_of, web_url
from salticid.core.warc import parse_response
from salticid.engine.run import Run
from salticid.engine.scheduler import ScriptRequest
from salticid.net.browser.base import BrowserRequest, BrowserResponse
from salticid.page.actions import label_acts
from salticid.page.page import content_of

_QUERY_BYTES = 100_000
_GRAPHQL_QUERY = re.compile(r"\s*(?:query\b|fragment\b|\{)")
_GRAPHQL_ACTION = re.compile(r"\b(?:mutation|subscription)\b")
_SENT = re.compile(r"accept|content-type|origin|referer|authorization|api-?key|x-(?!.*method).+")
_KEPT_BACK = re.compile(
    r"set-cookie2?|content-(?:encoding|length)|transfer-encoding|connection|link|alt-svc"
    r"|x-robots-tag"
)
_ALLOW_ORIGIN = "access-control-allow-origin"
_FRESH = re.compile(r"\bmax-age=[1-9]")
_CACHE_BYTES = 50 * limits.MEGABYTE
_ENTRY_BYTES = 2_000
_LOOK_SECONDS = 0.05


def only_reads(request: BrowserRequest) -> bool:
    """Whether it is a GET or a plain GraphQL query. Any other request may change something."""
    if request.method == "GET":
        return True
    if request.method != "POST" or not request.body or len(request.body) > _QUERY_BYTES:
        return False
    try:
        message = json.loads(request.body.decode())
    except (ValueError, RecursionError):
        return False
    batch = message if isinstance(message, list) and message else [message]
    queries = [each.get("query") if isinstance(each, dict) else None for each in batch]
    return all(
        isinstance(query, str) and _GRAPHQL_QUERY.match(query) and not _GRAPHQL_ACTION.search(query)
        for query in queries
    )


def headers_to_send(request: BrowserRequest, url: str) -> dict[str, str]:
    """A script's headers. Those meant for one origin do not follow a redirect to another."""
    is_same = origin_of(url) == origin_of(request.url)
    return {
        name.title(): value
        for name, value in request.headers.items()
        if (_SENT.fullmatch(name) if is_same else name in ("accept", "origin"))
    }


def may_read(page_url: str, response: Response) -> bool:
    """Apply the same-origin policy, which Playwright lifts for the requests that it answers."""
    origin = origin_of(page_url)
    return origin_of(response.url) == origin or response.header(_ALLOW_ORIGIN) in ("*", origin)


def may_be_reused(headers: dict[str, str]) -> bool:
    return _FRESH.search(headers.get("cache-control", "")) is not None and "vary" not in headers


Key = tuple[str, str, bytes | None]
"""The page's origin, and the request's URL and body."""


class ScriptCache:
    """The latest answers of a run. A request that is out is waited for, not repeated."""

    def __init__(self) -> None:
        self.answers: OrderedDict[Key, BrowserResponse] = OrderedDict()
        self._bytes = 0
        self._locks: WeakValueDictionary[Key, asyncio.Lock] = WeakValueDictionary()

    def lock(self, key: Key) -> asyncio.Lock:
        return self._locks.setdefault(key, asyncio.Lock())

    def put(self, key: Key, answer: BrowserResponse) -> None:
        self.answers[key] = answer
        self._bytes += len(answer.content) + _ENTRY_BYTES
        while self._bytes > _CACHE_BYTES:
            self._bytes -= len(self.answers.popitem(last=False)[1].content) + _ENTRY_BYTES


class ScriptLoader:
    """Answers the requests of one page's scripts, through the dispatcher."""

    def __init__(self, run: Run, cache: ScriptCache, page_url: str, wants_comments: bool) -> None:
        self._run = run
        self._cache = cache
        self._page_url = page_url
        self._answers: dict[Key, BrowserResponse | None] = {}
        self._requests = 0
        self._bytes = 0
        self._is_closed = False
        self._parts = 0
        self._spent_at_start = run.stats.share_spent
        self.wants_comments = wants_comments
        self.missed_more = False
        """Whether the page's own site was asked for more of a list, and the request was lost."""
        self.is_cut_short = False
        """Whether the budget ran out, or the page's own host was suspended."""
        self.block_page: BlockPage | None = None
        """A block page with which the page's own site answered a request."""
        self.was_barred = False
        self.has_failed = False
        """Whether the page's own site kept failing a request that may work another day."""

    def close(self) -> None:
        """Requests that still wait their turn are not made."""
        self._is_closed = True

    @property
    def is_loading_more(self) -> bool:
        return self._parts > 0

    def may_press(self, label: str) -> bool:
        return not label_acts(label)

    def may_load_more(self) -> bool:
        """A list gets half of what was left of the budget, so that its items can be fetched too."""
        if self.is_cut_short or self._parts >= limits.LIST_PARTS:
            return False
        if self._parts and self._run.stats.share_spent >= (1 + self._spent_at_start) / 2:
            return False
        if self._parts:  # the first try is made on every page, and shares its requests
            self._requests = 0
        self._parts += 1
        self.missed_more = False
        return True

    async def load(self, request: BrowserRequest) -> BrowserResponse | None:
        url = web_url(self._page_url, request.url)
        if url is None:
            return None
        answer = await self._load(request, url) if only_reads(request) else None
        if self.is_loading_more and self._is_own(url):
            self.missed_more |= answer is None or answer.status in (403, 429, *TRANSIENT_STATUSES)
        return answer

    async def _load(self, request: BrowserRequest, url: str) -> BrowserResponse | None:
        key = origin_of(self._page_url), url, request.body
        async with self._cache.lock(key):
            if key in self._answers:
                return self._answers[key]
            if key in self._cache.answers:
                self._cache.answers.move_to_end(key)
                return self._cache.answers[key]
            answer = self._answers[key] = await self._follow(request._replace(url=url))
            is_lasting = answer and (request.is_script or may_be_reused(answer.headers))
            if answer and is_lasting and answer.status in (200, 404):
                self._cache.put(key, answer)
            return answer

    async def _follow(self, request: BrowserRequest) -> BrowserResponse | None:
        """Redirects are followed here, since the browser would not ask us again."""
        url, body = request.url, request.body
        for _ in range(limits.REDIRECTS + 1):
            response = await self._fetch(request, url, body)
            if response is None:
                return None
            target = response.redirect_target()
            if target is None:
                return self._answer(request, response)
            url, body = target, body if response.status in (307, 308) else None
        return None

    def _answer(self, request: BrowserRequest, response: Response) -> BrowserResponse | None:
        if not (request.is_script or may_read(self._page_url, response)):
            return None
        try:
            content = content_of(response)
        except FetchError:
            return None
        self._bytes += len(content)
        if self._bytes > limits.BROWSER_BYTES:
            return None
        headers = response.header_map()
        shown = {name: value for name, value in headers.items() if not _KEPT_BACK.fullmatch(name)}
        return BrowserResponse(response.status, shown, content)

    async def _fetch(
        self, request: BrowserRequest, url: str, body: bytes | None
    ) -> Response | None:
        if not await self._is_allowed(url):
            return None
        for attempts in range(limits.ATTEMPTS):
            outcome = await self._send(ScriptRequest(self._job(request, url, body), attempts))
            if outcome is None:
                return None
            if outcome.block_page and self._is_own(url):
                self.block_page = outcome.block_page
            if outcome.block_page and outcome.block_page.reason == CHALLENGE:
                return None
            if not _may_pass(outcome):
                break
        else:
            self.has_failed |= self._is_own(url)
        return None if outcome is None or outcome.failure else parse_response(outcome.record)

    async def _is_allowed(self, url: str) -> bool:
        run = self._run
        if len(url) > limits.URL_LENGTH or is_action(url):
            return False
        if run.scope.refusal(Candidate(0, url, source="check")):
            return False
        while (robots := run.robots.rules(url)) is None:
            if self._must_give_up(url) or origin_of(url) in run.robots.unreachable:
                return False
            if not run.robots.is_awaited(url):
                if not self._may_ask():
                    return False
                run.robots.fetch(url, changes_scheme=host_of(url) == host_of(self._page_url))
            await asyncio.sleep(_LOOK_SECONDS)
        is_allowed = robots.allows(url)
        self.was_barred |= not is_allowed and self._is_own(url)
        return is_allowed

    def _job(self, request: BrowserRequest, url: str, body: bytes | None) -> Job:
        """The user's login, and trust in a private host, are used only for the page's own site."""
        scope, is_own = self._run.scope, self._is_own(url)
        job = Job(0, url, "script", scope.bounds.allow_private or (is_own and scope.trusts(url)))
        job.headers = headers_to_send(request, url)
        job.form_data = body.decode() if body else None
        if is_own:
            self._run.credentials.add_to(job)
        return job

    async def _send(self, load: ScriptRequest) -> Outcome | None:
        if self._must_give_up(load.url) or not self._may_ask():
            return None
        self._run.scheduler.add_auxiliary(host_of(load.url), load)
        while not (await asyncio.wait([load.outcome], timeout=_LOOK_SECONDS))[0]:
            if not load.is_sent and self._must_give_up(load.url):
                load.outcome.cancel()
                return None
        return load.outcome.result()

    def _may_ask(self) -> bool:
        """Counts a request against the page's limits."""
        self._requests += 1
        return self._requests <= limits.BROWSER_REQUESTS and self._bytes <= limits.BROWSER_BYTES

    def _must_give_up(self, url: str) -> bool:
        run, host = self._run, host_of(url)
        is_suspended = host in run.scheduler.suspensions
        if run.stats.budget_spent or (is_suspended and host == host_of(self._page_url)):
            self.is_cut_short = True
        return self._is_closed or self.is_cut_short or is_suspended

    def _is_own(self, url: str) -> bool:
        return site_of(host_name(url)) == site_of(host_name(self._page_url))


def _may_pass(outcome: Outcome) -> bool:
    if outcome.failure:
        return outcome.failure.blame in ("transient", "worker")
    return outcome.response is not None and outcome.response.status in (429, *TRANSIENT_STATUSES)
