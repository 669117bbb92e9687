"""The searchable databases that were found, and their records."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from fastapi import APIRouter, Response

from salticid.web.context import ROWS, Authorized, Id, Limit, Offset
from salticid.web.rendering import html_response

pages = APIRouter()
api = APIRouter(tags=["Databases"])

_MOST_COLUMNS = 8


@api.get("/databases")
def list_databases(
    visit: Authorized, limit: Limit = ROWS, offset: Offset = 0
) -> Sequence[Mapping[str, Any]]:
    """The forms that open a database, best first, with the fields of `export forms`."""
    return visit.site.collection.databases(limit, offset) if visit.site.browser.exists() else []


@api.get("/databases/{id}")
def read_database(visit: Authorized, id: Id) -> Mapping[str, Any]:
    """One form, with the fields of `export forms`."""
    return visit.site.browser.form(id)


@api.get("/databases/{id}/records")
def list_records(
    visit: Authorized, id: Id, limit: Limit = ROWS, offset: Offset = 0
) -> Sequence[Mapping[str, Any]]:
    """What was harvested from it, with the fields of `export records`."""
    return visit.site.collection.database_records(read_database(visit, id)["id"], limit, offset)


@pages.get("/databases")
def databases_page(visit: Authorized, offset: Offset = 0) -> Response:
    forms = list_databases(visit, ROWS + 1, offset)
    return html_response(visit, "databases.html", forms=forms, offset=offset, rows=ROWS)


@pages.get("/databases/{id}")
def database_page(visit: Authorized, id: Id, offset: Offset = 0) -> Response:
    records = list_records(visit, id, ROWS, offset)
    names = Counter(name for record in records for name in record["fields"])
    return html_response(
        visit,
        "database.html",
        form=read_database(visit, id),
        records=records,
        columns=[name for name, _ in names.most_common(_MOST_COLUMNS)],
        offset=offset,
        rows=ROWS,
    )
