"""Replay a collection's WARC files in pywb, and compare each answer with what was served.

    python -m venv pywb && pywb/bin/pip install pywb brotlicffi 'setuptools<80'
    python benchmarks/warc_replay.py pywb/bin

pywb listens on loopback and has no live collection. The exit status is 1 if a check fails.
"""

import argparse
import gzip
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

import brotli

import salticid
from salticid.core.warc import as_response, conversion_record, response_record

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from crawlers.databases.apps import Selects, listings
from loopback import Reply, Request, Web, html, redirect

PAGES = {name: html(name).encode() for name in ("plain", "gzip", "br", "chunks", "caf%C3%A9?a=1")}
SCRIPTED = "http://scripted.test/"


def in_chunks(request: Request) -> None:
    body = PAGES["chunks"]
    head = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nTransfer-Encoding: chunked\r\n"
    chunks = (b"%x\r\n%s\r\n" % (len(part), part) for part in (body[:50], body[50:], b""))
    request.handler.wfile.write(head + b"Connection: close\r\n\r\n" + b"".join(chunks))


def crawl_site(collection: salticid.Collection) -> str:
    with Web() as web:
        web.routes = {f"/{name}": Reply(body) for name, body in PAGES.items()} | {
            "/": html("Home", links=[*PAGES, "old", "gone"]),
            "/gzip": Reply(gzip.compress(PAGES["gzip"]), headers={"Content-Encoding": "gzip"}),
            "/br": Reply(brotli.compress(PAGES["br"]), headers={"Content-Encoding": "br"}),
            "/chunks": in_chunks,
            "/old": redirect("/plain", 301),
        }
        collection.crawl(web.url(), delay=0)
        # The newest capture of each page is then a revisit, after a 304 or an unchanged body.
        web.routes["/plain"] = Reply(status=304)
        time.sleep(1)
        collection.crawl(refresh=True, delay=0)
        return web.origin


def harvest_database(collection: salticid.Collection) -> dict[tuple[str, bytes], bytes]:
    """What each POST was answered with."""
    app, answers = Selects(listings(60), cap=20, method="post"), {}

    def answer(request: Request) -> Reply:
        reply = app(request)
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        if request.method == "POST":
            answers[request.url, request.body] = reply.body.encode()
        return reply

    with Web() as web:
        web.fallback = answer
        collection.forms(web.url(), harvest=True, allow_post=True, delay=0, max_pages=40)
    return answers


def write_rendered(path: Path) -> list[bytes]:
    """The records of a page that a browser rendered. A replay may serve either."""
    bodies = [b"<div id=app></div>", html("Rendered").encode()]
    sent, shown = (
        as_response(SCRIPTED, "text/html", each, "2024-01-01T00:00:00Z") for each in bodies
    )
    record = response_record(sent)
    path.write_bytes(record + conversion_record(shown, record))
    return bodies


@contextmanager
def replaying(programs: Path, folder: Path, warcs: list[Path]) -> Iterator[int]:
    quietly = {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    for words in (["init", "ours"], ["add", "ours", *warcs]):
        subprocess.run([programs / "wb-manager", *words], check=True, **quietly)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [programs / "wayback", "--bind", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, **quietly) as server:
        try:
            for _ in range(300):
                try:
                    socket.create_connection(("127.0.0.1", port)).close()
                    break
                except OSError:
                    time.sleep(0.2)
            yield port
        finally:
            server.terminate()


def replay(port: int, url: str, form: bytes | None = None, mode: str = "id_") -> tuple[int, bytes]:
    """The status, and the body unpacked or a redirect's target. `id_` asks for no rewriting."""
    headers = {"Accept-Encoding": "gzip, br", "Content-Type": "application/x-www-form-urlencoded"}
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request("GET" if form is None else "POST", f"/ours/2{mode}/{url}", form, headers)
        answer = connection.getresponse()
        unpackers = {"gzip": gzip.decompress, "br": brotli.decompress}
        body = unpackers.get(answer.getheader("content-encoding", ""), bytes)(answer.read())
        return answer.status, answer.getheader("location", "").encode() or body


def run(programs: Path, folder: Path) -> Iterator[tuple[str, bool]]:
    collection = salticid.Collection(folder / "collection")
    origin, posts = crawl_site(collection), harvest_database(collection)
    file = folder / "my notes é.html"
    file.write_bytes(html("Notes").encode())
    collection.add(file)
    rendered = write_rendered(folder / "rendered.warc.gz")
    warcs = [*(collection.path / "warc").iterdir(), folder / "rendered.warc.gz"]
    yield "warcio check", subprocess.run([programs / "warcio", "check", *warcs]).returncode == 0
    with replaying(programs, folder, warcs) as port:
        for name, body in PAGES.items():
            url = f"{origin}/{name}"
            yield name, replay(port, url) == (200, body)
            yield (
                f"{name}, rewritten",
                f"<title>{name}<".encode() in replay(port, url, mode="mp_")[1],
            )
        status, target = replay(port, f"{origin}/old")
        yield "redirect", status == 301 and target.endswith(b"/plain")
        yield "error page", replay(port, f"{origin}/gone") == (404, b"not found")
        right = sum(replay(port, *asked) == (200, body) for asked, body in posts.items())
        yield f"{right} of {len(posts)} POST results", right == len(posts) > 1
        yield "imported file", replay(port, file.as_uri()) == (200, file.read_bytes())
        yield "rendered page", replay(port, SCRIPTED)[1] in rendered


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder that holds pywb's programs")
    with tempfile.TemporaryDirectory() as folder:
        checks = dict(run(parser.parse_args().programs.absolute(), Path(folder)))
    for name, has_passed in checks.items():
        print("ok    " if has_passed else "FAILED", name)
    sys.exit(not all(checks.values()))


if __name__ == "__main__":
    main()
