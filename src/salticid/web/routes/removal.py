"""Erasing a site, some URLs or an author."""

from collections.abc import Mapping
from typing import Annotated, Any

from fastapi import APIRouter, Form, Response
from pydantic import BaseModel, Field

from salticid.core.removal import Erased, erased_in_words
from salticid.web.context import Manager, RequestContext
from salticid.web.rendering import EXPECTED_ERRORS, html_response

pages = APIRouter()
api = APIRouter(tags=["Pages"])


class RemovalRequest(BaseModel):
    """What to erase. With several fields, only what fits them all goes."""

    site: str = Field(default="", description="A host, with its subdomains.")
    url: str = Field(default="", description="A URL, or a glob.")
    author: str = Field(default="", description="As the site shows the name.")
    confirmed: bool = Field(default=False, description="Unless it is true, nothing is erased.")


@api.post("/removals")
def remove(ctx: Manager, asked: RemovalRequest) -> Mapping[str, Any]:
    """Count what would be erased. If it is confirmed, erase it for good and keep it out."""
    return _remove(ctx, asked)


def _remove(ctx: RequestContext, asked: RemovalRequest) -> Erased:
    named = {name: text.strip() or None for name, text in asked if isinstance(text, str)}
    return ctx.app.collection.remove(**named, dry_run=not asked.confirmed)


@pages.get("/remove")
def removal_page(ctx: Manager) -> Response:
    return html_response(ctx, "remove.html", asked=RemovalRequest(), erased=None)


@pages.post("/remove")
def remove_from_form(ctx: Manager, asked: Annotated[RemovalRequest, Form()]) -> Response:
    """The name is posted, so that it stands in no address and no browser's history."""
    try:
        erased = erased_in_words(_remove(ctx, asked))
    except EXPECTED_ERRORS as error:
        return html_response(ctx, "remove.html", error, asked=asked, erased=None)
    return html_response(ctx, "remove.html", asked=asked, erased=erased)
