"""Downloading an export."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from salticid.crawlers.registry import EXPORTS, export_named
from salticid.web.downloads import Download, download
from salticid.web.rendering import show
from salticid.web.visit import Visitor

pages = APIRouter()
api = APIRouter(tags=["Export"])

_ENDINGS = {"text": "txt", "markdown": "md"}


class Export(BaseModel):
    what: str = Field(default="pages", description=f"One of {', '.join(EXPORTS)}.")
    format: Literal["jsonl", "csv", "parquet", "text", "markdown"] = "jsonl"
    relevant: bool = Field(default=False, description="Only what is on the topic.")
    min_relevance: float | None = Field(default=None, ge=0, le=1)
    unique: bool = Field(default=False, description="Leave out near-duplicates.")


@api.get("/export", response_class=Download, status_code=200)
def export(visit: Visitor, asked: Annotated[Export, Query()]) -> Download:
    """A file, as `salticid export` writes it."""
    export_named(asked.what)  # checked first, since it becomes a file's name
    name = f"{asked.what}.{_ENDINGS.get(asked.format, asked.format)}"
    return download(
        name, lambda path: visit.site.collection.export(output=path, **asked.model_dump())
    )


@pages.get("/export")
def export_page(visit: Visitor) -> Response:
    return show(visit, "export.html", holdings=visit.site.browser.holdings(), tables=EXPORTS)


@pages.get("/export/file")
def export_file(visit: Visitor, asked: Annotated[Export, Query()]) -> Response:
    return export(visit, asked)
