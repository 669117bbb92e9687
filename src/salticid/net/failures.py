"""Naming what went wrong with a request, in a user's words."""

import os
import socket
import ssl

import aiohttp

from salticid.model.fetch import FetchError


class PrivateAddressError(OSError):
    """A name resolved to an address that the guard refuses."""


def explain(error: Exception) -> FetchError:
    if isinstance(error, aiohttp.ClientProxyConnectionError):
        return FetchError("proxy", "the proxy cannot be reached", f"{error.host}:{error.port}")
    if isinstance(error, aiohttp.ClientHttpProxyError):
        if error.status == 407:
            return proxy_wants_login()
        return FetchError("passing", "the proxy could not connect", f"HTTP {error.status}")
    if isinstance(error, TimeoutError):
        return FetchError("passing", "timed out")
    if isinstance(error, aiohttp.ClientConnectorError):
        return _explain_connecting(error.os_error)
    if isinstance(error, aiohttp.ClientPayloadError):
        return FetchError("passing", "body cut short")
    if isinstance(error, aiohttp.ClientResponseError):
        return FetchError("page", "not valid HTTP", error.message[:100])
    if isinstance(error, ValueError):
        return FetchError("page", "not a valid URL", str(error)[:100])
    return FetchError("passing", "connection lost")


def proxy_wants_login() -> FetchError:
    return FetchError("proxy", "the proxy wants a user name and password", "HTTP 407")


def _explain_connecting(cause: Exception) -> FetchError:
    if isinstance(cause, PrivateAddressError):
        return FetchError("guard", "private address", str(cause))
    if isinstance(cause, ssl.SSLCertVerificationError):
        return FetchError("host", "bad TLS certificate", cause.verify_message)
    if isinstance(cause, ssl.SSLError):
        return FetchError("host", "TLS failed", cause.reason or "")
    if isinstance(cause, socket.gaierror):
        is_passing = cause.errno == socket.EAI_AGAIN
        return FetchError("passing" if is_passing else "host", "host name not found")
    number = getattr(cause, "errno", None)
    return FetchError("passing", "cannot connect", os.strerror(number).lower() if number else "")
