"""One Chromium, started when it is first needed and again after a crash."""

import asyncio
import os
from contextlib import suppress

from playwright.async_api import Browser, Playwright, async_playwright

from salticid.net.browser.messages import CrashError, Load, StuckError
from salticid.net.browser.program import VARIABLE, NoBrowserError
from salticid.net.browser.tab import Tab

_CLOSING_SECONDS = 10.0
# Playwright's own list is replaced by this one, which also spares each page the address bar's.
_UNWANTED = (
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
    f"--disable-features={_UNWANTED}",
    "--blink-settings=imagesEnabled=false",
    "--js-flags=--max-old-space-size=512",
]


class Chromium:
    """Must be made and closed inside a running event loop."""

    def __init__(self, program: str, user_agent: str) -> None:
        self._program = program
        self._user_agent = user_agent
        self._starting = asyncio.Lock()
        self._driver: Playwright | None = None
        self._browser: Browser | None = None

    async def render(self, url: str, html: str, load: Load) -> str:
        """The page once its scripts have run. No page sees what another left behind."""
        browser = await self._running()
        context = None
        try:
            context = await browser.new_context(
                user_agent=self._user_agent, service_workers="block", accept_downloads=False
            )
            return await Tab(url, html, load).render(context)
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
