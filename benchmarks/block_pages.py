"""Which real pages are taken for block pages, and what the check costs.

    python benchmarks/block_pages.py SOURCE...

A source is a .jsonl.xz file of labelled or recorded pages, or a folder of HTML. Every page that
is flagged is listed, but for login pages at a login address, which a crawl keeps.
"""

import json
import lzma
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from salticid import Page
from salticid.core.errors import UnreadableError
from salticid.core.fetch import LOGIN
from salticid.page.blocking.addresses import is_login_url
from salticid.page.blocking.detection import LONGEST_BLOCK_PAGE, find_block_page


def pages_in(source: Path) -> Iterator[Page]:
    if source.is_dir():
        for path in sorted(source.rglob("*.html")):
            yield Page(path.read_bytes(), f"http://docs.test/{path.relative_to(source)}")
        return
    with lzma.open(source, "rt", encoding="utf-8") as lines:
        for record in map(json.loads, lines):
            html = record.get("html") or record.get("body")
            if html and record.get("status", 200) == 200:
                yield Page(html, record["url"], record.get("headers"))


def main() -> None:
    counts: Counter[str] = Counter()
    seconds: dict[str, list[float]] = {"long": [], "short": []}
    for source in map(Path, sys.argv[1:]):
        for page in pages_in(source):
            try:
                size = "long" if len(page.text) > LONGEST_BLOCK_PAGE else "short"
            except UnreadableError:
                continue
            if size == "short":
                _ = page.links  # a crawl has read them by then
            started = time.perf_counter()
            wall = find_block_page(page)
            seconds[size].append(time.perf_counter() - started)
            if wall and wall.reason == LOGIN and is_login_url(page.url):
                counts["login pages"] += 1
            elif wall:
                counts[wall.reason] += 1
                print(page.url, page.title[:60], wall, sep="\t")
    pages = {size: len(times) for size, times in seconds.items()}
    cost = {size: round(median(times) * 1e6, 1) for size, times in seconds.items() if times}
    print(json.dumps({"pages": pages, **counts, "median_microseconds": cost}))


if __name__ == "__main__":
    main()
