"""A reader's own past searches."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Response
from pydantic import BaseModel

from salticid.web.parameters import ROWS, Limit, Offset
from salticid.web.rendering import go_to, show
from salticid.web.visit import Visitor

pages = APIRouter()
api = APIRouter(tags=["History"])


class PastSearch(BaseModel):
    query: str
    times: int
    hits: int
    searched_at: str


class Forgotten(BaseModel):
    deleted: int


@api.get("/history")
def list_history(visit: Visitor, limit: Limit = ROWS, offset: Offset = 0) -> list[PastSearch]:
    """Each distinct query, the newest first."""
    return [PastSearch(**past._asdict()) for past in visit.reader.history(offset + limit)[offset:]]


@api.delete("/history")
def forget(
    visit: Visitor, q: Annotated[str | None, Query(description="By default, all.")] = None
) -> Forgotten:
    """Delete a query, with its kept answers and what was opened from it."""
    return Forgotten(deleted=visit.reader.forget(q))


@pages.get("/history")
def history_page(visit: Visitor, offset: Offset = 0) -> Response:
    searches = list_history(visit, ROWS + 1, offset)
    return show(visit, "history.html", searches=searches, offset=offset, rows=ROWS)


@pages.post("/history/delete")
def forget_one(visit: Visitor, q: Annotated[str, Form()]) -> Response:
    forget(visit, q)
    return go_to("/history")


@pages.post("/history/clear")
def forget_all(visit: Visitor) -> Response:
    forget(visit)
    return go_to("/history")
