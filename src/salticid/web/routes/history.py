"""A user's own past searches."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Response
from pydantic import BaseModel

from salticid.store.history import PastSearch
from salticid.web.context import ROWS, Authorized, Limit, Offset
from salticid.web.rendering import html_response, redirect

pages = APIRouter()
api = APIRouter(tags=["History"])


class DeletedResponse(BaseModel):
    """How many queries were deleted."""

    deleted: int


@api.get("/history")
def list_history(ctx: Authorized, limit: Limit = ROWS, offset: Offset = 0) -> list[PastSearch]:
    """Each distinct query, the newest first."""
    return ctx.user.history(offset + limit)[offset:]


@api.delete("/history")
def forget(
    ctx: Authorized, q: Annotated[str | None, Query(description="By default, all.")] = None
) -> DeletedResponse:
    """Delete a query, with its cached hits and what was opened from it."""
    return DeletedResponse(deleted=ctx.user.forget(q))


@pages.get("/history")
def history_page(ctx: Authorized, offset: Offset = 0) -> Response:
    searches = list_history(ctx, ROWS + 1, offset)
    return html_response(ctx, "history.html", searches=searches, offset=offset)


@pages.post("/history/delete")
def forget_one(ctx: Authorized, q: Annotated[str, Form()]) -> Response:
    forget(ctx, q)
    return redirect("/history")


@pages.post("/history/clear")
def forget_all(ctx: Authorized) -> Response:
    forget(ctx)
    return redirect("/history")
