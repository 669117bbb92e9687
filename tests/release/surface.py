"""All that programs may rely on, as the text of `surface.txt`."""

import asyncio
import textwrap
from pathlib import Path

import click
from release import python_names
from release.sample import ORIGIN

import salticid
from salticid import types
from salticid.api.crawl_spec import ServerSettings
from salticid.cli.app import app
from salticid.crawlers.registry import EXPORTS
from salticid.mcp.server import create_server
from salticid.web.context import AppState
from salticid.web.routes import PROTECTED, PUBLIC
from salticid.web.security import ServerAddress
from salticid.web.server import create_app

PINNED = Path(__file__).with_name("surface.txt")


def describe(sample):
    collection = salticid.Collection(sample)
    sections = {
        "Python": _python(),
        "Reports, as dictionaries and as --json": _reports(collection),
        "Exports": (_listed(name, table.fields) for name, table in EXPORTS.items()),
        "Commands": _commands(),
        "JSON API": _api(collection),
        "Web pages": _pages(),
        "MCP tools": _tools(collection),
    }
    parts = ["The public surface. `make pin` writes it; see docs/compatibility.md."]
    parts += ["\n".join([f"# {title}", *lines]) for title, lines in sections.items()]
    return "\n\n".join(parts) + "\n"


def _listed(label, names):
    return textwrap.fill(f"{label}: {' '.join(names)}", 100, subsequent_indent="        ")


def _python():
    yield _listed("salticid", salticid.__all__)
    yield _listed("salticid.types", types.__all__)
    for name, call in python_names.calls().items():
        yield name + python_names.signature(call)
        if keywords := python_names.keywords(call):
            yield _listed("    options", keywords)
    for name, kind in python_names.RESULTS.items():
        yield _listed(name, python_names.attributes(kind))


def _reports(collection):
    reports = {
        "status": collection.status(),
        "why": collection.why(f"{ORIGIN}/tern"),
        "changes[]": collection.changes(f"{ORIGIN}/puffin")[-1],
        "history[]": collection.history()[0],
        "audit": collection.audit(),
        "grep[]": next(collection.grep("tern")),
        "graph": collection.graph(),
        "watch": collection.watch("gannet", peek=True),
    }
    rows = {
        "status": ("forums",),
        "why": ("path",),
        "audit": ("checks", "findings", "pages"),
        "grep[]": ("matches",),
        "graph": ("pages", "sections"),
        "watch": ("latest", "timeline"),
    }
    for name, report in reports.items():
        yield _listed(name, sorted(report))
        for part in rows.get(name, ()):
            yield _listed(f"    {part}[]", sorted(report[part][0]))


def _commands():
    for name, command in {"": app, **app.commands}.items():
        yield f"salticid {name}".strip()
        for each in command.params:
            facts = each.to_info_dict()
            words = [*each.opts] if isinstance(each, click.Option) else [each.name.upper()]
            if not facts.get("is_flag"):
                words.append("|".join(facts["type"].get("choices", ())) or each.type.name)
            if each.multiple or each.nargs < 0:
                words.append("...")
            if each.required:
                words.append("required")
            if facts["default"] not in (None, False):
                words.append(f"= {facts['default']}")
            yield f"    {' '.join(words)}"


def _fields(schema, models):
    """A JSON schema's properties, each with its default and with the fields of its own."""
    if "$ref" in schema:
        return _fields(models[schema["$ref"].rpartition("/")[2]], models)
    for inner in [*schema.get("anyOf", ()), *filter(None, [schema.get("items")])]:
        return _fields(inner, models)
    names = []
    for name, part in schema.get("properties", {}).items():
        inside = _fields(part, models)
        names.append(_with_default(name, part) + (f"({' '.join(inside)})" if inside else ""))
    return names


def _with_default(name, schema):
    return f"{name}={schema['default']}" if schema.get("default") else name


def _api(collection):
    document = create_app(
        AppState(collection, ServerAddress("127.0.0.1", 0), ServerSettings({}))
    ).openapi()
    for path, methods in sorted(document["paths"].items()):
        for method, operation in methods.items():
            status, answer = min(operation["responses"].items())
            yield f"{method.upper()} {path} -> {status}"
            if parameters := operation.get("parameters"):
                yield _listed(
                    "    asks", (_with_default(p["name"], p["schema"]) for p in parameters)
                )
            for label, part in (("takes", operation.get("requestBody", {})), ("gives", answer)):
                schema = part.get("content", {}).get("application/json", {}).get("schema", {})
                if fields := _fields(schema, document["components"]["schemas"]):
                    yield _listed(f"    {label}", fields)


def _pages():
    routes = [route for module in (*PROTECTED, *PUBLIC) for route in module.pages.routes]
    for method in sorted({method for route in routes for method in route.methods}):
        yield _listed(method, sorted(route.path for route in routes if method in route.methods))


def _tools(collection):
    for tool in asyncio.run(create_server(collection, ServerSettings({}), 1).list_tools()):
        yield _listed(tool.name, _fields(tool.input_schema, {}))
        yield _listed("    required", tool.input_schema.get("required", []))
