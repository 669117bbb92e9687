"""Several collections' results as one list."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain

import numpy as np

from salticid.ml.words import guess_language, word_table
from salticid.search.analysis import words_of
from salticid.search.embeddings import embedder_for
from salticid.search.paging import groups
from salticid.search.query import parse
from salticid.search.results import Group, Hit, Results

_STEM = 5


def merge(answers: Mapping[str, Results], limit: int) -> Results:
    """`answers` are by collection. Each keeps its own order, and a shared page is listed once."""
    # What one collection lacks and so corrects, another may hold as it was typed.
    as_typed = {name: each for name, each in answers.items() if each.hits and not each.is_corrected}
    answers = as_typed or answers
    first = next((each for each in answers.values() if each.hits), next(iter(answers.values())))
    hits = [hit for name, each in answers.items() for hit in _rescored(each, name)]
    distinct: dict[object, Hit] = {}
    for hit in sorted(hits, key=lambda hit: -hit.score):
        is_page = hit.kind == "page"
        distinct.setdefault(hit.url if is_page else (hit.url, hit.kind, hit.passage), hit)
    repeats = len(hits) - len(distinct)
    return replace(
        first,
        hits=tuple(distinct.values())[:limit],
        total=sum(each.total for each in answers.values()) - repeats,
        listed=sum(each.listed for each in answers.values()) - repeats,
        sources=_added(each.sources for each in answers.values()),
        subjects=_added(each.subjects for each in answers.values()),
        notes=tuple(f"{name}: {note}" for name, each in answers.items() for note in each.notes),
        from_log=all(each.from_log for each in answers.values()),
    )


def _rescored(results: Results, collection: str) -> list[Hit]:
    """A score is relative to its collection's best, so the hits are judged again by their text."""
    text = parse((results.is_corrected and results.correction) or results.query).text
    embedder = embedder_for(guess_language(text))
    weights = {word[:_STEM]: embedder.weight(word) for word in words_of(text)}
    wanted, fits = embedder.table.encode([text])[0], []
    for hit in results.hits:
        shown = f"{hit.title}. {hit.passage}"
        stems = {word[:_STEM] for word in words_of(shown)}
        held = sum(weights[stem] for stem in stems & weights.keys()) / (sum(weights.values()) or 1)
        fits.append(held + word_table(guess_language(shown)).encode([shown])[0] @ wanted)
    # A hit is taken to be as good as any that its collection ranks lower.
    scores = np.maximum.accumulate(fits[::-1])[::-1].round(4).tolist()
    pairs = zip(results.hits, scores, strict=True)
    return [replace(hit, score=score, collection=collection) for hit, score in pairs]


def _added(lists: Iterable[tuple[Group, ...]]) -> tuple[Group, ...]:
    counts: Counter[str] = Counter()
    for group in chain.from_iterable(lists):
        counts[group.label] += group.count
    return groups(counts.elements())
