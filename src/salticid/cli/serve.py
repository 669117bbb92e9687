"""`serve` and `mcp`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import click

import salticid
from salticid.cli import options
from salticid.cli.terminal import tell
from salticid.model.errors import UsageError

if TYPE_CHECKING:
    from salticid.api.orders import House


def _house_options(command: options.Command) -> options.Command:
    """What holds for every crawl that the server is asked for."""
    for option in (
        options.collection,
        click.option("--allow-private", is_flag=True, help="Let crawls reach private addresses."),
        click.option("--blocklist", metavar="FILE", help="Hosts that must never be contacted."),
        click.option("--provider", metavar="NAME", help="Where seeds are searched for."),
        options.requests,
        click.option(
            "--delay",
            type=float,
            default=1.0,
            metavar="SECONDS",
            help="Least time between a crawl's requests to one host. [default: 1]",
        ),
    ):
        command = option(command)
    return command


def _checked(house: dict[str, Any]) -> "House":
    """A mistake is told now, and not at the first crawl."""
    from salticid.api.options import CrawlOptions, settings_from
    from salticid.api.orders import House
    from salticid.net.providers import choose_provider

    provider = house.pop("provider")
    given = cast(CrawlOptions, house)
    settings_from(given)
    return House(given, provider and choose_provider(provider))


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
@_house_options
def serve(
    host: str,
    port: int,
    names: tuple[str, ...],
    set_password: str | None,
    collection: Path | None,
    **house: Any,
) -> None:
    """Serve the collection as a search engine, with a JSON API. The folder may be a new one."""
    from salticid.web.server import Server, listen
    from salticid.web.site import Site

    served = salticid.Collection(collection)
    if set_password is not None:
        _set_password(served.path, set_password)
        return
    chosen = _checked(house)
    listener, reach = listen(host, port, names)
    site = Site(served, reach, chosen)
    tell(f"Serving {shlex.quote(str(served.path))} at {reach.url} (Ctrl-C stops it).")
    if reach.is_shared:
        tell("Everyone must sign in, and only the owner may crawl. There is no TLS of its own.")
    if site.needs_owner():
        tell(f"Make the owner's account at {reach.url}register?key={site.owner_key}")
    Server(site).run([listener])


def _set_password(folder: Path, name: str) -> None:
    from salticid.api.membership import Membership

    membership = Membership(folder)
    member = membership.named(name)
    if member is None:
        raise UsageError(f"{folder} has no account called {name!r}")
    password = click.prompt("New password", hide_input=True, confirmation_prompt=True, err=True)
    membership.set_password(member, password)
    tell(f"{member.name} has the new password, and is signed out everywhere.")


@click.command(short_help="Let an assistant search, read and crawl, over MCP.")
@click.option(
    "--max-pages",
    type=click.IntRange(0),
    default=500,
    metavar="N",
    help="The largest budget that one crawl may ask for; 0 forbids crawling. [default: 500]",
)
@_house_options
def mcp(max_pages: int, collection: Path | None, **house: Any) -> None:
    """Serve the Model Context Protocol on standard input and output."""
    from salticid.mcp.server import create_server

    create_server(salticid.Collection(collection), _checked(house), max_pages).run()


COMMANDS = [serve, mcp]
