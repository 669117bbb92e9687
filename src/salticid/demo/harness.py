"""Serve a demo site on loopback, and make the demo's collection anew."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from salticid.core.errors import UsageError
from salticid.crawlers import registry
from salticid.store.folder import DATABASE, writing

DemoSite = Callable[[str], str | None]
"""From a path, with its query, to HTML. None is a 404."""

_MARK = "made_by_demo_through_run"


@contextmanager
def serving(site: DemoSite) -> Iterator[str]:
    """Serve the site on a free port, and yield its origin."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            html = site(self.path)
            body = (html or "Not found").encode()
            self.send_response(404 if html is None else 200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def make_collection(folder: Path, runs: int) -> None:
    """Create the collection, and record that its first `runs` runs are the demo's own.

    An earlier demo's is removed. One that anyone else has crawled into is refused.
    """
    if (folder / DATABASE).exists():
        with writing(folder) as store:
            run = store.runs.last()
            if run and run.id > store.facts.get(_MARK, 0):
                raise UsageError(f"{folder} holds a collection; name a new folder with -c")
        shutil.rmtree(folder)
    with writing(folder, create_with=registry.TABLES) as store:
        store.facts.put(_MARK, runs)
