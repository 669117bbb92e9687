"""Crawl the whole `wiki` beside Scrapy: python crawl_speed.py SHARED [PYTHON_WITH_SCRAPY]

CPU time is that of the whole process tree, start-up included; memory is its largest process's.
The server runs in this process, and is not counted. The last line printed is JSON.
"""

import json
import sys
import tempfile
from pathlib import Path

from usage import SALTICID, measure

SEED = "http://wiki.test/wiki/Denmark"
SPIDER = Path(__file__).parent / "peers" / "scrapy_spider.py"


def main() -> None:
    shared = Path(sys.argv[1])
    sys.path.append(str(shared / "tools"))
    from replay import Replay

    figures = {}
    with Replay([shared / "webs/wiki"]) as web, tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        crawl = [*SALTICID, "crawl", SEED, "--proxy", web.proxy, "--delay", 0, "--max-pages", 9999]
        commands = {
            "salticid": [*crawl, "-c", scratch / "plain"],
            "salticid --topic": [*crawl, "--topic", "birds", "-c", scratch / "topic"],
        }
        if sys.argv[2:]:
            commands["scrapy"] = [sys.argv[2], SPIDER, SEED, web.proxy, scratch / "texts.jsonl"]
        for label, command in commands.items():
            web.requests.clear()
            usage = measure(command)
            pages = sum(request.status == 200 for request in web.requests)
            figures[label] = {
                "pages": pages,
                "per_cpu_second": round(pages / usage["cpu_seconds"]),
                "per_second": round(pages / usage["seconds"]),
                "megabytes": usage["megabytes"],
            }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
