"""The web server: listening on a port, building the application, and serving until Ctrl-C."""

import asyncio
import errno
import logging
import socket
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from ipaddress import ip_address
from threading import Event
from typing import Any, Unpack

import uvicorn
from fastapi import Depends, FastAPI
from fastapi.concurrency import run_in_threadpool
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel

from salticid.api.collection import Collection
from salticid.api.crawl_spec import ServerOptions, ServerSettings
from salticid.api.options import several
from salticid.api.running import run_on_thread
from salticid.core.errors import SalticidError, UsageError, notify
from salticid.core.version import __version__
from salticid.web.context import AppState, authorized
from salticid.web.rendering import EXPECTED_ERRORS, error_response
from salticid.web.routes import PROTECTED, PUBLIC
from salticid.web.security import SecurityMiddleware, ServerAddress, checked_name

_LARGEST_BODY = 1_000_000
_GRACE_SECONDS = 2


class ErrorResponse(BaseModel):
    """The body of every error of the API."""

    detail: str


_ERROR_RESPONSES: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": ErrorResponse, "description": "What is wrong, in one line."}
}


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
    settings, stop = ServerSettings.checked(options), stop or Event()
    listener, address = listen(host, port, several(names))
    with listener:
        state = AppState(collection, address, settings)
        server = Server(state, stop)
        notify(f"Serving {collection.path} at {address.url} (Ctrl-C stops it).")
        if address.is_shared:
            notify("Everyone must sign in, and only the owner may crawl. It has no TLS of its own.")
        if state.needs_owner():
            notify(f"Make the owner's account at {address.url}register?key={state.owner_key}")
        run_on_thread(lambda: server.serve([listener]), stop)


def listen(host: str, port: int, names: Iterable[str] = ()) -> tuple[socket.socket, ServerAddress]:
    known = [checked_name(name) for name in names]
    try:
        family, _, _, _, place = socket.getaddrinfo(host.strip("[]"), port)[0]
        listener = socket.create_server((str(place[0]), port), family=family)
    except (socket.gaierror, UnicodeError):
        raise UsageError(f"--host cannot be {host!r}; give an address of this machine") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise SalticidError(f"port {port} is in use; choose another --port") from None
        raise SalticidError(f"cannot listen: {error.strerror}; check --host and --port") from None
    ip, port = listener.getsockname()[:2]
    if not ip_address(ip).is_loopback:
        known.append(host.lower())
    return listener, ServerAddress(ip, port, tuple(known))


def create_app(state: AppState) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        await run_in_threadpool(state.crawls.close)

    app = FastAPI(
        title="salticid",
        version=__version__,
        openapi_url="/api/openapi.json",
        docs_url=None,  # FastAPI's own pages load scripts from elsewhere
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        max_body_size=_LARGEST_BODY,
        telemetry={"auto_configure": False},  # queries stay on this machine
        lifespan=lifespan,
    )
    app.state.salticid = state
    app.add_middleware(SecurityMiddleware, address=state.address)
    for kind in (*EXPECTED_ERRORS, Exception):
        app.add_exception_handler(kind, error_response)
    app.mount("/static", StaticFiles(packages=[("salticid.web", "static")]))
    for modules, checks in ((PROTECTED, [Depends(authorized)]), (PUBLIC, [])):
        for module in modules:
            app.include_router(module.pages, dependencies=checks, include_in_schema=False)
            app.include_router(
                module.api, dependencies=checks, prefix="/api", responses=_ERROR_RESPONSES
            )
    return app


class Server(uvicorn.Server):
    """A uvicorn server that also stops on an event, and stops its crawls with it."""

    def __init__(self, state: AppState, stop: Event) -> None:
        config = uvicorn.Config(
            create_app(state),
            log_level="warning",
            access_log=False,  # it would keep the queries that a user deletes
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        super().__init__(config)
        self._state = state
        self._stop = stop
        logging.getLogger("uvicorn.error").addFilter(_is_real_error)

    async def on_tick(self, counter: int) -> bool:
        return await super().on_tick(counter) or self._stop.is_set()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._state.crawls.stop()
        for stop in self._state.live_searches:
            stop.set()
        await super().shutdown(sockets)


def _is_real_error(record: logging.LogRecord) -> bool:
    """A slow request that Ctrl-C cuts off needs no traceback."""
    return not (record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError))
