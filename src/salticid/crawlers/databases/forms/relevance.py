"""Whether a form opens a database on the topic."""

import math
import re
from collections import Counter
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from salticid.crawlers.databases.forms.model import Field, Form
from salticid.ml.encoder import Encoder, encoder_at_hand
from salticid.ml.vectors import Floats, unit
from salticid.ml.words import OTHER, PIECES, WordTable, guess_language, word_table

_MOST_FIELDS = 40
_OPTIONS_SHOWN = 10
_WORDY = re.compile(r"[^\W\d_]{3}|[^\x00-\u2fff]")
_WORD = re.compile(r"\w+")
_NAME_PART = re.compile(r"[A-Z]?[a-z]{3,}")
# Lists that forms on any subject offer.
_COMMON_LISTS = (
    "Alabama Ohio Texas Oregon Maine",
    "France Brazil Japan Canada Kenya",
    "Boston Chicago Denver Paris London Madrid",
    "January April July October",
    "Feb May Aug Nov",
    "English Spanish French German",
    "dollars euro pounds yen",
)
# Words that forms on any subject use.
_COMMON_WORDS = (
    "search",
    "keyword keywords",
    "match exact phrase any words",
    "sort by order results per page",
    "select all any",
    "category type",
    "name title",
    "price range minimum maximum",
    "date day month year",
    "January February March April May June July August September October November December",
    "Feb May Aug Nov",
    "city zip postal code",
    "state Alabama Ohio Texas Oregon Maine",
    "country France Brazil Japan Canada Kenya",
    "English Spanish French German language",
)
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
    """How well the form and its page fit the topic, from 0 to 1; 0.5 or more is on it."""
    if form.site_search or not form.inputs:
        return 0.0
    table = encoder.table
    # A form that asks only for a title or a keyword leaves the verdict to its page.
    form_weight = min(1.0, 0.2 * (1 + _count_specific_words(form, table)))
    evidence = form_weight * (form_margin(words, encoder, form) - THRESHOLD)
    title, rest = page_title[:200], _words_beside(form, page_text[:_PAGE_CHARACTERS])
    views = table.encode([title, form.context, " ".join([title, *rest])])
    similarity = float((_without_common_axes(views, table) @ _topic(words, encoder)[0]).max())
    fullness = min(1.0, len(rest) / _WORDS_OF_A_FULL_PAGE)
    # To outvote a form that speaks for itself, a page must be on the topic, not just near it.
    lead = similarity - (0.15 + 0.2 * form_weight)
    evidence += _PAGE_WEIGHT * (lead if lead > 0 else lead * fullness)
    return 1 / (1 + math.exp(-_SLOPE * evidence))


def form_margin(words: str, encoder: Encoder, form: Form) -> float:
    """How much better the topic fits the form than the best of other subjects do."""
    topic, is_rival = _topic(words, encoder)
    views = _embed(tuple(_describe(form, encoder.table)), encoder)
    fits = np.where(is_rival, views @ _subjects().T, 0)
    rivals = np.partition(fits, -_RIVALS)[:, -_RIVALS:].mean(axis=1)
    return float((views @ topic - rivals / 2).max())


@lru_cache(maxsize=256)
def _embed(texts: tuple[str, ...], encoder: Encoder) -> Floats:
    """The vectors of a form's descriptions. Cached, since many pages show one form."""
    return _without_common_axes(encoder.encode(texts, _FORM_TOKENS), encoder.table)


@lru_cache(maxsize=32)
def _topic(words: str, encoder: Encoder) -> tuple[Floats, NDArray[np.bool]]:
    """The topic's vector, and which of the subjects are unrelated to it."""
    if not words.isascii() and guess_language(words) == OTHER:
        encoder = encoder_at_hand(OTHER)
    table = encoder.table
    vector = table.encode([words])[0]
    if encoder.has_model and vector.any():
        phrased = encoder.encode([phrase.format(words) for phrase in _PHRASES])
        vector = unit(1.5 * vector + phrased.sum(axis=0))
    vector = _without_common_axes(vector, table)
    return vector, _subjects() @ vector < _UNRELATED


@cache
def _subjects() -> Floats:
    """The vectors of common words: every subject that a form could be about, in any language."""
    table = word_table()
    common = enumerate(table.vocabulary[:PIECES])
    rows = [row for row, word in common if len(word) > 2 and word.isascii() and word.isalpha()]
    return _without_common_axes(unit(table.look_up(rows)), table)


def _describe(form: Form, table: WordTable) -> list[str]:
    """The form by its labels alone, and with options, which may tell the subject or drown it."""
    labels, with_options = [], []
    for field in form.inputs[:_MOST_FIELDS]:
        label, options = _label(field), _specific_options(field, table)
        labels.append(label)
        with_options.append(f"{label} ({', '.join(options)})" if options else label)
    opening = "".join(f"{text}. " for text in (form.heading, *form.buttons[:1]) if " " in text)
    return [
        f"{opening}Search by {', '.join(dict.fromkeys(filter(None, parts)))}"
        for parts in (labels, with_options)
    ]


def _count_specific_words(form: Form, table: WordTable) -> int:
    """How many of its words are not among those of every search form."""
    words = {word for word in _WORD.findall(_describe(form, table)[-1].lower()) if word[2:]}
    shared = np.linalg.norm(table.encode(sorted(words)) @ _common_axes(table).T, axis=1)
    return int((shared < 0.55).sum())


def _words_beside(form: Form, text: str) -> list[str]:
    """The words of a page's text less those of the form, which would otherwise count twice."""
    own = Counter(_WORD.findall(" ".join([form.text, *form.buttons])))
    return list((Counter(_WORD.findall(text)) - own).elements())


def _without_common_axes(vectors: Floats, table: WordTable) -> Floats:
    """Unit vectors, less the directions in which forms on every subject agree."""
    axes = _common_axes(table)
    return unit(vectors - vectors @ axes.T @ axes)


def _label(field: Field) -> str:
    shown = " ".join(dict.fromkeys(filter(None, (field.label, field.placeholder))))
    return shown or " ".join(_NAME_PART.findall(field.name[-60:]))


def _specific_options(field: Field, table: WordTable) -> list[str]:
    texts = [option.text[:60] for option in field.options if _WORDY.search(option.text)]
    gist = table.encode([" ".join(_spread(texts, 3 * _OPTIONS_SHOWN))])[0]
    return [] if (_common_lists(table) @ gist).max() > 0.5 else _spread(texts, _OPTIONS_SHOWN)


def _spread(texts: list[str], count: int) -> list[str]:
    """A sample from the whole length of a list, which is often alphabetical."""
    if len(texts) <= count:
        return texts
    return [texts[int((step + 0.5) * len(texts) / count)] for step in range(count)]


@lru_cache(maxsize=2)
def _common_lists(table: WordTable) -> Floats:
    return table.encode(_COMMON_LISTS)


@lru_cache(maxsize=2)
def _common_axes(table: WordTable) -> Floats:
    axes: Floats = np.linalg.svd(table.encode(_COMMON_WORDS), full_matrices=False)[2]
    return axes
