"""Opening connections, directly or through a proxy, and keeping them for the next request."""

import asyncio
import errno
import os
import socket
import ssl
from functools import cached_property
from typing import NamedTuple, cast

from aiohappyeyeballs import start_connection

from salticid.core import limits
from salticid.core.fetch import FetchError
from salticid.core.url import host_name, host_of
from salticid.net.credentials import basic_authorization
from salticid.net.proxy import Proxy
from salticid.net.resolver import Addresses, Resolver
from salticid.net.tls import tls_context
from salticid.net.wire import Connection, request_head

BAD_CERTIFICATE = "bad TLS certificate"
_IDLE_SECONDS = 5.0  # so that a broad crawl holds few idle sockets
_NEXT_ADDRESS_SECONDS = 0.25  # RFC 8305
_OUR_SHORTAGES = (errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM)


class Route(NamedTuple):
    """Where a connection leads. Requests with the same route can share one."""

    origin: str
    proxy: Proxy | None
    trusted: bool

    @property
    def is_secure(self) -> bool:
        return self.origin.startswith("https")

    @property
    def is_forwarded(self) -> bool:
        """Whether the proxy reads each request, as opposed to opening a tunnel."""
        return self.proxy is not None and not (self.proxy.is_socks or self.is_secure)

    @property
    def address(self) -> tuple[str, int]:
        name = host_name(self.origin)
        port = host_of(self.origin)[len(name) + 1 :]
        return name.strip("[]"), int(port or (443 if self.is_secure else 80))


