"""Listening on a port, and serving until Ctrl-C."""

import asyncio
import errno
import logging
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


class Server(uvicorn.Server):
    def __init__(self, site: Site) -> None:
        config = uvicorn.Config(
            create_app(site),
            log_level="warning",
            access_log=False,  # it would keep the queries that a reader deletes
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        super().__init__(config)
        self._site = site
        logging.getLogger("uvicorn.error").addFilter(_is_a_fault)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._site.crawler.stop()
        for stop in self._site.live_searches:
            stop.set()
        await super().shutdown(sockets)


def _is_a_fault(record: logging.LogRecord) -> bool:
    """A slow request that Ctrl-C cuts off needs no traceback."""
    return not (record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError))
