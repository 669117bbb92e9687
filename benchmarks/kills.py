"""Kill the three crawls at random moments, and resume them: python kills.py [KILLS]

The sites are the simulations of tests/faults/jobs.py. Each kill is followed by the same command,
and each crawl that gets to its end is compared with an unbroken one.
"""

import json
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import count
from pathlib import Path

import salticid

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from faults.jobs import CRAWLS, running, wait_for_a_write, wait_for_requests
from faults.ledger import archived, contents, flaws
from loopback import Web

SIZE = 300
DELAY = 0.02  # so that a crawl spans many commits
WRITES = {"database": "collection.db-wal", "index": "index/*/*", "WARC": "warc/*"}
MOMENTS = ["start", "any", "any", *WRITES]

chance = random.Random(0)


def wait_for(moment: str, web: Web, collection: salticid.Collection, run: subprocess.Popen) -> None:
    if moment == "start":
        time.sleep(chance.uniform(0.2, 1.0))
        return
    wait_for_requests(web, chance.randint(1, 90), run)
    if moment in WRITES:
        wait_for_a_write(collection, WRITES[moment], run)
    time.sleep(chance.uniform(0, 0.003 if moment in WRITES else DELAY))


def finish(words: list[object], collection: salticid.Collection) -> None:
    with running([*words, "--delay", 0.001], collection) as run:
        errors = run.communicate()[1]
    if run.returncode:
        sys.exit(errors)


def kill_until_done(
    words: list[object], web: Web, collection: salticid.Collection, most: int
) -> Counter[str]:
    kills: Counter[str] = Counter()
    while kills["kills"] < most:
        moment, workers = chance.choice(MOMENTS), chance.choice([1, 1, 1, 2])
        with running([*words, "--delay", DELAY, "--workers", workers], collection) as run:
            wait_for(moment, web, collection, run)
            if run.poll():
                sys.exit(run.communicate()[1])
        if run.returncode != -signal.SIGKILL:
            return kills
        kills.update(kills=1, with_two_workers=workers - 1, at_a_write=int(moment in WRITES))
    finish(words, collection)
    return kills


def trial(name: str, kills: int, scratch: Path) -> dict[str, object]:
    figures: Counter[str] = Counter()
    found = []
    with Web() as web:
        words = CRAWLS[name](web, SIZE)
        unbroken = salticid.Collection(scratch / "unbroken")
        finish(words, unbroken)
        numbers = count()
        while figures["kills"] < kills:
            collection = salticid.Collection(scratch / str(next(numbers)))
            figures += kill_until_done(words, web, collection, kills - figures["kills"])
            figures["collections"] += 1
            found += [
                f"{flaw}: {list(some)[:3]}" for flaw, some in flaws(collection, unbroken).items()
            ]
    sizes = {what: items.total() for what, items in contents(unbroken).items()}
    return {**figures, "each": sizes | {"responses": archived(unbroken).total()}, "flaws": found}


def main() -> None:
    kills = int(sys.argv[1]) if sys.argv[1:] else 100
    has_flaws = False
    for at, name in enumerate(CRAWLS):
        with tempfile.TemporaryDirectory() as scratch:
            figures = trial(name, len(range(at, kills, len(CRAWLS))), Path(scratch))
        print(json.dumps({"command": name, **figures}), flush=True)
        has_flaws |= bool(figures["flaws"])
    sys.exit(has_flaws)


if __name__ == "__main__":
    main()
