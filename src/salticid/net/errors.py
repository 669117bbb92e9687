"""Turning the exceptions of aiohttp and of sockets into FetchErrors that a user can read."""

import os
import socket
import ssl

import aiohttp
from aiohttp.http import HttpProcessingError

from salticid.core.fetch import FetchError
from salticid.core.text import one_line

REQUEST_ERRORS = (aiohttp.ClientError, HttpProcessingError, OSError, ValueError)
"""Every exception that a request can raise."""


class PrivateAddressError(OSError):
    """A name resolved to an address that the guard refuses."""


def to_fetch_error(error: Exception) -> FetchError:
    if isinstance(error, aiohttp.ClientProxyConnectionError):
        return FetchError("proxy", "the proxy cannot be reached", f"{error.host}:{error.port}")
    if isinstance(error, aiohttp.ClientHttpProxyError):
        if error.status == 407:
            return proxy_login_error()
        return FetchError("transient", "the proxy could not connect", f"HTTP {error.status}")
    if isinstance(error, TimeoutError):
        return FetchError("transient", "timed out", _timeout_detail(error))
    if isinstance(error, aiohttp.ClientConnectorError):
        return _connection_error(error.os_error)
    if isinstance(error, aiohttp.ClientPayloadError):
        return FetchError("transient", "body cut short")
    if isinstance(error, aiohttp.ClientResponseError | HttpProcessingError):
        # Worth a retry: this may be the tail of an earlier response that overran its length.
        return FetchError("transient", "not valid HTTP", one_line(error.message)[:100])
    if isinstance(error, ValueError):
        return FetchError("page", "not a valid URL", str(error)[:100])
    return FetchError("transient", "connection lost")


def proxy_login_error() -> FetchError:
    return FetchError("proxy", "the proxy wants a user name and password", "HTTP 407")


def _timeout_detail(error: TimeoutError) -> str:
    if isinstance(error, aiohttp.ConnectionTimeoutError):
        return "while connecting"
    return "it fell silent" if isinstance(error, aiohttp.SocketTimeoutError) else "it was too slow"


def _connection_error(cause: Exception) -> FetchError:
    if isinstance(cause, PrivateAddressError):
        return FetchError("guard", "private address", str(cause))
    if isinstance(cause, ssl.SSLCertVerificationError):
        return FetchError("host", "bad TLS certificate", cause.verify_message)
    if isinstance(cause, ssl.SSLError):
        # One handshake may break by chance. If all do, the host is set aside soon enough.
        return FetchError("transient", "TLS failed", cause.reason or "")
    if isinstance(cause, socket.gaierror):
        is_temporary = cause.errno == socket.EAI_AGAIN
        return FetchError("transient" if is_temporary else "host", "host name not found")
    number = getattr(cause, "errno", None)
    return FetchError("transient", "cannot connect", os.strerror(number).lower() if number else "")
