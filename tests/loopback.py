"""A real HTTP server on loopback. It is also a proxy, so tests can use any host name."""

import random
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    content_type: str = "text/html; charset=utf-8"


@dataclass
class Request:
    method: str
    url: str
    path: str
    headers: dict
    body: bytes
    time: float
    handler: BaseHTTPRequestHandler


def html(title, text="", links=(), head=""):
    """`links` holds URLs, or pairs of URL and anchor text."""
    pairs = [(link, "more") if isinstance(link, str) else link for link in links]
    anchors = " ".join(f'<a href="{url}">{anchor}</a>' for url, anchor in pairs)
    return f"<!doctype html><title>{title}</title>{head}<p>{text or prose(title)}</p><p>{anchors}"


def prose(seed, words=60):
    """Nonsense that differs from all other nonsense."""
    chance = random.Random(seed)
    syllables = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]
    return " ".join("".join(chance.choices(syllables, k=3)) for _ in range(words)) + "."


def redirect(location, status=302, **headers):
    return Reply(status=status, headers={"Location": location, **headers})


class Web:
    """Routes are keyed by URL or by path. Each is a Reply, HTML, or a function of the Request.

    A function that returns None has written to the socket itself, and the connection is closed.
    """

    def __init__(self, tls=None):
        self.routes = {}
        self.fallback = Reply("not found", 404)
        self.requests = []
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.web = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.origin = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def url(self, path="/"):
        return self.origin + path

    @property
    def page_requests(self):
        rules = ("/robots.txt", "/.well-known/tdmrep.json")
        return [r for r in self.requests if r.path not in rules and "sitemap" not in r.path]

    @property
    def paths(self):
        return [request.path for request in self.page_requests]


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        """Crawlers hang up on purpose."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        web = self.server.web
        is_proxied = not self.path.startswith("/")
        url = self.path if is_proxied else web.url(self.path)
        path = "/" + url.split("/", 3)[3]
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        request = Request(self.command, url, path, headers, body, time.monotonic(), self)
        web.requests.append(request)
        reply = web.routes.get(url, web.routes.get(path, web.fallback))
        with suppress(OSError):
            self._send(reply(request) if callable(reply) else reply)

    def do_POST(self):
        self.do_GET()

    def _send(self, reply):
        if reply is None:
            self.close_connection = True
            return
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        fields = {"Content-Type": reply.content_type, "Content-Length": len(body), **reply.headers}
        for name, value in fields.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
