import os

import pytest

from salticid.net.browser.base import NoBrowserError, find_chromium


@pytest.fixture
def chromium():
    try:
        return find_chromium()
    except NoBrowserError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
