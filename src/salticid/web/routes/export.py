"""Downloading an export."""

import codecs
from collections.abc import Iterator
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import Annotated, BinaryIO, Literal, cast

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from salticid.export.writer import TABLES
from salticid.web.rendering import show
from salticid.web.visit import Visitor

pages = APIRouter()
api = APIRouter(tags=["Export"])

_ENDINGS = {"text": "txt", "markdown": "md"}
_CHUNK = 256 * 1024


class Download(StreamingResponse):
    # Never a type that a browser would show: the content is crawled.
    media_type = "application/octet-stream"


class Export(BaseModel):
    what: str = Field("pages", description=f"One of {', '.join(TABLES)}.")
    format: Literal["jsonl", "csv", "parquet", "text", "markdown"] = "jsonl"
    relevant: bool = Field(False, description="Only what is on the topic.")
    min_relevance: float | None = Field(None, ge=0, le=1)
    unique: bool = Field(False, description="Leave out near-duplicates.")


@api.get("/export", response_class=Download, status_code=200)
def export(visit: Visitor, asked: Annotated[Export, Query()]) -> Download:
    """A file, as `salticid export` writes it."""
    # It is written whole first, so that a failure is an error and not a file cut short.
    with ExitStack() as on_failure:
        file = cast(BinaryIO, on_failure.enter_context(TemporaryFile()))
        if asked.format == "csv":
            file.write(codecs.BOM_UTF8)  # without it, Excel guesses another encoding
        visit.site.collection.export(output=file, **asked.model_dump())
        on_failure.pop_all()
    name = f"{asked.what}.{_ENDINGS.get(asked.format, asked.format)}"
    headers = {
        "Content-Disposition": f'attachment; filename="{name}"',
        "Content-Length": str(file.tell()),
    }
    return Download(_chunks(file), headers=headers)


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(_CHUNK):
            yield chunk


@pages.get("/export")
def export_page(visit: Visitor) -> Response:
    return show(visit, "export.html", holdings=visit.site.browser.holdings(), tables=TABLES)


@pages.get("/export/file")
def export_file(visit: Visitor, asked: Annotated[Export, Query()]) -> Response:
    return export(visit, asked)