class ConnectionPool:
    """Must be used and closed inside one event loop."""

    def __init__(self, user_agent: str) -> None:
        self._user_agent = user_agent
        self._resolver = Resolver()
        self._idle: dict[Route, dict[Connection, asyncio.TimerHandle]] = {}

    async def take(self, route: Route) -> Connection:
        """Raises FetchError if none can be opened."""
        while route in self._idle:
            connection = next(reversed(self._idle[route]))
            self._forget(route, connection)
            if connection.is_reusable:
                return connection
            connection.close()
        try:
            return await self._open(route)
        except OSError as error:
            raise _connection_error(error) from error

    def give_back(self, route: Route, connection: Connection) -> None:
        if not connection.is_reusable:
            connection.close()
            return
        timer = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._drop, route, connection)
        self._idle.setdefault(route, {})[connection] = timer

    async def close(self) -> None:
        for route, connections in list(self._idle.items()):
            for connection in list(connections):
                self._drop(route, connection)
        await asyncio.sleep(0)  # a transport closes its socket on the loop's next turn

    async def reach(self, proxy: Proxy) -> socket.socket:
        """A connection to the proxy itself."""
        try:
            addresses = await self._resolver.resolve(proxy.host, proxy.port)
            async with asyncio.timeout(limits.CONNECT_SECONDS):
                return await _connect(addresses)
        except (FetchError, OSError) as error:
            if isinstance(error, TimeoutError) or getattr(error, "errno", 0) in _OUR_SHORTAGES:
                raise
            raise FetchError("proxy", "the proxy cannot be reached", str(proxy)) from error

    def _drop(self, route: Route, connection: Connection) -> None:
        self._forget(route, connection)
        connection.close()

    def _forget(self, route: Route, connection: Connection) -> None:
        self._idle[route].pop(connection).cancel()
        if not self._idle[route]:
            del self._idle[route]

    @cached_property
    def _tls_context(self) -> ssl.SSLContext:
        return tls_context()

    async def _open(self, route: Route) -> Connection:
        proxy = route.proxy
        if proxy is None:
            # The look-up has a time limit of its own.
            addresses = await self._resolver.resolve(*route.address, public_only=not route.trusted)
            async with asyncio.timeout(limits.CONNECT_SECONDS):
                return await self._wrap(await _connect(addresses), route)
        if proxy.is_socks:
            return await self._through_socks(route, proxy)
        sock = await self.reach(proxy)
        async with asyncio.timeout(limits.CONNECT_SECONDS):
            try:
                connection = await self._start(sock, proxy.host if proxy.scheme == "https" else "")
            except ssl.SSLCertVerificationError as error:
                raise FetchError(
                    "proxy", f"the proxy has a {BAD_CERTIFICATE}", str(proxy)
                ) from error
            try:
                if route.is_secure:
                    await self._tunnel(connection, route, proxy)
            except BaseException:
                connection.close()
                raise
            return connection

    async def _wrap(self, sock: socket.socket, route: Route) -> Connection:
        return await self._start(sock, route.address[0] if route.is_secure else "")

    async def _start(self, sock: socket.socket, tls_name: str) -> Connection:
        _, connection = await asyncio.get_running_loop().create_connection(
            Connection,
            sock=sock,
            ssl=self._tls_context if tls_name else None,
            server_hostname=tls_name.rstrip(".") or None,
        )
        return connection

    async def _tunnel(self, connection: Connection, route: Route, proxy: Proxy) -> None:
        name, port = route.address
        target = f"{host_name(route.origin)}:{port}"
        headers = {"Host": target, "User-Agent": self._user_agent, **proxy_headers(proxy)}
        connection.send(request_head("CONNECT", target, headers))
        status = (await connection.read_head(route.origin)).status
        if status == 407:
            raise proxy_login_error(proxy)
        if status // 100 != 2:
            raise FetchError("transient", "the proxy could not connect", f"HTTP {status}")
        secured = await asyncio.get_running_loop().start_tls(
            connection.transport, connection, self._tls_context, server_hostname=name.rstrip(".")
        )
        connection.transport = cast(asyncio.Transport, secured)

    async def _through_socks(self, route: Route, proxy: Proxy) -> Connection:
        """The proxy looks up the name, as it does for a browser. Only SOCKS4 cannot."""
        import python_socks
        from python_socks.async_.asyncio import Proxy as SocksProxy

        name, port = route.address
        if proxy.scheme == "socks4":
            found = await self._resolver.resolve(name, port, public_only=not route.trusted)
            name = next((each[4][0] for each in found if each[0] == socket.AF_INET), name)
        kind = python_socks.ProxyType["SOCKS4" if "4" in proxy.scheme else "SOCKS5"]
        user, password = proxy.login or (None, None)
        socks = SocksProxy(kind, proxy.host, proxy.port, user, password, rdns=True)
        async with asyncio.timeout(limits.CONNECT_SECONDS):
            try:
                sock = await socks.connect(name, port)
            except python_socks.ProxyConnectionError as error:
                raise FetchError("proxy", "the proxy cannot be reached", str(proxy)) from error
            except python_socks.ProxyError as error:
                cause = str(error).lower()
                if "authentication" in cause:
                    raise proxy_login_error(proxy) from error
                if "version" in cause:
                    raise FetchError(
                        "proxy", "the proxy does not speak SOCKS", str(proxy)
                    ) from error
                raise FetchError("transient", "the proxy could not connect", cause[:100]) from error
            return await self._wrap(sock, route)


def proxy_headers(proxy: Proxy | None) -> dict[str, str]:
    login = proxy and proxy.login
    return {"Proxy-Authorization": basic_authorization(login)} if login else {}


def proxy_login_error(proxy: Proxy | None) -> FetchError:
    return FetchError("proxy", "the proxy wants a user name and password", str(proxy))


async def _connect(addresses: Addresses) -> socket.socket:
    return await start_connection(addresses, happy_eyeballs_delay=_NEXT_ADDRESS_SECONDS)


def _connection_error(cause: OSError) -> FetchError:
    """An error of a socket, in words that a user can read."""
    if isinstance(cause, TimeoutError):
        return FetchError("transient", "timed out", "while connecting")
    if isinstance(cause, ssl.SSLCertVerificationError):
        return FetchError("host", BAD_CERTIFICATE, cause.verify_message)
    if isinstance(cause, ssl.SSLError):
        # One handshake may break by chance. If all do, the host is set aside soon enough.
        return FetchError("transient", "TLS failed", cause.reason or "")
    detail = os.strerror(cause.errno).lower() if cause.errno else ""
    if cause.errno in _OUR_SHORTAGES:
        return FetchError("worker", "this machine ran short", detail)
    return FetchError("transient", "cannot connect", detail)
