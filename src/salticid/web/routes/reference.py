"""The API's reference, drawn from its OpenAPI document."""

from typing import Any

from fastapi import APIRouter, Response

from salticid.web.context import Anyone
from salticid.web.rendering import html_response

pages = APIRouter()
api = APIRouter()


@pages.get("/docs")
def reference_page(visit: Anyone) -> Response:
    document = visit.request.app.openapi()
    groups: dict[str, list[dict[str, Any]]] = {}
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            placed = operation | {"method": method.upper(), "path": path}
            groups.setdefault(operation["tags"][0], []).append(placed)
    return html_response(
        visit, "reference.html", groups=groups, schemas=document["components"]["schemas"]
    )
