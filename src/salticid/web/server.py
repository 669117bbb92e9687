"""Listening on a port, and serving until Ctrl-C."""

import errno
import socket
from collections.abc import Iterable
from ipaddress import ip_address

import uvicorn

from salticid.model.errors import SalticidError, UsageError
from salticid.web.app import create_app
from salticid.web.reach import Reach, checked_name
from salticid.web.site import Site

_GRACE_SECONDS = 2


def listen(host: str, port: int, names: Iterable[str] = ()) -> tuple[socket.socket, Reach]:
    known = [checked_name(name) for name in names]
    try:
        family, _, _, _, place = socket.getaddrinfo(host.strip("[]"), port)[0]
        listener = socket.create_server((str(place[0]), port), family=family)
    except (socket.gaierror, UnicodeError):
        raise UsageError(f"--host cannot be {host!r}; give an address of this machine") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise SalticidError(f"port {port} is in use; choose another with --port") from None
        raise SalticidError(f"cannot listen: {error.strerror}; check --host and --port") from None
    address, port = listener.getsockname()[:2]
    if not ip_address(address).is_loopback:
        known.append(host.lower())
    return listener, Reach(address, port, tuple(known))


def server_for(site: Site) -> uvicorn.Server:
    return uvicorn.Server(
        uvicorn.Config(
            create_app(site),
            log_level="warning",
            access_log=False,  # it would keep the queries that a reader deletes
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
    )


def run(site: Site, listener: socket.socket) -> None:
    with listener:
        server_for(site).run([listener])
