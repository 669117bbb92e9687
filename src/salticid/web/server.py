"""Listening on a port, and serving until Ctrl-C."""

import asyncio
import errno
import logging
import socket
from collections.abc import Iterable
from ipaddress import ip_address
from threading import Event
from typing import Unpack

import uvicorn

from salticid.api.collection import Collection
from salticid.api.crawl_spec import ServerOptions, ServerSettings
from salticid.api.options import several
from salticid.api.running import run_on_thread
from salticid.core.errors import SalticidError, UsageError
from salticid.core.log import notify
from salticid.web.app import create_app
from salticid.web.reach import Reach, checked_name
from salticid.web.site import Site

_GRACE_SECONDS = 2


def serve(
    collection: Collection,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    names: str | Iterable[str] = (),
    stop: Event | None = None,
    **options: Unpack[ServerOptions],
) -> None:
    """Serve the web pages and the JSON API, until Ctrl-C or until `stop` is set."""
    house, stop = ServerSettings.checked(options), stop or Event()
    listener, reach = listen(host, port, several(names))
    with listener:
        site = Site(collection, reach, house)
        server = Server(site, stop)
        notify(f"Serving {collection.path} at {reach.url} (Ctrl-C stops it).")
        if reach.is_shared:
            notify("Everyone must sign in, and only the owner may crawl. It has no TLS of its own.")
        if site.needs_owner():
            notify(f"Make the owner's account at {reach.url}register?key={site.owner_key}")
        run_on_thread(lambda: server.serve([listener]), stop)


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
    def __init__(self, site: Site, stop: Event) -> None:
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
        self._stop = stop
        logging.getLogger("uvicorn.error").addFilter(_is_a_fault)

    async def on_tick(self, counter: int) -> bool:
        return await super().on_tick(counter) or self._stop.is_set()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._site.crawler.stop()
        for stop in self._site.live_searches:
            stop.set()
        await super().shutdown(sockets)


def _is_a_fault(record: logging.LogRecord) -> bool:
    """A slow request that Ctrl-C cuts off needs no traceback."""
    return not (record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError))
