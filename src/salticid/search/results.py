"""What a search gives back. All text in it is plain, and most of it is crawled: escape it."""

from dataclasses import dataclass

from salticid.core.errors import UsageError

GROUPED = 100
"""So many of the best hits are grouped."""


@dataclass(frozen=True, kw_only=True)
class SearchRequest:
    text: str
    limit: int = 10
    offset: int = 0
    profession: str | None = None
    clicks: tuple[tuple[str, int], ...] = ()
    """What the reader opened: each query, and the document's number."""
    source: str | None = None
    subject: str | None = None
    exact: bool = False

    def __post_init__(self) -> None:
        if self.limit < 1:
            raise UsageError(f"--limit must be 1 or more, not {self.limit}")
        if self.offset < 0:
            raise UsageError(f"the offset must be 0 or more, not {self.offset}")

    @property
    def depth(self) -> int:
        """How many hits must be ranked. In steps, so that pages of results share a ranking."""
        depth = GROUPED
        while depth < self.offset + self.limit:
            depth *= 10
        return depth


@dataclass(frozen=True, kw_only=True)
class Hit:
    url: str
    title: str
    snippet: str
    score: float
    highlights: tuple[tuple[int, int], ...] = ()
    """Where the query's words start and end in the snippet."""
    kind: str = "page"
    """`page`, `post`, `form` or `record`; in a live search also `link`, not fetched yet."""
    id: int | None = None
    """Its number among those of its kind. A link has none."""
    parent: int | str | None = None
    """A post's thread id, the URL of a form's page, or a record's form id or crawler's name."""
    author: str | None = None
    date: str | None = None
    source: str = ""
    """The host, or `files` for what was imported from a folder."""
    subject: str | None = None
    duplicates: tuple[str, ...] = ()
    """The URLs of near-duplicates that were folded into it."""
    reasons: tuple[str, ...] = ()
    """Why it ranks where it does, in short phrases, the weightiest first."""


@dataclass(frozen=True)
class Group:
    """A source or a subject among the best hundred hits. Its label filters a search."""

    label: str
    count: int
    share: float


@dataclass(frozen=True, kw_only=True)
class Results:
    query: str
    hits: tuple[Hit, ...] = ()
    total: int = 0
    """How many match. Beyond the best hundred, near-duplicates are counted too."""
    correction: str | None = None
    """The query with its spelling mended, if it seems mistyped."""
    is_corrected: bool = False
    """The hits are those of the correction, since a word as typed is found nowhere."""
    sources: tuple[Group, ...] = ()
    subjects: tuple[Group, ...] = ()
    related: tuple[str, ...] = ()
    profession: str | None = None
    """The one that was applied."""
    from_log: bool = False
    notes: tuple[str, ...] = ()
    """What the reader should be told, such as why a live search fetched nothing."""
    fetched: int = 0
    """The pages that a live search has opened so far."""
