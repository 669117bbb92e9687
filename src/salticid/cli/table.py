"""The command `table`."""

from pathlib import Path
from typing import Any

import click

import salticid
from salticid.cli import options
from salticid.cli.terminal import tell


@click.command(short_help="Make a table of the items that a site lists.")
@click.argument("urls", nargs=-1, metavar="[URL]...")
@options.fields
@options.crawling
def table(collection: Path | None, **given: Any) -> None:
    """Make one row for each item that a site lists, from a list, a home page or one item.

    The first rows are shown after a few items. If a column is wrong, stop, and run it again with
    other --fields or a --sample: pages that were fetched are read again, not asked for again.

    \b
    Example:
      salticid table example.org/books --fields "title, author, price" -c books
    """
    from salticid.cli.progress import show_progress

    target = salticid.Collection(collection)
    with show_progress() as display:
        target.table(on_progress=display, **given)
    tell(f"To get the rows: salticid export records -o table.csv -c {target.path}")
