"""Many hosts at once. A stub resolver leads every name to the one server on loopback."""

import socket
import threading

import pytest
from loopback import html

from salticid.core import limits


@pytest.fixture
def hanging(monkeypatch):
    """Look-ups of `dead…` hang until this event is set, and then find nothing."""
    released = threading.Event()

    def getaddrinfo(name, port, *_, **__):
        if name.startswith("dead"):
            released.wait(20)
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", ("127.0.0.1", port))]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    yield released
    released.set()


def seeds(web, prefix, count):
    return [web.url().replace("127.0.0.1", f"{prefix}{number}.test") for number in range(count)]


def test_dead_names_hold_up_no_other_host(web, collection, hanging):
    healthy, pages_while_hanging = seeds(web, "live", 40), []
    web.routes["/"] = lambda request: html(request.headers["host"])

    def release_when_done(progress):
        if not hanging.is_set() and (progress.pages == len(healthy) or progress.seconds > 15):
            pages_while_hanging.append(progress.pages)
            hanging.set()

    done = collection.crawl(
        seeds(web, "dead", 40) + healthy, delay=0, on_progress=release_when_done
    )
    assert pages_while_hanging == [len(healthy)]
    assert "host name not found" in done.notes[0]


def test_a_look_up_has_its_own_time_limit(web, collection, hanging, monkeypatch):
    monkeypatch.setattr(limits, "LOOKUP_SECONDS", 0.3)
    monkeypatch.setattr("salticid.engine.robots.ATTEMPTS", 1)
    web.routes["/"] = html("Home")
    done = collection.crawl(seeds(web, "dead", 1) + seeds(web, "live", 1), delay=0)
    assert done.pages == 1
    assert "while looking up its name" in done.notes[0]


@pytest.mark.parametrize(("topic", "delay"), [(None, 0), (None, 0.2), ("birds", 0.2)])
def test_only_about_as_many_hosts_are_contacted_as_the_budget_needs(web, crawl, topic, delay):
    web.routes["/"] = lambda request: html(request.url, links=["/a"])
    hosts = [f"http://host{number}.test/" for number in range(500)]
    assert crawl(hosts, topic, max_pages=5, delay=delay).pages == 5
    assert len(web.requests) < 25


def test_pages_come_before_every_host_has_been_greeted(web, crawl, monkeypatch):
    monkeypatch.setattr("salticid.engine.runners.JOBS_PER_WORKER", 4)
    web.routes["/"] = lambda request: html(request.url)
    crawl([f"http://host{number}.test/" for number in range(40)], max_depth=0)
    assert [request.path for request in web.requests].index("/") < 20
