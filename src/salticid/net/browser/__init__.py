"""Rendering in Chromium, which has no network of its own. Only `chromium` needs Playwright."""
