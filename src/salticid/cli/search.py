"""The commands `search`, `history` and `profession`, and how a terminal shows results."""

import shutil
import sys
import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

import salticid
from salticid.cli import options
from salticid.cli.terminal import print_json, tell
from salticid.core.errors import SalticidError, UsageError
from salticid.core.text import counted, one_line
from salticid.core.url import with_anchor
from salticid.search.results import Hit, Results

_PREVIEW = 8
# One character each, so that wrapping counts nearly right. No snippet holds a control character.
_OPEN, _CLOSE = "\x01", "\x02"
_KIND_NAMES = {"post": "post", "form": "search form", "record": "record", "link": "not opened"}
_INDENT = "    "
_BAR = 20
_GROUPS_SHOWN = 8


class _WithExclusions(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """`-cat` excludes a word; it is not `-c at`. A leading space hides it from the parser."""
        words = [f" {arg}" if arg[:1] == "-" and _is_exclusion(arg) else arg for arg in args]
        return super().parse_args(ctx, words)


def _is_exclusion(argument: str) -> bool:
    return argument not in ("-c", "-h") and (argument[1:2].isalpha() or argument[1:2] == '"')


@click.command(cls=_WithExclusions, short_help="Search the collection.")
@click.argument("query", nargs=-1, required=True)
@click.option("--profession", metavar="TEXT", help="Yours, in any words. [default: the saved one]")
@click.option("--no-profession", is_flag=True, help="Rank as for anyone, this once.")
@click.option("--limit", type=int, default=10, metavar="N", help="At most N hits. [default: 10]")
@click.option("--exact", is_flag=True, help="Do not correct the spelling.")
@click.option("--why", is_flag=True, help="Say why each hit ranks where it does.")
@click.option("--groups", is_flag=True, help="Show the shares of sources and subjects.")
@click.option("--subject", metavar="LABEL", help="Only the hits of one of those subjects.")
@options.as_json
@click.option("--live", is_flag=True, help="Crawl for the query too, with the options below.")
@click.option("--provider", metavar="NAME", help="Ask searxng, brave or mediawiki for links too.")
@options.fetching
@options.collections
def search(
    query: tuple[str, ...],
    no_profession: bool,
    why: bool,
    groups: bool,
    as_json: bool,
    live: bool,
    collection: tuple[Path, ...],
    **asked: Any,
) -> None:
    """Search the collection's pages, posts, forms and records.

    \b
    In a query:
      "barn owl"   -word   site:example.org/docs   kind:post   lang:de   author:"Ann Lee"
      date:2021-03   date:2019..2021   after:2020   before:2020-06-30
    """
    if no_profession and asked["profession"]:
        raise salticid.UsageError("give --profession or --no-profession, not both")
    source = click.get_current_context().get_parameter_source
    given = {name: each for name, each in asked.items() if source(name) != ParameterSource.DEFAULT}
    searched = salticid.Collection(*collection[:1])
    given["also"] = collection[1:]
    with _preview() if live and sys.stderr.isatty() else nullcontext() as show:
        given |= {"on_update": show} if show else {}
        results = searched.results(" ".join(query), live=live, personal=not no_profession, **given)
    _print_notes(results)
    if as_json:
        for hit in results.hits:
            print_json(asdict(hit))
    elif results.hits:
        print_hits(results.hits, why)
        if groups:
            _print_groups(results)
        tell(_summary(results))
        if results.related:
            tell(f"Related: {' · '.join(results.related)}")


@contextmanager
def _preview() -> Iterator[Callable[[Results], None]]:
    """A terminal shows a live search's list as it changes."""
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    def show(results: Results) -> None:
        lines = [f"Searching live: {counted(results.fetched, 'page')} opened"]
        for hit in results.hits[:_PREVIEW]:
            lines.append(one_line(f"{'○' if hit.kind == 'link' else '●'} {hit.title} {hit.url}"))
        screen.update(Text("\n".join(lines), no_wrap=True, overflow="ellipsis"), refresh=True)

    with Live(console=Console(stderr=True), auto_refresh=False, transient=True) as screen:
        yield show


def _print_notes(results: Results) -> None:
    for note in results.notes:
        tell(note)
    if results.is_corrected:
        tell(f"Showing hits for: {results.correction} (--exact searches for what you typed)")
    elif results.correction:
        tell(f"Did you mean: {results.correction}")
    if results.subjects and not results.hits:
        tell(f"The subjects are: {'; '.join(group.label for group in results.subjects)}")
    elif not results.hits:
        tell("Nothing matches. Try other words, or crawl further.")


def _summary(results: Results) -> str:
    parts = [f"{len(results.hits):,} of {counted(results.total, 'hit')}"]
    if results.profession:
        parts.append(f"for the profession {results.profession!r}")
    if results.fetched:
        parts.append(f"after opening {counted(results.fetched, 'page')}")
    if results.from_log:
        parts.append("from the log")
    return f"{', '.join(parts)}."


def print_hits(hits: Sequence[Hit], why: bool = False) -> None:
    for rank, hit in enumerate(hits, 1):
        click.echo(f"{rank:>2}. {click.style(one_line(hit.title) or '(no title)', bold=True)}")
        click.echo(f"{_INDENT}{click.style(one_line(with_anchor(hit.url, hit.anchor)), fg='cyan')}")
        if facts := _facts(hit):
            click.secho(_wrapped(" · ".join(facts)), dim=True)
        if hit.snippet:
            click.echo(_highlighted(hit))
        if why:
            click.secho(_wrapped(f"Score {hit.score:.2f}: {', '.join(hit.reasons)}"), fg="green")
        click.echo()


def _print_groups(results: Results) -> None:
    for heading, groups in (("Sources", results.sources), ("Subjects", results.subjects)):
        click.secho(heading, bold=True)
        for group in groups[:_GROUPS_SHOWN]:
            bar = ("█" * max(1, round(_BAR * group.share))).ljust(_BAR)
            click.echo(f"{group.share:>7.0%} {click.style(bar, fg='cyan')} {one_line(group.label)}")
        click.echo()


def _facts(hit: Hit) -> list[str]:
    facts = [
        _KIND_NAMES.get(hit.kind),
        hit.author and f"by {one_line(hit.author)}",
        hit.date and one_line(hit.date[:10]),
        hit.collection and f"in {one_line(hit.collection)}",
        f"and {counted(len(hit.duplicates), 'near-duplicate')}" if hit.duplicates else None,
    ]
    return [fact for fact in facts if fact]


def _highlighted(hit: Hit) -> str:
    snippet = hit.snippet
    for start, end in sorted(hit.highlights, reverse=True):
        snippet = f"{snippet[:start]}{_OPEN}{snippet[start:end]}{_CLOSE}{snippet[end:]}"
    return _wrapped(snippet).replace(_OPEN, "\x1b[33m").replace(_CLOSE, "\x1b[0m")


def _wrapped(text: str) -> str:
    width = min(shutil.get_terminal_size().columns, 100)
    return textwrap.fill(text, max(width, 20), initial_indent=_INDENT, subsequent_indent=_INDENT)


@click.command(short_help="Show or delete your past searches.")
@click.option("--forget", metavar="QUERY", help="Delete this query, and what was learned from it.")
@click.option("--clear", is_flag=True, help="Delete them all.")
@options.reporting
def history(forget: str | None, clear: bool, as_json: bool, collection: Path | None) -> None:
    """Show your past searches, the newest first. They never leave the collection's folder."""
    if clear and forget is not None:
        raise UsageError("give --forget or --clear, not both")
    searched = _existing(collection)
    if clear:
        tell(f"Cleared the history: {counted(searched.forget(), 'line')}.")
    elif forget is not None:
        if not searched.forget(forget):
            raise SalticidError(f"{forget!r} is not in the history; see `salticid history`")
        tell(f"Deleted {forget!r}.")
    elif not (searches := searched.history()):
        tell("The history is empty.")
    else:
        for past in searches:
            if as_json:
                print_json(past)
            else:
                click.echo(f"{past['searched_at']}  {past['times']:>3}×  {one_line(past['query'])}")


@click.command(short_help="Show or save the profession that guides your searches.")
@click.argument("words", nargs=-1, metavar="[TEXT]")
@click.option("--clear", is_flag=True, help="Remove it.")
@options.collection
def profession(words: tuple[str, ...], clear: bool, collection: Path | None) -> None:
    """Save your profession, in any words. It picks the sense of a query such as "class"."""
    if words and clear:
        raise UsageError("give a profession or --clear, not both")
    searched = _existing(collection)
    if words or clear:
        searched.set_profession(" ".join(words))
    if saved := searched.profession():
        click.echo(saved)
    else:
        tell("No profession is saved. Save one, as in `salticid profession teacher`.")


def _existing(path: Path | None) -> "salticid.Collection":
    from salticid.store.folder import check

    collection = salticid.Collection(path)
    check(collection.path, must_exist=True)
    return collection
