"""Where Chromium, Chrome, Edge and Playwright's own Chromium are usually installed."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

_NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "microsoft-edge",
    "microsoft-edge-stable",
    "msedge",
)
_ON_LINUX = ("/opt/google/chrome/chrome", "/opt/microsoft/msedge/msedge", "/snap/bin/chromium")
_MAC_APPS = ("Google Chrome", "Chromium", "Microsoft Edge")
_WINDOWS_ROOTS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
_ON_WINDOWS = (
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)
# The names differ with the system, and with Playwright's release.
_IN_PLAYWRIGHTS_FOLDER = (
    "*/chrome",
    "*/chrome.exe",
    "*/*.app/Contents/MacOS/*",
    "*/*headless?shell",
    "*/*headless?shell.exe",
)


def installed_browser(platform: str = sys.platform) -> str | None:
    """The first on the PATH, in the system's usual places, or among Playwright's downloads."""
    return next(filter(None, map(shutil.which, _candidates(platform))), None)


def _candidates(platform: str) -> Iterator[str]:
    yield from _NAMES
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 (Path.home raises if there is none)
    if platform == "darwin":
        for folder in (Path("/Applications"), home / "Applications"):
            yield from (f"{folder}/{app}.app/Contents/MacOS/{app}" for app in _MAC_APPS)
        cache = home / "Library/Caches"
    elif platform == "win32":
        roots = list(filter(None, map(os.environ.get, _WINDOWS_ROOTS)))
        yield from (str(Path(root, program)) for program in _ON_WINDOWS for root in roots)
        cache = Path(os.environ.get("LOCALAPPDATA") or home / "AppData/Local")
    else:
        yield from _ON_LINUX
        cache = Path(os.environ.get("XDG_CACHE_HOME") or home / ".cache")
    downloads = Path(os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or cache / "ms-playwright")
    for folder in sorted(downloads.glob("chromium*-[0-9]*"), key=_revision, reverse=True):
        yield from (str(path) for each in _IN_PLAYWRIGHTS_FOLDER for path in folder.glob(each))


def _revision(folder: Path) -> str:
    return folder.name.rpartition("-")[2].zfill(8)
