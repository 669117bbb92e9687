"""A long crawl of a generated web of 1,000 hosts: python large_crawl.py [PAGES [OPTION...]]

The server runs in this process, and times the requests. The last line printed is JSON.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from made_webs import EndlessWeb, serve
from usage import SALTICID, measure, rates

HOSTS = 1000


def crawl_long(pages: int = 200_000, options: list[str] | None = None) -> dict[str, float]:
    site = EndlessWeb(HOSTS)
    with serve(site) as web, tempfile.TemporaryDirectory() as name:
        seeds, collection = Path(name, "seeds.txt"), Path(name, "collection")
        seeds.write_text("\n".join(site.seeds()))
        crawl = [*SALTICID, "crawl", "--seeds", seeds, "--proxy", web.proxy, "--delay", 0]
        crawl += ["-c", collection, *(options or [])]
        usage = measure([*crawl, "--max-pages", pages])
        times = [each.time for each in web.requests if each.status == 200]
        tenth = len(times) // 10
        figures = rates(len(times), usage) | {
            "first_tenth_per_second": round(tenth / (times[tenth] - times[0])),
            "last_tenth_per_second": round(tenth / (times[-1] - times[-1 - tenth])),
            "disk_megabytes": _megabytes(collection),
        }
        web.requests.clear()
        started = time.monotonic()
        measure([*crawl, "--max-pages", 1])
        figures["resumed_in_seconds"] = round(web.requests[0].time - started, 2)
        status = [*SALTICID, "status", "--json", "-c", str(collection)]
        figures["status_seconds"] = _median_seconds(status)
        figures["queued"] = json.loads(subprocess.check_output(status))["queued"]
    return figures | {"help_seconds": _median_seconds([*SALTICID, "--help"])}


def _median_seconds(command: list[str]) -> float:
    return sorted(measure([*command])["seconds"] for _ in range(5))[2]


def _megabytes(folder: Path) -> int:
    return round(sum(path.stat().st_size for path in folder.rglob("*")) / 1e6)


if __name__ == "__main__":
    print(json.dumps(crawl_long(*map(int, sys.argv[1:2]), options=sys.argv[2:])))
