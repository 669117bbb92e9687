"""What each kind of export must supply."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any, Literal, NamedTuple

from salticid.store.folder import Store
from salticid.store.pages import PageFilter

Record = dict[str, Any]
FieldType = Literal["text", "integer", "number", "flag", "nested"]


class MarkdownDocument(NamedTuple):
    """Markdown that reads well as a file of its own."""

    title: str
    markdown: str


class Export(NamedTuple):
    fields: dict[str, FieldType]
    records: Callable[[Store, PageFilter], Iterator[Record]]
    as_text: Callable[[Record], str]
    documents: Callable[[Store, PageFilter], Iterator[MarkdownDocument]]

    def followed_by(self, other: "Export") -> "Export":
        """One export with this one's records, and then the other's."""
        return self._replace(
            records=lambda *given: chain(self.records(*given), other.records(*given)),
            documents=lambda *given: chain(self.documents(*given), other.documents(*given)),
        )
