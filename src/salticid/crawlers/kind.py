"""What a kind of crawl registers, besides its crawler."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from salticid.core.completeness import Completeness
from salticid.export.base import Export
from salticid.store.folder import Store
from salticid.store.tables import Table


class HiddenDocuments(NamedTuple):
    """Indexed documents that a search leaves out."""

    kind: str
    """`page`, `post`, `form` or `record`."""
    ids: Collection[int]
    always: bool = True
    """If false, a query with `kind:` still finds them."""


class CrawlKind(NamedTuple):
    """The tables, exports and hooks of one kind of crawl.

    `status` imports every kind and must start quickly, so heavy imports belong inside the hooks.
    """

    command: str
    """The name of its command, of its crawler and of its queue."""
    tables: str = ""
    """The SQL that makes its own tables."""
    exports: Mapping[str, Export[Any]] = {}
    """Where another kind has an export of the same name, the two are joined."""
    status: Mapping[str, Callable[[Store], object]] = {}
    """Its parts of `status`, by their keys there."""
    follow_topic: Callable[[Store], None] | None = None
    """Rates what it has stored by the collection's topic, which another kind may have changed."""
    hidden_documents: Callable[[Store], list[HiddenDocuments]] | None = None
    """Says which documents its own tables keep out of a search."""
    find_item: Callable[[Store, str], tuple[str, int] | None] | None = None
    """For `why`: what it stores at a URL, such as `post`, and the key of the page showing it."""
    completeness: Callable[[Store], Completeness] | None = None
    """What its runs have left out, for `status` and the summary. Without it, nothing is known."""
    contents: tuple[Table, ...] = ()
    """What each of its tables holds, for `remove` and for merging. Owners come first."""
