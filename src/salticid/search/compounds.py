"""Finding a word inside longer ones: in German compounds, or behind Arabic's joined particles.

The index can only look terms up by their start. So each long word is also held rotated at every
place where a part could begin: `vogelschutz` as `schutz_vogel`, and so on. (tantivy's own splitter
needs a dictionary of each language.)
"""

import re
from collections.abc import Callable
from functools import lru_cache

from salticid.search.analysis import analyzer

FIELD = "rotations"
COMPOUNDING = frozenset(["af", "da", "de", "et", "fi", "fo", "hu", "is", "lb", "nl", "no", "sv"])
_WITH_PARTICLES = frozenset(["ar", "he"])
LANGUAGES = COMPOUNDING | _WITH_PARTICLES
_SHORTEST_PART = 4
_SHORTEST_HEAD = 3
_LONG_WORD = re.compile(rf"[^\W\d_]{{{_SHORTEST_HEAD + _SHORTEST_PART},}}")
_SEMITIC_WORD = re.compile("[\u05d0-\u06d3]{3,}")
# "And", "the", "in", "to" and the like.
_PARTICLES = re.compile("[وف]?(?:[بك]?ال|لل|[بكل])?|[ובכלמשה]{1,3}")
_ARTICLE = re.compile("^(?:ال|ה)(?=...)")

Terms = Callable[[str], list[str]]
"""The terms of a field that start with a prefix."""


def rotations(pretokenized: str, language: str) -> str:
    """What the index holds in FIELD of a text in one of the LANGUAGES, separated by spaces."""
    pattern = _LONG_WORD if language in COMPOUNDING else _SEMITIC_WORD
    return " ".join(map(_rotations, set(pattern.findall(pretokenized))))


@lru_cache(maxsize=50_000)
def _rotations(written: str) -> str:
    word = "".join(analyzer().analyze(written))
    if _SEMITIC_WORD.match(word):
        cuts = [cut for cut in range(len(word) - 2) if _PARTICLES.fullmatch(word[:cut])]
    else:
        cuts = [0, *range(_SHORTEST_HEAD, len(word) - _SHORTEST_PART + 1)]
    return " ".join(f"{word[cut:]}_{word[:cut]}" for cut in cuts)


def words_holding(word: str, stem: Callable[[str], str], rotated: Terms) -> set[str]:
    """The words of the index that have this word, in some form, as a part."""
    is_semitic = _SEMITIC_WORD.match(word) is not None
    word = _ARTICLE.sub("", word)
    if len(word) < (_SHORTEST_HEAD if is_semitic else _SHORTEST_PART):
        return set()
    own = stem(word)
    prefix = own if len(own) >= _SHORTEST_PART and word.startswith(own) else word

    def starts_with_part(tail: str) -> bool:
        has_next_part = not is_semitic and len(tail) - len(prefix) >= _SHORTEST_PART
        return has_next_part or tail == word or stem(tail) == own

    found = set()
    for term in rotated(prefix):
        tail, _, head = term.partition("_")
        if starts_with_part(tail):
            found.add(head + tail)
    return found
