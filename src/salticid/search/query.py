"""What a search is asked."""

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
    openings: tuple[tuple[str, int], ...] = ()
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
