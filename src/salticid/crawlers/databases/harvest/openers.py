"""Words to try in a text box while no record has been seen."""

from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest

import numpy as np

from salticid.crawlers.databases.forms.model import Form
from salticid.crawlers.databases.harvest.keywords import words_of
from salticid.ml.vectors import unit
from salticid.ml.words import WordTable

# Words, and parts of words, that some record of nearly any database holds.
_COMMON = "the and a e * new ing de 1 north % ion red in er john old ter 2020 o"
_OWN_WORDS = 15
_RELATED_WORDS = 100
_VOCABULARY = 30_000


def openers(form: Form, subject: str, page_text: str, table: WordTable) -> Iterator[str]:
    """The page's own words in turn with common ones, and with others of its subject."""
    prompts = " ".join(f"{field.placeholder} {field.label}" for field in form.inputs)
    counts = Counter(word for word in words_of(f"{prompts} {subject} {page_text}") if len(word) > 3)
    own = [word for word, _ in counts.most_common(_OWN_WORDS)]
    common, related = _COMMON.split(), _related(f"{subject} {prompts}", table)
    in_turn = (
        word
        for words in zip_longest(own, common, related[::2], related[1::2])
        for word in words
        if word
    )
    yield from dict.fromkeys(in_turn)


def _related(text: str, table: WordTable) -> list[str]:
    words = enumerate(table.vocabulary[:_VOCABULARY])
    rows = [row for row, word in words if len(word) > 2 and word.isalpha()]
    nearness = unit(table.look_up(rows)) @ table.encode([text])[0]
    nearest = np.argsort(-nearness, kind="stable")[:_RELATED_WORDS]
    # One form of each word is enough, and none that the page itself has offered.
    by_start = {table.vocabulary[rows[at]][:4].rstrip("s"): rows[at] for at in nearest[::-1]}
    own = {word[:4].rstrip("s") for word in words_of(text)}
    kept = {row for start, row in by_start.items() if start not in own}
    return [table.vocabulary[rows[at]] for at in nearest if rows[at] in kept]
