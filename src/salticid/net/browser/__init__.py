"""Chromium, with no network of its own. Only `chromium` and `tab` import Playwright."""
