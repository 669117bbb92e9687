"""What is read from one page of a list, and what its earlier pages have taught."""

from msgspec import Struct


class RecordPattern(Struct, frozen=True):
    """How one site marks up a record. It finds a lone record, which nothing repeats."""

    path: int
    """A hash of the tags from the root down to a record."""
    shape: frozenset[str]
    """The tags and classes in and around it."""
    before: int = 0
    after: int = 0
    """How many siblings on either side belong to it, as a <dt> does to its <dd>."""
    link: str | None = None
    """Where in it the record's own link stands."""


class ListTemplate(Struct, frozen=True):
    """What a list's earlier pages have shown of its layout."""

    pattern: RecordPattern | None = None
    is_proved: bool = False
    """Whether the pattern has found different records on two pages."""
    boilerplate: frozenset[int] = frozenset()
    """Hashes of the texts that are shown even when nothing is found."""


class Row(Struct):
    """One record, as the list shows it."""

    url: str | None
    """The address of its own page."""
    text: str
    fields: dict[str, str]


class Listing(Struct):
    """What was read from one page of a list."""

    records: list[Row] = []
    pattern: RecordPattern | None = None
    next_url: str | None = None
    total: int | None = None
    """How many records the page says that the whole list has."""
    says_none: bool = False
    says_capped: bool = False
    texts: frozenset[int] = frozenset()
    """Hashes of the texts of all the elements that could be taken for a record."""
