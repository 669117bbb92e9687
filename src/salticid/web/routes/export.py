"""Downloading exports and other files."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal, NamedTuple

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field, model_validator

from salticid.core.errors import SalticidError
from salticid.core.opt_outs import Use
from salticid.crawlers.registry import EXPORTS, export_named
from salticid.web.context import Authorized, RequestContext
from salticid.web.notices import collected_notices
from salticid.web.rendering import html_response

pages = APIRouter()
api = APIRouter(tags=["Export"])

_CHUNK = 256 * 1024
_ENDINGS = {"text": "txt", "markdown": "md"}


class ExportRequest(BaseModel):
    """What to export, and in which format."""

    what: str = Field(default="pages", description=f"One of {', '.join(EXPORTS)}.")
    format: Literal["jsonl", "csv", "parquet", "text", "markdown", "graphml", "wacz"] = "jsonl"
    relevant: bool = Field(default=False, description="Only what is on the topic.")
    min_relevance: float | None = Field(default=None, ge=0, le=1)
    unique: bool = Field(default=False, description="Leave out near-duplicates.")
    since: str | None = Field(default=None, description="Only what was added, changed or gone.")
    site: list[str] = Field(default=[], description="Only these sites.")
    query: str | None = Field(default=None, description="Only what holds all these words.")
    allowed_for: Use | None = Field(default=None, description="Leave out what opted out of this.")
    pseudonymize: bool = Field(default=False, description="Replace forum members' names.")


class _ExportForm(ExportRequest):
    """As a form sends it, with its blank fields."""

    anyway: bool = False

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: dict[str, object]) -> dict[str, object]:
        return {name: value for name, value in given.items() if value not in ("", [""])}


class Download(StreamingResponse):
    """A file to save. It holds crawled text, so its type is one that no browser shows."""

    media_type = "application/octet-stream"


class _Exported(NamedTuple):
    file: Download
    items: int
    notices: list[str]


@api.get("/export", response_class=Download, status_code=200)
def export(ctx: Authorized, params: Annotated[ExportRequest, Query()]) -> Download:
    """A file, as `salticid export` writes it.

    The header `Salticid-Count` says how many items it has, and `Salticid-Notices` is a JSON list
    of what the command would have warned of, such as cells that were cut.
    """
    return _exported(ctx, params).file


@pages.get("/export")
def export_page(ctx: Authorized) -> Response:
    return _export_page(ctx, [])


@pages.get("/export/file")
def export_from_form(ctx: Authorized, params: Annotated[_ExportForm, Query()]) -> Response:
    """A download cannot show a message, so what must be said is said first."""
    try:
        file, count, notices = _exported(ctx, params)
        if not count:
            raise SalticidError("there is nothing of that kind to export, with these choices")
    except SalticidError as error:
        return _export_page(ctx, [], error)
    return _export_page(ctx, notices) if notices and not params.anyway else file


def _export_page(
    ctx: RequestContext, notices: list[str], error: Exception | None = None
) -> Response:
    summary = ctx.app.reader.summary()
    return html_response(
        ctx, "export.html", error, summary=summary, tables=EXPORTS, notices=notices
    )


def _exported(ctx: RequestContext, params: ExportRequest) -> _Exported:
    export_named(params.what)  # checked first, since it becomes a file's name
    name = f"{params.what}.{_ENDINGS.get(params.format, params.format)}"
    options, counts = params.model_dump(exclude={"anyway"}), []
    with collected_notices() as notices:
        file = download(
            name, lambda path: counts.append(ctx.app.collection.export(output=path, **options))
        )
    file.headers["Salticid-Count"] = str(counts[0])
    file.headers["Salticid-Notices"] = json.dumps(notices)
    return _Exported(file, counts[0], notices)


def download(name: str, write: Callable[[Path], object]) -> Download:
    """Write the whole file first, so that a failure is an error and not a file cut short."""
    folder = TemporaryDirectory()  # removed once nothing refers to it, if the client hangs up
    path = Path(folder.name) / name
    try:
        write(path)
    except BaseException:
        folder.cleanup()
        raise

    def chunks() -> Iterator[bytes]:
        with folder, path.open("rb") as file:
            while chunk := file.read(_CHUNK):
                yield chunk

    headers = {
        "Content-Disposition": f'attachment; filename="{name}"',
        "Content-Length": str(path.stat().st_size),
    }
    return Download(chunks(), headers=headers)
