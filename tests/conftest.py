import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from loopback import Web

import salticid

SHARED = os.environ.get("SALTICID_SHARED", Path(__file__).parents[2] / "shared")

# A shell's background job ignores Ctrl-C, and so would the programs that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of labelled data and recorded webs, which lies beside the checkout."""
    folder = Path(SHARED)
    if not (folder / "data").is_dir():
        reason = "the labelled data is not there; set SALTICID_SHARED to its folder"
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    return folder


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    """No test downloads a model, asks a real provider, or follows the machine's settings."""
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith("SALTICID_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("NETRC", os.devnull)
    monkeypatch.setenv("SALTICID_MODEL", "builtin")
    for provider in ("MEDIAWIKI", "BRAVE", "COMMONCRAWL"):
        monkeypatch.setenv(f"SALTICID_{provider}_URL", "/unset")  # no address, so no request


@pytest.fixture
def web():
    with Web() as server:
        yield server


@pytest.fixture
def collection(tmp_path):
    return salticid.Collection(tmp_path / "collection")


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


@pytest.fixture
def cli(tmp_path):
    """Runs the program in the folder that holds the `collection` fixture's collection."""

    def run(*words, **options):
        command = [sys.executable, "-m", "salticid", *map(str, words)]
        done = subprocess.run(
            command, cwd=tmp_path, capture_output=True, text=True, timeout=120, **options
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run
