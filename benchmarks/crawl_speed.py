"""Crawl two sites beside the peers: python crawl_speed.py SHARED [PEERS_PYTHON]

CPU time and memory are those of the whole process tree, start-up included. The server runs in this
process, is not counted, and counts the pages. The last line printed is JSON.
"""

import json
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

from made_webs import HEAVY_SEED, heavy_site, serve
from usage import SALTICID, measure, rates

WIKI_SEED = "http://wiki.test/wiki/Denmark"
PEERS = Path(__file__).parent / "peers"

# The wiki takes seconds, in which a virtual machine's speed may drift by a tenth.
ROUNDS = {"wiki": 3, "heavy": 1}
OURS = {
    "wiki": {
        "salticid": [],
        "salticid, 2 workers": ["--workers", 2],
        "salticid, with a topic": ["--topic", "birds", "--max-pages", 9999],
    },
    "heavy": {"salticid": [], "salticid, 2 workers": ["--workers", 2]},
}
THEIRS = {
    "wiki": {
        "Scrapy": ["scrapy_spider.py"],
        "Scrapy, skipping seen links": ["scrapy_spider.py", "skipping"],
        "Crawlee, on disk": ["crawlee_crawler.py", "disk"],
        "Crawlee, in memory": ["crawlee_crawler.py", "memory"],
        "The floor": ["floor.py"],
    },
    "heavy": {
        "Scrapy with trafilatura": ["scrapy_spider.py", "trafilatura"],
        "Scrapy with trafilatura, skipping": ["scrapy_spider.py", "trafilatura", "skipping"],
        "The floor": ["floor.py"],
    },
}


def compare(shared: Path, peers_python: str | None) -> dict[str, dict]:
    sys.path.append(str(shared / "tools"))
    from replay import Replay

    with Replay([shared / "webs/wiki"]) as web:
        wiki = _race("wiki", WIKI_SEED, web, peers_python)
    with serve(heavy_site(shared)) as web:
        heavy = _race("heavy", HEAVY_SEED, web, peers_python)
    return {"wiki": wiki, "heavy": heavy}


def _race(site: str, seed: str, web, peers_python: str | None) -> dict[str, dict]:
    def run(command: list[object]) -> dict[str, float]:
        web.requests.clear()
        usage = measure(command)
        return rates(len({each.url for each in web.requests if each.status == 200}), usage)

    runs = defaultdict(list)
    crawl = [*SALTICID, "crawl", seed, "--proxy", web.proxy, "--delay", 0, "--render", "never"]
    for _ in range(ROUNDS[site]):
        for name, options in OURS[site].items():
            with tempfile.TemporaryDirectory() as folder:
                runs[name].append(run([*crawl, *options, "-c", folder]))
        for name, (script, *traits) in THEIRS[site].items() if peers_python else ():
            with tempfile.TemporaryDirectory() as folder:
                command = [peers_python, PEERS / script, seed, web.proxy, folder, *traits]
                runs[name].append(run(command))
    return {
        name: {figure: median(each[figure] for each in own) for figure in own[0]}
        for name, own in runs.items()
    }


if __name__ == "__main__":
    print(json.dumps(compare(Path(sys.argv[1]), next(iter(sys.argv[2:]), None))))
