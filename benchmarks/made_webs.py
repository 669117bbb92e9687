"""Webs made for the benchmarks, served on loopback by a proxy that never forwards."""

import asyncio
import html
import json
import lzma
import random
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from threading import Thread
from typing import NamedTuple

import uvloop

Pages = Callable[[str], bytes | None]
"""The HTML at a URL, or None for a 404."""

HEAVY_SEED = "http://heavy.test/"
NEW_LINKS = 11
_KNOWN_LINKS = 5
_MENU_LINKS = 10


class Request(NamedTuple):
    time: float
    """When it arrived, by `time.monotonic`."""
    url: str
    status: int


@dataclass
class Served:
    proxy: str = ""
    requests: list[Request] = field(default_factory=list)


@contextmanager
def serve(pages: Pages, latency: float = 0.0) -> Iterator[Served]:
    served, loop = Served(), uvloop.new_event_loop()

    class Connection(asyncio.Protocol):
        def connection_made(self, transport) -> None:
            self.transport, self.unread = transport, b""

        def data_received(self, data: bytes) -> None:
            *heads, self.unread = (self.unread + data).split(b"\r\n\r\n")
            for head in heads:
                arrived, url = time.monotonic(), head.split(b" ", 2)[1].decode()
                body = pages(url)
                served.requests.append(Request(arrived, url, 404 if body is None else 200))
                loop.call_later(latency, self.send, body)

        def send(self, body: bytes | None) -> None:
            status, body = (b"404 Not Found", b"") if body is None else (b"200 OK", body)
            head = b"HTTP/1.1 %s\r\ncontent-type: text/html; charset=utf-8\r\ncontent-length: %d"
            if not self.transport.is_closing():
                self.transport.writelines([head % (status, len(body)), b"\r\n\r\n", body])

    server = loop.run_until_complete(loop.create_server(Connection, "127.0.0.1", backlog=2048))
    served.proxy = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    thread = Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield served
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        server.close()


def heavy_site(shared: Path) -> Pages:
    """The real pages of `data/pages`, listed on one site. Their own links lead where they did."""
    bodies = {}
    for path in sorted((shared / "data/pages").glob("*.jsonl.xz")):
        with lzma.open(path, "rt", encoding="utf-8") as lines:
            for page in map(json.loads, lines):
                bodies[f"{HEAVY_SEED}{path.name.partition('.')[0]}/{len(bodies)}"] = _based(page)
    links = "".join(f'<li><a href="{url}">{url}</a>' for url in bodies)
    bodies[HEAVY_SEED] = f"<!doctype html><title>Pages</title><ul>{links}</ul>".encode()
    return bodies.get


def _based(page: dict[str, str]) -> bytes:
    markup, base = page["html"], f'<base href="{html.escape(page["url"])}">'
    head = re.search(r"<head(?:\s[^>]*)?>", markup, re.IGNORECASE)
    cut = head.end() if head else 0
    return (markup[:cut] + base + markup[cut:]).encode(errors="replace")


class EndlessWeb:
    """Page n has 300 words, and links to 11 new pages, 5 known ones and a menu of 10."""

    def __init__(self, hosts: int) -> None:
        self._hosts = hosts
        dice = random.Random(0)
        syllables = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
        self._words = ["".join(dice.choices(syllables, k=dice.randint(1, 4))) for _ in range(50000)]
        zipf = list(accumulate(1 / rank for rank in range(1, len(self._words) + 1)))
        self._sentences = [
            " ".join(dice.choices(self._words, cum_weights=zipf, k=15)).capitalize() + "."
            for _ in range(50_000)
        ]

    def url(self, number: int) -> str:
        name = self._words[number % len(self._words)]
        return f"http://h{number % self._hosts}.web.test/notes/{number}/{name}"

    def seeds(self) -> list[str]:
        """One on each host."""
        return [self.url(number) for number in range(self._hosts)]

    def __call__(self, url: str) -> bytes | None:
        found = re.search(r"/notes/(\d+)/", url)
        if found is None:
            return None
        number = int(found[1])
        dice = random.Random(number)
        first = self._hosts + number * NEW_LINKS
        targets = [*range(first, first + NEW_LINKS), *dice.choices(range(first), k=_KNOWN_LINKS)]
        sentences = dice.choices(self._sentences, k=20)
        prose = "".join(f"<p>{' '.join(sentences[at : at + 4])}</p>" for at in range(0, 20, 4))
        return (
            f"<!doctype html><html lang=en><title>{sentences[0][:40]}</title>"
            f"<nav>{self._links(range(_MENU_LINKS))}</nav>"
            f"<main><h1>{sentences[0][:40]}</h1>{prose}{self._links(targets)}</main>"
        ).encode()

    def _links(self, numbers) -> str:
        urls = map(self.url, numbers)
        items = (f'<li><a href="{url}">{url.rpartition("/")[2]}</a>' for url in urls)
        return f"<ul>{''.join(items)}</ul>"
