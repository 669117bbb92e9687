"""`watch`: the mentions of a query, their timeline, tone and rising terms, and an Atom feed."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, timedelta
from functools import cache
from uuid import NAMESPACE_URL, uuid5

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from salticid.core.text import timestamp
from salticid.crawlers.forum.store.reading import ForumParts
from salticid.reports.rendering import render
from salticid.reports.types import PeriodCount, RisingTerm, WatchMention, WatchReport
from salticid.search.analysis import keywords
from salticid.search.documents import IndexDocument, number_of
from salticid.search.query import parse
from salticid.search.searcher import Searcher
from salticid.search.selection import matching
from salticid.search.sought import Sought
from salticid.store.history import WatchState

MOST_MENTIONS = 20_000
_READ = 100_000
_BATCH = 200
_NEUTRAL = 0.05  # VADER's own threshold
_analyzer = cache(SentimentIntensityAnalyzer)

_MOST_PERIODS = 36
_RECENT_SHARE = 0.25
_FEWEST_USES = 3
_SIGNIFICANT = 6.63  # the log-likelihood ratio at p = 0.01
_TERMS = 10
_EARLY_SHARE = 0.1
_YEARS_TOO_EARLY = 40

_PERIODS: dict[str, tuple[int, Callable[[date], str]]] = {
    "day": (1, date.isoformat),
    "week": (7, lambda day: (day - timedelta(day.weekday())).isoformat()),
    "month": (31, lambda day: day.isoformat()[:7]),
    "year": (366, lambda day: day.isoformat()[:4]),
    "decade": (3653, lambda day: f"{day.isoformat()[:3]}0s"),
}


def find_mentions(
    query: str, searcher: Searcher, forums: ForumParts
) -> tuple[dict[int, WatchMention], int]:
    """The newest mentions by document number, and how many there are in all."""
    found = matching(query, searcher) - searcher.index.hidden_by_default
    numbers = sorted(found - {number_of("page", page) for page in forums.pages}, reverse=True)
    highlighter = Sought(parse(query), searcher).highlighter
    by_word = [Sought(parse(word), searcher).highlighter for word in parse(query).text.split()]

    def is_mention(document: IndexDocument) -> bool:
        if document.kind != "post" or document.id in forums.opening_posts:
            return document.kind != "page" or document.parent is None
        # A reply is indexed under its thread's title, which its author did not write.
        in_title = (word for word in by_word if word.snippet(document.title).highlights)
        return all(word.snippet(document.text).highlights for word in in_title)

    mentions, kept = {}, numbers[:MOST_MENTIONS]
    for start in range(0, len(kept), _BATCH):
        documents = searcher.documents.get(kept[start : start + _BATCH], _READ).values()
        for document in filter(is_mention, documents):
            passage = highlighter.snippet(document.text).text
            mentions[document.number] = _mention(document, passage)
    _forget_wrong_dates(list(mentions.values()))
    return mentions, len(mentions) + len(numbers) - len(kept)


def _forget_wrong_dates(mentions: Sequence[WatchMention]) -> None:
    """A date in the future, or ages before nearly all others, is a site's placeholder."""
    tomorrow = (datetime.now(UTC) + timedelta(1)).date().isoformat()
    dates = sorted(each["date"] for each in mentions if each["date"] and each["date"] <= tomorrow)
    usual = dates[math.ceil(_EARLY_SHARE * (len(dates) - 1))] if dates else tomorrow
    earliest = f"{int(usual[:4]) - _YEARS_TOO_EARLY:04}"
    for mention in mentions:
        if mention["date"] and not earliest <= mention["date"] <= tomorrow:
            mention["date"] = None


def _mention(document: IndexDocument, passage: str) -> WatchMention:
    """The date is the day of writing, if the site says. Only English has a tone."""
    return {
        "id": document.number,
        "url": document.url,
        "title": document.title,
        "kind": document.kind,
        "author": document.author,
        "date": document.date[:10] if document.date and len(document.date) >= 10 else None,
        "passage": passage,
        "tone": _tone(passage) if document.language in ("en", None) else None,
        "first_seen": None,
    }


def _tone(passage: str) -> str:
    score = _analyzer().polarity_scores(passage)["compound"]
    if abs(score) < _NEUTRAL:
        return "neutral"
    return "positive" if score > 0 else "negative"


