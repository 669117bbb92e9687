"""The stored pages: their list, their text, and marking them."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Form, Response
from pydantic import BaseModel, Field

from salticid.api.browsing import PageOrder
from salticid.core.errors import SalticidError
from salticid.store.pages import PageListing
from salticid.web.context import ROWS, Authorized, Id, Limit, Manager, Offset
from salticid.web.rendering import html_response, redirect

pages = APIRouter()
api = APIRouter(tags=["Pages"])


class PageResponse(BaseModel):
    """A stored page with its main text."""

    id: int
    url: str
    title: str
    relevance: float | None
    text: str
    kind: str
    language: str | None
    author: str | None
    published: str | None
    duplicate_of: str | None
    fetched_at: str
    gone_at: str | None
    mark: bool | None = Field(description="Whether it was marked relevant.")


class MarkRequest(BaseModel):
    """Whether a page is relevant to the topic."""

    relevant: bool


@api.get("/pages")
def list_pages(
    ctx: Authorized, order: PageOrder = "newest", limit: Limit = ROWS, offset: Offset = 0
) -> list[PageListing]:
    """The stored pages, without their text."""
    return ctx.app.reader.pages(order, limit, offset)


@api.get("/pages/{id}")
def read_page(ctx: Authorized, id: Id) -> PageResponse:
    """A page's main text. Its markup is never served."""
    row = ctx.app.reader.page(id)
    return PageResponse(**row._asdict(), mark=ctx.app.reader.mark_on(row.url))


@api.put("/pages/{id}/mark", status_code=204)
def mark_page(ctx: Manager, id: Id, mark: MarkRequest) -> None:
    """Correct the topic model. A running crawl takes the mark up."""
    ctx.app.collection.mark(ctx.app.reader.page(id).url, mark.relevant)


@pages.get("/pages")
def pages_page(ctx: Authorized, order: PageOrder | None = None, offset: Offset = 0) -> Response:
    summary = ctx.app.reader.summary()
    order = order or ("relevance" if summary.has_relevance else "newest")
    listed = list_pages(ctx, order, ROWS + 1, offset)
    return html_response(
        ctx, "pages.html", summary=summary, listed=listed, order=order, offset=offset
    )


@pages.get("/pages/at")
def find_page(ctx: Authorized, url: str) -> Response:
    return redirect(f"/pages/{ctx.app.reader.page_at(url).id}")


@pages.get("/pages/{id}")
def text_page(ctx: Authorized, id: Id) -> Response:
    page, steps = read_page(ctx, id), []
    with suppress(SalticidError):  # an imported file was not found by any path
        steps = ctx.app.collection.why(page.url)["path"]
    has_topic = ctx.app.reader.summary().topic is not None
    return html_response(ctx, "page.html", page=page, steps=steps, has_topic=has_topic)


@pages.post("/pages/{id}/mark")
def mark_from_page(ctx: Manager, id: Id, mark: Annotated[MarkRequest, Form()]) -> Response:
    mark_page(ctx, id, mark)
    return redirect(f"/pages/{id}")
