"""What an export consists of, and how it escapes crawled text for Markdown."""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import chain
from types import UnionType
from typing import Any, Generic, NamedTuple, TypeVar, get_args, get_type_hints
from urllib.parse import quote

from salticid.core.text import json_line, one_line
from salticid.store.folder import Store
from salticid.store.pages import PageFilter

AnyRecord = Mapping[str, Any]
RecordT = TypeVar("RecordT", bound=AnyRecord)

_MARKUP = re.compile(r"[\\`*_\[\]<>|~]|&(?=#?\w+;)|^[#+=-]")


class MarkdownDocument(NamedTuple):
    """Markdown that reads well as a file of its own."""

    title: str
    markdown: str
    front_matter: str = ""
    """Opens it where it is a file of its own."""


class Export(NamedTuple, Generic[RecordT]):
    """One export, such as `pages`. Its `record_type` is a TypedDict, whose keys are the columns."""

    record_type: type[RecordT]
    records: Callable[[Store, PageFilter], Iterator[RecordT]]
    as_text: Callable[[RecordT], str]
    documents: Callable[[Store, PageFilter], Iterator[MarkdownDocument]]
    edge: tuple[str, str] | None = None
    """If each record is an edge of a graph: the fields that name its two ends."""
    more_fields: Mapping[str, Any] = {}
    """The types of further columns, which depend on the collection."""

    @property
    def fields(self) -> dict[str, Any]:
        """The type of each column, in order. `int | None` counts as `int`."""
        return {
            name: get_args(hint)[0] if isinstance(hint, UnionType) else hint
            for name, hint in get_type_hints(self.record_type).items()
        } | dict(self.more_fields)

    def followed_by(self, other: "Export[RecordT]") -> "Export[RecordT]":
        """One export with this one's records, and then the other's."""
        return self._replace(
            records=lambda *given: chain(self.records(*given), other.records(*given)),
            documents=lambda *given: chain(self.documents(*given), other.documents(*given)),
        )


def front_matter(fields: AnyRecord) -> str:
    """The known values as YAML. Each is written as JSON, so no text can break out of it."""
    known = (f"{name}: {json_line(value)}\n" for name, value in fields.items() if value is not None)
    return f"---\n{''.join(known)}---\n\n"


def escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text))


def link(text: str, url: str) -> str:
    return f"[{escaped(text)}]({quote(url, safe='%/:?#@!$&*+,;=~')})"


def paragraphs(text: str) -> str:
    """Escape text, and keep its paragraphs and line breaks (two spaces end a line)."""
    return "\n\n".join(
        "  \n".join(map(escaped, paragraph.splitlines())) for paragraph in text.split("\n\n")
    )
