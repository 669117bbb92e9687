"""Downloading exports and other files."""

from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from salticid.crawlers.registry import EXPORTS, export_named
from salticid.web.context import Authorized
from salticid.web.rendering import html_response

pages = APIRouter()
api = APIRouter(tags=["Export"])

_CHUNK = 256 * 1024
_ENDINGS = {"text": "txt", "markdown": "md"}


class ExportRequest(BaseModel):
    """What to export, and in which format."""

    what: str = Field(default="pages", description=f"One of {', '.join(EXPORTS)}.")
    format: Literal["jsonl", "csv", "parquet", "text", "markdown"] = "jsonl"
    relevant: bool = Field(default=False, description="Only what is on the topic.")
    min_relevance: float | None = Field(default=None, ge=0, le=1)
    unique: bool = Field(default=False, description="Leave out near-duplicates.")
    since: str | None = Field(default=None, description="Only what was added, changed or gone.")
    site: list[str] = Field(default=[], description="Only these sites.")
    query: str | None = Field(default=None, description="Only what holds all these words.")


class Download(StreamingResponse):
    """A file to save. It holds crawled text, so its type is one that no browser shows."""

    media_type = "application/octet-stream"


@pages.get("/export/file")
@api.get("/export", response_class=Download, status_code=200)
def export(ctx: Authorized, params: Annotated[ExportRequest, Query()]) -> Download:
    """A file, as `salticid export` writes it."""
    export_named(params.what)  # checked first, since it becomes a file's name
    name = f"{params.what}.{_ENDINGS.get(params.format, params.format)}"
    return download(
        name, lambda path: ctx.app.collection.export(output=path, **params.model_dump())
    )


@pages.get("/export")
def export_page(ctx: Authorized) -> Response:
    return html_response(ctx, "export.html", summary=ctx.app.reader.summary(), tables=EXPORTS)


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
