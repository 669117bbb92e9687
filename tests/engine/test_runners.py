"""The contract that every runner keeps."""

import socket
import time
from collections import Counter, defaultdict
from contextlib import suppress
from itertools import pairwise
from threading import Lock

import psutil
import pytest
from loopback import Reply, html, redirect
from ray_cluster import Cluster
from warcio import ArchiveIterator

from salticid import Crawler, Request, SalticidError, UsageError

PAGES = 60
ALL = sorted(f"/{number}" for number in range(PAGES))

# One test process starts the cluster, for all of them.
pytestmark = pytest.mark.xdist_group("ray")


@pytest.fixture(scope="module")
def two_nodes():
    with Cluster() as cluster:
        yield cluster


@pytest.fixture
def cluster(two_nodes, monkeypatch):
    for name, value in two_nodes.variables.items():
        monkeypatch.setenv(name, value)
    return two_nodes


@pytest.fixture(params=["inline", "processes", "ray"])
def runner(request):
    if request.param == "ray":
        return {"ray": request.getfixturevalue("cluster").address}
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
    assert sorted(web.paths) == sorted(stored()) == ALL


def test_a_users_crawler_runs_though_no_worker_can_import_it(web, collection, runner):
    suffix = "!"

    class Titles(Crawler):
        def start(self):
            return [Request(web.url(path)) for path in ALL]

        @staticmethod
        def extract(page, meta):
            return _title_of(page) + suffix

        def on_page(self, request, data):
            yield {"title": data}

    collection.run(Titles(), delay=0, **runner)
    rows = sorted(record["fields"]["title"] for record in collection.records("records"))
    assert rows == sorted(f"{number}!" for number in range(PAGES))


def _title_of(page):
    return page.css("title")[0].text


def test_politeness_cookies_and_failures_hold_across_workers(web, crawl, collection, runner):
    web.routes["/"] = redirect("/0", **{"Set-Cookie": "id=1"})
    web.routes["/1"] = Reply(status=404)
    crawl([f"http://{name}.test/" for name in "abc"], delay=0.1, max_depth=1, **runner)
    by_host = defaultdict(list)
    for request in web.requests:
        by_host[request.url.split("/")[2]].append(request.time)
    assert min(b - a for times in by_host.values() for a, b in pairwise(times)) >= 0.099
    assert {r.headers.get("cookie") for r in web.page_requests if r.path != "/"} == {"id=1"}
    assert collection.status()["failed_reasons"] == {"HTTP 404": 3}


def test_workers_follow_the_users_proxy_variables(web, collection, runner, monkeypatch):
    monkeypatch.setenv("http_proxy", web.origin)
    web.routes["/"] = html("Home")
    # Without the proxy, the request would go to this port on loopback, where nothing listens.
    assert collection.crawl("http://127.0.0.2:9/", delay=0, **runner).pages == 1


def test_a_killed_workers_jobs_are_done_again(web, crawl, stored):
    def kill_workers():
        for process in psutil.Process().children():
            if "salticid.engine.workers.process" in process.cmdline():
                process.kill()

    _instead_of(web, "/7", kill_workers)
    progress = crawl("/0", workers=2)
    assert (progress.pages, progress.failed, len(stored())) == (PAGES, 0, PAGES)
    assert web.paths.count("/7") == 2


def test_a_killed_actor_is_replaced(web, crawl, stored, cluster):
    def kill_actors():
        for node in cluster.nodes:
            for actor in cluster.workers(node):
                actor.kill()

    _instead_of(web, "/7", kill_actors)
    progress = crawl("/0", ray=cluster.address)
    assert (progress.pages, progress.failed, sorted(stored())) == (PAGES, 0, ALL)
    assert web.paths.count("/7") == 2


def test_a_killed_nodes_jobs_go_to_the_other(web, crawl, collection, cluster):
    """The site grows until the second node asks for a page. That node then dies, waiting for it."""
    node, lock = cluster.nodes[1], Lock()
    size, unanswered = [3000], []

    def page(request):
        number = int(request.path[1:])
        with lock:
            if not unanswered and _is_from(cluster.workers(node), request):
                unanswered.append(request.path)
                size[0] = max(int(path[1:]) for path in web.paths) + PAGES
                cluster.kill_node()
        time.sleep(0.05)
        return html(number, links=[f"/{n}" for n in range(number, min(number + 9, size[0]))])

    web.routes = {f"/{number}": page for number in range(size[0])}
    try:
        progress = crawl("/0", ray=cluster.address)
    finally:
        cluster.add_node()
    pages = Counter(page["url"] for page in collection.records())
    assert pages == Counter(web.url(f"/{number}") for number in range(size[0]))
    assert (progress.failed, web.paths.count(unanswered[0])) == (0, 2)
    assert _archived_pages(collection) == pages


def test_a_local_cluster_is_started_on_loopback_and_ends_with_the_crawl(web, crawl):
    started, listening = [], set()

    def look(request):
        started.extend(_descendants_of_driver())
        for process in started:
            with suppress(psutil.Error):
                sockets = process.net_connections()
                listening.update(each.laddr.ip for each in sockets if each.status == "LISTEN")
        return html("Home")

    web.routes["/"] = look
    assert crawl("/", ray="local", workers=1).pages == 1
    assert listening and listening <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    _, alive = psutil.wait_procs(started, timeout=30)
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []


def test_a_wrong_cluster_is_refused_before_a_collection_is_made(crawl, collection):
    with pytest.raises(UsageError, match="HOST:PORT"):
        crawl("/0", ray="head")
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(SalticidError, match="no Ray cluster answers"):
            crawl("/0", ray=f"127.0.0.1:{reserved.getsockname()[1]}")
    assert not collection.path.exists()


def test_a_cluster_that_turns_us_away_is_named(crawl, cluster, monkeypatch):
    monkeypatch.setenv("RAY_AUTH_TOKEN", "another")
    with pytest.raises(SalticidError, match=f"(?i)Ray at {cluster.address}: .*token"):
        crawl("/0", ray=cluster.address)


def _instead_of(web, path, mishap):
    """The first request for the path meets the mishap, and no answer."""
    page = web.routes[path]

    def answer(request):
        web.routes[path] = page
        mishap()

    web.routes[path] = answer


def _is_from(processes, request):
    port = request.handler.client_address[1]
    return any(each.laddr.port == port for one in processes for each in one.net_connections())


def _descendants_of_driver():
    children = psutil.Process().children()
    (driver,) = [each for each in children if "salticid.engine.workers.driver" in each.cmdline()]
    return [driver, *driver.children(recursive=True)]


def _archived_pages(collection):
    with next((collection.path / "warc").iterdir()).open("rb") as file:
        return Counter(
            record.rec_headers["WARC-Target-URI"]
            for record in ArchiveIterator(file)
            if record.rec_type == "response" and record.http_headers.get_statuscode() == "200"
        )
