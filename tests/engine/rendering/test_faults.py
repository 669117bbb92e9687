"""Crashes, kills and scripts without end. In a real Chromium."""

import os
import signal
import subprocess
import sys
import time
from threading import Event

import pytest
from engine.rendering.apps import data, serve_app, shell, shows
from loopback import html, prose

from salticid.core import limits
from salticid.store.folder import reading

pytestmark = pytest.mark.skipif(os.name != "posix", reason="they need a shell and signals")


@pytest.fixture
def browsers(chromium, tmp_path, monkeypatch):
    """The process ids of the browsers started so far, which a wrapper notes."""
    wrapper, log = tmp_path / "chromium", tmp_path / "started"
    wrapper.write_text(f'#!/bin/sh\necho $$ >> "{log}"\nexec "{chromium}" "$@"\n')
    wrapper.chmod(0o755)
    monkeypatch.setenv("SALTICID_CHROMIUM", str(wrapper))
    return lambda: [int(line) for line in log.read_text().split()]


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout
    return state.strip()[:1] not in (b"", b"Z")


def test_a_crash_costs_one_retry_and_a_second_fails_the_page(web, crawl, stored, browsers):
    def crash(request):
        os.kill(browsers()[-1], signal.SIGKILL)
        return data("too late")

    links = shows("<a href=/fatal>One</a> <a href=/plain>Two</a>")
    web.routes["/"] = shell(f"fetch('/crash').then(() => {{ {links} }})")
    web.routes["/fatal"] = shell("fetch('/crash?' + Math.random())")
    web.routes["/plain"] = html("Plain")
    web.fallback = lambda request: crash(request) if "/crash" in request.path else html("None")
    progress = crawl()
    assert sorted(stored()) == ["/", "/plain"]
    assert (progress.failed, progress.stop_reason) == (1, "finished")
    assert web.paths.count("/") == web.paths.count("/fatal") == 1
    assert len(browsers()) == 3


def test_scripts_without_end_are_bounded(web, crawl, stored, browsers, monkeypatch):
    monkeypatch.setattr(limits, "BROWSER_REQUESTS", 8)
    web.fallback = data("more")
    web.routes["/"] = shell(
        f"setInterval(() => fetch('/poll?' + Date.now()), 50); {shows(prose(1))}"
    )
    crawl()
    assert sum(path.startswith("/poll") for path in web.paths) == 8
    assert stored()["/"]["text"] == prose(1)

    monkeypatch.setattr(limits, "SCRIPT_SECONDS", 0.5)
    monkeypatch.setattr("salticid.net.browser.chromium._READING_SECONDS", 0.5)
    web.routes["/loop"] = shell("while (true);", body="<p>Served text</p>")
    assert "the scripts hang" in crawl("/loop").notes[0]
    assert "Served text" in stored()["/loop"]["text"]
    assert not any(map(is_running, browsers()))


def test_a_kill_in_mid_page_loses_nothing_and_leaves_no_browser(
    web, crawl, stored, collection, browsers
):
    [item] = serve_app(web, 1)
    answer, is_asked = web.routes[f"/api{item}"], Event()

    def stall(request):
        time.sleep(1.5)  # so that a commit falls between the page's arrival and the kill
        is_asked.set()
        time.sleep(1)

    web.routes[f"/api{item}"] = stall
    command = ["-m", "salticid", "crawl", web.url(), "--delay", "0", "-c", collection.path]
    with subprocess.Popen([sys.executable, *command], stderr=subprocess.DEVNULL) as process:
        was_asked = is_asked.wait(120)
        process.kill()
    assert was_asked
    web.routes[f"/api{item}"] = answer
    crawl()
    assert stored()[item]["text"] == prose(item)
    with reading(collection.path) as store:
        query = "SELECT count(*) FROM responses WHERE url = ?"
        assert store.db.execute(query, (web.url(item),)).fetchone() == (2,)
    deadline = time.monotonic() + 60
    while any(map(is_running, browsers())):
        assert time.monotonic() < deadline
        time.sleep(0.1)
