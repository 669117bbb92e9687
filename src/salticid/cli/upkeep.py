"""The commands `remove` and `compact`."""

import sys
from pathlib import Path
from typing import Any

import click

import salticid
from salticid.cli import options
from salticid.cli.terminal import size, tell


@click.command(short_help="Erase a site, some URLs or an author for good.")
@click.option("--site", metavar="HOST", help="This host and its subdomains.")
@click.option("--url", metavar="GLOB", help="The URLs like this, such as '/private/*'.")
@click.option("--author", metavar="NAME", help="Their posts and pages, and their name everywhere.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@options.collection
def remove(yes: bool, collection: Path | None, **named: Any) -> None:
    """Erase from every file of the collection, and keep it out of later runs.

    With several options, only what fits them all goes. If it is stopped, run it again.
    """
    from salticid.core.removal import erased_in_words

    kept = salticid.Collection(collection)
    if not yes:
        planned = erased_in_words(kept.remove(**named, dry_run=True))
        if not sys.stdin.isatty():
            raise salticid.UsageError(f"this would erase {planned}; with no terminal, add --yes")
        if not click.confirm(f"Erase {planned}? This cannot be undone", err=True):
            tell("Nothing was erased.")
            return
    tell(f"Erased {erased_in_words(kept.remove(**named))}. Backups and exports still hold it.")


@click.command(short_help="Give back disk space.")
@options.collection
def compact(collection: Path | None) -> None:
    """Give back the space that nothing needs. No page and no version of one is lost."""
    tell(f"Gave back {size(salticid.Collection(collection).compact())}.")
