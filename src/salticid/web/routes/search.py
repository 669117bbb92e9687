"""Searching, and what is offered before and while typing."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from salticid.search.results import Results
from salticid.web.guard import comes_from_another_site
from salticid.web.rendering import go_to, show
from salticid.web.visit import Visitor

pages = APIRouter()
api = APIRouter(tags=["Search"])

DEEPEST = 900


class Question(BaseModel):
    q: str = Field(default="", description="Any text.")
    personal: bool = Field(
        default=True, description="False leaves out the profession and what was opened."
    )
    profession: str | None = Field(default=None, description="Stands in for the saved one.")
    limit: int = Field(default=10, ge=1, le=100, description="At most so many hits.")


class Search(Question):
    offset: int = Field(default=0, ge=0, le=DEEPEST, description="Skip so many hits.")
    source: str | None = Field(
        default=None, description="Keep one group of `sources`, by its label."
    )
    subject: str | None = Field(
        default=None, description="Keep one group of `subjects`, by its label."
    )
    exact: bool = Field(default=False, description="Do not correct the spelling.")
    remember: bool = Field(default=True, description="False keeps it out of the history.")


class Opening(BaseModel):
    query: str
    kind: Literal["page", "post", "form", "record"]
    id: int


@api.get("/search")
def search(visit: Visitor, asked: Annotated[Search, Query()]) -> Results:
    """Search pages, posts, forms and records. The answer's text is plain, and mostly crawled."""
    if not visit.site.browser.exists():
        return Results(query=asked.q, notes=("Nothing has been crawled yet.",))
    # A link on another site must not write the reader's history.
    remember = asked.remember and not comes_from_another_site(visit.request.headers)
    options = asked.model_dump(exclude={"q", "remember"})
    return visit.reader.search(asked.q, remember=remember, **options)


@api.get("/suggestions")
def suggest(
    visit: Visitor, q: Annotated[str, Query(description="What is typed.")] = ""
) -> list[str]:
    """Whole queries that go on from `q`. Without it, ones from the history and the profession."""
    return visit.reader.complete(q) if visit.site.browser.exists() else []


@api.post("/openings", status_code=204)
def note_opening(visit: Visitor, opening: Opening) -> None:
    """Tell that a hit was opened. The reader's later searches learn from it."""
    visit.reader.opened(opening.query, opening.kind, opening.id)


@pages.get("/")
def home(visit: Visitor) -> Response:
    holdings = visit.site.browser.holdings()
    return show(visit, "home.html", holdings=holdings, profession=visit.reader.profession())


@pages.get("/search")
def results_page(visit: Visitor, asked: Annotated[Search, Query()]) -> Response:
    if not asked.q.strip():
        return go_to("/")
    return show(
        visit,
        "search.html",
        results=search(visit, asked),
        search=asked,
        profession=asked.profession or visit.reader.profession(),
        deepest=DEEPEST,
    )
