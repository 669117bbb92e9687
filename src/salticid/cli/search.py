"""`search` and `index`."""

import shutil
import textwrap
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import click

import salticid
from salticid.cli import options
from salticid.cli.terminal import print_json, tell
from salticid.model.text import counted, one_line

# One character each, so that wrapping counts nearly right. No snippet holds a control character.
_OPEN, _CLOSE = "\x01", "\x02"


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=int, default=10, metavar="N", help="At most N hits. [default: 10]")
@options.as_json
@options.collection
def search(query: tuple[str, ...], limit: int, as_json: bool, collection: Path | None) -> None:
    """Search the collection."""
    hits = salticid.Collection(collection).search(" ".join(query), limit=limit)
    if not hits:
        tell("Nothing matches. Try other words, or crawl further.")
    elif as_json:
        for hit in hits:
            print_json(asdict(hit))
    else:
        print_hits(hits)


@click.command()
@click.option("--rebuild", is_flag=True, help="Make the index anew from the collection.")
@options.collection
def index(rebuild: bool, collection: Path | None) -> None:
    """Bring the search index up to date."""
    added = salticid.Collection(collection).index(rebuild=rebuild)
    tell(f"Indexed {counted(added, 'page')}." if added else "The index is up to date.")


def print_hits(hits: Sequence["salticid.Hit"]) -> None:
    width = min(shutil.get_terminal_size().columns, 100)
    for rank, hit in enumerate(hits, 1):
        click.echo(f"{rank:>2}. {click.style(one_line(hit.title) or '(no title)', bold=True)}")
        click.echo(f"    {click.style(one_line(hit.url), fg='cyan')}")
        snippet = hit.snippet
        for start, end in sorted(hit.highlights, reverse=True):
            snippet = f"{snippet[:start]}{_OPEN}{snippet[start:end]}{_CLOSE}{snippet[end:]}"
        wrapped = textwrap.fill(snippet, width, initial_indent="    ", subsequent_indent="    ")
        click.echo(wrapped.replace(_OPEN, "\x1b[33m").replace(_CLOSE, "\x1b[0m") + "\n")


COMMANDS = [search, index]
