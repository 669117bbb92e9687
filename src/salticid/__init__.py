"""A focused web crawler and private search engine."""

from importlib import import_module
from typing import TYPE_CHECKING

from salticid.core.errors import SalticidError, UsageError
from salticid.core.version import __version__

if TYPE_CHECKING:
    from salticid.api.collection import Collection
    from salticid.api.diagnosis.doctor import doctor
    from salticid.api.pages import analyze, inspect
    from salticid.core.progress import Progress
    from salticid.crawlers.page import Page
    from salticid.engine.crawler import Crawler
    from salticid.engine.request import Request
    from salticid.mcp.server import serve_mcp
    from salticid.search.results import Hit, Results
    from salticid.web.server import serve

__all__ = [
    "Collection",
    "Crawler",
    "Hit",
    "Page",
    "Progress",
    "Request",
    "Results",
    "SalticidError",
    "UsageError",
    "__version__",
    "analyze",
    "doctor",
    "inspect",
    "serve",
    "serve_mcp",
]

# Imported on first use, so that `salticid --help` loads none of the heavy libraries.
_HOMES = {
    "Collection": "api.collection",
    "Crawler": "engine.crawler",
    "Hit": "search.results",
    "Page": "crawlers.page",
    "Progress": "core.progress",
    "Request": "engine.request",
    "Results": "search.results",
    "analyze": "api.pages",
    "doctor": "api.diagnosis.doctor",
    "inspect": "api.pages",
    "serve": "web.server",
    "serve_mcp": "mcp.server",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'salticid' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"salticid.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
