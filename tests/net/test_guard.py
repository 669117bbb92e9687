import asyncio

import aiohttp
import pytest

from salticid.core.url import host_name, web_url
from salticid.net.client import GuardedResolver, PrivateAddressError
from salticid.net.guard import is_private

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
    async def answer(*_):
        return [{"host": address} for address in addresses]

    async def resolve():
        return await GuardedResolver().resolve("name.test", 80)

    monkeypatch.setattr(aiohttp.ThreadedResolver, "resolve", answer)
    return [each["host"] for each in asyncio.run(resolve())]


def test_a_name_for_a_private_address_is_refused(monkeypatch):
    with pytest.raises(PrivateAddressError):
        resolve_to(monkeypatch, "10.0.0.1")


def test_only_the_public_addresses_of_a_name_are_kept(monkeypatch):
    assert resolve_to(monkeypatch, "10.0.0.1", "8.8.8.8") == ["8.8.8.8"]
