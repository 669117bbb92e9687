"""The browser's interface, which needs no Playwright: finding it, its messages, its errors."""

import os
import shutil
from importlib.util import find_spec
from typing import NamedTuple, Protocol

from salticid.core.errors import SalticidError
from salticid.net.browser.locations import installed_browser

VARIABLE = "SALTICID_CHROMIUM"


class BrowserRequest(NamedTuple):
    """A request that a page's scripts make."""

    url: str
    method: str
    headers: dict[str, str]
    body: bytes | None
    is_script: bool
    """Whether code is requested, as opposed to data."""


class BrowserResponse(NamedTuple):
    """The response that is handed back to the scripts."""

    status: int
    headers: dict[str, str]
    content: bytes


class Loader(Protocol):
    """What the browser asks of the crawl, for one page."""

    wants_comments: bool
    """Whether the buttons to press are those under posts, and not a list's."""

    async def load(self, request: BrowserRequest) -> BrowserResponse | None:
        """Make a request. Returns None if it is refused, or fails."""

    def may_press(self, label: str) -> bool:
        """Whether a button with this text may be pressed."""

    def may_load_more(self) -> bool:
        """Whether the page may be asked for one more part of its list."""


class Rendered(NamedTuple):
    """A page as its scripts left it."""

    html: str
    has_grown: bool = False
    """Whether a button or scrolling added to it."""
    is_unfinished: bool = False
    """Whether it was still growing when a limit was reached."""


class CrashError(Exception):
    """The browser, or its process for one page, died."""


class StuckError(Exception):
    """The scripts left no page that can be read. The message says why."""


class NoBrowserError(SalticidError):
    """There is no browser, or it does not start."""


def find_chromium() -> str:
    if find_spec("playwright") is None:
        raise NoBrowserError("Playwright is missing; install salticid with its `browser` extra")
    if named := os.environ.get(VARIABLE):
        if program := shutil.which(named):
            return program
        raise NoBrowserError(f"{VARIABLE} names {named}, which is no program; correct it")
    if program := installed_browser():
        return program
    raise NoBrowserError(
        "found no Chrome, Edge or Chromium; "
        f"install one, as with `python -m playwright install chromium`, or name it in {VARIABLE}"
    )
