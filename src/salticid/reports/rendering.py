"""Render a report from its template. Every value is escaped, since most are crawled text."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from salticid.core.text import printable

_ENVIRONMENT = Environment(
    loader=PackageLoader("salticid.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.filters["number"] = "{:,}".format


def render(template: str, **values: Any) -> str:
    return printable(_ENVIRONMENT.get_template(template).render(values))
