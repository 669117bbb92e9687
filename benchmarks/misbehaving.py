"""Crawl a simulated site on which a third of the pages misbehave: python misbehaving.py [WORKERS]

The faults are those of tests/faults/misbehaviour.py, in equal numbers, and the settings are the
default ones but for --delay 0. It takes some twenty minutes, nearly all spent waiting for stalls.
Then `heavy` crawls many hosts that all send large bodies at once.
"""

import json
import random
import sys
import tempfile
from collections import Counter
from itertools import cycle, islice
from pathlib import Path

from usage import SALTICID, measure

import salticid

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from faults.misbehaviour import QUICK_KINDS, Fault, reason_given, slow_answers
from loopback import Reply, Web, html, prose

GOOD, BAD, IN_A_ROW = 680, 340, 30
HOSTS = 60
MEMORY_CAP = 1000  # megabytes
FAULTS = {name: fault for kind in (*QUICK_KINDS, slow_answers) for name, fault in kind().items()}


def heavy_page(name: str) -> str:
    """Some 5 MB."""
    paragraphs = "".join(f"<p>{prose(f'{name}{number}', 700)}" for number in range(10))
    return html(name, paragraphs * 100)


class Site:
    """Good pages form a tree. Bad ones hang from it at random, but for one unbroken run."""

    def __init__(self) -> None:
        chance = random.Random(0)
        names = list(islice(cycle(FAULTS), BAD))
        chance.shuffle(names)
        self.bad = {f"/{name}/{number}/": FAULTS[name] for number, name in enumerate(names)}
        paths = [f"/good/{number}" for number in range(GOOD)]
        links = {path: paths[8 * at + 1 : 8 * at + 9] for at, path in enumerate(paths)}
        links[paths[0]] += list(self.bad)[:IN_A_ROW]
        for path in list(self.bad)[IN_A_ROW:]:
            links[chance.choice(paths[: GOOD // 8])].append(path)
        self.good = {path: html(path, links=links[path]) for path in paths}
        self.good |= {path: heavy_page(path) for path in paths[-3:]}

    def __call__(self, request):
        missing = Fault(Reply(status=404), "")
        fault = self.bad.get(request.path.rpartition("/")[0] + "/", missing)
        reply = self.good.get(request.path, fault.reply)
        return reply(request) if callable(reply) else reply


def crawl(folder: Path, words: list[object]) -> tuple[salticid.Collection, dict]:
    usage = measure([*SALTICID, "crawl", *words, "--delay", 0, "-c", folder], MEMORY_CAP)
    collection = salticid.Collection(folder)
    return collection, {"stop_reason": collection.status()["stop_reason"], **usage}


def misbehaving(folder: Path, workers: int) -> dict:
    with Web() as web:
        web.fallback = site = Site()
        collection, figures = crawl(folder, [web.url("/good/0"), "--workers", workers])
    stored = Counter(page["url"] for page in collection.records())
    reasons = {path: reason_given(collection, web.url(path)) for path in site.bad}
    wrong = {path: reason for path, reason in reasons.items() if reason != site.bad[path].reason}
    status = collection.status()
    counted = status["failed_reasons"] | status["skipped_reasons"]
    return figures | {
        "kinds_of_fault": len(FAULTS),
        "good_pages": stored.total(),
        "explained": len(reasons) - len(wrong),
        "wrongly_explained": wrong,
        "passed": figures["stop_reason"] == "finished"
        and stored == Counter(map(web.url, site.good))
        and counted == Counter(fault.reason for fault in site.bad.values())
        and not wrong,
    }


def heavy(folder: Path, workers: int) -> dict:
    """Each host sends 20 MB of noise as a PDF, and an endless one."""
    noise = Reply(b"%PDF-1.4" + random.Random(0).randbytes(20_000_000))
    with Web() as web:
        web.routes = {
            "/": html("Home", links=["/noise", "/endless"]),
            "/noise": noise,
            "/endless": FAULTS["endless-pdf"].reply,
        }
        seeds = [f"http://host{number}.test/" for number in range(HOSTS)]
        collection, figures = crawl(folder, [*seeds, "--proxy", web.origin, "--workers", workers])
    failed = collection.status()["failed_reasons"]
    return figures | {
        "failed": failed,
        "passed": failed == {"unreadable": HOSTS, "too large": HOSTS},
    }


def main() -> None:
    workers = int(sys.argv[1]) if sys.argv[1:] else 1
    passed = True
    for trial in (misbehaving, heavy):
        with tempfile.TemporaryDirectory() as scratch:
            figures = trial(Path(scratch) / "collection", workers)
        print(json.dumps({"trial": trial.__name__, "workers": workers, **figures}), flush=True)
        passed &= figures["passed"]
    sys.exit(not passed)


if __name__ == "__main__":
    main()
