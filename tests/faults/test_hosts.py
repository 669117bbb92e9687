"""Telling a host that is out of order from one that has bad pages."""

import os
import ssl
from datetime import datetime

import pytest
import trustme
from faults.misbehaviour import reset
from loopback import Web, html

import salticid
from salticid.net import politeness


@pytest.fixture(autouse=True)
def short_rests(monkeypatch):
    monkeypatch.setattr(politeness, "LONGEST_BACKOFF", 0.05)


def test_a_long_run_of_bad_pages_does_not_cost_the_good_ones_behind_it(web, crawl, collection):
    bad = [f"/bad/{number}" for number in range(3 * politeness.MAX_FAILURES)]
    web.routes = dict.fromkeys(bad, reset()) | {"/good": html("Good")}
    web.routes["/"] = html("Home", links=list(web.routes))
    assert crawl(delay=0.001).stop_reason == "finished"
    status = collection.status()
    assert (status["pages"], status["failed_reasons"]) == (2, {"connection lost": len(bad)})


def test_a_host_that_goes_down_keeps_its_queue(web, crawl, collection):
    paths = [f"/p/{number}" for number in range(20)]

    def last_answer(request):
        web.fallback = reset()
        return html("Home", links=paths)

    web.routes["/"] = last_answer
    assert crawl(delay=0.001).stop_reason == "blocked"
    assert (collection.status()["failed"], collection.status()["pages"]) == (0, 1)
    web.fallback = lambda request: html(request.path)
    assert crawl().pages == len(paths)


def test_a_link_in_a_scheme_that_the_host_lacks_fails_alone(web, crawl, collection):
    secure = web.url("/secure").replace("http:", "https:")
    web.routes = {"/": html("Home", links=[secure, "/a"]), "/a": html("A")}
    progress = crawl()
    assert (progress.stop_reason, progress.pages) == ("finished", 2)
    assert collection.why(secure)["state"] == "failed"


@pytest.fixture
def authority(tmp_path, monkeypatch):
    trusted = trustme.CA()
    trusted.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    return trusted


def secure_web(certificate):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    certificate.configure_cert(context)
    web = Web(tls=context)
    web.routes["/"] = html("Secure")
    return web


def test_a_good_certificate_is_accepted(collection, authority):
    with secure_web(authority.issue_cert("127.0.0.1")) as web:
        assert collection.crawl(web.url(), delay=0).pages == 1


@pytest.mark.parametrize("flaw", ["local issuer", "mismatch", "expired"])
def test_a_bad_certificate_is_named_and_nothing_is_sent(collection, authority, flaw):
    certificate = {
        "local issuer": trustme.CA().issue_cert("127.0.0.1"),
        "mismatch": authority.issue_cert("other.test"),
        "expired": authority.issue_cert("127.0.0.1", not_after=datetime(2001, 1, 1)),
    }[flaw]
    with secure_web(certificate) as web:
        with pytest.raises(salticid.SalticidError, match=f"bad TLS certificate .*{flaw}"):
            collection.crawl(web.url(), delay=0)
        assert web.requests == []


def test_tls_that_breaks_in_mid_answer_costs_one_try(collection, authority):
    def plain_bytes(request):
        os.write(request.handler.connection.fileno(), b"this is no TLS record")

    replies = [plain_bytes, lambda _: html("Secure")]
    with secure_web(authority.issue_cert("127.0.0.1")) as web:
        web.routes["/"] = lambda request: replies.pop(0)(request)
        assert collection.crawl(web.url(), delay=0).pages == 1
