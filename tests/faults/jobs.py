"""A site and a command for each of the three crawls, and a way to cut a command short."""

import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from subprocess import DEVNULL, PIPE

from crawlers.databases.apps import Selects, listings
from crawlers.forum.content import Content
from crawlers.forum.server import Engine
from loopback import html, prose, redirect

SALTICID = [sys.executable, "-m", "salticid"]


def site(web, size):
    """Every seventh link goes through a redirect."""
    for number in range(size):
        targets = [(3 * number + step) % size for step in (1, 2, 3)]
        links = [f"/p/{target}" if target % 7 else f"/old/{target}" for target in targets]
        web.routes[f"/p/{number}"] = html(f"Page {number}", prose(number, 1500), links)
        web.routes[f"/old/{number}"] = redirect(f"/p/{number}")
    return ["crawl", web.url("/p/0")]


def forum(web, size):
    web.fallback = Engine(Content(threads=size * 2 // 3))
    return ["forum", web.url()]


def database(web, size):
    web.fallback = Selects(listings(2 * size), cap=40, page_size=4)
    return ["forms", web.url(), "--harvest"]


CRAWLS = {"crawl": site, "forum": forum, "forms": database}


def papers(folder, size):
    folder.mkdir()
    for number in range(size):
        (folder / f"{number}.html").write_text(html(f"Paper {number}", prose(number, 1500)))
    return folder


@contextmanager
def running(words, collection):
    """The command in another process, which is killed when the block ends."""
    command = [*SALTICID, *map(str, words), "-c", collection.path]
    with subprocess.Popen(command, stdout=DEVNULL, stderr=PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition, process):
    """Or until the process ends."""
    deadline = time.monotonic() + 120
    while not condition() and process.poll() is None:
        assert time.monotonic() < deadline
        time.sleep(0.002)


def wait_for_requests(web, count, process):
    wanted = len(web.requests) + count
    wait_until(lambda: len(web.requests) >= wanted, process)


def wait_for_a_write(collection, pattern, process):
    """Until a file of the collection changes, as in the middle of a commit."""

    def state():
        with suppress(FileNotFoundError):
            return {path: path.stat().st_mtime_ns for path in collection.path.glob(pattern)}

    before = state()
    wait_until(lambda: state() != before, process)
