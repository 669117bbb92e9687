"""Kill a crawl of the whole `wiki` at random moments: python kills.py SHARED [KILLS]

Each kill is followed by the same command, and the result is compared with an unbroken crawl.
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from warcio.archiveiterator import ArchiveIterator

import salticid

SEED = "http://wiki.test/wiki/Denmark"


def start(proxy: str, folder: Path) -> subprocess.Popen[bytes]:
    options = ["--proxy", proxy, "--delay", "0", "-c", str(folder)]
    command = [sys.executable, "-m", "salticid", "crawl", SEED, *options]
    return subprocess.Popen(command, stderr=subprocess.DEVNULL)


def texts(folder: Path) -> Counter[tuple[str, int]]:
    pages = salticid.Collection(folder).records()
    return Counter((page["url"], hash(page["text"])) for page in pages)


def archived(folder: Path) -> Counter[str]:
    urls: Counter[str] = Counter()
    for path in folder.glob("warc/*"):
        with path.open("rb") as file:
            responses = (each for each in ArchiveIterator(file) if each.rec_type == "response")
            urls.update(each.rec_headers["WARC-Target-URI"] for each in responses)
    return urls


def main() -> None:
    shared, kills = Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 20
    sys.path.append(str(shared / "tools"))
    from replay import Replay

    chance = random.Random(0)
    with Replay([shared / "webs/wiki"]) as web, tempfile.TemporaryDirectory() as scratch:
        whole, broken = Path(scratch) / "whole", Path(scratch) / "broken"
        started = time.monotonic()
        start(web.proxy, whole).wait()
        longest = 1.5 + (time.monotonic() - started) / kills
        landed = 0
        for _ in range(kills):
            asked = len(web.requests)
            crawl = start(web.proxy, broken)
            # A quarter of the kills are timed from the start, and the rest from the first request.
            waits = chance.random() < 0.75
            while waits and len(web.requests) == asked and crawl.poll() is None:
                time.sleep(0.01)
            time.sleep(chance.uniform(0.05, longest))
            landed += crawl.poll() is None
            crawl.kill()
            crawl.wait()
        before_the_last_run = salticid.Collection(broken).status()["pages"]
        start(web.proxy, broken).wait()
        check = [str(Path(sys.executable).with_name("warcio")), "check", *broken.glob("warc/*")]
        figures = {
            "kills": landed,
            "stored_between_kills": before_the_last_run,
            "pages": texts(broken).total(),
            "same_pages": texts(broken) == texts(whole),
            "same_responses": archived(broken) == archived(whole),
            "warcio_check": subprocess.run(check, check=False).returncode == 0,
            "unindexed": salticid.Collection(broken).status()["index_pending"],
        }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
