"""The command `forum`, and the forums' parts of `status` and `inspect`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import salticid
from salticid.cli import options
from salticid.cli.terminal import cut
from salticid.core.text import counted, json_line, one_line

if TYPE_CHECKING:
    from salticid.crawlers.forum.extraction.model import Post
    from salticid.crawlers.forum.kind import ForumStatus

_OF_COLLECTING = ("topic", "retopic", "boards", "since", "until", "attachments", "provider")
_POSTS_SHOWN = 10
_PAGES_SHOWN = 8
_LINE_LENGTH = 90


@click.command(short_help="Collect a forum's posts.")
@click.argument("url")
@click.option("--topic", metavar="TEXT", help="Collect the boards and threads about this first.")
@click.option(
    "--board", "boards", metavar="NAME", multiple=True, help="Only this board and those in it."
)
@click.option("--since", metavar="DATE", help="Only posts of this day and later.")
@click.option("--until", metavar="DATE", help="Only posts of this day and earlier.")
@click.option("--list-boards", is_flag=True, help="Print the boards' names, and store nothing.")
@click.option("--attachments", is_flag=True, help="Also store the posts' images and files.")
@click.option("--provider", metavar="NAME", help="Taken as by `crawl`, but a forum needs no seeds.")
@options.retopic
@options.crawling
def forum(collection: Path | None, list_boards: bool, **given: Any) -> None:
    """Collect every post of a forum, given any page of it.

    Stop it at any moment, and run the same command to resume. Later, --refresh fetches what is new.

    \b
    Example:
      salticid forum example.org/forum/ -c birders
      salticid export posts -c birders --format markdown -o threads
    """
    from salticid.cli.progress import show_progress

    if list_boards:
        _print_boards(salticid.Collection(collection), given)
        return
    with show_progress() as display:
        salticid.Collection(collection).forum(on_progress=display, **given)


def _print_boards(collection: salticid.Collection, given: dict[str, Any]) -> None:
    crawling = {name: value for name, value in given.items() if name not in _OF_COLLECTING}
    as_json = click.get_current_context().meta.get(options.JSON_SUMMARY)
    for board in collection.list_boards(**crawling):
        click.echo(json_line(board) if as_json else one_line(" / ".join(board["path"])))


def forum_facts(forums: Sequence[ForumStatus]) -> Iterator[tuple[str, str | None]]:
    """The lines that `status` prints about forums."""
    for each in forums:
        yield "Forum", f"{each['title']} ({each['url']})"
        counts = _counts(board=each["boards"], thread=each["threads"], post=each["posts"])
        yield "  Stored", counts + (f"; {each['gone_posts']:,} gone" if each["gone_posts"] else "")
        own = each["own_counts"]
        yield "  Its own count", _counts(thread=own["threads"], post=own["posts"]) or None
        for name, expression in each["patterns"].items():
            yield f"  {name.capitalize()}", expression or "none seen"
        yield "  Ignored in URLs", ", ".join(each["ignored_in_urls"]) or None
        for label, pages in (("Behind a login", each["walled"]), ("Not read", each["failed"])):
            yield f"  {label}", counted(len(pages), "page") if pages else None


def _counts(**by_noun: int | None) -> str:
    return ", ".join(counted(count, noun) for noun, count in by_noun.items() if count is not None)


def print_posts(posts: Sequence[Post], pagination: Sequence[str]) -> None:
    """Print a page's posts and its other pages, if it has any."""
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
