"""Words and conditions as the index's own queries."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

import tantivy
from tantivy import Occur
from tantivy import Query as Clause

from salticid.search.snapshot import Snapshot
from salticid.search.syntax import Condition, Query
from salticid.search.words import words_of

_FURTHER_FORMS = 0.3
"""What a word's further forms in a document count for, beside the one that scores best."""
_OTHER_FORM = 0.9
_CHARACTER = 0.2


class Clauses:
    def __init__(self, snapshot: Snapshot) -> None:
        self._schema = snapshot.schema
        self._vocabulary = snapshot.vocabulary

    def word(self, word: str, field: str) -> Clause:
        """Any form of the word. Each is as rare as all together, as if they had been stemmed."""
        vocabulary = self._vocabulary
        rarity = vocabulary.rarity(vocabulary.spread(word))
        forms = [
            Clause.boost_query(
                Clause.term_query(self._schema, field, form, "freq"),
                rarity / vocabulary.rarity(count) * (1 if form == word else _OTHER_FORM),
            )
            for form in vocabulary.forms(word)
            if (count := vocabulary.count(form, field))
        ]
        return Clause.disjunction_max_query(forms, _FURTHER_FORMS)

    def run(self, characters: list[str], field: str) -> Clause:
        """Most Chinese and Japanese words have two characters, so pairs stand in for words."""
        singles = [self.phrase([each], field) for each in characters]
        pairs = [self.phrase(pair, field) for pair in pairwise(characters)] or singles
        # Only in a longer run may a single character be a word.
        extras = [self.phrase(characters, field), *singles] if len(characters) > 2 else []
        return Clause.boolean_query(
            [
                (Occur.Must, Clause.boost_query(any_of(pairs), 0.5)),
                *((Occur.Should, Clause.boost_query(each, _CHARACTER)) for each in extras),
            ]
        )

    def conditions(self, query: Query) -> list[tuple[Occur, Clause]]:
        clauses = []
        alternatives = defaultdict(list)
        for condition in query.conditions:
            clause = self._condition(condition)
            if condition.is_negated:
                clauses.append((Occur.MustNot, clause))
            else:
                # Two sites are alternatives, while two phrases or dates must both hold.
                is_alone = condition.name in ("phrase", "date")
                alternatives[condition if is_alone else condition.name].append(clause)
        wanted = (Clause.const_score_query(any_of(each), 0) for each in alternatives.values())
        return [*((Occur.Must, clause) for clause in wanted), *clauses]

    def _condition(self, condition: Condition) -> Clause:
        if condition.name == "date":
            first, last = condition.days
            return Clause.range_query(self._schema, "day", tantivy.FieldType.Integer, first, last)
        if condition.name in ("site", "kind"):
            return Clause.term_query(self._schema, condition.name, condition.value, "basic")
        words = words_of(condition.value)
        if condition.name == "author":
            return self.phrase(words, "author")
        if condition.is_negated and len(words) == 1:
            return any_of(self.word(words[0], field) for field in ("text", "title"))
        return any_of(self.phrase(words, field) for field in ("text", "title"))

    def phrase(self, words: Sequence[str], field: str) -> Clause:
        if len(words) == 1:
            return Clause.term_query(self._schema, field, words[0], "freq")
        return Clause.phrase_query(self._schema, field, list(words))


def any_of(clauses: Iterable[Clause]) -> Clause:
    return Clause.boolean_query([(Occur.Should, clause) for clause in clauses])
