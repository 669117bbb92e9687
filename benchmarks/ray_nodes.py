"""Crawl `wiki` on two Ray nodes, then again while one is killed: python ray_nodes.py SHARED

Both nodes run on this machine, with one worker each. The last line printed is JSON.
"""

import json
import os
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from threading import Thread
from unittest.mock import patch

from crawl_speed import WIKI_SEED
from usage import SALTICID, measure
from warcio import ArchiveIterator

import salticid

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from ray_cluster import Cluster

KILL_AT_REQUEST = 2000


def crawl_on_ray(shared: Path) -> dict[str, float]:
    sys.path.append(str(shared / "tools"))
    from replay import Replay

    with (
        Replay([shared / "webs/wiki"]) as web,
        Cluster() as cluster,
        patch.dict(os.environ, cluster.variables),
        tempfile.TemporaryDirectory() as name,
    ):
        crawl = [*SALTICID, "crawl", WIKI_SEED, "--proxy", web.proxy, "--delay", 0]
        crawl += ["--ray", cluster.address, "-c"]
        whole, broken = Path(name, "whole"), Path(name, "broken")
        seconds = measure([*crawl, whole])["seconds"]
        requests = len(web.requests)
        web.requests.clear()
        Thread(target=_kill_midway, args=(web.requests, cluster), daemon=True).start()
        seconds_with_kill = measure([*crawl, broken])["seconds"]
        assert len(cluster.nodes) == 1, "no node was killed"
        expected, pages, archived = _pages(whole), _pages(broken), _archived(broken)
        return {
            "pages": expected.total(),
            "seconds": seconds,
            "seconds_with_kill": seconds_with_kill,
            "requests_repeated": len(web.requests) - requests,
            "lost": (expected - pages).total() + (expected - archived).total(),
            "doubled": (pages - expected).total() + (archived - expected).total(),
        }


def _kill_midway(requests: list, cluster: Cluster) -> None:
    while len(requests) < KILL_AT_REQUEST:
        time.sleep(0.01)
    assert cluster.workers(cluster.nodes[-1]), "the second node has no worker"
    cluster.kill_node()


def _pages(collection: Path) -> Counter[str]:
    return Counter(page["url"] for page in salticid.Collection(collection).records())


def _archived(collection: Path) -> Counter[str]:
    (path,) = (collection / "warc").iterdir()
    with path.open("rb") as file:
        return Counter(
            record.rec_headers["WARC-Target-URI"]
            for record in ArchiveIterator(file)
            if record.rec_type == "response" and record.http_headers.get_statuscode() == "200"
        )


if __name__ == "__main__":
    print(json.dumps(crawl_on_ray(Path(sys.argv[1]))))
