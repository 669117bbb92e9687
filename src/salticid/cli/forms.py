"""The command `forms`, and the forms' parts of `status` and `inspect`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import salticid
from salticid.cli import options
from salticid.cli.terminal import cut, tell
from salticid.core.text import counted, one_line

if TYPE_CHECKING:
    from salticid.crawlers.databases.export import FormRecord
    from salticid.crawlers.databases.forms.model import Field, Form
    from salticid.crawlers.databases.kind import DatabasesStatus

_DATABASES_SHOWN = 25
_FIELDS_WIDTH = 32
_HARVESTS = {
    "running": "not finished",
    "barred": "barred by robots.txt",
    "needs POST": "needs --allow-post",
}
_FORMS_SHOWN = 10
_FIELDS_SHOWN = 15
_OPTIONS_SHOWN = 4


@click.command(short_help="Find a topic's databases, and draw out their records.")
@click.argument("urls", nargs=-1, metavar="[URL]...")
@click.option("--topic", metavar="TEXT", help="What the databases should hold, in plain words.")
@click.option("--harvest", is_flag=True, help="Query the databases for their records.")
@click.option("--allow-post", is_flag=True, help="With --harvest, submit POST searches too.")
@click.option("--provider", metavar="NAME", help="Where to search for seeds and for similar sites.")
@options.fields
@options.seeds
@options.retopic
@options.crawling
def forms(collection: Path | None, **given: Any) -> None:
    """Find the sites that have a searchable database on the topic, and the forms that open them.

    Without a topic, find all on the given sites. No form is submitted without --harvest, and
    then only searches. Stop it at any moment, and run the same command to resume.

    \b
    Examples:
      salticid forms --topic "used cars" --max-pages 500 -c cars
      salticid forms example.org/catalogue --harvest -c books
    """
    from salticid.cli.progress import show_progress

    target = salticid.Collection(collection)
    with show_progress() as display:
        target.forms(on_progress=display, **given)
    databases = target.databases(limit=_DATABASES_SHOWN + 1)
    for line in _table_lines(databases[:_DATABASES_SHOWN]):
        click.echo(line)
    if not databases:
        tell("No database was found. `salticid export forms` lists the other forms that were met.")
    elif len(databases) > _DATABASES_SHOWN:
        tell(f"These are the best {_DATABASES_SHOWN}; `salticid export forms` has all.")


def _table_lines(databases: list[FormRecord]) -> list[str]:
    """The ranked table. A column that would be empty is left out."""
    columns = {
        "#": [str(rank) for rank in range(1, len(databases) + 1)],
        "Relevance": [_number(each["relevance"], ".2f") for each in databases],
        "Records": [_number(each["records"] or None, ",") for each in databases],
        "Page": [one_line(each["page_url"]) for each in databases],
        "Searches by": [_labels(each) for each in databases],
        "Harvest": [_harvest(each) for each in databases],
    }
    padded = []
    for place, (heading, cells) in enumerate(columns.items()):
        if any(cells):
            width = max(map(len, [heading, *cells]))
            pad = str.rjust if place < 3 else str.ljust
            padded.append([pad(cell, width) for cell in (heading, *cells)])
    return ["  ".join(row).rstrip() for row in zip(*padded, strict=True)]


def status_facts(status: DatabasesStatus) -> list[tuple[str, object]]:
    """The lines that `status` prints about databases."""
    states = status["harvests"]
    harvests = [f"{count:,} {_HARVESTS.get(state, state)}" for state, count in states.items()]
    among = f"{counted(status['forms'], 'form')} on {counted(status['sites'], 'site')}"
    return [
        ("Databases", f"{status['databases']:,}, among {among}"),
        ("Harvests", ", ".join(harvests) or None),
        ("Records", f"{status['records']:,}" if status["records"] else None),
    ]


def _number(value: float | None, style: str) -> str:
    return "" if value is None else format(value, style)


def _labels(database: FormRecord) -> str:
    names = (field["label"] or field["name"] for field in database["fields"])
    return cut(", ".join(dict.fromkeys(filter(None, names))), _FIELDS_WIDTH)


def _harvest(database: FormRecord) -> str:
    if database["gone_at"]:
        return f"gone since {database['gone_at'][:10]}"
    state = database["harvest"] or ""
    state = _HARVESTS.get(state, state)
    detail = database["harvest_detail"]
    return one_line(f"{state} ({detail})" if detail else state)


def print_forms(forms: Sequence[Form]) -> None:
    """Print a page's forms, if it has any."""
    if not forms:
        return
    click.secho(f"\nForms ({len(forms):,})", bold=True)
    # A shop's page may have a form for each product; the searches must not be crowded out.
    shown = sorted(forms, key=lambda form: not form.searchable)[:_FORMS_SHOWN]
    for form in sorted(shown, key=lambda form: form.index):
        _print_form(form)
    _print_rest(len(forms) - len(shown), "more form", "  ")


def _print_form(form: Form) -> None:
    title = click.style(f"{form.index + 1}. {form.type}", bold=True)
    click.echo(f"  {title} ({form.probability:.2f}), {_verdict(form)}")
    click.echo(f"     {form.method} {cut(form.action, 90)}")
    fields = form.inputs[:_FIELDS_SHOWN]
    labels = [cut(field.label, 24) + "*" * field.required for field in fields]
    names = [cut(field.name, 20) for field in fields]
    label_width, name_width = (max(map(len, column), default=0) for column in (labels, names))
    for field, label, name in zip(fields, labels, names, strict=True):
        row = f"{label:<{label_width}}  {name:<{name_width}}  {field.kind:<8}  {_values(field)}"
        click.echo(f"     {row.rstrip()}")
    _print_rest(len(form.inputs) - len(fields), "more field", "     ")
    if form.buttons:
        click.echo("     " + " ".join(f"[{cut(text, 24)}]" for text in form.buttons[:3]))


def _verdict(form: Form) -> str:
    if not form.searchable:
        return "never submitted"
    parts = ["the site's search box" if form.site_search else "searchable"]
    if form.relevance is not None and not form.site_search:
        parts.append(f"{'on' if form.relevance >= 0.5 else 'off'} topic ({form.relevance:.2f})")
    if form.fault:
        parts.append(f"but {form.fault}")
    return ", ".join(parts)


def _values(field: Field) -> str:
    if not field.options:
        return cut(field.value or "", 40)
    texts = [cut(option.text or option.value, 14) for option in field.options[:_OPTIONS_SHOWN]]
    rest = len(field.options) - len(texts)
    return ", ".join(filter(None, texts)) + (f" and {rest:,} more" if rest else "")


def _print_rest(count: int, noun: str, indent: str) -> None:
    if count:
        click.echo(f"{indent}and {counted(count, noun)}")
