"""Downloading an export."""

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

_CHUNK = 256 * 1024


class Download(StreamingResponse):
    media_type = "application/octet-stream"


def download(name: str, write: Callable[[Path], object]) -> Download:
    """It is written whole first, so that a failure is an error and not a file cut short."""
    folder = TemporaryDirectory()  # removed once nothing refers to it, if the reader hangs up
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


pages = APIRouter()
api = APIRouter(tags=["Export"])

_ENDINGS = {"text": "txt", "markdown": "md"}


class ExportRequest(BaseModel):
    what: str = Field(default="pages", description=f"One of {', '.join(EXPORTS)}.")
    format: Literal["jsonl", "csv", "parquet", "text", "markdown"] = "jsonl"
    relevant: bool = Field(default=False, description="Only what is on the topic.")
    min_relevance: float | None = Field(default=None, ge=0, le=1)
    unique: bool = Field(default=False, description="Leave out near-duplicates.")


@api.get("/export", response_class=Download, status_code=200)
def export(visit: Authorized, asked: Annotated[ExportRequest, Query()]) -> Download:
    """A file, as `salticid export` writes it."""
    export_named(asked.what)  # checked first, since it becomes a file's name
    name = f"{asked.what}.{_ENDINGS.get(asked.format, asked.format)}"
    return download(
        name, lambda path: visit.site.collection.export(output=path, **asked.model_dump())
    )


@pages.get("/export")
def export_page(visit: Authorized) -> Response:
    return html_response(
        visit, "export.html", holdings=visit.site.browser.summary(), tables=EXPORTS
    )


@pages.get("/export/file")
def export_file(visit: Authorized, asked: Annotated[ExportRequest, Query()]) -> Response:
    return export(visit, asked)
