"""Find the mentions of a query, and judge their tone."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from salticid.core.errors import UsageError
from salticid.search.documents import IndexDocument
from salticid.search.hits import highlighter_for
from salticid.search.query import parse
from salticid.search.searcher import Searcher

MOST_MENTIONS = 20_000
_ALL = 1 << 30
_READ = 100_000
_BATCH = 200
_NEUTRAL = 0.05  # VADER's own threshold


class Mention(NamedTuple):
    """A document that holds all of a watched query's words."""

    number: int
    kind: str
    url: str
    title: str
    author: str | None
    day: str | None
    """When it was written, if the site says."""
    passage: str
    tone: str | None
    """positive, negative or neutral. None in other languages than English."""


def find_mentions(query: str, searcher: Searcher) -> tuple[list[Mention], int]:
    """The newest mentions, and how many there are in all."""
    numbers = sorted(_matching(query, searcher) - searcher.index.hidden_by_default, reverse=True)
    highlighter = highlighter_for(query, searcher)
    mentions, kept = [], numbers[:MOST_MENTIONS]
    for start in range(0, len(kept), _BATCH):
        for document in searcher.documents.get(kept[start : start + _BATCH], _READ).values():
            if document.kind != "page" or document.parent is None:
                mentions.append(_mention(document, highlighter.snippet(document.text).text))
    return mentions, len(mentions) + len(numbers) - len(kept)


def _matching(text: str, searcher: Searcher) -> set[int]:
    query = parse(text)
    if not (query.words or query.conditions):
        raise UsageError("the query has no words; say what to watch, as in `watch 'sea birds'`")
    # Search ranks by any of the words, but a mention needs them all.
    parts = [replace(query, text=word) for word in query.text.split()]
    parts = [part for part in parts if part.words] or [query]
    return set.intersection(*(set(searcher.matcher(part).best(_ALL)[0]) for part in parts))


def _mention(document: IndexDocument, passage: str) -> Mention:
    return Mention(
        number=document.number,
        kind=document.kind,
        url=document.url,
        title=document.title,
        author=document.author,
        day=document.date[:10] if document.date and len(document.date) >= 10 else None,
        passage=passage,
        tone=_tone(passage) if document.language in ("en", None) else None,
    )


def _tone(passage: str) -> str:
    score = _analyzer().polarity_scores(passage)["compound"]
    if abs(score) < _NEUTRAL:
        return "neutral"
    return "positive" if score > 0 else "negative"


@cache
def _analyzer() -> SentimentIntensityAnalyzer:
    return SentimentIntensityAnalyzer()
