"""The searchable databases that were found, and their records."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from fastapi import APIRouter, Response

from salticid.web.context import ROWS, Authorized, Id, Limit, Offset
from salticid.web.rendering import html_response

pages = APIRouter()
api = APIRouter(tags=["Databases"])

_MAX_COLUMNS = 8


@api.get("/databases")
def list_databases(
    ctx: Authorized, limit: Limit = ROWS, offset: Offset = 0
) -> Sequence[Mapping[str, Any]]:
    """The forms that open a database, best first, with the fields of `export forms`."""
    return ctx.app.collection.databases(limit, offset) if ctx.app.reader.exists() else []


@api.get("/databases/{id}")
def read_database(ctx: Authorized, id: Id) -> Mapping[str, Any]:
    """One form, with the fields of `export forms`."""
    return ctx.app.reader.form(id)


@api.get("/databases/{id}/records")
def list_records(
    ctx: Authorized, id: Id, limit: Limit = ROWS, offset: Offset = 0
) -> Sequence[Mapping[str, Any]]:
    """What was harvested from it, with the fields of `export records`."""
    return ctx.app.collection.database_records(read_database(ctx, id)["id"], limit, offset)


@pages.get("/databases")
def databases_page(ctx: Authorized, offset: Offset = 0) -> Response:
    forms = list_databases(ctx, ROWS + 1, offset)
    return html_response(ctx, "databases.html", forms=forms, offset=offset)


@pages.get("/databases/{id}")
def database_page(ctx: Authorized, id: Id, offset: Offset = 0) -> Response:
    records = list_records(ctx, id, ROWS, offset)
    names = Counter(name for record in records for name in record["fields"])
    return html_response(
        ctx,
        "database.html",
        form=read_database(ctx, id),
        records=records,
        columns=[name for name, _ in names.most_common(_MAX_COLUMNS)],
        offset=offset,
    )
