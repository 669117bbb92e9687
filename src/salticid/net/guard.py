"""The address guard: a page on the web must not steer a crawl into a private network."""

from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

# These networks embed an IPv4 address in their last 32 bits: NAT64, and the old compatible form.
_EMBEDDING_IPV4 = (ip_network("64:ff9b::/96"), ip_network("::/96"))
_LOCAL_NAT64 = ip_network("64:ff9b:1::/48")


@lru_cache(maxsize=4096)
def is_private(host: str) -> bool:
    """Whether a host is private as written. A name must be checked again once resolved."""
    name = host.strip("[]").rstrip(".").lower()
    try:
        address = ip_address(name)
    except ValueError:
        return name == "localhost" or name.endswith(".localhost")
    if isinstance(address, IPv6Address):
        if address.is_site_local or address in _LOCAL_NAT64:
            return True
        address = _embedded_ipv4(address) or address
    return not address.is_global or address.is_multicast


def _embedded_ipv4(address: IPv6Address) -> IPv4Address | None:
    if any(address in network for network in _EMBEDDING_IPV4):
        return IPv4Address(int(address) & 0xFFFFFFFF)
    return address.ipv4_mapped or address.sixtofour
