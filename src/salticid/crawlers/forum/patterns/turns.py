"""How the URL of a later page differs from that of the first."""

import re
from typing import NamedTuple

from salticid.crawlers.forum.patterns.fields import RUN, Fields, is_token, may_be_session

_NUMBER = re.compile(r"\d{1,18}")


class Turn(NamedTuple):
    style: str
    """The change with its numbers left out, such as `/page/#` or `start=#`."""
    numbers: list[int]
    """They rise from page to page."""


def turn_between(first: Fields, later: Fields) -> Turn | None:
    """None unless `later` is `first` with something added, or with a 0 or 1 counted up."""
    path = _added("/".join(["", *first.segments]), "/".join(["", *later.segments]))
    if path is None or first.host != later.host:
        return None
    changes = [path] if path else []
    for name, value in later.parameters.items():
        before = first.parameters.get(name, "")
        if value == before or is_token(value) or all(map(may_be_session, (before, value))):
            continue
        added = _added(before, value)
        if added is None:
            return None
        changes.append(f"{name}={added}")
    numbers = [int(number) for change in changes for number in _NUMBER.findall(change)]
    dropped = [
        f"no {name}"
        for name, value in first.parameters.items()
        if name not in later.parameters and not is_token(value)
    ]
    style = " ".join([*(_NUMBER.sub("#", change) for change in changes), *dropped])
    return Turn(style, numbers) if numbers else None


def _count_shared(one: list[str], other: list[str]) -> int:
    unlike = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(unlike, min(len(one), len(other)))


def _added(before: str, after: str) -> str | None:
    old, new = RUN.findall(before), RUN.findall(after)
    head = _count_shared(old, new)
    tail = _count_shared(old[head:][::-1], new[head:][::-1])
    removed, added = ("".join(runs[head : len(runs) - tail]) for runs in (old, new))
    if not removed or before in ("0", "1"):
        return added
    if removed not in ("0", "1"):
        return None
    # Which of the numbers was counted up is a part of the style.
    return "~" * (1 + sum(map(str.isdecimal, old[len(old) - tail :]))) + added
