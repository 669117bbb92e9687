"""Rendering a page in Chromium: answering its requests, waiting for it, and reading it."""

import asyncio
import os
import time
from contextlib import suppress
from importlib.resources import files

from playwright.async_api import (
    Browser,
    BrowserContext,
    Error,
    Page,
    Playwright,
    Request,
    Route,
    async_playwright,
)

from salticid.core import limits
from salticid.net.browser.base import (
    VARIABLE,
    BrowserRequest,
    CrashError,
    Loader,
    NoBrowserError,
    Rendered,
    StuckError,
)

_WATCHER = files(__package__).joinpath("watcher.js").read_text(encoding="utf-8")
_HTML = "text/html; charset=utf-8"
_FETCHED_TYPES = ("script", "xhr", "fetch")
_POLL_SECONDS = 0.05
_QUIET_SECONDS = 0.3
_TIMER_SECONDS = 3.0
"""How long after its last response a page's timers and changes are still waited for."""
_MORE_SECONDS = 1.5
"""The same, after a button was pressed or the page was scrolled."""
_READING_SECONDS = 5.0
_CLOSING_SECONDS = 10.0
# This list replaces Playwright's own, and also saves each page the address bar's processes.
_DISABLED_FEATURES = (
    "MediaRouter,HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,OptimizationHints,LensOverlay,"
    "NetworkTimeServiceQuerying,PaintHolding,WebRtcHideLocalIpsWithMdns,WebUIOmniboxPopup,"
    "WebUIOmniboxAimPopup,PreloadTopChromeWebUI,SpareRendererForSitePerProcess"
)
_FLAGS = [
    # What a tab does not intercept (WebSockets, prefetches, Chromium's own calls home) goes to a
    # proxy whose name cannot be resolved, so no socket is ever opened.
    "--proxy-server=http://nowhere.invalid:1",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    # WebRTC would go round a proxy. Chromium and its headless shell name the flag differently.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-gpu",
    f"--disable-features={_DISABLED_FEATURES}",
    "--blink-settings=imagesEnabled=false",
    "--js-flags=--max-old-space-size=512",
]


class Chromium:
    """One browser, started when it is first needed and again after a crash.

    Must be made and closed inside a running event loop.
    """

    def __init__(self, program: str, user_agent: str) -> None:
        self._program = program
        self._user_agent = user_agent
        self._starting = asyncio.Lock()
        self._driver: Playwright | None = None
        self._browser: Browser | None = None

    async def render(self, url: str, html: str, loader: Loader) -> Rendered:
        """The page once its scripts have run. No page sees what another left behind."""
        browser = await self._running()
        context = None
        try:
            context = await browser.new_context(
                user_agent=self._user_agent, service_workers="block", accept_downloads=False
            )
            return await _Tab(url, html, loader).render(context)
        except StuckError:
            raise
        except Exception as error:  # Playwright raises a bare Exception when its driver is gone
            if "Connection closed" in str(error) and browser is self._browser:
                self._browser = None
            raise CrashError(str(error).partition("\n")[0][:200]) from error
        finally:
            if context:
                with suppress(Exception):
                    await asyncio.wait_for(context.close(), _CLOSING_SECONDS)

    async def version(self) -> str:
        return (await self._running()).version

    async def close(self) -> None:
        """Stopping the driver ends the browser too, as does a kill of this process."""
        driver, self._driver, self._browser = self._driver, None, None
        if driver:
            with suppress(Exception):
                await asyncio.wait_for(driver.stop(), _CLOSING_SECONDS)

    async def _running(self) -> Browser:
        async with self._starting:
            if self._browser is None or not self._browser.is_connected():
                await self.close()
                self._browser = await self._launch()
            return self._browser

    async def _launch(self) -> Browser:
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        try:
            self._driver = await async_playwright().start()
            return await self._driver.chromium.launch(
                executable_path=self._program,
                args=_FLAGS,
                chromium_sandbox=not is_root,  # as root, Chromium does not start with it
                handle_sigint=False,
                handle_sigterm=False,
            )
        except Exception as error:
            detail = str(error).partition("\n")[0].removeprefix("BrowserType.launch: ")
            if "sandboxing failed" in str(error):
                detail = "this system does not allow its sandbox"
            raise NoBrowserError(
                f"{self._program} does not start ({detail}); name another Chromium in {VARIABLE}"
            ) from error


