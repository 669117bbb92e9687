"""`forms`."""

from pathlib import Path
from typing import Any

import click

import salticid
from salticid.cli import options
from salticid.cli.crawl import retopic_option, seeds_option
from salticid.cli.terminal import cut, tell
from salticid.core.text import counted, one_line

_SHOWN = 25
_FIELDS_WIDTH = 32
_HARVESTS = {
    "running": "not finished",
    "barred": "barred by robots.txt",
    "needs POST": "needs --allow-post",
}


@click.command(short_help="Find a topic's databases, and draw out their records.")
@click.argument("urls", nargs=-1, metavar="[URL]...")
@click.option("--topic", metavar="TEXT", help="What the databases should hold, in plain words.")
@click.option("--harvest", is_flag=True, help="Query the databases for their records.")
@click.option("--allow-post", is_flag=True, help="With --harvest, submit POST searches too.")
@click.option("--provider", metavar="NAME", help="Where to search for seeds and for similar sites.")
@seeds_option
@retopic_option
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
    from salticid.cli.progress import watching

    target = salticid.Collection(collection)
    with watching() as display:
        target.forms(on_progress=display, **given)
    databases = target.databases(limit=_SHOWN + 1)
    for line in table_lines(databases[:_SHOWN]):
        click.echo(line)
    if not databases:
        tell("No database was found. `salticid export forms` lists the other forms that were met.")
    elif len(databases) > _SHOWN:
        tell(f"These are the best {_SHOWN}; `salticid export forms` has all.")


def table_lines(databases: list[dict[str, Any]]) -> list[str]:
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


def status_facts(status: dict[str, Any]) -> list[tuple[str, object]]:
    """The labelled lines for what `databases_status` gives."""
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


def _labels(database: dict[str, Any]) -> str:
    names = (field["label"] or field["name"] for field in database["fields"])
    return cut(", ".join(dict.fromkeys(filter(None, names))), _FIELDS_WIDTH)


def _harvest(database: dict[str, Any]) -> str:
    if database["gone_at"]:
        return f"gone since {database['gone_at'][:10]}"
    state = _HARVESTS.get(database["harvest"], database["harvest"] or "")
    detail = database["harvest_detail"]
    return one_line(f"{state} ({detail})" if detail else state)


COMMANDS = [forms]
