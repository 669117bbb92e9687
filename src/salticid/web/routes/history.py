"""A reader's own past searches."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Response
from pydantic import BaseModel

from salticid.web.context import ROWS, Authorized, Limit, Offset
from salticid.web.rendering import html_response, redirect

pages = APIRouter()
api = APIRouter(tags=["History"])


class PastSearchResponse(BaseModel):
    query: str
    times: int
    hits: int
    searched_at: str


class DeletedResponse(BaseModel):
    deleted: int


@api.get("/history")
def list_history(
    visit: Authorized, limit: Limit = ROWS, offset: Offset = 0
) -> list[PastSearchResponse]:
    """Each distinct query, the newest first."""
    return [
        PastSearchResponse(**past._asdict())
        for past in visit.reader.history(offset + limit)[offset:]
    ]


@api.delete("/history")
def forget(
    visit: Authorized, q: Annotated[str | None, Query(description="By default, all.")] = None
) -> DeletedResponse:
    """Delete a query, with its kept answers and what was opened from it."""
    return DeletedResponse(deleted=visit.reader.forget(q))


@pages.get("/history")
def history_page(visit: Authorized, offset: Offset = 0) -> Response:
    searches = list_history(visit, ROWS + 1, offset)
    return html_response(visit, "history.html", searches=searches, offset=offset, rows=ROWS)


@pages.post("/history/delete")
def forget_one(visit: Authorized, q: Annotated[str, Form()]) -> Response:
    forget(visit, q)
    return redirect("/history")


@pages.post("/history/clear")
def forget_all(visit: Authorized) -> Response:
    forget(visit)
    return redirect("/history")
