"""What every request must pass, and the headers that every response carries."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from salticid.web.reach import Reach

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_FORWARDED = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")


class Guard:
    def __init__(self, app: ASGIApp, reach: Reach) -> None:
        self._app = app
        self._reach = reach

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                is_static = scope["path"].startswith("/static/")
                headers["Cache-Control"] = "no-cache" if is_static else "no-store"
            await send(message)

        refusal = self._refusal(scope["method"], Headers(scope=scope))
        await (refusal or self._app)(scope, receive, send_with_headers)

    def _refusal(self, method: str, headers: Headers) -> PlainTextResponse | None:
        # A proxy that rewrites Host would otherwise open the local reader's server to all.
        is_proxied = not self._reach.is_shared and any(name in headers for name in _FORWARDED)
        if is_proxied or not self._reach.answers_to(headers.get("host", "")):
            advice = "To reach it by a name or through a proxy, start it with --name HOST."
            return PlainTextResponse(f"salticid does not answer to this name. {advice}\n", 400)
        is_link = method == "GET" and headers.get("sec-fetch-dest", "document") == "document"
        if comes_from_another_site(headers) and not is_link:
            return PlainTextResponse("salticid takes no requests from other sites.\n", 403)
        return None


def comes_from_another_site(headers: Headers) -> bool:
    """Browsers send one of these headers with all that can change something; scripts need none."""
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    # Over plain HTTP, browsers send that header to loopback alone.
    origin = headers.get("origin") or headers.get("referer")
    try:
        return origin is not None and urlsplit(origin).netloc != headers.get("host")
    except ValueError:
        return True
