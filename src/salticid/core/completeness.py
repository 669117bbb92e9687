"""Whether a collection holds all that was asked for, and if not, what it lacks."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from typing_extensions import TypedDict

from salticid.core.text import counted

RESUME = "run the same command to go on"
RETRY = "run the same command with --retry-failed"
EXAMPLES = 20
UNREAD_SCRIPTS = "has_unread_scripts"
"""Names the stored fact that some page may hold more than its scripts were able to show."""
VERDICTS = {
    True: "Complete: nothing is missing.",
    False: "Incomplete. Missing:",
    None: "Whether anything is missing is not known: there is no evidence either way.",
}
_GAPS_LISTED = 8


class Missing(TypedDict):
    """One kind of gap in a collection."""

    what: str
    """Such as "3 pages"."""
    why: str
    remedy: str | None
    """None if there is nothing that the user can do."""
    count: int | None
    """The number in `what`, if it is known."""
    urls: list[str]
    """Where the gaps are, or the first few of them."""


class Completeness(NamedTuple):
    """The evidence that nothing in scope is missing, or that something is."""

    missing: Sequence[Missing] = ()
    is_confirmed: bool = False
    """There is evidence that `missing` is all that is missing, such as the site's own count."""

    @property
    def complete(self) -> bool | None:
        """None with no evidence either way."""
        return False if self.missing else self.is_confirmed or None


def gap(
    count: int, noun: str, why: str, remedy: str | None = None, urls: Iterable[str] = ()
) -> Missing:
    """So many of `noun`, which is given in the singular, are missing."""
    examples = list(dict.fromkeys(urls))[:EXAMPLES]
    return Missing(what=counted(count, noun), why=why, remedy=remedy, count=count, urls=examples)


def combined(parts: Iterable[Completeness]) -> Completeness:
    """The whole is complete only if every part is."""
    parts = list(parts)
    missing = [each for part in parts for each in part.missing]
    return Completeness(missing, bool(parts) and all(part.is_confirmed for part in parts))


def describe_gap(missing: Missing) -> str:
    """One sentence, or two with a remedy."""
    sentence = f"{missing['what']}: {missing['why']}."
    remedy = missing["remedy"]
    return f"{sentence} {remedy[0].upper()}{remedy[1:]}." if remedy else sentence


def describe_gaps(missing: Sequence[Missing]) -> Iterator[str]:
    """A line for each of the first few."""
    yield from map(describe_gap, missing[:_GAPS_LISTED])
    if others := missing[_GAPS_LISTED:]:
        yield f"And {len(others):,} more, which `salticid status --json` lists."
