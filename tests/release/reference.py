"""The part of docs/reference.md that is written from the code's own help and docstrings."""

import inspect
import re
from pathlib import Path

import click
from release import python_names

from salticid.cli.app import app

PAGE = Path(__file__).parents[2] / "docs" / "reference.md"
_MARK = "<!-- The rest is written by `make pin`. -->"
_CRAWLS = ("crawl", "forum", "forms")


def rewritten():
    """The whole page, as it should be."""
    opening = PAGE.read_text("utf-8").partition(_MARK)[0]
    return "\n\n".join([opening + _MARK, *_commands(), *_python()]) + "\n"


def _table(headings, rows):
    lines = [f"| {' | '.join(cell.replace('|', '&#124;') for cell in row)} |" for row in rows]
    return "\n".join([f"| {' | '.join(headings)} |", "|---" * len(headings) + "|", *lines])


def _prose(text):
    """Its first paragraph, with flags as code."""
    paragraph = " ".join(inspect.cleandoc(text).split("\n\n")[0].split())
    return re.sub(r"(?<![\w`])(?<!`\w\w\w )--[a-z-]+(?![a-z-]*`)", r"`\g<0>`", paragraph)


def _options(command):
    records = (each.get_help_record(click.Context(command)) for each in command.params)
    options = [(name, text) for name, text in filter(None, records) if name.startswith("-")]
    return [(f"`{name.replace('|', ', ')}`", _prose(text)) for name, text in options]


def _commands():
    first, *others = (_options(app.commands[name]) for name in _CRAWLS)
    shared = [row for row in first if all(row in other for other in others)]
    shared = [row for row in shared if row in _options(app.commands["search"])]
    yield "## Commands"
    for name, command in app.commands.items():
        usage = " ".join(command.collect_usage_pieces(click.Context(command))[1:])
        yield f"### {name}"
        rows = _options(command)
        is_crawling = set(shared) <= set(rows)
        also = " It takes the [crawling options](#crawling-options) too." if is_crawling else ""
        yield f"`{f'salticid {name} {usage}'.strip()}`. {_prose(command.help)}{also}"
        told_once = shared if is_crawling else _options(app.commands["mark"])
        if own := [row for row in rows if row not in told_once]:
            yield _table(("Option", "Meaning"), own)
    yield "### Crawling options"
    yield _table(("Option", "Meaning"), shared)


def _python():
    calls = python_names.calls()
    yield "## Python calls"
    yield _table(
        ("Call", "Does"),
        [
            (f"`{name}{python_names.signature(call)}`", _prose(call.__doc__))
            for name, call in calls.items()
        ],
    )
    takers = {}
    for name, call in calls.items():
        if keywords := python_names.keywords(call):
            takers.setdefault(tuple(keywords), []).append(name.removeprefix("Collection."))
    yield "Each option is the flag of its name, or is explained in [Python](guide/python.md)."
    yield _table(("Calls", "Their `options`"), [(_code(v), _code(k)) for k, v in takers.items()])
    yield "## Python results"
    yield _table(
        ("Object", "Attributes"),
        [
            (f"`{name}`", _code(python_names.attributes(kind)))
            for name, kind in python_names.RESULTS.items()
        ],
    )


def _code(names):
    return ", ".join(f"`{name}`" for name in names)
