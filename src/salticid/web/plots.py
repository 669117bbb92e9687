"""The numbers behind a line plot. `plots.html` draws it, in a box of 100 by 100."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from salticid.web.job import Sample

Point = tuple[float, float]

_RECENT_SHARE = 0.1
_LEAST_RECENT = 10


class Plot(NamedTuple):
    lines: list[str]
    """The `points` of each polyline."""
    right: float
    top: float


def plot(lines: Sequence[Sequence[Point]], right: float = 1, top: float | None = None) -> Plot:
    points = [point for line in lines for point in line]
    right = max([right, *(x for x, _ in points)])
    ceiling = top or _round_up(max((y for _, y in points), default=0))
    drawn = [
        " ".join(f"{100 * x / right:.2f},{100 - 100 * min(y / ceiling, 1):.2f}" for x, y in line)
        for line in lines
    ]
    return Plot(drawn, right, ceiling)


def harvest_rates(samples: Sequence[Sample]) -> tuple[list[Point], list[Point]]:
    """Finds a request: since the start, and over the last tenth of the requests."""
    start = Sample(requests=0, finds=0)
    overall, recent = [], []
    for at, sample in enumerate(samples):
        since = sample.requests - max(_LEAST_RECENT, _RECENT_SHARE * samples[-1].requests)
        then = next((each for each in reversed(samples[:at]) if each.requests <= since), start)
        overall.append((float(sample.requests), _rate(start, sample)))
        recent.append((float(sample.requests), _rate(then, sample)))
    # The first sample stands for all requests before it.
    return [(0, y) for _, y in overall[:1]] + overall, [(0, y) for _, y in recent[:1]] + recent


def _rate(then: Sample, now: Sample) -> float:
    # Pages are judged again as the crawl learns, so the count may fall.
    return max(0, now.finds - then.finds) / (now.requests - then.requests)


def _round_up(value: float) -> float:
    if value <= 0:
        return 1
    unit = 10.0 ** math.floor(math.log10(value))
    return next(step * unit for step in (1, 2, 4, 6, 8, 10) if step * unit >= value)
