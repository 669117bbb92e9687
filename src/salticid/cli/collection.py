"""The commands that fill a collection: crawl, mark, add and index."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

import salticid
from salticid.cli import options
from salticid.cli.terminal import duration, print_json_summary, tell
from salticid.core.progress import Progress, effect_of_mark
from salticid.core.text import counted, one_line

_LINE_SECONDS = 5.0
_STEPS = {"words": "Indexing words", "links": "Weighing links", "meaning": "Embedding"}


@click.command(short_help="Crawl toward a topic, or whole sites.")
@click.argument("urls", nargs=-1, metavar="[URL]...")
@click.option("--topic", metavar="TEXT", help="What you want, in plain words.")
@click.option("--example", "examples", multiple=True, metavar="URL", help="A page that you want.")
@click.option(
    "--counterexample", "counterexamples", multiple=True, metavar="URL", help="One that you don't."
)
@options.seeds
@click.option(
    "--provider", metavar="NAME", help="Search for seeds: searxng, brave, mediawiki or commoncrawl."
)
@options.retopic
@options.text
@options.crawling
def crawl(collection: Path | None, **given: Any) -> None:
    """Crawl from the URLs toward a topic. Without one, crawl their sites breadth first.

    Stop it at any moment, and run the same command to resume.

    \b
    Example:
      salticid crawl example.org --topic "sea birds" --max-pages 500 -c birds
    """
    from salticid.cli.progress import show_progress

    with show_progress() as display:
        salticid.Collection(collection).crawl(on_progress=display, **given)


@click.command(short_help="Correct the topic model.")
@click.argument("url")
@click.argument("verdict", type=click.Choice(["relevant", "irrelevant", "none"]))
@options.collection
def mark(url: str, verdict: str, collection: Path | None) -> None:
    """Say whether a stored page is relevant, or with `none` take that back.

    The topic learns from it, even in mid-crawl.
    """
    relevant = None if verdict == "none" else verdict == "relevant"
    moved = salticid.Collection(collection).mark(url, relevant)
    tell(f"Took back the mark on {url}." if relevant is None else f"Marked {url} as {verdict}.")
    tell(effect_of_mark(moved))


@click.command(short_help="Import documents, WARC and WACZ files, or other collections.")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@options.text
@options.json_summary
@options.collection
def add(paths: tuple[str, ...], collection: Path | None, **given: Any) -> None:
    """Import other collections, WARC and WACZ files, and files or folders of documents.

    What is stored already is left as it is, so run it again to resume or to take up changes.
    """
    with _status_line() as show:
        done = salticid.Collection(collection).add(
            paths, on_progress=lambda so_far: show(f"Importing: {_counts(so_far)}"), **given
        )
    tell(f"Imported {_counts(done)} in {duration(done.seconds)}.")
    for note in done.notes:
        tell(note)
    print_json_summary(done)


@click.command(short_help="Finish the slow part of indexing.")
@click.option("--rebuild", is_flag=True, help="Make the index anew from the collection.")
@options.collection
def index(rebuild: bool, collection: Path | None) -> None:
    """Embed the pages and weigh their links, which makes search better.

    Pages are findable by their words without it. Stop it at any moment; it resumes.
    """
    started: dict[str, float] = {}

    def report(step: str, done: int, total: int) -> None:
        spent = time.monotonic() - started.setdefault(step, time.monotonic())
        left = (
            f", about {duration(spent * (total - done) / done)} left" if spent > 1 and done else ""
        )
        show(f"{_STEPS[step]}: {done:,} of {total:,}{left}")

    with _status_line() as show:
        count = salticid.Collection(collection).index(rebuild=rebuild, on_progress=report)
    tell(f"Indexed {counted(count, 'document')}." if count else "The index is up to date.")


@contextmanager
def _status_line() -> Iterator[Callable[[str], None]]:
    """Show progress on one line of a terminal, or elsewhere on a new line every few seconds."""
    is_live = sys.stderr.isatty()
    next_line = time.monotonic() + _LINE_SECONDS

    def show(line: str) -> None:
        nonlocal next_line
        if is_live:
            click.echo(f"\r\x1b[K{one_line(line)}\r", err=True, nl=False)
        elif time.monotonic() >= next_line:
            next_line = time.monotonic() + _LINE_SECONDS
            tell(line)

    try:
        yield show
    finally:
        if is_live:
            show("")


def _counts(progress: Progress) -> str:
    others = {"skipped": progress.skipped, "failed": progress.failed}
    named = ", ".join(f"{count:,} {outcome}" for outcome, count in others.items() if count)
    return counted(progress.pages, "page") + (f" ({named})" if named else "")
