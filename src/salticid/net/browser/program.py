"""Finding the browser."""

import os
import shutil
from importlib.util import find_spec

from salticid.core.errors import SalticidError

VARIABLE = "SALTICID_CHROMIUM"
_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")


class NoBrowserError(SalticidError):
    """There is no browser, or it does not start."""


def find_chromium() -> str:
    if find_spec("playwright") is None:
        raise NoBrowserError("Playwright is missing; install salticid with its `browser` extra")
    if named := os.environ.get(VARIABLE):
        if program := shutil.which(named):
            return program
        raise NoBrowserError(f"{VARIABLE} names {named}, which is no program; correct it")
    if program := next(filter(None, map(shutil.which, _NAMES)), None):
        return program
    raise NoBrowserError(f"there is no Chromium on PATH; install it, or name it in {VARIABLE}")
