"""Whether a form opens a database on the topic."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from salticid.crawlers.databases.forms.model import Form
from salticid.crawlers.databases.forms.sentences import (
    count_telling_words,
    describe,
    without_commonplace,
    words_beside,
)
from salticid.ml.encoder import Encoder
from salticid.ml.sentences import PIECES
from salticid.ml.vectors import Floats, unit
from salticid.ml.words import WordTable

_FORM_TOKENS = 160
_PHRASES = ("Search for {}", "online database of {}")
_UNRELATED = 0.4
"""A word less like the topic than this stands for some other subject."""
_RIVALS = 10
THRESHOLD = 0.14
"""The margin at which a bare form is on the topic. `benchmarks/form_topics.py` chooses it."""
_SLOPE = 20.0
_PAGE_WEIGHT = 0.7
_PAGE_CHARACTERS = 4000
_WORDS_OF_A_FULL_PAGE = 60


def form_relevance(
    words: str, encoder: Encoder, form: Form, page_title: str = "", page_text: str = ""
) -> float:
    """From 0 to 1; 0.5 or more is on the topic."""
    if form.site_search or not form.inputs:
        return 0.0
    # A form that asks only for a title or a keyword leaves the verdict to its page.
    say = min(1.0, 0.2 * (1 + count_telling_words(form, encoder.table)))
    evidence = say * (form_margin(words, encoder, form) - THRESHOLD)
    likeness, fullness = _read_page(words, encoder, form, page_title, page_text)
    # To outvote a form that speaks for itself, a page must be on the topic, not just near it.
    lead = likeness - (0.15 + 0.2 * say)
    evidence += _PAGE_WEIGHT * (lead if lead > 0 else lead * fullness)
    return 1 / (1 + math.exp(-_SLOPE * evidence))


def form_margin(words: str, encoder: Encoder, form: Form) -> float:
    """How much better the topic fits the form than the best of other subjects do."""
    topic, is_rival = _topic(words, encoder)
    views = _embed(tuple(describe(form, encoder.table)), encoder)
    fits = np.where(is_rival, views @ _subjects(encoder.table).T, 0)
    rivals = np.partition(fits, -_RIVALS)[:, -_RIVALS:].mean(axis=1)
    return float((views @ topic - rivals / 2).max())


def _read_page(
    words: str, encoder: Encoder, form: Form, title: str, text: str
) -> tuple[float, float]:
    """How like the topic the rest of the page is, and from 0 to 1 how much of it there is."""
    table, title = encoder.table, title[:200]
    rest = words_beside(form, text[:_PAGE_CHARACTERS])
    views = table.encode([title, form.context, " ".join([title, *rest])])
    likeness = float((without_commonplace(views, table) @ _topic(words, encoder)[0]).max())
    return likeness, min(1.0, len(rest) / _WORDS_OF_A_FULL_PAGE)


@lru_cache(maxsize=256)
def _embed(texts: tuple[str, ...], encoder: Encoder) -> Floats:
    """Cached, since one form stands on many pages."""
    return without_commonplace(encoder.encode(texts, _FORM_TOKENS), encoder.table)


@lru_cache(maxsize=32)
def _topic(words: str, encoder: Encoder) -> tuple[Floats, NDArray[np.bool]]:
    """Its vector, and which of the subjects are others."""
    table = encoder.table
    vector = table.encode([words])[0]
    if encoder.has_model and vector.any():
        phrased = encoder.encode([phrase.format(words) for phrase in _PHRASES])
        vector = unit(1.5 * vector + phrased.sum(axis=0))
    vector = without_commonplace(vector, table)
    return vector, _subjects(table) @ vector < _UNRELATED


@lru_cache(maxsize=2)
def _subjects(table: WordTable) -> Floats:
    """The vectors of common words: every subject that a form could be about."""
    common = enumerate(table.vocabulary[:PIECES])
    rows = [row for row, word in common if len(word) > 2 and word.isascii() and word.isalpha()]
    return without_commonplace(unit(table.look_up(rows)), table)
