"""A search's request and its results. Their text is plain and mostly crawled: escape it."""

from dataclasses import dataclass

from salticid.core.errors import UsageError

LISTED = 1000
"""How many hits an answer lists and groups, unless more are asked for."""
_WITHOUT_GROUPS = 100


@dataclass(frozen=True, kw_only=True)
class SearchRequest:
    """A query with its options, and what is known of the user."""

    text: str
    limit: int = 10
    offset: int = 0
    profession: str | None = None
    personal: bool = True
    clicks: tuple[tuple[str, int], ...] = ()
    """The hits that the user opened: each a query and a document's number."""
    source: str | None = None
    subject: str | None = None
    exact: bool = False
    has_groups: bool = True
    """False if only the hits are wanted, so that fewer need be listed."""

    def __post_init__(self) -> None:
        if self.limit < 1:
            raise UsageError(f"--limit must be 1 or more, not {self.limit}")
        if self.offset < 0:
            raise UsageError(f"the offset must be 0 or more, not {self.offset}")

    @property
    def depth(self) -> int:
        """How many hits must be ranked. In steps, so that pages of results share a ranking."""
        depth = LISTED if self.has_groups or self.subject else _WITHOUT_GROUPS
        while depth < max(self.offset + 1, 2 * self.limit):
            depth *= 10
        return depth


@dataclass(frozen=True, kw_only=True)
class Hit:
    """One search result."""

    url: str
    title: str
    snippet: str
    score: float
    highlights: tuple[tuple[int, int], ...] = ()
    """Where the query's words start and end in the snippet."""
    kind: str = "page"
    """`page`, `post`, `form` or `record`; in a live search also `link`, not fetched yet."""
    id: int | None = None
    """Its id among the documents of its kind. A link has none."""
    parent: int | str | None = None
    """A post's thread id, the URL of a form's page, or a record's form id or crawler's name."""
    author: str | None = None
    date: str | None = None
    source: str = ""
    """The host, or `files` for what was imported from a folder."""
    subject: str | None = None
    duplicates: tuple[str, ...] = ()
    """The URLs of near-duplicates that were collapsed into it."""
    reasons: tuple[str, ...] = ()
    """Why the hit ranks where it does, in short phrases, the strongest first."""
    passage: str = ""
    """About 500 characters of its text that best answer the query."""
    anchor: str | None = None
    """What follows `#` in a link to the passage's section."""
    collection: str | None = None
    """The folder that it is from, when several collections are searched."""


@dataclass(frozen=True)
class Group:
    """A source or a subject among the listed hits. Its label filters a search."""

    label: str
    count: int
    share: float


@dataclass(frozen=True, kw_only=True)
class Results:
    """One page of hits, with the totals, groups and suggestions of the whole search."""

    query: str
    hits: tuple[Hit, ...] = ()
    total: int = 0
    """How many match. Of those that are not listed, near-duplicates are counted too."""
    listed: int = 0
    """How many of them can be paged through and are in the groups: at most about 1,000."""
    correction: str | None = None
    """The query with its spelling corrected, if it seems mistyped."""
    is_corrected: bool = False
    """The hits are those of the correction, since a word as typed is found nowhere."""
    sources: tuple[Group, ...] = ()
    subjects: tuple[Group, ...] = ()
    related: tuple[str, ...] = ()
    profession: str | None = None
    """The profession that was applied."""
    from_log: bool = False
    notes: tuple[str, ...] = ()
    """Messages for the user, such as why a live search fetched nothing."""
    fetched: int = 0
    """The pages that a live search has opened so far."""
