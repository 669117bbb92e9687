"""The reports on what is written: a pattern's matches, a query's mentions, and questions."""

from collections.abc import Iterator
from itertools import islice
from typing import Annotated, Any

from fastapi import APIRouter, Form, HTTPException, Response
from pydantic import BaseModel

from salticid.core.errors import UsageError
from salticid.web.parameters import ROWS, Limit, Offset
from salticid.web.rendering import go_to, link, show
from salticid.web.visit import Visit, Visitor

pages = APIRouter()
api = APIRouter(tags=["Reports"])


class Look(BaseModel):
    q: str


@api.get("/grep")
def grep(
    visit: Visitor, pattern: str, ignore_case: bool = False, limit: Limit = ROWS, offset: Offset = 0
) -> list[dict[str, Any]]:
    """The pages whose text matches a regular expression, as `salticid grep --json` gives them."""
    return _window(visit.site.collection.grep(pattern, ignore_case=ignore_case), limit, offset)


@api.get("/questions")
def questions(visit: Visitor, limit: Limit = ROWS, offset: Offset = 0) -> list[dict[str, Any]]:
    """Questions in threads, each with its best answer, with the fields of `export qa`."""
    return _window(visit.site.collection.records("qa"), limit, offset)


@api.get("/watch")
def watch(visit: Visitor, q: str) -> dict[str, Any]:
    """What `salticid watch --json` gives. It does not count as a look.

    Only the owner and the local reader are told of earlier looks.
    """
    report = visit.site.collection.watch(q, peek=True)
    if _keeps_watch(visit):
        return report
    latest = [mention | {"first_seen": None} for mention in report["latest"]]
    latest.sort(key=lambda mention: mention["date"] or "", reverse=True)
    return report | {"last_look": None, "new": [], "latest": latest}


@api.post("/watch/looks", status_code=204)
def note_look(visit: Visitor, look: Look) -> None:
    """Count the query's mentions as seen, so that only later ones are new."""
    if not _keeps_watch(visit):
        raise HTTPException(403, "only the owner may mark mentions as seen")
    visit.site.collection.watch(look.q)


@pages.get("/grep")
def grep_page(
    visit: Visitor, pattern: str = "", ignore_case: bool = False, offset: Offset = 0
) -> Response:
    if not visit.site.browser.exists():
        return show(visit, "no_report.html", heading="Patterns")
    try:
        found, error = grep(visit, pattern, ignore_case, ROWS + 1, offset) if pattern else [], None
    except UsageError as fault:
        found, error = [], str(fault)
    return show(
        visit,
        "grep.html",
        400 if error else 200,
        pattern=pattern,
        ignore_case=ignore_case,
        found=found,
        error=error,
        offset=offset,
        rows=ROWS,
    )


@pages.get("/questions")
def questions_page(visit: Visitor, offset: Offset = 0) -> Response:
    found = questions(visit, ROWS + 1, offset) if visit.site.browser.exists() else []
    return show(visit, "questions.html", found=found, offset=offset, rows=ROWS)


@pages.get("/watch")
def watch_page(visit: Visitor, q: str = "") -> Response:
    if not visit.site.browser.exists():
        return show(visit, "no_report.html", heading="Watch")
    try:
        report, error = watch(visit, q) if q else None, None
    except UsageError as fault:
        report, error = None, str(fault)
    status, keeps = 400 if error else 200, _keeps_watch(visit)
    return show(visit, "watch.html", status, query=q, report=report, error=error, keeps_watch=keeps)


@pages.post("/watch")
def look_from_form(visit: Visitor, look: Annotated[Look, Form()]) -> Response:
    note_look(visit, look)
    return go_to(link("/watch", q=look.q))


def _keeps_watch(visit: Visit) -> bool:
    """A collection has one record of looks, which the command line shares. It is history."""
    return visit.member is None or visit.member.is_owner


def _window(records: Iterator[dict[str, Any]], limit: int, offset: int) -> list[dict[str, Any]]:
    return list(islice(records, offset, offset + limit))
