"""A real `salticid serve` on loopback, and sites for it to crawl."""

import time
from contextlib import ExitStack, contextmanager
from threading import Event, Thread

import httpx2
from loopback import Reply, html

from salticid.api.crawl_spec import ServerSettings
from salticid.demo import almanac
from salticid.web.context import AppState
from salticid.web.server import Server, listen

PASSWORD = "correct horse"
MARKUP = "<script>window.ran=1</script><img src=/x onerror=window.ran=1><b id=injected>"
ESCAPED = MARKUP.replace("<", "&lt;").replace(">", "&gt;")

_SENSES = {
    "Java": "A class in Java declares fields and methods, and the compiler checks the code.",
    "Python": "In Python source code a class defines objects, and software inherits its methods.",
    "Lessons": "The class listens to the lesson at school, and the pupils do their homework.",
    "Classroom": "Each class has thirty pupils, whose school teaches reading for the exams.",
    "Tides": "The tide rises twice a day over the mud of the estuary.",
}


class RunningServer:
    def __init__(self, app, closing):
        self.app = app
        self.url = app.address.url.rstrip("/")
        self._closing = closing

    def client(self):
        """A browser of its own, with its own cookies."""
        client = httpx2.Client(base_url=self.url, follow_redirects=True, timeout=60)
        return self._closing.enter_context(client)

    def register(self, name, **fields):
        client = self.client()
        page = client.post("/register", data={"name": name, "password": PASSWORD, **fields})
        assert page.status_code == 200, page.text
        return client


@contextmanager
def serving(collection, names=(), **options):
    listener, address = listen("127.0.0.1", 0, names)
    app = AppState(collection, address, ServerSettings({"delay": 0} | options))
    stop = Event()
    server = Server(app, stop)
    thread = Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        with ExitStack() as closing:
            yield RunningServer(app, closing)
    finally:
        stop.set()
        thread.join()


def watch(client, until=lambda job: job["state"] in ("ended", "failed")):
    for _ in range(1200):
        job = client.get("/api/crawl").json()
        if until(job):
            return job
        time.sleep(0.05)
    raise AssertionError(f"the crawl is still at {job}")


def serve_almanac(web):
    web.fallback = lambda request: almanac.page(request.path) or Reply("not found", 404)


def serve_senses(web):
    """Two meanings of "class"."""
    web.routes["/"] = html("Contents", "A few notes.", [(f"/{name}", name) for name in _SENSES])
    web.routes |= {f"/{name}": html(name, text) for name, text in _SENSES.items()}


def serve_markup(web):
    """A page that runs scripts, and whose words spell markup too."""
    text = f"The gannet page says {ESCAPED} and goes on about the gannet.{MARKUP}"
    links = [
        ("javascript:window.ran=1", "gannet"),
        ('/next?"><b id=injected>'.replace('"', "&quot;"), ESCAPED),
    ]
    web.routes["/"] = html(f"Gannet {ESCAPED}", text, links, head="<script>window.ran=1</script>")
    web.fallback = html("Next", "The second gannet page.")
