"""Mentions over time, and the terms that are rising among them."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from typing import Any

from salticid.reports.watch.mentions import Mention
from salticid.search.analysis import keywords

TONES = ("positive", "negative", "neutral")
_MOST_PERIODS = 36
_RECENT_SHARE = 0.25
_FEWEST_USES = 3
_SIGNIFICANT = 6.63  # the log-likelihood ratio at p = 0.01
_TERMS = 10

_PERIODS: dict[str, tuple[int, Callable[[date], str]]] = {
    "day": (1, date.isoformat),
    "week": (7, lambda day: (day - timedelta(day.weekday())).isoformat()),
    "month": (31, lambda day: day.isoformat()[:7]),
    "year": (366, lambda day: day.isoformat()[:4]),
}


def timeline(mentions: Sequence[Mention]) -> tuple[str, list[dict[str, Any]]]:
    """The length of a period, and the counts in each from the first mention to the last."""
    dated = [(date.fromisoformat(each.day), each.tone) for each in mentions if each.day]
    if not dated:
        return "day", []
    first, last = min(day for day, _ in dated), max(day for day, _ in dated)
    span = (last - first).days
    unit = next(
        (name for name, (days, _) in _PERIODS.items() if span < days * _MOST_PERIODS), "year"
    )
    period_of = _PERIODS[unit][1]
    days = (first + timedelta(step) for step in range(span + 1))
    counts: dict[str, Counter[str | None]] = {
        period: Counter() for period in dict.fromkeys(map(period_of, days))
    }
    for day, tone in dated:
        counts[period_of(day)][tone] += 1
    return unit, [
        {"period": period, "mentions": tones.total(), **{tone: tones[tone] for tone in TONES}}
        for period, tones in counts.items()
    ]


def rising_terms(
    mentions: Sequence[Mention], is_telling: Callable[[str], bool]
) -> list[dict[str, Any]]:
    """Words used markedly more in the newest quarter of the mentions than in those before."""
    dated = sorted((each for each in mentions if each.day), key=lambda each: each.day or "")
    cut = len(dated) - math.ceil(_RECENT_SHARE * len(dated))
    if not cut:
        return []
    earlier, recent = (
        Counter(word for each in part for word in keywords(each.passage))
        for part in (dated[:cut], dated[cut:])
    )
    surprise = {
        word: _surprise(uses, len(dated) - cut, earlier[word], cut)
        for word, uses in recent.items()
        if uses >= _FEWEST_USES
    }
    ranked = sorted(surprise, key=lambda word: (-surprise[word], word))
    words = [word for word in ranked if surprise[word] >= _SIGNIFICANT and is_telling(word)]
    return [
        {"term": word, "recent": recent[word], "earlier": earlier[word], "since": dated[cut].day}
        for word in words[:_TERMS]
    ]


def _surprise(uses: int, among: int, earlier_uses: int, earlier_among: int) -> float:
    """Dunning's log-likelihood ratio, or 0 for a word that has not risen."""
    rate = (uses + earlier_uses) / (among + earlier_among)
    if uses / among <= rate:
        return 0.0
    pairs = ((uses, among), (earlier_uses, earlier_among))
    return 2 * sum(count * math.log(count / (rate * total)) for count, total in pairs if count)
