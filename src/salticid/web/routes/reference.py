"""The API's reference page, made from its OpenAPI document."""

from typing import Any

from fastapi import APIRouter, Response

from salticid.web.context import Anyone
from salticid.web.rendering import html_response

pages = APIRouter()
api = APIRouter()


@pages.get("/docs")
def reference_page(ctx: Anyone) -> Response:
    document = ctx.request.app.openapi()
    groups: dict[str, list[dict[str, Any]]] = {}
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            placed = operation | {"method": method.upper(), "path": path}
            groups.setdefault(operation["tags"][0], []).append(placed)
    return html_response(
        ctx, "reference.html", groups=groups, schemas=document["components"]["schemas"]
    )
