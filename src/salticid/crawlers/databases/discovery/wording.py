"""The words of links and pages, and how near they are to the topic."""

import re
from collections.abc import Sequence

import Stemmer

from salticid.ml.encoder import Encoder
from salticid.ml.vectors import Floats

_WORD = re.compile(r"[^\W\d_]{2,30}")
_STOP_WORDS = (
    "an and are as at be but by for from had has have he her his in into is it its not of on or"
    " our she that the their they this to us was we were will with you your www html htm php"
)
_STOPS = frozenset(_STOP_WORDS.split())
_SHORTEST_PART = 4


class Wording:
    def __init__(self, topic: str | None, encoder: Encoder) -> None:
        self._table = encoder.table
        self._topic = self._table.encode([topic or ""])[0]
        self._vocabulary = frozenset(self._table.vocabulary)
        self._stemmer = Stemmer.Stemmer("english")

    def encode(self, texts: Sequence[str]) -> Floats:
        return self._table.encode(texts)

    def nearness(self, vectors: Floats) -> Floats:
        """To the topic. Zero without one."""
        nearness: Floats = (vectors @ self._topic).clip(0)
        return nearness

    def stems(self, text: str) -> list[str]:
        words = [word for word in _WORD.findall(text.lower()) if word not in _STOPS]
        return list(self._stemmer.stemWords(words))

    def host_words(self, name: str) -> list[str]:
        """The words that a host's name runs together: the longest at each end of each part."""
        words: list[str] = []
        for part in _WORD.findall(name.rpartition(".")[0]):
            lengths = range(len(part), _SHORTEST_PART - 1, -1)
            for pieces in ([part[:n] for n in lengths], [part[-n:] for n in lengths]):
                words += [piece for piece in pieces if piece in self._vocabulary][:1]
        return list(dict.fromkeys(words))
