"""The boards and the days that the user has asked for."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from difflib import get_close_matches

from msgspec import Struct
from typing_extensions import TypedDict

from salticid.core.errors import UsageError

TIME_ZONE_SLACK = timedelta(days=2)
_NAMES_SUGGESTED = 5


class ListedBoard(TypedDict):
    """One of the boards that `list_boards` finds."""

    name: str
    path: list[str]
    """Outermost first, and ending with its own name."""
    url: str


class Selection(Struct, frozen=True, omit_defaults=True):
    """With nothing given, it is the whole forum."""

    boards: tuple[str, ...] = ()
    """Each is a board's name, or the end of its path, as in `Workshop/Hand Tools`."""
    since: str | None = None
    until: str | None = None
    lists_only: bool = False
    """Find the boards, and read no thread."""

    @property
    def has_days(self) -> bool:
        return bool(self.since or self.until)

    @property
    def limits_boards(self) -> bool:
        return self.lists_only or bool(self.boards)

    def applied_to(self, stored: "Selection") -> "Selection":
        """The stored selection, with what this one names."""
        since, until = self.since or stored.since, self.until or stored.until
        if since and until and since > until:
            raise UsageError(f"--since {since} is after --until {until}")
        return Selection(self.boards or stored.boards, since, until, self.lists_only)

    def names_for(self, path: Sequence[str]) -> set[str]:
        """Those of `boards` that name the last board of this path."""
        ends = {_plain("/".join(path[start:])) for start in range(len(path))}
        return {name for name in self.boards if _plain(name) in ends}

    def names_over(self, path: Sequence[str]) -> set[str]:
        """Those of `boards` that name it, or a board around it."""
        return {name for end in range(len(path)) for name in self.names_for(path[: end + 1])}

    def has_board(self, path: Sequence[str]) -> bool:
        return not self.limits_boards or bool(self.names_over(path))

    def has_day(self, moment: str | None) -> bool:
        """A post with no date is kept, since nothing shows that it is outside."""
        day = (moment or "")[:10]
        return not day or (self.since or day) <= day <= (self.until or day)

    def is_long_before(self, moment: str | None) -> bool:
        if not (self.since and moment):
            return False
        return date.fromisoformat(moment[:10]) + TIME_ZONE_SLACK < date.fromisoformat(self.since)

    def ends_among(self, moments: Sequence[str | None]) -> bool:
        """Whether a page's posts are in the order of time, and have passed the last day."""
        days = [moment[:10] for moment in moments if moment]
        return len(days) > 2 and days == sorted(days) and days[-1] > (self.until or days[-1])

    def unknown_board(self, paths: Sequence[Sequence[str]]) -> str | None:
        """A message, if one of `boards` is none of these."""
        known = {name for path in paths for name in self.names_over(path)}
        names = list(dict.fromkeys(name for path in paths for name in path))
        for name in self.boards:
            if name not in known:
                nearest = get_close_matches(name, names, _NAMES_SUGGESTED, cutoff=0)
                listed = ", ".join(f'"{each}"' for each in nearest) or "none"
                return f'the forum has no board "{name}"; the nearest names are {listed}'
        return None

    def describe(self) -> str:
        boards = ", ".join(f'"{name}"' for name in self.boards)
        parts = (("in", boards), ("since", self.since), ("until", self.until))
        return " ".join(f"{word} {value}" for word, value in parts if value)


def checked_selection(
    boards: Iterable[str], since: str | date | None, until: str | date | None
) -> Selection:
    names = tuple(name.strip() for name in boards)
    if not all(names):
        raise UsageError("--board needs a name; --list-boards shows them")
    return Selection(names, _day("--since", since), _day("--until", until)).applied_to(Selection())


def _day(option: str, given: str | date | None) -> str | None:
    from salticid.page.dates import iso_date

    if given is None:
        return None
    if day := iso_date(str(given)):
        return day[:10]
    raise UsageError(f"{option} {given} is not clearly one day; write it as year-month-day")


def _plain(name: str) -> str:
    steps = name.casefold().replace("›", "/").split("/")
    return "/".join(" ".join(step.split()) for step in steps)
