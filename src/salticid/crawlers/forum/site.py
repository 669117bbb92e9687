"""All that has been learned of one forum, and how far the present pass over it has come."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct, field

from salticid.crawlers.forum.extraction.model import Template, Totals
from salticid.crawlers.forum.model import Role
from salticid.crawlers.forum.patterns.expressions import Pattern
from salticid.crawlers.forum.patterns.fields import differences, identity, without_session

Mode = Literal["first", "refresh", "full"]

PATTERNS = ("index", "thread", "index flipping", "thread flipping")
GUESSED = "unmarked "
"""Opens the clue of a link that page analysis did not point out."""

_MISSES_ALLOWED = 2
_MISSES_OF_LAYOUT = 4
_MOST_TRIALS = 300
_LEAST_TO_COMPARE = 3


class Trial(Struct, array_like=True):
    """How the links of one sort have turned out."""

    hits: int = 0
    misses: int = 0


class Site(Struct):
    entry: str
    round: int
    mode: Mode = "first"
    is_complete: bool = False
    is_flat: bool = False
    """The entry lists every thread itself, page by page."""
    patterns: dict[str, Pattern] = field(
        default_factory=lambda: {name: Pattern() for name in PATTERNS}
    )
    trials: dict[str, Trial] = {}
    second_pages: dict[str, list[int]] = {}
    """For each style of flipping that has worked, the least numbers that it has worked with."""
    idle: dict[Role, set[str]] = field(default_factory=lambda: {"index": set(), "thread": set()})
    """The parts of a URL that do not matter."""
    count_columns: dict[str, int] = {}
    """Votes on which of a row's numbers counts its thread's posts."""
    names_threads: bool = False
    """A thread's own page has shown the title that its list did, so such pages can be trusted."""
    hides_old_threads: bool = False
    """A list shows only recent threads, and could not be made to show all."""
    template: Template = field(default_factory=Template)
    totals: Totals = field(default_factory=Totals)
    witness: str | None = None
    """A thread that could be read lately. If it no longer can, the login has lapsed."""
    has_lapsed: bool = False

    def pattern(self, role: Role, number: int = 1) -> Pattern:
        return self.patterns[role if number == 1 else f"{role} flipping"]

    def role_of(self, url: str) -> Role | None:
        """None if the URL fits both patterns, or neither."""
        is_index, is_thread = self.pattern("index").fits(url), self.pattern("thread").fits(url)
        return None if is_index == is_thread else "index" if is_index else "thread"

    def key(self, role: Role, url: str) -> str:
        return identity(url, self.idle[role])

    def is_entry(self, url: str) -> bool:
        return self.key("index", url) == self.key("index", self.entry)

    def shown(self, url: str) -> str:
        return without_session(url, self.idle["thread"])

    def edition(self, of_template: int) -> int:
        """Changes when a page may be read better: by the template, or by a first flipping style."""
        has_flipped = [self.pattern(role, 2).expression is not None for role in self.idle]
        return 4 * of_template + 2 * has_flipped[0] + has_flipped[1]

    def record(self, clue: str, is_hit: bool) -> None:
        if not clue:
            return
        trial = self.trials[clue] = self.trials.pop(clue, Trial())
        trial.hits += is_hit
        trial.misses += not is_hit
        if len(self.trials) > _MOST_TRIALS:
            del self.trials[next(iter(self.trials))]

    def has_worked(self, clue: str) -> bool:
        return not clue or (clue in self.trials and self.trials[clue].hits > 0)

    def expects(self, clue: str) -> bool:
        """Whether such a link surely leads to a page of the forum, so that a miss is a gap."""
        return self.has_worked(clue) and not clue.startswith(GUESSED)

    def avoids(self, clue: str) -> bool:
        """A guess must go on paying. What the layout points out need only have worked once."""
        trial = self.trials.get(clue)
        if trial is None:
            return False
        if clue.startswith(GUESSED):
            return trial.misses >= _MISSES_ALLOWED + 2 * trial.hits
        return not trial.hits and trial.misses >= _MISSES_OF_LAYOUT

    def learn_twins(self, role: Role, one: str, other: str, distinct: Sequence[str]) -> bool:
        """Learn from two URLs of one page, if the URLs of distinct pages stay apart by it."""
        idle = self.idle[role] | differences(one, other)
        if idle == self.idle[role] or len(distinct) < _LEAST_TO_COMPARE:
            return False
        if len({identity(url, idle) for url in distinct}) < len(distinct):
            return False
        self.idle[role] = idle
        return True
