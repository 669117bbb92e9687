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
from usage import SALTICID, in_turn, measure, rates

WIKI_SEED = "http://wiki.test/wiki/Denmark"
PEERS = Path(__file__).parent / "peers"
# What the first search after a fast crawl does before it answers.
INDEX_WORDS = (
    "import pathlib, sys; from salticid.search.indexer import index_words;"
    "index_words(pathlib.Path(sys.argv[1]))"
)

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


def ratios(figures: dict[str, dict]) -> dict[str, float]:
    """Each of our rates on each site over each peer's."""
    return {
        f"{site}: {ours} / {peer}": round(rate["per_cpu_second"] / its["per_cpu_second"], 2)
        for site, crawlers in figures.items()
        for ours, rate in crawlers.items()
        for peer, its in crawlers.items()
        if ours.startswith("salticid") and not peer.startswith(("salticid", "The floor"))
    }


def _race(site: str, seed: str, web, peers_python: str | None) -> dict[str, dict]:
    def run(command: list[object]) -> dict[str, float]:
        web.requests.clear()
        return measure(command)

    def note(name: str, usage: dict[str, float]) -> None:
        pages = {each.url for each in web.requests if each.status == 200}
        runs[name].append(rates(len(pages), usage))

    runs = defaultdict(list)
    crawl = [*SALTICID, "crawl", seed, "--proxy", web.proxy, "--delay", 0, "--render", "never"]
    for _ in range(ROUNDS[site]):
        for name, options in OURS[site].items():
            with tempfile.TemporaryDirectory() as folder:
                note(name, usage := run([*crawl, *options, "-c", folder]))
                if not options:
                    indexing = measure([sys.executable, "-c", INDEX_WORDS, folder])
                    note(f"{name}, with its index", in_turn(usage, indexing))
        for name, (script, *traits) in THEIRS[site].items() if peers_python else ():
            with tempfile.TemporaryDirectory() as folder:
                command = [peers_python, PEERS / script, seed, web.proxy, folder, *traits]
                note(name, run(command))
    return {
        name: {figure: median(each[figure] for each in own) for figure in own[0]}
        for name, own in runs.items()
    }


if __name__ == "__main__":
    print(json.dumps(compare(Path(sys.argv[1]), next(iter(sys.argv[2:]), None))))
