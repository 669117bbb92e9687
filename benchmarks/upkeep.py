"""Time and memory of keeping a collection, by its size: python benchmarks/upkeep.py [PAGES...]

The pages are generated, and each names one of a hundred authors. Each command runs in a process of
its own, whose peak memory is reported.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from salticid.core.warc import as_response, response_record

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]
COMMANDS = {
    "merge": "add first -c second",
    "compact": "compact -c second",
    "export --since": "export pages --since 24h --site site3.test -o new.jsonl -c second",
    "export WACZ": "export pages -o all.wacz -c second",
    "remove --site": "remove --site site1.test --yes -c second",
    "remove --author": "remove --author Writer07 --yes -c second",
}


def write_warc(path, pages):
    chance = random.Random(0)
    words = ["".join(chance.choices(SYLLABLES, k=3)) for _ in range(20_000)]
    with path.open("wb") as file:
        for number in range(pages):
            text = " ".join(chance.choices(words, k=300))
            page = f"<title>Page {number}</title><p>Thanks to Writer{number % 100:02}. {text}"
            url = f"http://site{number % 10}.test/{number}"
            response = as_response(url, "text/html", page.encode(), "2024-01-01T00:00:00Z")
            file.write(response_record(response))


def measure(words, folder):
    started = time.monotonic()
    command = [sys.executable, "-m", "salticid", *words.split()]
    process = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"`{words}` failed")
    return f"{time.monotonic() - started:6.1f} s {usage.ru_maxrss / 1000:4.0f} MB"


def main():
    for pages in map(int, sys.argv[1:] or (10_000, 100_000)):
        with tempfile.TemporaryDirectory() as folder:
            write_warc(Path(folder, "pages.warc.gz"), pages)
            for name, words in {"import": "add pages.warc.gz -c first", **COMMANDS}.items():
                print(f"{pages:>7} pages  {name:<16}{measure(words, folder)}", flush=True)


if __name__ == "__main__":
    main()
