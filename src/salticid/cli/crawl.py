"""The commands `crawl` and `mark`."""

from pathlib import Path
from typing import Any

import click

import salticid
from salticid.cli import options
from salticid.cli.terminal import tell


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
@click.argument("verdict", type=click.Choice(["relevant", "irrelevant"]))
@options.collection
def mark(url: str, verdict: str, collection: Path | None) -> None:
    """Say whether a stored page is relevant. The topic learns from it, even in mid-crawl."""
    salticid.Collection(collection).mark(url, verdict == "relevant")
    tell(f"Marked {url} as {verdict}.")
