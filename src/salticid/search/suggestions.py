"""Query suggestions: for an empty box, as completions, and beside the results."""

from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest

from salticid.core.text import one_line
from salticid.search.analysis import as_written, main_title, word_matches, words_of
from salticid.search.query import KIND_NAMES, Query
from salticid.search.searcher import Searcher

_SHORTEST_PREFIX = 2
_LONGEST_TITLE = 60
_MAX_ENDINGS = 20
_MIN_SIMILARITY = 0.55


def initial_suggestions(
    past: Sequence[str], profession: str, field_documents: Sequence[int], searcher: Searcher
) -> list[str]:
    """By turns a past query and a title from the user's field, and last the profession."""
    titles = _titles(field_documents, searcher)
    return distinct(filter(None, chain(*zip_longest(past, titles), [profession])))


def completions(typed: str, past: Sequence[str], searcher: Searcher) -> list[str]:
    """Past queries, then titles, then the last word completed."""
    start = typed.casefold()
    suggested = [query for query in past if query.casefold().startswith(start)]
    head, operator, value = typed.rpartition("kind:")
    if operator and " " not in value:
        return [f"{head}kind:{name}" for name in KIND_NAMES if name.startswith(value)]
    words = words_of(typed)
    if not words or len(typed) < _SHORTEST_PREFIX:
        return suggested
    last = word_matches(typed)[-1:]
    is_unfinished = bool(last) and last[0].end() == len(typed) and len(words[-1]) > 1
    vocabulary = searcher.index.vocabulary
    in_titles = vocabulary.starting_with(words[-1], 5, "title") if is_unfinished else words[-1:]
    for word in in_titles:
        titled = searcher.matcher(Query("", " ".join([*words[:-1], word]))).by_title(5)
        suggested += [
            title for title in _titles(titled, searcher) if title.casefold().startswith(start)
        ]
    if is_unfinished:
        suggested += [
            typed[: last[0].start()] + as_written(end) for end in _endings(words, searcher)
        ]
    return distinct(suggested, without=typed)


def related_past(text: str, past: Sequence[str], searcher: Searcher) -> list[str]:
    """The user's past queries that are close in meaning to this one."""
    vectors = searcher.embedder.phrase_vectors([text, *past])
    pairs = zip(vectors[1:] @ vectors[0], past, strict=True)
    return [
        query for similarity, query in sorted(pairs, reverse=True) if similarity > _MIN_SIMILARITY
    ]


def distinct(queries: Iterable[str], without: str = "") -> list[str]:
    """The queries without repeats, whatever their case."""
    firsts = {without.casefold().strip(): without}
    for query in queries:
        firsts.setdefault(query.casefold(), query)
    return list(firsts.values())[1:]


def _endings(words: list[str], searcher: Searcher) -> list[str]:
    """Words that start like the last one. After another word, those that follow it somewhere."""
    endings = list(searcher.index.vocabulary.starting_with(words[-1], _MAX_ENDINGS))
    if len(words) == 1:
        return endings
    matcher = searcher.matcher(Query(""))
    counts = {ending: matcher.count_phrase([words[-2], ending]) for ending in endings}
    return sorted((each for each in endings if counts[each]), key=lambda e: -counts[e]) or endings


def _titles(numbers: Sequence[int], searcher: Searcher) -> list[str]:
    documents = searcher.documents.get(numbers, 1)
    titles = (main_title(one_line(documents[n].title)) for n in numbers if n in documents)
    return [title for title in titles if 0 < len(title) <= _LONGEST_TITLE]
