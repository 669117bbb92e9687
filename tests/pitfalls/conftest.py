from engine.conftest import crawl, stored  # noqa: F401
