"""The API's reference page, made from its OpenAPI document."""

import json
import shlex
from typing import Any

from fastapi import APIRouter, Response

from salticid.web.context import Anyone
from salticid.web.rendering import html_response, link

Schema = dict[str, Any]

_SAMPLES = {"integer": 1, "number": 1, "boolean": True, "array": []}

pages = APIRouter()
api = APIRouter()


@pages.get("/docs")
def reference_page(ctx: Anyone) -> Response:
    document = ctx.request.app.openapi()
    schemas = document["components"]["schemas"]
    groups: dict[str, list[dict[str, Any]]] = {}
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            placed = operation | {"method": method.upper(), "path": path}
            placed["example"] = _example(placed, str(ctx.request.base_url).rstrip("/"), schemas)
            groups.setdefault(operation["tags"][0], []).append(placed)
    return html_response(ctx, "reference.html", groups=groups, schemas=schemas)


def _example(operation: Schema, server: str, schemas: Schema) -> str:
    """A call with curl that gives what the operation requires, and nothing else."""
    required = [each for each in operation.get("parameters", []) if each.get("required")]
    given: dict[str, Schema] = {"path": {}, "query": {}}
    for each in required:
        given[each["in"]][each["name"]] = _sample(each["name"], each["schema"], schemas)
    words = ["curl"] if operation["method"] == "GET" else ["curl", "-X", operation["method"]]
    words.append(server + link(operation["path"].format_map(given["path"]), given["query"]))
    if body := operation.get("requestBody"):
        value = _sample("", body["content"]["application/json"]["schema"], schemas)
        words += ["--json", json.dumps(value)]
    return shlex.join(words)


def _sample(name: str, schema: Schema, schemas: Schema) -> object:
    schema = schemas[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
    if choices := schema.get("examples") or schema.get("enum"):
        return choices[0]
    if "anyOf" in schema:
        return _sample(name, schema["anyOf"][0], schemas)
    if schema.get("type") == "object":
        required = schema.get("required", [])
        return {each: _sample(each, schema["properties"][each], schemas) for each in required}
    return _SAMPLES.get(schema.get("type", ""), name.upper())
