"""Who can reach the server, and by which names."""

import socket
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

from salticid.core.errors import UsageError


@dataclass(frozen=True)
class Reach:
    address: str
    """The one that is listened on."""
    port: int
    names: tuple[str, ...] = ()

    @property
    def is_shared(self) -> bool:
        """Whether others may reach it, so that accounts are required."""
        return bool(self.names) or not ip_address(self.address).is_loopback

    @property
    def url(self) -> str:
        address = ip_address(self.address)
        if address.is_unspecified:
            return f"http://localhost:{self.port}/"
        return f"http://{f'[{address}]' if address.version == 6 else address}:{self.port}/"

    def answers_to(self, host_header: str) -> bool:
        """An unknown name may be a stranger's that was pointed here: DNS rebinding."""
        name = name_in(host_header)
        try:
            return ip_address(name).is_loopback or self.is_shared
        except ValueError:
            own = socket.gethostname().lower()
            names = (*self.names, own, f"{own}.local") if self.is_shared else ()
            return name in ("localhost", *names)


def name_in(authority: str) -> str:
    """The host without its port. Empty if it is malformed."""
    try:
        parts = urlsplit(f"//{authority}")
    except ValueError:
        return ""
    is_plain = parts.netloc == authority and "@" not in authority
    return (parts.hostname or "").removesuffix(".") if is_plain else ""


def checked_name(name: str) -> str:
    if not (name.isascii() and name_in(name)):
        raise UsageError(f"--name cannot be {name!r}; write it like search.example.org")
    return name_in(name)
