"""Time and memory of `audit` and `graph`: python reports.py SHARED [COPIES]

The collection is the whole `wiki`, COPIES times under as many hosts. PageRank is compared with
NetworkX's on the exported GraphML. The last line printed is JSON.
"""

import json
import lzma
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from usage import SALTICID, measure

from salticid.core.fetch import Response
from salticid.core.text import timestamp
from salticid.core.warc import response_record


def records(shared: Path, copies: int) -> Iterator[bytes]:
    for copy in range(copies):
        with lzma.open(shared / "webs/wiki/pages.jsonl.xz", "rt", encoding="utf-8") as lines:
            for page in map(json.loads, lines):
                url = page["url"].replace("wiki.test", f"copy{copy}.wiki.test")
                headers, body = list(page["headers"].items()), page["body"].encode()
                yield response_record(
                    Response(url, 200, "OK", "HTTP/1.1", headers, body, timestamp())
                )


def largest_difference(graphml: Path) -> float:
    import networkx

    graph = networkx.read_graphml(graphml)
    theirs = networkx.pagerank(graph, tol=1e-14, max_iter=500)
    return max(abs(theirs[node] - ours) for node, ours in graph.nodes(data="pagerank"))


def main() -> None:
    shared, copies = Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 1
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        with (scratch / "wiki.warc.gz").open("wb") as file:
            file.writelines(records(shared, copies))
        where = ("-c", scratch / "collection")
        measure([*SALTICID, "add", scratch / "wiki.warc.gz", *where])
        figures: dict[str, object] = {
            "audit": measure([*SALTICID, "audit", "--html", scratch / "audit.html", *where]),
            "graph": measure([*SALTICID, "graph", "--graphml", scratch / "wiki.graphml", *where]),
        }
        if copies == 1:
            figures["largest_difference"] = largest_difference(scratch / "wiki.graphml")
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
