"""The stored pages: their list, their text, and marking them."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Form, Response
from pydantic import BaseModel, Field

from salticid.api.browsing import PageOrder
from salticid.core.errors import SalticidError
from salticid.web.parameters import ROWS, Id, Limit, Offset
from salticid.web.rendering import go_to, show
from salticid.web.visit import Manager, Visitor

pages = APIRouter()
api = APIRouter(tags=["Pages"])


class ListedPage(BaseModel):
    id: int
    url: str
    title: str
    relevance: float | None


class Page(ListedPage):
    text: str
    kind: str
    language: str | None
    author: str | None
    published: str | None
    duplicate_of: str | None
    fetched_at: str
    gone_at: str | None
    mark: bool | None = Field(description="Whether it was marked relevant.")


class Mark(BaseModel):
    relevant: bool


@api.get("/pages")
def list_pages(
    visit: Visitor, order: PageOrder = "newest", limit: Limit = ROWS, offset: Offset = 0
) -> list[ListedPage]:
    """The stored pages, without their text."""
    return [ListedPage(**row._asdict()) for row in visit.site.browser.pages(order, limit, offset)]


@api.get("/pages/{id}")
def read_page(visit: Visitor, id: Id) -> Page:
    """A page's main text. Its markup is never served."""
    row = visit.site.browser.page(id)
    return Page(**row._asdict(), mark=visit.site.browser.mark_on(row.url))


@api.put("/pages/{id}/mark", status_code=204)
def mark_page(visit: Manager, id: Id, mark: Mark) -> None:
    """Correct the topic model. A running crawl takes the mark up."""
    visit.site.collection.mark(visit.site.browser.page(id).url, mark.relevant)


@pages.get("/pages")
def pages_page(visit: Visitor, order: PageOrder | None = None, offset: Offset = 0) -> Response:
    holdings = visit.site.browser.holdings()
    order = order or ("newest" if holdings.topic is None else "relevance")
    listed = list_pages(visit, order, ROWS + 1, offset)
    return show(
        visit, "pages.html", holdings=holdings, listed=listed, order=order, offset=offset, rows=ROWS
    )


@pages.get("/pages/at")
def find_page(visit: Visitor, url: str) -> Response:
    return go_to(f"/pages/{visit.site.browser.page_at(url).id}")


@pages.get("/pages/{id}")
def text_page(visit: Visitor, id: Id) -> Response:
    page, steps = read_page(visit, id), []
    with suppress(SalticidError):  # an imported file was not found by any path
        steps = visit.site.collection.why(page.url)["path"]
    return show(visit, "page.html", page=page, steps=steps)


@pages.post("/pages/{id}/mark")
def mark_from_page(visit: Manager, id: Id, mark: Annotated[Mark, Form()]) -> Response:
    mark_page(visit, id, mark)
    return go_to(f"/pages/{id}")
