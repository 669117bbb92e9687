"""Real proxies on loopback. Whatever host is asked for, they lead to the test's own server."""

import select
import socket
import socketserver
import ssl
import threading
from base64 import b64encode
from contextlib import contextmanager

import pytest
import trustme
from loopback import Reply, Web, html

import salticid


def socks5(stream, asked, login=None):
    stream.read(stream.read(2)[1])
    stream.write(b"\5\2" if login else b"\5\0")
    if login:
        user = stream.read(stream.read(2)[1])
        is_right = (user, stream.read(stream.read(1)[0])) == login
        stream.write(b"\1\0" if is_right else b"\1\1")
    asked.append(stream.read(stream.read(5)[4]).decode())
    stream.read(2)
    stream.write(b"\5\0\0\1" + bytes(6))


def http_connect(stream, asked):
    asked.append(b"".join(iter(stream.readline, b"\r\n")).decode())
    stream.write(b"HTTP/1.0 200 Connection established\r\n\r\n")


@contextmanager
def tunnel(web, handshake, **options):
    asked = []

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            handshake(self.request.makefile("rwb", buffering=0), asked, **options)
            with socket.socket() as onward:
                onward.connect(("127.0.0.1", int(web.origin.rpartition(":")[2])))
                other = {self.request: onward, onward: self.request}
                while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                    other[ready].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads, server.handle_error = True, lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"127.0.0.1:{server.server_address[1]}", asked
        server.shutdown()


@pytest.fixture
def secure(tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("a.test").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    with Web(tls=context) as web:
        web.routes = {"/": html("Home", "Long. " * 200_000, ["/a"]), "/a": html("A")}
        yield web


def test_a_lone_all_proxy_of_socks_is_used_and_looks_up_the_name(web, collection, monkeypatch):
    web.routes["/"] = html("Home")
    with tunnel(web, socks5) as (address, asked):
        monkeypatch.setenv("ALL_PROXY", f"socks5://{address}")
        assert collection.crawl("http://a.test/", delay=0).pages == 1
    assert set(asked) == {"a.test"}


def test_https_through_socks_with_a_login(secure, collection):
    with tunnel(secure, socks5, login=(b"ann", b"p@ss")) as (address, _):
        with pytest.raises(salticid.SalticidError, match="wants a user name and password") as error:
            collection.crawl("https://a.test/", proxy=f"socks5h://ann:wr0ng@{address}")
        assert "wr0ng" not in str(error.value)
        proxy = f"socks5h://ann:p%40ss@{address}"
        assert collection.crawl("https://a.test/", proxy=proxy, delay=0).pages == 2


def test_https_through_an_http_proxy_keeps_its_login_from_the_site(secure, collection):
    with tunnel(secure, http_connect) as (address, asked):
        assert collection.crawl("https://a.test/", proxy=f"ann:pw@{address}", delay=0).pages == 2
    assert asked[0].startswith("CONNECT a.test:443 ")
    assert f"Proxy-Authorization: Basic {b64encode(b'ann:pw').decode()}" in asked[0]
    assert not any("proxy-authorization" in request.headers for request in secure.requests)


def test_a_proxy_that_wants_a_login_ends_the_run(web, crawl):
    web.fallback = Reply(status=407)
    with pytest.raises(salticid.SalticidError, match="wants a user name and password"):
        crawl(["http://a.test/"])


def test_an_unusable_variable_is_named(collection, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "gopher://ann:secret@127.0.0.1:1")
    with pytest.raises(salticid.UsageError, match=r"^ALL_PROXY is not an HTTP or SOCKS proxy"):
        collection.crawl("http://a.test/")
