"""How a run is going, and how it ended."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from salticid.core.completeness import Missing
from salticid.core.text import counted

StopReason = Literal["finished", "budget", "low_yield", "blocked", "interrupted"]
ENDINGS: dict[StopReason | None, str] = {
    "finished": "finished",
    "budget": "stopped when its budget was spent",
    "low_yield": "stopped when the yield ran out",
    "blocked": "stopped when the site turned it away",
    "interrupted": "was interrupted",
    None: "is running",
}
"""How a run ended, to follow "it"."""


class Find(NamedTuple):
    """One of the most relevant pages of a run."""

    relevance: float
    title: str
    url: str


@dataclass(frozen=True, kw_only=True)
class Progress:
    """The counts of one run so far. The last one has a `stop_reason`."""

    requests: int
    """Page requests, with redirects and retries."""
    pages: int
    relevant: int | None
    """None without a topic."""
    failed: int
    skipped: int
    queued: int
    seconds: float
    seconds_left: float | None
    best: tuple[Find, ...]
    found: dict[str, int] = field(default_factory=dict)
    """What else the command collects, by its name in the singular: `{"post": 120}`."""
    opt_outs: dict[str, int] = field(default_factory=dict)
    """How many of the pages are refused for each use: `{"ai-train": 12}`."""
    waiting: str | None = None
    """What holds the run up, such as a search provider that asked it to wait."""
    stop_reason: StopReason | None = None
    notes: tuple[str, ...] = ()
    """What the user should know at the end, such as a host that could not be reached."""
    complete: bool | None = None
    """At the end: whether this command's runs have left nothing out. None without evidence."""
    missing: tuple[Missing, ...] = ()

    @property
    def harvest_rate(self) -> float | None:
        """The share of requests that brought a relevant page."""
        if self.relevant is None or not self.requests:
            return None
        return self.relevant / self.requests


def effect_of_mark(moved: int | None) -> str:
    """What `Collection.mark` returned, in words."""
    if moved is None:
        return "The other pages are judged again when the running crawl ends."
    pages = counted(moved, "other page") if moved else "No other page"
    return f"{pages} changed between relevant and not relevant."
