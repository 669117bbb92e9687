"""Turning templates into responses. Every value is escaped."""

from typing import Any
from urllib.parse import urlencode

from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from salticid.core.text import printable
from salticid.core.version import __version__
from salticid.web.filters import FILTERS, is_web_address
from salticid.web.navigation import MENU
from salticid.web.visit import Visit


def link(path: str, values: dict[str, Any] | None = None, /, **changes: Any) -> str:
    """A path with a query. What is None is left out."""
    pairs = ((values or {}) | changes).items()
    query = urlencode({name: value for name, value in pairs if value is not None})
    return f"{path}?{query}" if query else path


def _inert(value: object) -> object:
    """A direction override in crawled text could disguise an address."""
    return printable(value) if type(value) is str else value


_templates = Environment(
    loader=PackageLoader("salticid.web"),
    autoescape=True,
    finalize=_inert,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= FILTERS
_templates.tests["web_address"] = is_web_address
_templates.globals |= {"link": link, "menu": MENU, "version": __version__}


def render(visit: Visit, template: str, /, **values: Any) -> str:
    request = visit.request
    shared = {"visit": visit, "path": request.url.path, "asked": dict(request.query_params)}
    return _templates.get_template(template).render(shared | values)


def show(visit: Visit, template: str, /, status: int = 200, **values: Any) -> HTMLResponse:
    return HTMLResponse(render(visit, template, **values), status)


def go_to(path: str) -> RedirectResponse:
    return RedirectResponse(path, 303)
