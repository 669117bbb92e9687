"""The stored pages: their list, their text, and marking them."""

from contextlib import suppress
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Query, Response
from pydantic import BaseModel, Field

from salticid.api.browsing import PageOrder
from salticid.core.errors import SalticidError
from salticid.core.page import Heading
from salticid.core.progress import effect_of_mark
from salticid.store.pages import PageListing
from salticid.web.context import ROWS, Authorized, Id, Limit, Manager, Offset
from salticid.web.rendering import html_response, link, redirect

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
    ctx: Authorized,
    order: PageOrder = "newest",
    limit: Limit = ROWS,
    offset: Offset = 0,
    relevant: Annotated[bool, Query(description="Only those on the topic.")] = False,
) -> list[PageListing]:
    """The stored pages, without their text."""
    return ctx.app.reader.pages(order, limit, offset, relevant)


@api.get("/pages/{id}")
def read_page(ctx: Authorized, id: Id) -> PageResponse:
    """A page's main text. Its markup is never served."""
    row = ctx.app.reader.page(id)
    return PageResponse(**row._asdict(), mark=ctx.app.reader.mark_on(row.url))


@api.put("/pages/{id}/mark", status_code=204)
def mark_page(ctx: Manager, id: Id, mark: MarkRequest) -> None:
    """Correct the topic model. A running crawl takes the mark up."""
    ctx.app.collection.mark(ctx.app.reader.page(id).url, mark.relevant)


@api.delete("/pages/{id}/mark", status_code=204)
def unmark_page(ctx: Manager, id: Id) -> None:
    """Take a mark back."""
    ctx.app.collection.mark(ctx.app.reader.page(id).url, None)


@pages.get("/pages")
def pages_page(
    ctx: Authorized, order: PageOrder | None = None, relevant: bool = False, offset: Offset = 0
) -> Response:
    counts = ctx.app.reader.activity()
    order = order or ("relevance" if counts and counts.relevant is not None else "newest")
    listed = list_pages(ctx, order, ROWS + 1, offset, relevant)
    chosen: dict[str, Any] = {"order": order, "relevant": relevant, "offset": offset}
    return html_response(ctx, "pages.html", counts=counts, listed=listed, **chosen)


@pages.get("/pages/at")
def find_page(ctx: Authorized, url: str) -> Response:
    return redirect(f"/pages/{ctx.app.reader.page_at(url).id}")


@pages.get("/pages/{id}")
def text_page(ctx: Authorized, id: Id, moved: int | Literal["later"] | None = None) -> Response:
    """`moved` is what a mark that was just made did to the other pages."""
    page, steps = read_page(ctx, id), []
    with suppress(SalticidError):  # an imported file was not found by any path
        steps = ctx.app.collection.why(page.url)["path"]
    has_topic = ctx.app.reader.summary().topic is not None
    effect = None if moved is None else effect_of_mark(None if moved == "later" else moved)
    shown: dict[str, Any] = {"steps": steps, "has_topic": has_topic, "effect": effect}
    sections = _sections(page, ctx.app.reader.outline(id))
    return html_response(ctx, "page.html", page=page, sections=sections, **shown)


def _sections(page: PageResponse, outline: list[Heading]) -> list[tuple[Heading | None, str]]:
    """Each heading with the text below it. What comes before the first has none."""
    ends = [*(heading.offset for heading in outline), len(page.text)]
    opening = page.text[: ends[0]].removeprefix(f"{page.title}\n")
    pairs = zip(outline, ends[1:], strict=True)
    below = [(each, page.text[each.offset : end].partition("\n")[2]) for each, end in pairs]
    return [(None, opening), *below]


@pages.post("/pages/{id}/mark")
def mark_from_page(
    ctx: Manager, id: Id, relevant: Annotated[bool | None, Form()] = None
) -> Response:
    moved = ctx.app.collection.mark(ctx.app.reader.page(id).url, relevant)
    return redirect(link(f"/pages/{id}", moved="later" if moved is None else moved))
