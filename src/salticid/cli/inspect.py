"""The command `inspect`."""

from pathlib import Path
from typing import Any

import click

import salticid
from salticid.cli import options
from salticid.cli.forms import print_forms
from salticid.cli.forum import print_posts
from salticid.cli.terminal import print_facts, print_json
from salticid.core.text import one_line, printable

_FACTS = ("url", "title", "kind", "language", "author", "published", "description", "relevance")
_PARTS = ("text", "markdown", "links", "posts", "pagination", "forms")
_TEXT_SHOWN = 1_200
_LINKS_SHOWN = 15


@click.command(short_help="Show what salticid sees in one page.")
@click.argument("source", metavar="URL|FILE")
@click.option("--topic", metavar="TEXT", help="Also judge the page against this topic.")
@options.as_json
@options.requests
@options.render
@options.delay
@click.option("-c", "--collection", metavar="DIR", help="Read the copy stored here, if any.")
def inspect(source: str, as_json: bool, collection: Path | None, **given: Any) -> None:
    """Show what salticid sees in one page. With --json, nothing is shortened."""
    import msgspec

    page = salticid.inspect(source, collection=collection, **given)
    facts = {name: getattr(page, name) for name in _FACTS}
    if as_json:
        parts = {name: getattr(page, name) for name in _PARTS}
        print_json(facts | msgspec.to_builtins(parts))
        return
    if page.relevance is not None:
        facts["relevance"] = f"{page.relevance:.2f}"
    print_facts(("URL" if name == "url" else name.title(), facts[name]) for name in _FACTS)
    click.secho(f"\nText ({len(page.text):,} characters)", bold=True)
    click.echo(printable(page.text[:_TEXT_SHOWN]) + ("…" if page.text[_TEXT_SHOWN:] else ""))
    click.secho(f"\nLinks ({len(page.links):,})", bold=True)
    for link in sorted(page.links, key=lambda link: not link.in_main)[:_LINKS_SHOWN]:
        click.echo(f"  {one_line(link.text)[:32]:<32}  {one_line(link.url)}")
    print_posts(page.posts, page.pagination)
    print_forms(page.forms)
