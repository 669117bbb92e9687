"""The words that the index holds: their forms, and how common they are."""

import math
from itertools import takewhile

import Stemmer
import tantivy

from salticid.search.words import analyzer, is_unspaced

_MOST_FORMS = 8
_MOST_LANGUAGES = 4
_WORDS_SCANNED = 3000
_REMEMBERED = 20_000
_SHORTEST_STEMMED = 3


class Vocabulary:
    """Belongs to one state of the index, and to one thread at a time."""

    def __init__(self, searcher: tantivy.Searcher, schema: tantivy.Schema) -> None:
        self._searcher = searcher
        self._schema = schema
        self.size = searcher.num_docs
        languages = [code for code, _ in searcher.terms_with_prefix("language", "")]
        self._stemmers = {code: each for code in languages if (each := _stemmer(code))}
        self._english = Stemmer.Stemmer("english")
        self._forms: dict[str, dict[str, int]] = {}

    def count(self, word: str, field: str = "text") -> int:
        """The documents that hold just this form."""
        return self._searcher.doc_freq(field, word)

    def starting_with(self, prefix: str, limit: int, field: str = "text") -> dict[str, int]:
        """The commonest first, with their counts."""
        return dict(self._searcher.terms_with_prefix(field, prefix, limit=limit))

    def forms(self, word: str) -> dict[str, int]:
        """The word itself and those that share its stem, each with its count."""
        if word not in self._forms:
            if len(self._forms) > _REMEMBERED:
                self._forms.clear()
            others: dict[str, int] = {}
            if len(word) >= _SHORTEST_STEMMED and word.isalpha() and not is_unspaced(word):
                for stemmer in self._stemmers_for(word):
                    others |= self._sharing_stem(word, stemmer)
            commonest = sorted(others.items(), key=lambda form: -form[1])[:_MOST_FORMS]
            self._forms[word] = {word: self.count(word), **dict(commonest)}
        return self._forms[word]

    def spread(self, word: str) -> float:
        """About how many documents hold any form of the word. Forms tend to stand together."""
        counts = self.forms(word).values()
        return min(self.size, (max(counts) + sum(counts)) / 2)

    def rarity(self, count: float) -> float:
        """BM25's inverse document frequency. A count includes replaced documents for a while."""
        return math.log(1 + (max(self.size - count, 0) + 0.5) / (count + 0.5))

    def is_found(self, word: str) -> bool:
        fields = ("title", "url", "author")
        return self.spread(word) > 0 or any(self.count(word, field) for field in fields)

    def _stemmers_for(self, word: str) -> list[Stemmer.Stemmer]:
        """Those of the languages in which the word is mostly found."""
        if len(self._stemmers) < 2:
            return [*self._stemmers.values()] or [self._english]
        holds_word = tantivy.Query.term_query(self._schema, "text", word, "basic")
        counts = self._searcher.terms_with_prefix("language", "", filter_query=holds_word)
        codes = [code for code, count in counts if 5 * count >= counts[0][1]] or self._stemmers
        stemmers = [self._stemmers[code] for code in codes if code in self._stemmers]
        return stemmers[:_MOST_LANGUAGES] or [self._english]

    def _sharing_stem(self, word: str, stemmer: Stemmer.Stemmer) -> dict[str, int]:
        stem = stemmer.stemWord(word)
        pairs = zip(word, "".join(analyzer().analyze(stem)), strict=False)
        prefix = "".join(letter for letter, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
        # Stemmers change a last letter: "fly" becomes "fli", and "chevaux" becomes "cheval".
        if len(prefix) > 4 or (len(prefix) > 2 and prefix[-1] in "eiy"):
            prefix = prefix[:-1]
        if len(prefix) < 2:
            return {}
        counts = self.starting_with(prefix, _WORDS_SCANNED, "title")
        counts = dict.fromkeys(counts, 1) | self.starting_with(prefix, _WORDS_SCANNED)
        stems = stemmer.stemWords(list(counts))
        return {
            form: counts[form] for form, each in zip(counts, stems, strict=True) if each == stem
        }


def _stemmer(language: str) -> Stemmer.Stemmer | None:
    try:
        return Stemmer.Stemmer(language, 0)
    except KeyError:
        return None
