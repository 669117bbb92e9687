"""The report on a watched query, and its feed."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any
from uuid import NAMESPACE_URL, uuid5

from salticid.core.text import timestamp
from salticid.reports.rendering import render
from salticid.reports.watch.mentions import Mention
from salticid.reports.watch.trends import TONES, rising_terms, timeline
from salticid.store.history import WatchState

_LATEST = 100


def report(
    query: str,
    mentions: Sequence[Mention],
    total: int,
    look: WatchState,
    is_telling: Callable[[str], bool],
) -> dict[str, Any]:
    tones = Counter(mention.tone for mention in mentions)
    opinions = tones["positive"] + tones["negative"]
    unit, periods = timeline(mentions)
    records = [
        {
            "url": each.url,
            "title": each.title,
            "kind": each.kind,
            "author": each.author,
            "date": each.day,
            "passage": each.passage,
            "tone": each.tone,
            "first_seen": look.first_seen.get(each.number),
        }
        for each in mentions
    ]
    now = timestamp()
    records.sort(key=lambda each: (each["first_seen"] or now, each["date"] or ""), reverse=True)
    return {
        "query": query,
        "looked_at": now,
        "last_look": look.at,
        "mentions": total,
        "undated": sum(each.day is None for each in mentions),
        "period": unit,
        "timeline": periods,
        "tones": {tone: tones[tone] for tone in TONES},
        "balance": (tones["positive"] - tones["negative"]) / opinions if opinions else None,
        "rising": rising_terms(mentions, is_telling),
        "new": [record for record in records if record["first_seen"] is None],
        "latest": records[:_LATEST],
    }


def as_atom(found: dict[str, Any]) -> str:
    """An entry keeps its id and its time, so a feed reader shows each mention once."""
    feed = uuid5(NAMESPACE_URL, found["query"])
    entries = [
        mention | {"id": uuid5(feed, f"{mention['url']} {mention['date']} {mention['author']}")}
        for mention in found["latest"]
    ]
    return render("feed.xml", report=found, feed=feed, entries=entries)
