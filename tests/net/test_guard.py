import asyncio
import socket

import pytest

from salticid.core.fetch import FetchError
from salticid.core.url import host_name, web_url
from salticid.net.guard import is_private
from salticid.net.resolver import Resolver

PRIVATE = """
127.0.0.1 127.1 2130706433 0x7f.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254
100.64.0.1 224.0.0.1 localhost LOCALHOST. db.localhost [::1] [::] [fe80::1] [fd00::1]
[::ffff:127.0.0.1] [64:ff9b::a00:1] [2002:a00:1::]
"""


@pytest.mark.parametrize("host", PRIVATE.split())
def test_private_hosts_are_known_in_every_spelling(host):
    assert is_private(host_name(web_url("http://a.org/", f"http://{host}:8080/")))


@pytest.mark.parametrize("host", ["example.org", "localhost.example.org", "8.8.8.8", "[2600::1]"])
def test_public_hosts_pass(host):
    assert not is_private(host)


def resolve_to(monkeypatch, *addresses):
    found = [(socket.AF_INET, socket.SOCK_STREAM, 0, "", (each, 80)) for each in addresses]
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: found)
    return [each[4][0] for each in asyncio.run(Resolver().resolve("name.test", 80, True))]


def test_a_name_for_a_private_address_is_refused(monkeypatch):
    with pytest.raises(FetchError, match="private address"):
        resolve_to(monkeypatch, "10.0.0.1")


def test_only_the_public_addresses_of_a_name_are_kept(monkeypatch):
    assert resolve_to(monkeypatch, "10.0.0.1", "8.8.8.8") == ["8.8.8.8"]
