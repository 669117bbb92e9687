"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])

JSON_SUMMARY = "salticid.json_summary"
"""The key in `click.Context.meta` that says whether a crawling command was given --json."""


def together(*options: Any) -> Callable[[Command], Command]:
    """One decorator that adds the options, in this order."""

    def add(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


def _only_one(context: click.Context, _: click.Parameter, paths: tuple[Path, ...]) -> Path | None:
    if len(set(paths)) > 1:
        raise click.UsageError("only `search` takes several collections; give -c once", context)
    return paths[0] if paths else None


def _note_json(context: click.Context, _: click.Parameter, is_given: bool) -> None:
    context.meta[JSON_SUMMARY] = is_given


def _collection_option(help: str, **more: Any) -> Callable[[Command], Command]:
    kind = click.Path(path_type=Path, readable=False)
    text = f"{help} [default: $SALTICID_COLLECTION, or ./collection]"
    return click.option(
        "-c", "--collection", type=kind, multiple=True, metavar="DIR", help=text, **more
    )


collection = _collection_option("The collection's folder.", callback=_only_one)
collections = _collection_option("The collection's folder. Repeat it to search several as one.")
json_summary = click.option(
    "--json",
    "as_json",
    is_flag=True,
    expose_value=False,
    callback=_note_json,
    help="Print the summary as JSON.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
delay = click.option(
    "--delay",
    type=float,
    default=1.0,
    metavar="SECONDS",
    help="Least time between requests to one host. [default: 1]",
)
allow_private = click.option(
    "--allow-private", is_flag=True, help="Follow links into private addresses."
)
render = click.option(
    "--render",
    type=click.Choice(["never", "auto", "always"]),
    default="auto",
    help="Run pages' scripts in a browser. [default: auto, where they add content]",
)
seeds = click.option(
    "--seeds", metavar="FILE", help="More URLs: a list, a table or bookmarks. - is standard input."
)
retopic = click.option(
    "--retopic", is_flag=True, help="Change the collection's topic, and rescore it."
)
blocklist = click.option("--blocklist", metavar="FILE", help="Hosts that must never be contacted.")
fields = together(
    click.option(
        "--fields", metavar="NAMES", help='The columns, such as "title, price". "*" is all.'
    ),
    click.option(
        "--sample",
        "samples",
        multiple=True,
        metavar="FIELD=VALUE",
        help="Pin a field by its value, as one item shows it.",
    ),
)

text = together(
    click.option(
        "--keep",
        type=click.Choice(["main", "all"]),
        help="What of a page is its text. [default: main]",
    ),
    click.option("--select", metavar="CSS", help="Take these elements for a page's text."),
)
reporting = together(as_json, collection)
connection = together(
    click.option(
        "--proxy",
        metavar="URL",
        help="An HTTP or SOCKS proxy for all requests but the model's download.",
    ),
    click.option(
        "--cookies", metavar="FILE", help="Your own login: a browser's cookies.txt or JSON export."
    ),
    click.option("--user-agent", metavar="TEXT", help="The name that sites see."),
    click.option(
        "--contact", metavar="TEXT", help="An email or web address where sites reach you."
    ),
)
requests = together(
    connection,
    click.option(
        "--header",
        "headers",
        multiple=True,
        metavar="'NAME: VALUE'",
        help="Send this header, only to the hosts of the URLs that you give.",
    ),
)
# Each option of a crawl arrives under the name of its Python keyword.
fetching = together(
    click.option("--max-pages", type=int, metavar="N", help="At most N page requests in this run."),
    click.option("--max-time", metavar="TIME", help="Stop after this long, such as 30m or 2h."),
    click.option("--max-size", metavar="SIZE", help="Stop when the collection is this large: 5GB."),
    click.option("--max-depth", type=int, metavar="N", help="At most N links from a seed."),
    click.option("--same-site", is_flag=True, help="Stay on the seeds' sites."),
    click.option("--include", multiple=True, metavar="GLOB", help="Follow only URLs like this."),
    click.option("--exclude", multiple=True, metavar="GLOB", help="Follow no URL like this."),
    click.option(
        "--reset-scope", is_flag=True, help="Drop the stored scope, and use only these options."
    ),
    delay,
    click.option(
        "--workers",
        type=int,
        metavar="N",
        help="Processes that fetch and parse. [default: 1; with --ray, one a CPU]",
    ),
    click.option(
        "--ray", metavar="ADDRESS", help="Run the workers on this Ray cluster, or `local`."
    ),
    requests,
    render,
    blocklist,
    click.option("--refresh", is_flag=True, help="Revisit a crawl for what is new or changed."),
    click.option("--full", is_flag=True, help="With --refresh, read everything again."),
    click.option("--retry-failed", is_flag=True, help="Try again what failed or was blocked."),
    allow_private,
)
crawling = together(fetching, json_summary, collection)
