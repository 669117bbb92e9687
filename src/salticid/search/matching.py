"""Finding documents by a query's words and conditions, and scoring them with BM25."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import tantivy
from tantivy import Occur
from tantivy import Query as Clause

from salticid.search.analysis import is_unspaced, words_of
from salticid.search.index import IndexReader
from salticid.search.query import Condition, Query, joined_names, unspaced_runs

_TIE_BREAKER = 0.3
"""What a word's further forms in a document count for, beside the one that scores best."""
_OTHER_FORM_BOOST = 0.9
_COMPOUND_BOOST = 0.5
_CHARACTER_BOOST = 0.2
_FIELD_BOOSTS = {"text": 1.0, "title": 0.6, "url": 0.1, "author": 0.3}
_NAME_BOOST = 3.0
_BIGRAM_BOOST = 0.15
_STOP_WORD_SHARE = 0.35
_MIN_BIGRAM_WEIGHT = 0.55


class Match(NamedTuple):
    """A document and its BM25 score."""

    number: int
    change: int
    score: float


class Matcher:
    """Runs one query on the index. `weights` says how specific each word is, from 0 to 1."""

    def __init__(self, index: IndexReader, query: Query, weights: dict[str, float]) -> None:
        self._schema = index.schema
        self._searcher = index.searcher
        self._vocabulary = index.vocabulary
        self._query = query
        self.weights = weights
        self._conditions = self._condition_clauses()
        if index.hidden:
            self._conditions.append((Occur.MustNot, index.hidden_query))

    def content_words(self) -> list[str]:
        """The query's words without its stop words, unless it has no others."""
        floor = _STOP_WORD_SHARE * min(max(self.weights.values(), default=0), 1)
        return [word for word, weight in self.weights.items() if weight >= floor]

    def anchor_query(self, schema: tantivy.Schema) -> Clause:
        """The query for the index of anchors, which knows no positions."""

        def term(word: str) -> Clause:
            return Clause.term_query(schema, "anchors", word, "freq")

        clauses = [
            Clause.boost_query(_any_of(map(term, self._vocabulary.forms(word))), self.weights[word])
            for word in self.content_words()
            if not is_unspaced(word)
        ]
        for run in unspaced_runs(self._query.text):
            clauses.append(Clause.boolean_query([(Occur.Must, term(each)) for each in run]))
        return _any_of(clauses)

    def best(self, count: int) -> tuple[list[Match], int]:
        """The best matches, and how many match in all."""
        if not (self.weights or self._query.conditions):
            return [], 0
        # With no words to rank by, the newest come first.
        wanted = _any_of(self._word_clauses) if self.weights else Clause.all_query()
        found = self._searcher.search(
            Clause.boolean_query([(Occur.Must, wanted), *self._conditions]),
            min(count, self._searcher.num_docs + 1),
            order_by_field=None if self.weights else "change",
        )
        matches = self._read(found)
        return matches if self.weights else [Match(*each[:2], 0) for each in matches], _count(found)

    def score(self, numbers: Sequence[int]) -> list[Match]:
        """Score those of the documents that meet the conditions. Without the words, it is 0."""
        words = self._query.words
        pairs = dict.fromkeys(pair for pair in pairwise(words) if not is_unspaced(pair[0]))
        bigrams = [
            Clause.boost_query(self._phrase(pair, "text"), _BIGRAM_BOOST)
            for pair in pairs
            if min(self.weights[word] for word in pair) > _MIN_BIGRAM_WEIGHT
        ]
        members = Clause.term_set_query(self._schema, "number", numbers)
        among = Occur.Must, Clause.const_score_query(members, 0)
        clauses = [(Occur.Should, clause) for clause in (*self._word_clauses, *bigrams)]
        query = Clause.boolean_query([among, *clauses, *self._conditions])
        return self._matches(query, len(numbers) + 1)

    def by_title(self, count: int) -> list[int]:
        """The documents whose titles best hold the whole query."""
        words = self._query.words
        if not words:
            return []
        phrase = self._phrase(words, "title")
        query = Clause.boolean_query([(Occur.Must, phrase), *self._conditions])
        return self._values("number", self._searcher.search(query, count, count=False))

    def by_frequency(self, words: Sequence[str], count: int) -> list[Match]:
        """The documents that use any of these words the most, however rare each word is."""
        idf, count_of = self._vocabulary.idf, self._vocabulary.count
        uses = (Clause.boost_query(self._phrase([w], "text"), 1 / idf(count_of(w))) for w in words)
        return self._matches(_any_of(uses), count)

    def everything(self) -> list[Match]:
        return self._matches(Clause.all_query(), self._searcher.num_docs + 1)

    def count_phrase(self, words: Sequence[str]) -> int:
        return _count(self._searcher.search(self._phrase(words, "text"), 1))

    def _matches(self, query: Clause, count: int) -> list[Match]:
        return self._read(self._searcher.search(query, count, count=False))

    def _read(self, found: tantivy.SearchResult) -> list[Match]:
        numbers, changes = self._values("number", found), self._values("change", found)
        return list(map(Match, numbers, changes, (score for score, _ in found.hits)))

    @cached_property
    def _word_clauses(self) -> list[Clause]:
        clauses = [
            Clause.boost_query(self._word(word, field), self.weights[word] * boost)
            for word in self.content_words()
            if not is_unspaced(word)
            for field, boost in _FIELD_BOOSTS.items()
        ]
        for run in unspaced_runs(self._query.text):
            clauses += [
                Clause.boost_query(self._character_run(run, field), boost)
                for field, boost in _FIELD_BOOSTS.items()
            ]
        clauses += [
            Clause.boost_query(self._phrase(name, field), _NAME_BOOST * _FIELD_BOOSTS[field])
            for name in joined_names(self._query.text).values()
            for field in ("text", "title")
        ]
        return clauses

    def _values(self, field: str, found: tantivy.SearchResult) -> list[int]:
        addresses = [address for _, address in found.hits]
        return [int(value or 0) for value in self._searcher.fast_field_values(field, addresses)]

    def _word(self, word: str, field: str) -> Clause:
        """Match any form of the word. All forms share one IDF, as if they had been stemmed."""
        vocabulary = self._vocabulary
        idf = vocabulary.idf(vocabulary.stem_count(word))
        boosts = {word: 1.0} | dict.fromkeys(vocabulary.compounds(word), _COMPOUND_BOOST)
        forms = [
            Clause.boost_query(
                Clause.term_query(self._schema, field, form, "freq"),
                idf / vocabulary.idf(count) * boosts.get(form, _OTHER_FORM_BOOST),
            )
            for form in vocabulary.forms(word)
            if (count := vocabulary.count(form, field))
        ]
        return Clause.disjunction_max_query(forms, _TIE_BREAKER)

    def _character_run(self, characters: list[str], field: str) -> Clause:
        """Most Chinese and Japanese words have two characters, so bigrams stand in for words."""
        singles = [self._phrase([each], field) for each in characters]
        pairs = [self._phrase(pair, field) for pair in pairwise(characters)] or singles
        # Only in a longer run may a single character be a word.
        features = [self._phrase(characters, field), *singles] if len(characters) > 2 else []
        required = Occur.Must, Clause.boost_query(_any_of(pairs), 0.5)
        optional = [(Occur.Should, Clause.boost_query(each, _CHARACTER_BOOST)) for each in features]
        return Clause.boolean_query([required, *optional])

    def _condition_clauses(self) -> list[tuple[Occur, Clause]]:
        clauses = []
        alternatives = defaultdict(list)
        for condition in self._query.conditions:
            clause = self._condition(condition)
            if condition.is_negated:
                clauses.append((Occur.MustNot, clause))
            else:
                # Two sites are alternatives, while two phrases or dates must both hold.
                is_alone = condition.name in ("phrase", "date")
                alternatives[condition if is_alone else condition.name].append(clause)
        wanted = (Clause.const_score_query(_any_of(each), 0) for each in alternatives.values())
        return [*((Occur.Must, clause) for clause in wanted), *clauses]

    def _condition(self, condition: Condition) -> Clause:
        if condition.name == "date":
            first, last = condition.days
            return Clause.range_query(self._schema, "day", tantivy.FieldType.Integer, first, last)
        if condition.name in ("site", "kind", "language"):
            return Clause.term_query(self._schema, condition.name, condition.value, "basic")
        words = words_of(condition.value)
        if condition.name == "author":
            return self._phrase(words, "author")
        if condition.is_negated and len(words) == 1:
            return _any_of(self._word(words[0], field) for field in ("text", "title"))
        return _any_of(self._phrase(words, field) for field in ("text", "title"))

    def _phrase(self, words: Sequence[str], field: str) -> Clause:
        if len(words) == 1:
            return Clause.term_query(self._schema, field, words[0], "freq")
        return Clause.phrase_query(self._schema, field, list(words))


def _any_of(clauses: Iterable[Clause]) -> Clause:
    return Clause.boolean_query([(Occur.Should, clause) for clause in clauses])


def _count(found: tantivy.SearchResult) -> int:
    return int(found.count)  # type: ignore[attr-defined]
