"""All that one search may consult."""

from collections.abc import Sequence
from dataclasses import dataclass

from salticid.ml.vectors import Floats
from salticid.search.documents import Documents
from salticid.search.knowledge import Knowledge
from salticid.search.matching import Match, Matcher
from salticid.search.meaning import Language
from salticid.search.snapshot import Snapshot
from salticid.search.syntax import Query


@dataclass(frozen=True)
class Library:
    documents: Documents
    snapshot: Snapshot
    knowledge: Knowledge
    language: Language

    def matcher(self, query: Query) -> Matcher:
        weights = {word: self.language.weight(word) for word in query.words}
        return Matcher(self.snapshot, query, weights)

    def embed(self, texts: Sequence[str]) -> Floats:
        """In the way that the documents were embedded."""
        return self.language.embed(texts, self.knowledge.has_model)

    def vectors(self, matches: Sequence[Match]) -> Floats:
        return self.knowledge.vectors.of(matches, self.documents)

    def vectors_by_number(self, numbers: Sequence[int]) -> Floats:
        """For those of the documents that the index holds, in any order."""
        return self.vectors(self.matcher(Query("")).score(numbers))
