"""Harvest search applications on loopback, each holding 5,000 records.

    python benchmarks/harvest.py [--datasette PROGRAM] [--data SHARED/data] [NAME ...]

`cost` is all page requests of the run, over those that paging through every record would take.
"""

import argparse
import json
import lzma
import math
import re
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import salticid

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from crawlers.databases.apps import Selects, TextBox, car_ids, listings
from loopback import Web

RECORDS = 5_000
_DATASETTE_PAGE = 100
_OWN_LINK = re.compile(r"/cars?/\d")

Rows = list[dict[str, Any]]


def measure(name: str, url: str, page_size: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        collection = salticid.Collection(Path(folder) / "collection")
        started = time.process_time()
        requests = collection.forms(url, harvest=True, delay=0, max_pages=5_000).requests
        records = list(collection.records("records"))
        ids = car_ids(each for each in records if _OWN_LINK.search(each["url"]))
        figures = {
            "found": round(len(set(ids)) / RECORDS, 4),
            "doubled": len(ids) - len(set(ids)),
            "strays": len(records) - len(ids),
            "requests": requests,
            "cost": round(requests / math.ceil(RECORDS / page_size), 2),
            "states": [each["harvest"] for each in collection.databases()],
            "cpu_seconds": round(time.process_time() - started, 1),
        }
    print(f"{name:28}", json.dumps(figures), flush=True)


@contextmanager
def datasette(program: str, rows: Rows) -> Iterator[str]:
    """A stock Datasette on one table with full-text search."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "market.db"
        with closing(sqlite3.connect(path)) as db, db:
            db.execute("CREATE TABLE cars (id INTEGER PRIMARY KEY, make, model, town, year, notes)")
            db.executemany("INSERT INTO cars VALUES (:id,:make,:model,:town,:year,:notes)", rows)
            db.execute('CREATE VIRTUAL TABLE cars_fts USING fts5(model, notes, content="cars")')
            db.execute(
                "INSERT INTO cars_fts (rowid, model, notes) SELECT id, model, notes FROM cars"
            )
        with socket.create_server(("127.0.0.1", 0)) as spare:
            port = spare.getsockname()[1]
        command = [program, str(path), "--host", "127.0.0.1", "--port", str(port)]
        with (Path(folder) / "log").open("w+") as log:
            server = subprocess.Popen(command, stdout=log, stderr=log)
            try:
                for _ in range(300):
                    if "running on" in Path(log.name).read_text() or server.poll() is not None:
                        break
                    time.sleep(0.2)
                yield f"http://127.0.0.1:{port}/"
            finally:
                server.terminate()
                server.wait()


def sentences(data: Path) -> Rows:
    """Real prose with no other field: sentences of the Cranfield abstracts."""
    with lzma.open(data / "search" / "cranfield-docs.jsonl.xz", "rt") as lines:
        texts = [part for line in lines for part in json.loads(line)["text"].split(" . ")]
    kept = list(dict.fromkeys(text for text in texts if len(text) > 60))[:RECORDS]
    return [{"id": n, "make": "-", "model": "-", "notes": text} for n, text in enumerate(kept)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only those whose name starts so")
    parser.add_argument("--datasette", metavar="PROGRAM")
    parser.add_argument("--data", type=Path)
    args = parser.parse_args()
    rows, wanted = listings(RECORDS), tuple(args.names or [""])
    apps = {
        "selects": Selects(rows),
        "selects, no totals": Selects(rows, states_total=False),
        "text box": TextBox(rows),
        "text box, no totals": TextBox(rows, states_total=False),
        "text box, one page": TextBox(rows, page_size=100),
        "text box, one page, OR": TextBox(rows, page_size=100, knows_or=True),
    }
    if args.data:
        apps["prose"] = TextBox(sentences(args.data))
    for name, app in apps.items():
        if name.startswith(wanted):
            with Web() as web:
                web.fallback = app
                measure(name, web.url(), app.page_size)
    if args.datasette and "datasette".startswith(wanted):
        with datasette(args.datasette, rows) as url:
            measure("datasette", url, _DATASETTE_PAGE)


if __name__ == "__main__":
    main()
