"""Rendering responses: HTML pages with their menu and filters, and errors. All is escaped."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import unquote, urlencode

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from salticid.api.browsing import NotFoundError
from salticid.api.crawl_spec import CrawlSpec
from salticid.api.rewording import reworded
from salticid.core.completeness import VERDICTS, describe_gap
from salticid.core.errors import SalticidError, UsageError
from salticid.core.progress import ENDINGS
from salticid.core.text import counted, printable
from salticid.core.url import with_anchor
from salticid.core.version import __version__
from salticid.search.results import Hit
from salticid.store.accounts import LONGEST_NAME, SHORTEST_PASSWORD
from salticid.web.context import ROWS, RequestContext, identify
from salticid.web.security import HEADERS

_STORED_PATHS = {"page": "/pages", "post": "/posts", "form": "/databases"}
_CONTROLS = {
    "--attachments": "“Fetch attached files too”",
    "--delay": "“Seconds between requests”",
    "--exclude": "“Follow no address like”",
    "--harvest": "“Harvest”",
    "--include": "“Follow only addresses like”",
    "--max-depth": "“Most links from the start”",
    "--max-pages": "“Page budget”",
    "--max-time": "“Time limit”",
    "--refresh": "“Revisit for what is new or changed”",
    "--retopic": "“Change the collection's topic”",
    "--retry-failed": "“Try again what failed”",
    "--same-site": "“Stay on the starting sites”",
    "--topic": "“Topic”",
}

EXPECTED_ERRORS = (HTTPException, RequestValidationError, ValidationError, SalticidError)
_STATUSES = ((NotFoundError, 404), (UsageError, 400))
_INTERNAL_ERROR = "salticid met a fault of its own; the terminal that runs it has the details"
_FIELDS = {f"--{name.replace('_', '-')}": f"`{name}`" for name in CrawlSpec.model_fields}


class _MenuItem(NamedTuple):
    """A link in the menu, which is highlighted on its own path and on `other_paths`."""

    label: str
    path: str
    tabs: tuple["_MenuItem", ...] = ()
    other_paths: tuple[str, ...] = ()

    def contains(self, path: str) -> bool:
        is_under = any(
            path == own or path.startswith(f"{own}/") for own in (self.path, *self.other_paths)
        )
        return is_under or any(tab.contains(path) for tab in self.tabs)


MENU = (
    _MenuItem("Search", "/", other_paths=("/search",)),
    _MenuItem(
        "Browse",
        "/pages",
        (
            _MenuItem("Pages", "/pages"),
            _MenuItem("Forums", "/forums", other_paths=("/threads",)),
            _MenuItem("Databases", "/databases", other_paths=("/tables",)),
            _MenuItem("Export", "/export"),
            _MenuItem("Erase", "/remove"),
        ),
    ),
    _MenuItem("Crawl", "/crawl"),
    _MenuItem(
        "Reports",
        "/audit",
        (
            _MenuItem("Audit", "/audit"),
            _MenuItem("Graph", "/graph"),
            _MenuItem("Changes", "/changes"),
            _MenuItem("Patterns", "/grep"),
            _MenuItem("Questions", "/questions"),
            _MenuItem("Watch", "/watch"),
            _MenuItem("Description", "/description"),
        ),
    ),
    _MenuItem("History", "/history"),
)


def is_web_address(url: str | None) -> bool:
    """Only these become links: a crawled `javascript:` or `file:` address stays text."""
    return bool(url and url.startswith(("http://", "https://")))


def address(url: str) -> str:
    return printable(unquote(url.removeprefix("https://").removeprefix("http://").rstrip("/")))


def stored_path(hit: Hit) -> str | None:
    """The page that shows a hit's stored copy. A record or a link has none."""
    if hit.kind not in _STORED_PATHS:
        return None
    return with_anchor(f"{_STORED_PATHS[hit.kind]}/{hit.id}", hit.anchor and f"§{hit.anchor}")


def pieces(hit: Hit) -> Iterator[tuple[str, bool]]:
    """The snippet in pieces, and whether each is highlighted."""
    at = 0
    for start, end in hit.highlights:
        yield hit.snippet[at:start], False
        yield hit.snippet[start:end], True
        at = end
    yield hit.snippet[at:], False


def pairs(rows: list[dict[str, Any]], label: str, number: str) -> list[tuple[Any, Any]]:
    return [(row[label], row[number]) for row in rows]


