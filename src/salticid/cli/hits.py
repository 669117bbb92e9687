"""Search results on a terminal."""

import shutil
import textwrap
from collections.abc import Sequence

import click

from salticid.core.text import counted, one_line
from salticid.search.results import Group, Hit, Results

# One character each, so that wrapping counts nearly right. No snippet holds a control character.
_OPEN, _CLOSE = "\x01", "\x02"
_KIND_NAMES = {"post": "post", "form": "search form", "record": "record", "link": "not opened"}
_INDENT = "    "
_BAR = 20
_GROUPS_SHOWN = 8


def print_hits(hits: Sequence[Hit], why: bool = False) -> None:
    for rank, hit in enumerate(hits, 1):
        click.echo(f"{rank:>2}. {click.style(one_line(hit.title) or '(no title)', bold=True)}")
        click.echo(f"{_INDENT}{click.style(one_line(hit.url), fg='cyan')}")
        if facts := _facts(hit):
            click.secho(_wrapped(" · ".join(facts)), dim=True)
        if hit.snippet:
            click.echo(_highlighted(hit))
        if why:
            click.secho(_wrapped(f"Score {hit.score:.2f}: {', '.join(hit.reasons)}"), fg="green")
        click.echo()


def print_groups(results: Results) -> None:
    for heading, groups in (("Sources", results.sources), ("Subjects", results.subjects)):
        click.secho(heading, bold=True)
        for group in groups[:_GROUPS_SHOWN]:
            click.echo(_bar(group))
        click.echo()


def _facts(hit: Hit) -> list[str]:
    facts = [
        _KIND_NAMES.get(hit.kind),
        hit.author and f"by {one_line(hit.author)}",
        hit.date and one_line(hit.date[:10]),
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


def _bar(group: Group) -> str:
    bar = "█" * max(1, round(_BAR * group.share))
    return f"{group.share:>7.0%} {click.style(bar.ljust(_BAR), fg='cyan')} {one_line(group.label)}"
