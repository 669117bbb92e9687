"""The searchable databases that were found, their records, and the tables of crawlers."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from fastapi import APIRouter, Response

from salticid.web.context import ROWS, Authorized, Id, Limit, Offset
from salticid.web.rendering import html_response
from salticid.web.routes.export import download

pages = APIRouter()
api = APIRouter(tags=["Databases"])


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
    forms, tables = list_databases(ctx, ROWS + 1, offset), ctx.app.reader.crawlers()
    return html_response(ctx, "databases.html", forms=forms, tables=tables, offset=offset)


@pages.get("/databases/{id}")
def database_page(
    ctx: Authorized, id: Id, order: str | None = None, down: bool = False, offset: Offset = 0
) -> Response:
    form = read_database(ctx, id)
    table = ctx.app.reader.table(id, order, down, ROWS, offset)
    activity = ctx.app.reader.activity()
    is_running = bool(activity and activity.is_running and activity.run.command == "forms")
    shown: dict[str, Any] = {"table": table, "is_running": is_running, "offset": offset}
    return html_response(ctx, "database.html", form=form, **shown)


@pages.get("/databases/{id}/file")
def download_database(ctx: Authorized, id: Id) -> Response:
    read_database(ctx, id)
    return download("records.csv", partial(ctx.app.reader.write_table, id))


@pages.get("/tables/{name}")
def table_page(
    ctx: Authorized, name: str, order: str | None = None, down: bool = False, offset: Offset = 0
) -> Response:
    table = ctx.app.reader.table(name, order, down, ROWS, offset)
    return html_response(ctx, "table.html", name=name, table=table, offset=offset)


@pages.get("/tables/{name}/file")
def download_table(ctx: Authorized, name: str) -> Response:
    ctx.app.reader.table(name, None, False, 0, 0)
    return download("records.csv", partial(ctx.app.reader.write_table, name))
