"""The stored pages: their list, their text, and marking them."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Form, Response
from pydantic import BaseModel, Field

from salticid.api.browsing import PageOrder
from salticid.core.errors import SalticidError
from salticid.web.context import ROWS, Authorized, Id, Limit, Manager, Offset
from salticid.web.rendering import html_response, redirect

pages = APIRouter()
api = APIRouter(tags=["Pages"])


class ListedPageResponse(BaseModel):
    id: int
    url: str
    title: str
    relevance: float | None


class PageResponse(ListedPageResponse):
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
    relevant: bool


@api.get("/pages")
def list_pages(
    visit: Authorized, order: PageOrder = "newest", limit: Limit = ROWS, offset: Offset = 0
) -> list[ListedPageResponse]:
    """The stored pages, without their text."""
    return [
        ListedPageResponse(**row._asdict())
        for row in visit.site.browser.pages(order, limit, offset)
    ]


@api.get("/pages/{id}")
def read_page(visit: Authorized, id: Id) -> PageResponse:
    """A page's main text. Its markup is never served."""
    row = visit.site.browser.page(id)
    return PageResponse(**row._asdict(), mark=visit.site.browser.mark_on(row.url))


@api.put("/pages/{id}/mark", status_code=204)
def mark_page(visit: Manager, id: Id, mark: MarkRequest) -> None:
    """Correct the topic model. A running crawl takes the mark up."""
    visit.site.collection.mark(visit.site.browser.page(id).url, mark.relevant)


@pages.get("/pages")
def pages_page(visit: Authorized, order: PageOrder | None = None, offset: Offset = 0) -> Response:
    holdings = visit.site.browser.summary()
    order = order or ("relevance" if holdings.has_relevance else "newest")
    listed = list_pages(visit, order, ROWS + 1, offset)
    return html_response(
        visit, "pages.html", holdings=holdings, listed=listed, order=order, offset=offset, rows=ROWS
    )


@pages.get("/pages/at")
def find_page(visit: Authorized, url: str) -> Response:
    return redirect(f"/pages/{visit.site.browser.page_at(url).id}")


@pages.get("/pages/{id}")
def text_page(visit: Authorized, id: Id) -> Response:
    page, steps = read_page(visit, id), []
    with suppress(SalticidError):  # an imported file was not found by any path
        steps = visit.site.collection.why(page.url)["path"]
    has_topic = visit.site.browser.summary().topic is not None
    return html_response(visit, "page.html", page=page, steps=steps, has_topic=has_topic)


@pages.post("/pages/{id}/mark")
def mark_from_page(visit: Manager, id: Id, mark: Annotated[MarkRequest, Form()]) -> Response:
    mark_page(visit, id, mark)
    return redirect(f"/pages/{id}")
