"""What search providers share: their results, and requests with delays, retries and errors."""

import asyncio
import os
import time
from abc import ABC, abstractmethod
from base64 import b64encode
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from html import unescape
from typing import ClassVar, TypeVar
from urllib.parse import unquote, urlencode, urlsplit

import msgspec
from msgspec import Struct

from salticid.core import limits
from salticid.core.errors import SalticidError
from salticid.core.fetch import FetchError, Job, Response
from salticid.core.settings import HttpSettings
from salticid.core.text import one_line
from salticid.core.url import host_of, origin_of, typed_url, web_url
from salticid.net import compression
from salticid.net.client import Client
from salticid.net.politeness import retry_after

MAX_PAGES = 10
_LONGEST_TEXT = 500
SHORT_WAIT = 15.0
_PUBLIC_DELAY = 1.0
"""The least delay at a provider's public address, whatever --delay says."""
OR_ANOTHER_PROVIDER = "or name another with --provider"
TRY_LATER = f"try later, {OR_ANOTHER_PROVIDER}"

Shape = TypeVar("Shape")
Parameters = Mapping[str, str | int]


class SearchResult(Struct, frozen=True):
    """One hit of a provider."""

    url: str
    title: str = ""
    description: str = ""


ResultPages = AsyncIterator[list[SearchResult]]
"""Results, best first. A request is made only when the next page is asked for."""


class ProviderError(SalticidError):
    """A provider is down, out of quota or wrongly set up."""


class Provider(ABC):
    """A search service. Its methods raise ProviderError for every failure.

    Its API is at the address in `url_variable`, or else at `public_url`. The variable may hold a
    password or a token, so errors name nothing of it but the host.
    """

    name: ClassVar[str]
    url_variable: ClassVar[str]
    public_url: ClassVar[str] = ""
    searches_words: ClassVar[bool] = True

    def __init__(self, settings: HttpSettings) -> None:
        self._settings = settings
        self.may_wait: Callable[[float], bool] = lambda seconds: seconds <= SHORT_WAIT
        """Whether to wait for as long as a busy server asks, as opposed to failing."""
        self.busy_until = 0.0
        """When the last such wait ends, by the monotonic clock."""
        self.advice: str | None = None
        """What the user could do to be served better."""
        self._ready_at = 0.0
        self._check_address = f"check {self.url_variable}"
        self._headers = {"Accept": "application/json"}
        given = os.environ.get(self.url_variable, "").strip()
        self._delay = settings.delay if given else max(settings.delay, _PUBLIC_DELAY)
        try:
            self._url, _, self._own_query = typed_url(given or self.public_url).partition("?")
            login = urlsplit(given if "://" in given else f"//{given}").netloc.rpartition("@")[0]
        except ValueError:
            remedy = f"set {self.url_variable} to one like https://search.example.org/"
            raise self._error("has no usable address", remedy) from None
        if login:
            self._headers["Authorization"] = f"Basic {b64encode(unquote(login).encode()).decode()}"

    @abstractmethod
    def search(self, words: str) -> ResultPages:
        """Pages on a subject."""

    def about(self, domain: str) -> ResultPages:
        """Pages that mention a domain or lie on it. Web search has no backlinks to offer."""
        return self.search(f'"{domain}" -site:{domain}')

    def _retry_delay(self, response: Response) -> float | None:
        """The seconds that a busy server asks for (0 if it names none). None if it is not busy."""
        if response.status not in (429, 500, 502, 503, 504):
            return None
        return retry_after(response.header("retry-after"), response.header("date")) or 0.0

    def _error(self, cause: str, remedy: str) -> ProviderError:
        return ProviderError(f"{self.name} {cause}; {remedy}")

    async def _get(self, parameters: Parameters, url: str | None = None) -> Response:
        """The response, decompressed. A busy server is tried again, and its last is returned.

        Redirects are not followed, since the key would go along.
        """
        query = "&".join(filter(None, [self._own_query, urlencode(parameters, errors="replace")]))
        address = f"{url or self._url}?{query}".removesuffix("?")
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
                wait = self._retry_delay(response)
                if is_last or wait is None or not self.may_wait(wait):
                    return response
                self.busy_until = time.monotonic() + wait
            await asyncio.sleep(max(wait or 0.0, max(min(self._delay, 2.0), 0.05) * 2**attempt))

    def _read(self, response: Response, shape: type[Shape]) -> Shape:
        """The JSON of a successful response."""
        self._check(response)
        try:
            return msgspec.json.decode(response.body, type=shape)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            raise self._not_understood() from None

    def _refusal(self, response: Response) -> str:
        wait = self._retry_delay(response)
        return f"HTTP {response.status}" + (f", asking to wait {wait:.0f} s" if wait else "")

    def _not_understood(self) -> ProviderError:
        cause = f"was expected at {host_of(self._url)}, but the answer is not of its API"
        return self._error(cause, self._check_address)

    def _check(self, response: Response) -> None:
        """Raises the error that a status means for any provider."""
        status = f"HTTP {response.status}"
        if response.status == 429:
            raise self._error(f"is limiting our requests ({self._refusal(response)})", TRY_LATER)
        if response.status >= 500:
            raise self._error(f"is down or overloaded ({status})", TRY_LATER)
        if target := response.redirect_target():
            raise self._error(f"redirects to {origin_of(target)} ({status})", self._check_address)
        if response.status != 200:
            cause = f"at {host_of(self._url)} refused the query ({status})"
            raise self._error(cause, self._check_address)

    async def _fetch(self, url: str) -> Response:
        await asyncio.sleep(self._ready_at - time.monotonic())
        client = Client(self._settings)
        try:
            job = Job(0, url, purpose="file", trusted=True, headers=self._headers)
            response = await client.fetch(job)
        finally:
            self._ready_at = time.monotonic() + self._delay
            await client.close()
        encoding = None if response.truncated else response.header("content-encoding")
        response.body = compression.unpack(response.body, encoding, limits.PAGE_BYTES)
        return response

    def _unreachable(self, error: FetchError) -> ProviderError:
        # The failure's detail may quote the request.
        cause = f"at {host_of(self._url)} gave no usable answer ({error.failure.reason})"
        remedy = f"{self._check_address} and your connection, {OR_ANOTHER_PROVIDER}"
        return self._error(cause, "check the proxy" if error.failure.blame == "proxy" else remedy)


def make_results(entries: Iterable[Sequence[str | None]]) -> list[SearchResult]:
    """Results from URLs, titles and descriptions. An entry that is no web page is dropped."""
    return [
        SearchResult(address, _tidy(title), _tidy(description))
        for url, title, description in entries
        if url and len(url) <= limits.URL_LENGTH and (address := web_url(url, url))
    ]


def _tidy(text: str | None) -> str:
    return one_line(unescape((text or "")[:_LONGEST_TEXT]))
