"""The `export` command."""

import sys
from pathlib import Path
from typing import Any

import click

import salticid
from salticid.cli import options
from salticid.cli.terminal import tell
from salticid.core.opt_outs import USES
from salticid.core.text import counted

# Repeated from the registry, which is too slow to import for `--help`. A test compares the two.
EXPORT_NAMES = ("pages", "posts", "forms", "records", "links", "qa", "replies", "chunks")


@click.command(short_help="Write out what was collected.")
@click.argument("what", type=click.Choice(EXPORT_NAMES))
@click.option(
    "--format",
    type=click.Choice(["jsonl", "csv", "parquet", "text", "markdown", "graphml", "wacz"]),
    help="[default: by the file's ending, or jsonl]",
)
@click.option("-o", "--output", metavar="FILE", help="For Markdown, it may be a folder.")
@click.option("--relevant", is_flag=True, help="Only what is on topic.")
@click.option("--min-relevance", type=float, metavar="X", help="Only a relevance of X or more.")
@click.option("--unique", is_flag=True, help="Leave out near-duplicates.")
@click.option(
    "--since", metavar="TIME", help="Only what was added, changed or found gone: 2025-03-01, 24h."
)
@click.option("--site", multiple=True, metavar="HOST", help="Only this site.")
@click.option("--query", metavar="TEXT", help="Only what holds all the words of this search.")
@click.option(
    "--allowed-for", type=click.Choice(USES), help="Leave out what a publisher opted out of."
)
@click.option("--pseudonymize", is_flag=True, help="Replace forum members' names.")
@click.option(
    "--chunk-size", type=int, metavar="N", help="For chunks: at most N characters. [default: 2000]"
)
@options.collection
def export(what: str, output: str | None, collection: Path | None, **given: Any) -> None:
    """Write out what was collected, to standard output or to a file."""
    if output and output != "-":
        count = salticid.Collection(collection).export(what, output, **given)
        tell(f"Wrote {counted(count, 'item')} to {output}.")
        return
    if given["format"] == "parquet" and sys.stdout.isatty():
        raise salticid.UsageError("Parquet is not for a terminal; name a file with -o")
    salticid.Collection(collection).export(what, sys.stdout.buffer, **given)