def paragraphs(text: str) -> list[str]:
    return [line for line in text.splitlines() if line.strip()]


def sentence(message: str) -> str:
    """Turn a message for the terminal into a sentence, with the form's controls for its flags."""
    message = reworded(message, _CONTROLS, "serve", verb="choose")
    message = re.sub("`([^`]+)`", r"“\1”", message)
    first_word = message.partition(" ")[0]
    initial = message[:1].upper() if first_word.isalpha() else message[:1]
    return f"{initial}{message[1:].rstrip('.')}."


def moment(timestamp: str) -> str:
    return timestamp[:16].replace("T", " ") + (" UTC" if timestamp.endswith("Z") else "")


def clock(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


_FILTERS: dict[str, Callable[..., Any]] = {
    "address": address,
    "clock": clock,
    "counted": counted,
    "gap": describe_gap,
    "moment": moment,
    "number": "{:,}".format,
    "pairs": pairs,
    "paragraphs": paragraphs,
    "percent": "{:.0%}".format,
    "pieces": pieces,
    "sentence": sentence,
    "stored_path": stored_path,
}


def link(path: str, values: dict[str, Any] | None = None, /, **changes: Any) -> str:
    """A path with a query string. Values that are None are left out."""
    pairs = ((values or {}) | changes).items()
    query = urlencode({name: value for name, value in pairs if value is not None})
    return f"{path}?{query}" if query else path


def _printable(value: object) -> object:
    """A direction override in crawled text could disguise an address."""
    return printable(value) if type(value) is str else value


_templates = Environment(
    loader=PackageLoader("salticid.web"),
    autoescape=True,
    finalize=_printable,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= _FILTERS
_templates.tests["web_address"] = is_web_address
_templates.globals |= {"link": link, "with_anchor": with_anchor, "menu": MENU}
_templates.globals |= {"rows": ROWS, "version": __version__}
_templates.globals |= {"endings": ENDINGS, "verdicts": VERDICTS}
_templates.globals |= {"longest_name": LONGEST_NAME, "shortest_password": SHORTEST_PASSWORD}


def render(ctx: RequestContext, template: str, /, **values: Any) -> str:
    request = ctx.request
    shared = {"ctx": ctx, "path": request.url.path, "params": dict(request.query_params)}
    return _templates.get_template(template).render(shared | values)


def html_response(
    ctx: RequestContext, template: str, /, error: Exception | None = None, **values: Any
) -> HTMLResponse:
    """A page. An error sets its status, and the template gets its message as `error`."""
    status, message = _status_and_message(error) if error else (200, None)
    return HTMLResponse(render(ctx, template, error=message, **values), status)


def redirect(path: str) -> RedirectResponse:
    return RedirectResponse(path, 303)


def _status_and_message(error: Exception) -> tuple[int, str]:
    """An error's HTTP status, and its message in one line."""
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, RequestValidationError | ValidationError):
        return 422, _validation_message(error.errors())
    if isinstance(error, SalticidError):
        status = next((code for kind, code in _STATUSES if isinstance(error, kind)), 409)
        return status, error.with_flags
    return 500, _INTERNAL_ERROR


def api_message(message: str) -> str:
    """The message with the API's fields in place of flags."""
    return reworded(message, _FIELDS, "serve")


def _validation_message(failures: Sequence[Mapping[str, Any]]) -> str:
    """The first few failures, without the input, which may be a password."""
    return "; ".join(f"{_field(failure['loc'])}: {failure['msg']}" for failure in failures[:3])


def _field(place: Sequence[str | int]) -> str:
    return next((part for part in reversed(place) if isinstance(part, str)), "body")


def error_response(request: Request, error: Exception) -> Response:
    """An error as a page for people, or as `{"detail": "…"}` for the API."""
    status, message = _status_and_message(error)
    if request.url.path.startswith("/api/"):
        response: Response = JSONResponse({"detail": api_message(message)}, status)
    elif status == 401:
        wanted = link(request.url.path, dict(request.query_params))
        return redirect(link("/sign-in", next=wanted if request.method == "GET" else None))
    else:
        ctx = RequestContext(request, request.app.state.salticid)
        with suppress(*EXPECTED_ERRORS):
            ctx = identify(request)
        response = html_response(ctx, "error.html", error, code=status, message=message)
    # An unexpected error is answered outside SecurityMiddleware.
    response.headers.update(HEADERS | (getattr(error, "headers", None) or {}))
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response
