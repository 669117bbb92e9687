"""The commands `history` and `profession`."""

from pathlib import Path

import click

import salticid
from salticid.cli import options
from salticid.cli.terminal import print_json, tell
from salticid.core.errors import SalticidError, UsageError
from salticid.core.text import counted, one_line


@click.command(short_help="Show or delete your past searches.")
@click.option("--forget", metavar="QUERY", help="Delete this query, and what was learned from it.")
@click.option("--clear", is_flag=True, help="Delete them all.")
@options.as_json
@options.collection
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
