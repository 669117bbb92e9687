"""The contract that every runner keeps."""

import os
import signal
import subprocess
from collections import defaultdict
from itertools import pairwise

import pytest
from loopback import Reply, html, redirect

PAGES = 60


@pytest.fixture(params=["inline", "processes"])
def runner(request):
    return {"inline": {}, "processes": {"workers": 2}}[request.param]


@pytest.fixture(autouse=True)
def site(web):
    for number in range(PAGES):
        web.routes[f"/{number}"] = html(
            number, links=[f"/{(5 * number + n) % PAGES}" for n in range(6)]
        )


def test_every_page_comes_once_within_the_budget(web, crawl, stored, runner):
    assert crawl("/0", max_pages=25, **runner).pages == len(web.paths) == 25
    crawl("/0", **runner)
    assert sorted(web.paths) == sorted(stored()) == sorted(f"/{n}" for n in range(PAGES))


def test_politeness_cookies_and_failures_hold_across_workers(web, crawl, collection, runner):
    web.routes["/"] = redirect("/0", **{"Set-Cookie": "id=1"})
    web.routes["/1"] = Reply(status=404)
    crawl([f"http://{name}.test/" for name in "abc"], delay=0.1, max_pages=18, **runner)
    by_host = defaultdict(list)
    for request in web.requests:
        by_host[request.url.split("/")[2]].append(request.time)
    assert min(b - a for times in by_host.values() for a, b in pairwise(times)) >= 0.099
    assert {r.headers.get("cookie") for r in web.page_requests if r.path != "/"} == {"id=1"}
    assert collection.status()["failed_reasons"] == {"HTTP 404": 3}


def test_a_killed_workers_jobs_are_done_again(web, crawl, stored):
    page = web.routes["/7"]

    def kill_workers(request):
        web.routes["/7"] = page
        ours = ["pgrep", "-P", str(os.getpid()), "-f", "salticid.worker.process"]
        for pid in subprocess.check_output(ours).split():
            os.kill(int(pid), signal.SIGKILL)

    web.routes["/7"] = kill_workers
    progress = crawl("/0", workers=2)
    assert (progress.pages, progress.failed, len(stored())) == (PAGES, 0, PAGES)
    assert web.paths.count("/7") == 2
