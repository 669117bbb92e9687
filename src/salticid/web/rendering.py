"""Turning templates into responses. Every value is escaped."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple
from urllib.parse import unquote, urlencode

from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from salticid.api.rewording import reworded
from salticid.core.text import counted, printable
from salticid.core.version import __version__
from salticid.search.results import Hit
from salticid.web.context import RequestContext

_STORED_AT = {"page": "/pages", "post": "/posts", "form": "/databases"}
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


class _MenuItem(NamedTuple):
    label: str
    path: str
    tabs: tuple["_MenuItem", ...] = ()
    also: tuple[str, ...] = ()
    """Other paths that belong to it."""

    def holds(self, path: str) -> bool:
        is_under = any(path == own or path.startswith(f"{own}/") for own in (self.path, *self.also))
        return is_under or any(tab.holds(path) for tab in self.tabs)


MENU = (
    _MenuItem("Search", "/", also=("/search",)),
    _MenuItem(
        "Browse",
        "/pages",
        (
            _MenuItem("Pages", "/pages"),
            _MenuItem("Forums", "/forums", also=("/threads",)),
            _MenuItem("Databases", "/databases"),
            _MenuItem("Export", "/export"),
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
    return f"{_STORED_AT[hit.kind]}/{hit.id}" if hit.kind in _STORED_AT else None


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
    """Errors are worded for a terminal: with flags, in lower case, and without a full stop."""
    message = reworded(message, _CONTROLS, "serve", verb="choose")
    message = re.sub("`([^`]+)`", r"“\1”", message)
    first_word = message.partition(" ")[0]
    opening = message[:1].upper() if first_word.isalpha() else message[:1]
    return f"{opening}{message[1:].rstrip('.')}."


def moment(timestamp: str) -> str:
    return timestamp[:16].replace("T", " ") + (" UTC" if timestamp.endswith("Z") else "")


def clock(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


FILTERS: dict[str, Callable[..., Any]] = {
    "address": address,
    "clock": clock,
    "counted": counted,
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
    """A path with a query. What is None is left out."""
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
_templates.filters |= FILTERS
_templates.tests["web_address"] = is_web_address
_templates.globals |= {"link": link, "menu": MENU, "version": __version__}


def render(visit: RequestContext, template: str, /, **values: Any) -> str:
    request = visit.request
    shared = {"visit": visit, "path": request.url.path, "asked": dict(request.query_params)}
    return _templates.get_template(template).render(shared | values)


def html_response(
    visit: RequestContext, template: str, /, status: int = 200, **values: Any
) -> HTMLResponse:
    return HTMLResponse(render(visit, template, **values), status)


def redirect(path: str) -> RedirectResponse:
    return RedirectResponse(path, 303)
