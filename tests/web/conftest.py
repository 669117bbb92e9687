import pytest
from web.harness import serve_senses, serving


@pytest.fixture
def server(collection):
    with serving(collection) as running:
        yield running


@pytest.fixture
def shared_server(collection):
    """It listens on loopback too, but a name makes it one that others can reach."""
    with serving(collection, names=["search.test"]) as running:
        yield running


@pytest.fixture
def client(server):
    return server.client()


@pytest.fixture
def senses(web, collection):
    serve_senses(web)
    collection.crawl(web.url(), delay=0)
