"""The commands `serve` and `mcp`."""

from pathlib import Path
from typing import Any

import click

import salticid
from salticid.cli import options
from salticid.cli.terminal import tell

# These apply to every crawl that the server runs.
_server_options = options.together(
    options.delay,
    options.render,
    options.connection,
    click.option("--provider", metavar="NAME", help="Where seeds are searched for."),
    options.blocklist,
    click.option("--allow-private", is_flag=True, help="Let crawls reach private addresses."),
    options.collection,
)


@click.command(short_help="Search, browse and crawl in a web browser.")
@click.option(
    "--host",
    default="127.0.0.1",
    metavar="ADDRESS",
    help="Where to listen. Beyond this machine, accounts are required. [default: 127.0.0.1]",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    metavar="N",
    help="0 takes any free one. [default: 8000]",
)
@click.option(
    "--name",
    "names",
    multiple=True,
    metavar="HOST",
    help="A name that others reach it by, as through a proxy. Accounts are then required.",
)
@click.option("--set-password", metavar="ACCOUNT", help="Give an account a new password, and exit.")
@_server_options
def serve(set_password: str | None, collection: Path | None, **given: Any) -> None:
    """Serve the collection as a search engine, with a JSON API. The folder may be a new one."""
    served = salticid.Collection(collection)
    if set_password is None:
        salticid.serve(served, **given)
        return
    from salticid.store.accounts import Accounts

    name = Accounts(served.path).named(set_password).name  # fail before the prompt
    password = click.prompt("New password", hide_input=True, confirmation_prompt=True, err=True)
    served.set_password(name, password)
    tell(f"{name} has the new password, and is signed out everywhere.")


@click.command(short_help="Let an assistant search, read and crawl, over MCP.")
@click.option(
    "--max-pages",
    type=click.IntRange(0),
    default=500,
    metavar="N",
    help="The largest budget that one crawl may ask for; 0 forbids crawling. [default: 500]",
)
@_server_options
def mcp(collection: Path | None, **given: Any) -> None:
    """Serve the Model Context Protocol on standard input and output."""
    salticid.serve_mcp(salticid.Collection(collection), **given)