class _Tab:
    """One page being rendered. All its requests are intercepted and go to the loader."""

    def __init__(self, url: str, html: str, loader: Loader) -> None:
        self._url = url
        self._html: str | None = html
        self._loader = loader
        self._redirect: str | None = None
        self._pending = 0
        self._responded_at = self._wait_until = 0.0
        self._paths: set[str] = set()

    async def render(self, context: BrowserContext) -> Rendered:
        await context.route("**/*", self._intercept)
        await context.add_init_script(_WATCHER)
        page = await context.new_page()
        await page.goto(self._url, wait_until="commit")
        await self._within_limits(asyncio.create_task(self._settle(page)))
        return await self._load_more(page, await self._read(page))

    async def _load_more(self, page: Page, html: str) -> Rendered:
        """Press "Load more", or scroll to the end, for as long as the page grows."""
        has_grown = False
        try:
            while self._loader.may_load_more():
                if not await self._grows(page):
                    return Rendered(html, has_grown)
                html, has_grown = await self._read(page), True
        except (StuckError, TimeoutError, Error):
            pass  # what was read so far is good
        return Rendered(html, has_grown, is_unfinished=has_grown)

    async def _grows(self, page: Page) -> bool:
        async with asyncio.timeout(_READING_SECONDS):
            comments = self._loader.wants_comments
            label = await page.evaluate("comments => salticid.moreLabel(comments)", comments)
            may_press = isinstance(label, str) and self._loader.may_press(label)
            given = [may_press, comments]
            if not await page.evaluate("given => salticid.askForMore(...given)", given):
                return False
        self._responded_at = time.monotonic()
        self._wait_until = self._responded_at + _MORE_SECONDS
        await self._within_limits(asyncio.create_task(self._settle(page)))
        async with asyncio.timeout(_READING_SECONDS):
            return await page.evaluate("salticid.hasGrown()") is True

    async def _read(self, page: Page) -> str:
        try:
            given = [self._redirect, limits.PAGE_BYTES]
            async with asyncio.timeout(_READING_SECONDS):
                html = await page.evaluate("given => salticid.read(...given)", given)
        except TimeoutError:
            raise StuckError("a script never ends") from None
        except Error:
            if not await _is_alive(page):
                raise
            html = None
        # The page shares its world with the watcher, so what comes back may be anything.
        if not isinstance(html, str) or len(html) > limits.PAGE_BYTES:
            raise StuckError("the scripts leave nothing that can be read, or too much")
        return html

    async def _within_limits(self, settling: asyncio.Task[None]) -> None:
        """Wait for `settling`. Time spent on our own requests does not count as script time."""
        started, working = time.monotonic(), 0.0
        try:
            while working < limits.SCRIPT_SECONDS:
                before = time.monotonic()
                if before - started > limits.RENDER_SECONDS:
                    return None
                if (await asyncio.wait([settling], timeout=_POLL_SECONDS))[0]:
                    return settling.result()
                working += 0.0 if self._pending else time.monotonic() - before
        finally:
            settling.cancel()

    async def _settle(self, page: Page) -> None:
        state, changed_at = None, time.monotonic()
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            if self._pending and not page.is_closed():
                continue
            time_left = self._wait_until - time.monotonic()
            try:
                seen = await page.evaluate("span => salticid.look(span)", 1000 * time_left)
            except Error:
                if await _is_alive(page):
                    return
                raise
            now = time.monotonic()
            if seen != state:
                state, changed_at = seen, now
            is_quiet = seen is not None and now - changed_at >= _QUIET_SECONDS
            is_network_idle = not self._pending and now - self._responded_at >= _QUIET_SECONDS
            if is_network_idle and (is_quiet or time_left < -_QUIET_SECONDS):
                return

    async def _intercept(self, route: Route, request: Request) -> None:
        with suppress(Error):  # the page may be gone by now
            if request.resource_type == "document":
                await self._navigate(route, request)
            elif request.resource_type == "stylesheet":
                await route.fulfill(content_type="text/css", body="")  # bundlers wait for theirs
            elif request.resource_type in _FETCHED_TYPES:
                await self._fetch(route, request)
            else:
                await route.abort()

    async def _navigate(self, route: Route, request: Request) -> None:
        """Answer the first navigation with the fetched HTML. No frame or later page is loaded."""
        html, self._html = self._html, None
        if html is not None:
            await route.fulfill(content_type=_HTML, body=html.encode(errors="replace"))
            self._note_response(request.url)
            return
        await route.abort("aborted")
        # A query may be the solution of a challenge that we did not recognise.
        if request.method == "GET" and "?" not in request.url and not request.frame.parent_frame:
            self._redirect = request.url

    async def _fetch(self, route: Route, request: Request) -> None:
        is_script = request.resource_type == "script"
        outgoing = BrowserRequest(
            request.url, request.method, request.headers, request.post_data_buffer, is_script
        )
        self._pending += 1
        try:
            response = await self._loader.load(outgoing)
        finally:
            self._pending -= 1
        if response is None:
            await route.abort()
        else:
            self._note_response(request.url)
            await route.fulfill(
                status=response.status, headers=response.headers, body=response.content
            )

    def _note_response(self, url: str) -> None:
        """Only a response from a new path extends the wait, so polling cannot keep a tab open."""
        self._responded_at = time.monotonic()
        path = url.partition("?")[0]
        if path not in self._paths:
            self._paths.add(path)
            self._wait_until = self._responded_at + _TIMER_SECONDS


async def _is_alive(page: Page) -> bool:
    try:
        await asyncio.wait_for(page.evaluate("0"), _READING_SECONDS)
    except Error:
        return False
    except TimeoutError:
        pass
    return True
