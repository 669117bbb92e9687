"""A form as sentences that an encoder can read, and what all search forms have in common."""

import re
from collections import Counter
from functools import lru_cache

import numpy as np

from salticid.crawlers.databases.forms.model import Field, Form
from salticid.ml.vectors import Floats, unit
from salticid.ml.words import WordTable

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


def describe(form: Form, table: WordTable) -> list[str]:
    """The form by its labels alone, and with options, which may tell the subject or drown it."""
    labels, with_options = [], []
    for field in form.inputs[:_MOST_FIELDS]:
        label, options = _label(field), _telling_options(field, table)
        labels.append(label)
        with_options.append(f"{label} ({', '.join(options)})" if options else label)
    opening = "".join(f"{text}. " for text in (form.heading, *form.buttons[:1]) if " " in text)
    return [
        f"{opening}Search by {', '.join(dict.fromkeys(filter(None, parts)))}"
        for parts in (labels, with_options)
    ]


def count_telling_words(form: Form, table: WordTable) -> int:
    """How many of its words are not among those of every search form."""
    words = {word for word in _WORD.findall(describe(form, table)[-1].lower()) if word[2:]}
    shared = np.linalg.norm(table.encode(sorted(words)) @ _common_axes(table).T, axis=1)
    return int((shared < 0.55).sum())


def words_beside(form: Form, text: str) -> list[str]:
    """The words of a page's text less those of the form, which would otherwise count twice."""
    own = Counter(_WORD.findall(" ".join([form.text, *form.buttons])))
    return list((Counter(_WORD.findall(text)) - own).elements())


def without_commonplace(vectors: Floats, table: WordTable) -> Floats:
    """Unit vectors, less the directions in which forms on every subject agree."""
    axes = _common_axes(table)
    return unit(vectors - vectors @ axes.T @ axes)


def _label(field: Field) -> str:
    shown = " ".join(dict.fromkeys(filter(None, (field.label, field.placeholder))))
    return shown or " ".join(_NAME_PART.findall(field.name[-60:]))


def _telling_options(field: Field, table: WordTable) -> list[str]:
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
