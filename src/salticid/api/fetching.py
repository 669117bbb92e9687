"""Fetching one page outside any collection, for `inspect`, with a browser where it needs one."""

from contextlib import aclosing
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

from salticid.api.options import CrawlOptions, settings_from
from salticid.api.running import Launcher, run_on_thread
from salticid.core.errors import SalticidError, notify
from salticid.core.fetch import FetchError, Job, Purpose, Response
from salticid.core.limits import REDIRECTS
from salticid.core.progress import StopReason
from salticid.core.settings import Render, Settings
from salticid.core.url import Logins, host_of, origin_of
from salticid.crawlers.page import Page
from salticid.engine.crawler import Crawler, Policy
from salticid.engine.request import Request
from salticid.net.browser.base import NoBrowserError, find_chromium
from salticid.net.client import Client
from salticid.net.cookies import Cookies
from salticid.net.credentials import Credentials
from salticid.page.blocking.detection import block_page_in_success
from salticid.page.page import parse
from salticid.page.shells import has_scripts, is_shell


def fetch_page(url: str, options: CrawlOptions, logins: Logins) -> Response:
    """The page as its scripts leave it, or else as it was served."""
    settings = settings_from(options, logins)
    served = run_on_thread(lambda: _fetch(url, settings), Event())
    if not _wants_browser(served, settings.render):
        return served
    # Its scripts' requests need a crawl's rules, and so a crawl, in a collection that is dropped.
    crawler = _OnePage(url)
    with TemporaryDirectory() as folder:
        progress = Launcher(Path(folder), crawler, options, logins).run()
    for note in progress.notes if crawler.response else crawler.notes:
        notify(note)
    return crawler.response or served


class _OnePage(Crawler):
    name = "inspect"
    policy = Policy(
        discard="only inspected", refresh="own", detects_logout=False, catches_errors=False
    )

    def __init__(self, url: str) -> None:
        self._url = url
        self.response: Response | None = None
        self.notes: list[str] = []

    def start(self) -> list[Request]:
        return [Request(self._url)]

    def on_page(self, request: Request, data: None) -> None:
        self.response = self.context.store.archive.read(request.fetched.response)

    def on_close(self, reason: StopReason) -> list[str]:
        if cause := self.context.why_not_fetched(self._url):
            self.notes = [f"Shown as served, without its scripts: {cause}."]
        return []

    def why_failed(self) -> None:
        """The page as it was served is shown instead."""


class Visitor:
    """Makes single requests outside a crawl, with the cookies and logins that belong to a URL."""

    def __init__(self, url: str, settings: Settings) -> None:
        self._host = host_of(url)
        self._cookies = Cookies(settings.http_settings.cookies)
        self._credentials = Credentials(
            settings.secrets, self._cookies, [origin_of(url)], [self._host]
        )
        self._client = Client(settings.http_settings)

    async def aclose(self) -> None:
        await self._client.close()

    async def fetch(self, url: str, purpose: Purpose = "page") -> Response:
        """One request, and another if the server asks for a login that we have."""
        for _ in range(REDIRECTS):
            job = Job(0, url, purpose=purpose, trusted=host_of(url) == self._host)
            self._credentials.add_to(job)
            response = await self._client.fetch(job)
            self._cookies.extract(response)
            if not self._credentials.answers(job, response):
                break
        return response

    async def follow(self, url: str, purpose: Purpose = "page") -> Response:
        """The response at the end of the URL's redirects."""
        for _ in range(REDIRECTS + 1):
            response = await self.fetch(url, purpose)
            if not (target := response.redirect_target()):
                return response
            url = target
        raise FetchError("page", "too many redirects")


async def _fetch(url: str, settings: Settings) -> Response:
    async with aclosing(Visitor(url, settings)) as visitor:
        try:
            response = await visitor.follow(url)
        except FetchError as error:
            raise SalticidError(f"cannot fetch {url}: {error}; check the address") from error
    if not 200 <= response.status < 300:
        is_busy = response.status == 429 or response.status >= 500
        remedy = "try again later" if is_busy else "check the address"
        raise SalticidError(f"cannot fetch {response.url}: HTTP {response.status}; {remedy}")
    return response


def _wants_browser(served: Response, render: Render) -> bool:
    page = parse(served, Page)
    if render == "never" or block_page_in_success(page, served):
        return False
    if render == "always":
        return has_scripts(page)
    if not is_shell(page):
        return False
    try:
        find_chromium()
    except NoBrowserError as error:
        problem = error.with_flags
        notify(f"Scripts seem to make this page's content, but no browser can run them: {problem}.")
        return False
    return True
