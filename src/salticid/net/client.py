"""The HTTP client: one request, no redirects, capped in bytes and time."""

import socket
import ssl

import aiohttp
from aiohttp.abc import ResolveResult
from yarl import URL

from salticid.model import limits
from salticid.model.fetch import FetchError, Job, Response
from salticid.model.settings import Manners
from salticid.model.text import timestamp
from salticid.model.url import host_name
from salticid.net import compression, guard, media
from salticid.net.failures import PrivateAddressError, explain, proxy_wants_login
from salticid.net.proxy import Proxies

_ACCEPT = "text/html,application/xhtml+xml,application/pdf;q=0.9,text/plain;q=0.9,*/*;q=0.5"
_FORM_HEADERS = {"Content-Type": "application/x-www-form-urlencoded"}
_ERROR_BODY_BYTES = 256 * 1024


class GuardedResolver(aiohttp.ThreadedResolver):
    """Checks the very addresses that will be connected to, so a second lookup cannot cheat."""

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        found = await super().resolve(host, port, family)
        public = [each for each in found if not guard.is_private(each["host"])]
        if found and not public:
            raise PrivateAddressError(f"{host} is {found[0]['host']}")
        return public


class Client:
    """Must be made and closed inside a running event loop."""

    def __init__(self, manners: Manners) -> None:
        self._proxies = Proxies(manners.proxy)
        self._user_agent = manners.user_agent
        self._tls: ssl.SSLContext | None = None
        self._open = self._session(aiohttp.ThreadedResolver())
        self._guarded = self._session(GuardedResolver())

    async def close(self) -> None:
        await self._open.close()
        await self._guarded.close()

    async def fetch(self, job: Job) -> Response:
        """Raises FetchError for all that can go wrong."""
        if not job.trusted and guard.is_private(host_name(job.url)):
            raise FetchError("guard", "private address")
        proxy = self._proxies.route(job.url)
        session = self._open if proxy or job.trusted else self._guarded
        try:
            async with session.request(
                "GET" if job.form_data is None else "POST",
                URL(job.url, encoded=True),
                headers=job.headers if job.form_data is None else job.headers | _FORM_HEADERS,
                data=None if job.form_data is None else job.form_data.encode(),
                allow_redirects=False,
                proxy=proxy,
                ssl=self._tls_context() if job.url.startswith("https") else True,
            ) as answer:
                if proxy and answer.status == 407:
                    raise proxy_wants_login()
                return await _read(answer, job)
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise explain(error) from error

    def _tls_context(self) -> ssl.SSLContext:
        # Our own, so that SSL_CERT_FILE counts even if it was set after aiohttp was imported.
        if self._tls is None:
            self._tls = ssl.create_default_context()
        return self._tls

    def _session(self, resolver: aiohttp.ThreadedResolver) -> aiohttp.ClientSession:
        session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(resolver=resolver, limit=0, ttl_dns_cache=300),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            headers={
                "User-Agent": self._user_agent,
                "Accept": _ACCEPT,
                "Accept-Encoding": compression.ACCEPTED,
            },
            timeout=aiohttp.ClientTimeout(
                total=limits.RESPONSE_SECONDS,
                sock_connect=limits.CONNECT_SECONDS,
                sock_read=limits.SILENCE_SECONDS,
            ),
            # Content-Security-Policy headers outgrow the default of 8 kB.
            max_field_size=65536,
        )
        # aiohttp would repeat a dropped request unseen, outside the budget and the delay.
        session._retry_connection = False
        return session


async def _read(answer: aiohttp.ClientResponse, job: Job) -> Response:
    version = answer.version or aiohttp.HttpVersion11
    response = Response(
        url=job.url,
        status=answer.status,
        reason=answer.reason or "",
        version=f"HTTP/{version.major}.{version.minor}",
        headers=[(_text(name).lower(), _text(value)) for name, value in answer.raw_headers],
        body=b"",
        fetched_at=timestamp(),
    )
    media_type = media.media_type(response.header("content-type"))
    is_wanted = 200 <= answer.status < 300 and job.purpose != "robots"
    is_page = is_wanted and job.purpose == "page"
    if is_page and not media.may_be_readable(media_type):
        raise FetchError("unwanted", "not text", media_type[:100])
    start = await answer.content.readany()
    if is_page and not response.header("content-encoding") and media.is_binary(media_type, start):
        raise FetchError("unwanted", "not text", "binary data")
    cap = (
        media.body_cap(job.purpose, media_type, start) if answer.status < 300 else _ERROR_BODY_BYTES
    )
    if is_wanted and (answer.content_length or 0) > cap:
        raise compression.too_large(cap)
    body = bytearray(start)
    while len(body) <= cap and (chunk := await answer.content.readany()):
        body += chunk
    response.truncated = len(body) > cap
    if response.truncated and is_wanted:
        raise compression.too_large(cap)
    response.body = bytes(body[:cap] if response.truncated else body)
    return response


def _text(raw: bytes) -> str:
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("latin-1")
