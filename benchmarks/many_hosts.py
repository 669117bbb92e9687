"""500 slow hosts, at the default delay: python many_hosts.py [OPTION...]

Each answers after 200 ms. The server notes when each request arrives. The last line is JSON.
"""

import json
import sys
import tempfile
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

from made_webs import EndlessWeb, serve
from usage import SALTICID, measure

HOSTS = 500
LATENCY = 0.2
DELAY = 1.0
SECONDS = 40
_WARMING_SECONDS = 5  # each host is asked for its robots.txt and its sitemap first


def crawl_many(options: list[str] | None = None) -> dict[str, float]:
    site = EndlessWeb(HOSTS)
    with serve(site, LATENCY) as web, tempfile.TemporaryDirectory() as name:
        seeds = Path(name, "seeds.txt")
        seeds.write_text("\n".join(site.seeds()))
        crawl = [*SALTICID, "crawl", "--seeds", seeds, "--proxy", web.proxy, "--delay", DELAY]
        usage = measure([*crawl, "--max-time", SECONDS, "-c", Path(name, "c"), *(options or [])])
    arrivals = defaultdict(list)
    for request in web.requests:
        arrivals[request.url.split("/")[2]].append(request.time)
    gaps = [later - earlier for times in arrivals.values() for earlier, later in pairwise(times)]
    start, end = web.requests[0].time + _WARMING_SECONDS, web.requests[-1].time
    rate = sum(each.time >= start and each.status == 200 for each in web.requests) / (end - start)
    return {
        "per_second": round(rate),
        "share_of_allowed": round(rate / (HOSTS / DELAY), 3),
        "shortest_gap": round(min(gaps), 4),
        "too_soon": sum(gap < DELAY for gap in gaps),
        "cores_used": round(usage["cpu_seconds"] / usage["seconds"], 2),
        "megabytes": usage["megabytes"],
    }


if __name__ == "__main__":
    print(json.dumps(crawl_many(sys.argv[1:])))
