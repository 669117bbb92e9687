"""The `doctor` command."""

from typing import Any

import click

import salticid
from salticid.cli import options
from salticid.cli.terminal import print_json
from salticid.core.text import one_line

_COLOURS = {"ok": "green", "warning": "yellow", "fault": "red"}


@click.command(short_help="Check this installation, or what a crawl would meet at a URL.")
@click.argument("url", required=False, metavar="[URL]")
@options.requests
@options.reporting
def doctor(url: str | None, as_json: bool, **given: Any) -> None:
    """Check SQLite, certificates, the proxy, the browser, the models and the disk.

    With a URL, also read its robots.txt and request it once. A fault makes the exit status 1.
    """
    checks = salticid.doctor(url, **given)
    width = max(len(check["name"]) for check in checks)
    if as_json:
        print_json(checks)
    for check in [] if as_json else checks:
        state = click.style(f"{check['state']:<7}", fg=_COLOURS[check["state"]])
        click.echo(f"{state}  {check['name']:<{width}}  {one_line(check['finding'])}")
        if check["remedy"]:
            click.echo(f"{'':<{width + 9}}  Remedy: {one_line(check['remedy'])}")
    if any(check["state"] == "fault" for check in checks):
        click.get_current_context().exit(1)
