"""Every document that holds all of a query's words, unranked: for `watch` and `export --query`."""

from copy import copy
from dataclasses import replace

from salticid.core.errors import UsageError
from salticid.search.documents import KINDS, number_of
from salticid.search.query import parse
from salticid.search.searcher import Searcher

_ALL = 1 << 30


def matching(text: str, searcher: Searcher) -> set[int]:
    """The documents' numbers."""
    query = parse(text)
    if not (query.words or query.conditions):
        raise UsageError("the query has no words; say what to look for, such as 'sea birds'")
    # Search ranks by any of the words, but here a document needs them all.
    parts = [replace(query, text=word) for word in query.text.split()]
    parts = [part for part in parts if part.words] or [query]
    found = (searcher.matcher(part).best(_ALL)[0] for part in parts)
    return set.intersection(*({match.number for match in matches} for matches in found))


def matching_ids(text: str, searcher: Searcher) -> dict[str, set[int]]:
    """The ids of each kind, with those that a search hides: an export reports what is gone."""
    index = copy(searcher.index)
    index.hidden = frozenset()
    ids: dict[str, set[int]] = {kind: set() for kind in KINDS}
    for number in matching(text, replace(searcher, index=index)):
        row, kind = divmod(number, number_of(KINDS[0], 1))
        ids[KINDS[kind]].add(row)
    return ids
