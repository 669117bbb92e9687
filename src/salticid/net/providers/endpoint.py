"""Requests to a provider's API: its address, the delay, retries and error messages."""

import asyncio
import os
import time
from base64 import b64encode
from collections.abc import Callable, Mapping
from typing import TypeVar
from urllib.parse import unquote, urlencode, urlsplit

import msgspec

from salticid.core import limits
from salticid.core.errors import SalticidError
from salticid.core.fetch import FetchError, Job, Response
from salticid.core.settings import HttpSettings
from salticid.core.url import host_of, origin_of, typed_url
from salticid.net import compression
from salticid.net.client import Client
from salticid.net.politeness import retry_after

LONGEST_WAIT = 15.0
PUBLIC_DELAY = 1.0
"""The least delay at a provider's public address, whatever --delay says."""
OR_ANOTHER_PROVIDER = "or name another with --provider"

Shape = TypeVar("Shape")
Parameters = Mapping[str, str | int]


class ProviderError(SalticidError):
    """A provider is down, out of quota or wrongly set up."""

    def __init__(self, provider: str, cause: str, remedy: str) -> None:
        super().__init__(f"{provider} {cause}; {remedy}")


def retry_delay(response: Response) -> float | None:
    """The seconds that a busy server asks for, or 0 if it names none. None if it is not busy."""
    if response.status not in (429, 500, 502, 503, 504):
        return None
    return retry_after(response.header("retry-after"), response.header("date")) or 0.0


class Endpoint:
    """A provider's API, at the address in an environment variable or else at its public one.

    The variable may hold a password or a token, so errors name nothing of it but the host.
    """

    def __init__(
        self, provider: str, variable: str, public: str | None, settings: HttpSettings
    ) -> None:
        self._provider = provider
        self._settings = settings
        self._ready_at = 0.0
        self.check_address = f"check {variable}"
        self.headers = {"Accept": "application/json"}
        given = os.environ.get(variable, "").strip()
        self._delay = settings.delay if given else max(settings.delay, PUBLIC_DELAY)
        try:
            self.url, _, self._query = typed_url(given or public or "").partition("?")
            login = urlsplit(given if "://" in given else f"//{given}").netloc.rpartition("@")[0]
        except ValueError:
            remedy = f"set {variable} to one like https://search.example.org/"
            raise self.error("has no usable address", remedy) from None
        if login:
            self.headers["Authorization"] = f"Basic {b64encode(unquote(login).encode()).decode()}"

    def error(self, cause: str, remedy: str) -> ProviderError:
        return ProviderError(self._provider, cause, remedy)

    async def get(
        self,
        parameters: Parameters,
        url: str | None = None,
        wait_for: Callable[[Response], float | None] = retry_delay,
    ) -> Response:
        """The response, decompressed. A busy server is tried again, and its last is returned.

        Redirects are not followed, since the key would go along.
        """
        query = "&".join(filter(None, [self._query, urlencode(parameters, errors="replace")]))
        address = f"{url or self.url}?{query}".removesuffix("?")
        attempt = 0
        while True:
            attempt += 1
            is_last = attempt == limits.ATTEMPTS
            wait: float | None = 0.0
            try:
                response = await self._fetch(address)
            except FetchError as error:
                if is_last or error.failure.blame != "transient":
                    raise self._unreachable(error) from None
            else:
                wait = wait_for(response)
                if is_last or wait is None or wait > LONGEST_WAIT:
                    return response
            await asyncio.sleep(max(wait or 0.0, max(min(self._delay, 2.0), 0.05) * 2**attempt))

    def read(self, response: Response, shape: type[Shape]) -> Shape:
        """The JSON of a successful response."""
        self.check(response)
        try:
            return msgspec.json.decode(response.body, type=shape)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            raise self.not_understood() from None

    def not_understood(self) -> ProviderError:
        cause = f"was expected at {host_of(self.url)}, but the answer is not of its API"
        return self.error(cause, self.check_address)

    def check(self, response: Response) -> None:
        """Raises the error that a status means for any provider."""
        status = f"HTTP {response.status}"
        if response.status == 429:
            raise self.error(
                f"is limiting our requests ({status})", f"try later, {OR_ANOTHER_PROVIDER}"
            )
        if response.status >= 500:
            raise self.error(
                f"is down or overloaded ({status})", f"try later, {OR_ANOTHER_PROVIDER}"
            )
        if target := response.redirect_target():
            raise self.error(f"redirects to {origin_of(target)} ({status})", self.check_address)
        if response.status != 200:
            cause = f"at {host_of(self.url)} refused the query ({status})"
            raise self.error(cause, self.check_address)

    async def _fetch(self, url: str) -> Response:
        await asyncio.sleep(self._ready_at - time.monotonic())
        client = Client(self._settings)
        try:
            job = Job(0, url, purpose="file", trusted=True, headers=self.headers)
            response = await client.fetch(job)
        finally:
            self._ready_at = time.monotonic() + self._delay
            await client.close()
        encoding = None if response.truncated else response.header("content-encoding")
        response.body = compression.unpack(response.body, encoding, limits.PAGE_BYTES)
        if len(response.body) > limits.PAGE_BYTES:
            raise compression.too_large(limits.PAGE_BYTES)
        return response

    def _unreachable(self, error: FetchError) -> ProviderError:
        # The failure's detail may quote the request.
        cause = f"at {host_of(self.url)} gave no usable answer ({error.failure.reason})"
        if error.failure.blame == "proxy":
            return self.error(cause, "check the proxy")
        return self.error(cause, f"{self.check_address} and your connection, {OR_ANOTHER_PROVIDER}")
