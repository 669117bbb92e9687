import pytest


@pytest.fixture
def crawl(web, collection):
    """Crawls with no delay. Seeds on other hosts than the server's go through it as a proxy."""

    def run(seeds="/", topic=None, **options):
        if isinstance(seeds, str) and seeds.startswith("/"):
            seeds = web.url(seeds)
        else:
            options.setdefault("proxy", web.origin)
        return collection.crawl(seeds, topic, **{"delay": 0, **options})

    return run


@pytest.fixture
def stored(collection):
    """The pages so far, by path."""
    return lambda: {"/" + page["url"].split("/", 3)[3]: page for page in collection.records()}
