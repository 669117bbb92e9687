"""A query, made ready for one collection: its matcher, its vector and its passage finder."""

from functools import cached_property

from salticid.ml.vectors import Floats
from salticid.search.passages import PassageFinder
from salticid.search.query import Query, joined_names
from salticid.search.searcher import Phrase, Searcher
from salticid.search.snippets import Highlighter

_ALIKE = 0.5
_ALIKE_IF_FOREIGN = 0.25


class Sought:
    def __init__(self, query: Query, searcher: Searcher) -> None:
        self.query = query
        self.matcher = searcher.matcher(query)
        self._searcher = searcher
        self._vocabulary = searcher.index.vocabulary

    @cached_property
    def phrase(self) -> Phrase:
        return self._searcher.read(self.query.text)

    @cached_property
    def vector(self) -> Floats:
        vector: Floats = self._searcher.embed([self.query.text], self.phrase)[0]
        return vector

    @property
    def least_similarity(self) -> float:
        """That of a hit with none of the query's words."""
        if self.phrase.is_foreign:
            return _ALIKE_IF_FOREIGN
        # Vectors of nonsense are alike too, so only real words may find a page by meaning alone.
        return _ALIKE if all(map(self.phrase.embedder.may_be_word, self.query.words)) else 2

    @property
    def share_found(self) -> float:
        """How much of the query the collection has words for. In another language it is little."""
        weights = self.matcher.weights
        found = sum(weight for word, weight in weights.items() if self._vocabulary.is_found(word))
        return found / (sum(weights.values()) or 1)

    @cached_property
    def highlighter(self) -> Highlighter:
        """Of all forms of the query's words."""
        words, forms = self.matcher.content_words(), self._vocabulary.forms
        names = {name: name for name in joined_names(self.query.text)}
        return Highlighter({form: word for word in words for form in forms(word)} | names)

    @cached_property
    def passages(self) -> PassageFinder:
        vocabulary = self._vocabulary
        weights = {
            word: self.matcher.weights[word] * vocabulary.idf(vocabulary.stem_count(word))
            for word in self.matcher.content_words()
        }
        for name, words in joined_names(self.query.text).items():
            weights[name] = sum(weights.get(word, 0) for word in words)
        return PassageFinder(self.highlighter, weights, self.vector, self._searcher.embedder.table)