def watch_report(
    query: str,
    by_number: dict[int, WatchMention],
    total: int,
    state: WatchState,
    is_content_word: Callable[[str], bool],
    listed: slice,
) -> WatchReport:
    """`listed` is the part of the mentions that `latest` holds."""
    for number, mention in by_number.items():
        mention["first_seen"] = state.first_seen.get(number)
    mentions = list(by_number.values())
    tones = Counter(mention["tone"] for mention in mentions)
    opinions = tones["positive"] + tones["negative"]
    unit, periods = _timeline(mentions)
    now = timestamp()
    latest = sorted(
        mentions, key=lambda each: (each["first_seen"] or now, each["date"] or ""), reverse=True
    )
    return {
        "query": query,
        "looked_at": now,
        "last_look": state.at,
        "mentions": total,
        "undated": sum(each["date"] is None for each in mentions),
        "period": unit,
        "timeline": periods,
        "tones": {tone: tones[tone] for tone in ("positive", "negative", "neutral")},
        "balance": (tones["positive"] - tones["negative"]) / opinions if opinions else None,
        "rising": _rising_terms(mentions, is_content_word),
        "new": [mention for mention in latest if mention["first_seen"] is None],
        "latest": latest[listed],
    }


def as_atom(found: WatchReport) -> str:
    """The feed. An entry keeps its id and its time, so a reader shows each mention once."""
    feed = uuid5(NAMESPACE_URL, found["query"])
    entries = [
        {**mention, "id": uuid5(feed, f"{mention['url']} {mention['date']} {mention['author']}")}
        for mention in found["latest"]
    ]
    return render("feed.xml", report=found, feed=feed, entries=entries)


def _timeline(mentions: Sequence[WatchMention]) -> tuple[str, list[PeriodCount]]:
    """The length of a period, and the counts in each from the first mention to the last."""
    dated = [(date.fromisoformat(each["date"]), each["tone"]) for each in mentions if each["date"]]
    if not dated:
        return "day", []
    first, last = min(day for day, _ in dated), max(day for day, _ in dated)
    span = (last - first).days
    unit = next(
        (name for name, (days, _) in _PERIODS.items() if span < days * _MOST_PERIODS), "decade"
    )
    period_of = _PERIODS[unit][1]
    days = (first + timedelta(step) for step in range(span + 1))
    periods = dict.fromkeys(map(period_of, days))
    counts = {period: Counter[str | None]() for period in periods}
    for day, tone in dated:
        counts[period_of(day)][tone] += 1
    return unit, [
        {
            "period": period,
            "mentions": tones.total(),
            "positive": tones["positive"],
            "negative": tones["negative"],
            "neutral": tones["neutral"],
        }
        for period, tones in counts.items()
    ]


def _rising_terms(
    mentions: Sequence[WatchMention], is_content_word: Callable[[str], bool]
) -> list[RisingTerm]:
    """Words used markedly more in the newest quarter of the mentions than in those before."""
    dated = sorted((each for each in mentions if each["date"]), key=lambda each: each["date"] or "")
    cut = len(dated) - math.ceil(_RECENT_SHARE * len(dated))
    if not cut:
        return []
    earlier, recent = (
        Counter(word for each in part for word in keywords(each["passage"]))
        for part in (dated[:cut], dated[cut:])
    )
    ratios = {
        word: _log_likelihood_ratio(uses, len(dated) - cut, earlier[word], cut)
        for word, uses in recent.items()
        if uses >= _FEWEST_USES
    }
    ranked = sorted(ratios, key=lambda word: (-ratios[word], word))
    words = [word for word in ranked if ratios[word] >= _SIGNIFICANT and is_content_word(word)]
    since = dated[cut]["date"]
    return [
        {"term": word, "recent": recent[word], "earlier": earlier[word], "since": since}
        for word in words[:_TERMS]
    ]


def _log_likelihood_ratio(uses: int, among: int, earlier_uses: int, earlier_among: int) -> float:
    """Dunning's log-likelihood ratio, or 0 for a word that has not risen."""
    rate = (uses + earlier_uses) / (among + earlier_among)
    if uses / among <= rate:
        return 0.0
    pairs = ((uses, among), (earlier_uses, earlier_among))
    return 2 * sum(count * math.log(count / (rate * total)) for count, total in pairs if count)
