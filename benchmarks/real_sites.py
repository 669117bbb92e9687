"""Real sites that we did not write: do we find what `wget -r` finds, and does search make sense?

    apt-get install wget python3-doc postgresql-doc-15
    python benchmarks/real_sites.py [--keep FOLDER]

Each site is served on loopback. The exit status is 1 if a difference has no explanation.
"""

import argparse
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import unquote, urlsplit

import salticid

DOCS = Path("/usr/share/doc")
DEPTH = 10
EXAMPLES = 3

# Known items: a query, and the pages of which any answers it. Model-chosen, from the sites' lists
# of contents.
PYTHON = {
    "os.path": "library/os.path",
    "json": "library/json",
    "asyncio.gather": "library/asyncio-task",
    "functools.lru_cache": "library/functools",
    "collections.OrderedDict": "library/collections",
    "str.split": "library/stdtypes",
    "sys.path": "library/sys library/sys_path_init",
    "__init__": "reference/datamodel tutorial/classes",
    "__main__": "library/__main__",
    "__future__": "library/__future__",
    "__slots__": "reference/datamodel howto/descriptor",
    "PyArg_ParseTuple": "c-api/arg extending/extending",
    "C++": "extending/extending extending/building extending/embedding faq/extending",
    "regular expressions": "library/re howto/regex",
    "list comprehensions": "tutorial/datastructures",
    "virtual environments": "library/venv tutorial/venv",
    "parse command line arguments": "library/argparse howto/argparse",
    "how do I read a csv file": "library/csv",
    "run a shell command and capture its output": "library/subprocess",
    "why is 0.1 + 0.2 not exactly 0.3 in floating point": "tutorial/floatingpoint",
    "what's new in 3.10": "whatsnew/3.10",
    "sorting": "howto/sorting",
    "dataclases": "library/dataclasses",
    "temporary files": "library/tempfile",
}
POSTGRESQL = {
    "pg_dump": "app-pgdump",
    "pg_dumpall": "app-pg-dumpall",
    "pg_hba.conf": "auth-pg-hba-conf",
    "pg_stat_activity": "monitoring-stats",
    "pg_class": "catalog-pg-class",
    "work_mem": "runtime-config-resource",
    "max_connections": "runtime-config-connection",
    "generate_series": "functions-srf",
    "date_trunc": "functions-datetime",
    "C++": "ecpg-cpp xfunc-c",
    "CREATE INDEX": "sql-createindex",
    "ALTER TABLE": "sql-altertable",
    "VACUUM": "sql-vacuum",
    "SELECT": "sql-select",
    "psql": "app-psql",
    "window functions": "tutorial-window functions-window",
    "json operators": "functions-json",
    "transaction isolation levels": "transaction-iso",
    "foreign keys": "tutorial-fk ddl-constraints",
    "how do I partition a large table": "ddl-partitioning",
    "point in time recovery": "continuous-archiving",
    "recursive queries": "queries-with",
    "row level security": "ddl-rowsecurity",
    "error codes": "errcodes-appendix",
}
SITES = {"python3-doc": PYTHON, "postgresql-doc-15": POSTGRESQL}


class Handler(SimpleHTTPRequestHandler):
    def send_header(self, keyword, value):
        if keyword.lower() == "content-type" and self.status == 200:
            self.server.served[unquote(urlsplit(self.path).path)] = value
        super().send_header(keyword, value)

    def log_request(self, code="-", size="-"):
        self.status = code

    def log_message(self, *_):
        pass


@contextmanager
def serving(folder):
    """Yields the home page's URL, and the content type of each path that is then served."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        server.served = {}
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", server.served
        server.shutdown()


def found_by_wget(site):
    with serving(site) as (url, served), tempfile.TemporaryDirectory() as scratch:
        # Its exit status is not checked, since one broken link makes that 8.
        command = ["wget", "--quiet", "--no-proxy", "--recursive", "--level=inf", url]
        subprocess.run(command, cwd=scratch, timeout=600)
    return served


def found_by_us(site, collection):
    with serving(site) as (url, _):
        collection.crawl(url, delay=0)
    return {path_of(page["url"]) for page in collection.records()}


def path_of(url):
    return unquote(urlsplit(url).path)


def twin(path):
    return f"{path}index.html" if path.endswith("/") else path.removesuffix("index.html")


def explain(path, theirs, ours):
    """Why only one of the two has the path. None if we cannot tell."""
    if twin(path) != path and twin(path) in (theirs if path in ours else ours):
        return "the same page as a folder and as its index.html"
    if path in theirs and theirs[path] != "text/html":
        return f"wget alone: no page but {theirs[path]}"
    return None


def compare(site, collection):
    theirs, ours = found_by_wget(site), found_by_us(site, collection)
    pages = {path for path, kind in theirs.items() if kind == "text/html"}
    print(f"wget: {len(pages):,} HTML pages, of which we have {len(pages & ours):,}.")
    differences = defaultdict(list)
    for path in sorted(ours - pages):
        if path in theirs:
            differences[f"both, and we read it as a page: {theirs[path]}"].append(path)
    for path in sorted(theirs.keys() ^ ours):
        differences[explain(path, theirs, ours)].append(path)
    for reason, paths in differences.items():
        print(f"  {len(paths):>4}  {reason or 'UNEXPLAINED'}: {' '.join(paths[:EXAMPLES])}")
    return bool(pages) and None not in differences


def rank_known_items(collection, items, label):
    ranks = {}
    for query, answers in items.items():
        wanted = {f"/{name}.html" for name in answers.split()}
        paths = [path_of(hit.url) for hit in collection.search(query, limit=DEPTH)]
        ranks[query] = next((rank for rank, path in enumerate(paths, 1) if path in wanted), None)
    found = [rank for rank in ranks.values() if rank]
    print(
        f"{label}: of {len(ranks)} known items, {found.count(1)} come first and"
        f" {sum(rank <= 3 for rank in found)} in the first three;"
        f" MRR@{DEPTH} {sum(1 / rank for rank in found) / len(ranks):.2f}"
    )
    for query, rank in ranks.items():
        if rank != 1:
            print(f"  {rank or f'>{DEPTH}':>4}  {query}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--keep", type=Path, help="a new folder for the two collections")
    keep, agreed = parser.parse_args().keep, []
    with tempfile.TemporaryDirectory() as scratch:
        for package, items in SITES.items():
            site = DOCS / package / "html"
            if not site.is_dir():
                sys.exit(f"{site} is missing; install {package}")
            print(f"\n{package}")
            with salticid.Collection(Path(keep or scratch) / package) as collection:
                agreed.append(compare(site, collection))
                rank_known_items(collection, items, "Before `index`")
                collection.index()
                rank_known_items(collection, items, "After `index`")
    sys.exit(0 if all(agreed) else 1)


if __name__ == "__main__":
    main()
