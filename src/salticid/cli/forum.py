"""`forum`, and the forums' parts of `status` and `inspect`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import salticid
from salticid.cli import options
from salticid.cli.crawl import retopic_option
from salticid.cli.terminal import cut
from salticid.core.text import counted, one_line

if TYPE_CHECKING:
    from salticid.crawlers.forum.extraction.model import Post

_POSTS_SHOWN = 10
_PAGES_SHOWN = 8
_LINE_LENGTH = 90


@click.command(short_help="Collect a forum's posts.")
@click.argument("url")
@click.option("--topic", metavar="TEXT", help="Collect the boards and threads about this first.")
@click.option("--attachments", is_flag=True, help="Also store the posts' images and files.")
@click.option("--provider", metavar="NAME", help="Taken as by `crawl`, but a forum needs no seeds.")
@retopic_option
@options.crawling
def forum(collection: Path | None, **given: Any) -> None:
    """Collect every post of a forum, given any page of it.

    Stop it at any moment, and run the same command to resume. Later, --refresh fetches what is new.

    \b
    Example:
      salticid forum example.org/forum/ -c birders
      salticid export posts -c birders --format markdown -o threads
    """
    from salticid.cli.progress import watching

    with watching() as display:
        salticid.Collection(collection).forum(on_progress=display, **given)


def forum_facts(forums: Sequence[dict[str, Any]]) -> Iterator[tuple[str, str | None]]:
    """Rows for `print_facts`, from what `analysis.forums.forum_status` gives."""
    for each in forums:
        yield "Forum", f"{each['title']} ({each['url']})"
        counts = ", ".join(counted(each[f"{noun}s"], noun) for noun in ("board", "thread", "post"))
        yield "  Stored", counts + (f"; {each['gone_posts']:,} gone" if each["gone_posts"] else "")
        own = [counted(n, name[:-1]) for name, n in each["own_counts"].items() if n is not None]
        yield "  Its own count", ", ".join(own) or None
        for name, expression in each["patterns"].items():
            yield f"  {name.capitalize()}", expression or "none seen"
        yield "  Ignored in URLs", ", ".join(each["ignored_in_urls"]) or None
        for label, name in (("Behind a login", "walled"), ("Not read", "failed")):
            yield f"  {label}", counted(len(each[name]), "page") if each[name] else None


def print_posts(posts: Sequence["Post"], pagination: Sequence[str]) -> None:
    """A page's posts and its other pages, if it has any."""
    if posts:
        click.secho(f"\nPosts ({len(posts):,})", bold=True)
    for post in posts[:_POSTS_SHOWN]:
        byline = [post.author or "no author", post.date or "no date"]
        byline += [counted(len(post.quotes), "quote")] if post.quotes else []
        byline += ["accepted answer"] if post.accepted else []
        click.echo(f"  {one_line(', '.join(byline))}")
        click.echo(f"    {cut(post.text, _LINE_LENGTH)}")
    if pagination:
        click.secho(f"\nOther pages ({len(pagination):,})", bold=True)
    for url in pagination[:_PAGES_SHOWN]:
        click.echo(f"  {one_line(url)}")


COMMANDS = [forum]
