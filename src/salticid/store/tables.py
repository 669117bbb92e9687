"""What each table holds, described so that `remove` and a merge can work on any of them."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

Row = dict[str, Any]
NewIds = Mapping[str, Mapping[int, int]]
"""For each table, the id in this collection of each row of the one that is merged in."""


class Table(NamedTuple):
    """One table. A test fails if a table of the database has no description.

    A column called `id` is renumbered in a merge, and one called `change` is counted on.
    """

    name: str
    identity: tuple[str, ...] = ()
    """The columns in which two collections' rows agree if they stand for the same thing. Without
    them, a merge takes a row only together with its owner."""
    url: str | None = None
    """SQL for the URL at which a row was found. `remove` deletes the row with that URL."""
    references: Mapping[str, str] = {}
    """For each column that holds an id, the table of that id. It must be described earlier."""
    owner: str | None = None
    """The one of those columns without whose row this one is deleted."""
    crawled: tuple[str, ...] = ()
    """The columns of text from the web, or of JSON that holds such text. `remove` takes an
    author's name out of the other columns too, but there it spares values like `read`."""
    newer: str | None = None
    """SQL by which the later of two rows with one identity wins a merge. Without it, ours stays."""
    adapt: Callable[[Row, NewIds], None] | None = None
    """Changes a row that is merged in, where it holds ids that `references` cannot describe."""


def _part_of_page(name: str, *crawled: str) -> Table:
    return Table(name, references={"page": "pages"}, owner="page", crawled=crawled)


COMMON = (
    Table("facts", ("name",)),
    Table("runs", ("command", "started_at", "ended_at", "requests"), crawled=("options",)),
    Table(
        "urls",
        ("key", "command"),
        url="url",
        references={"run": "runs"},
        crawled=("anchor",),
        newer="CASE state WHEN 'skipped' THEN 0 WHEN 'queued' THEN 1 WHEN 'failed' THEN 2"
        " ELSE 3 END",
    ),
    Table("hosts", ("host",), url="'http://' || host || '/'", newer="not_before"),
    Table("robots", ("origin",), url="origin || '/robots.txt'", newer="fetched"),
    Table("warcs"),
    Table(
        "responses",
        ("key", "fetched_at", "status"),
        url="url",
        references={"run": "runs", "original": "responses"},
        owner="original",
    ),
    Table(
        "pages",
        ("key",),
        url="url",
        references={"response": "responses", "duplicate_of": "pages"},
        owner="response",
        crawled=("title", "description", "author"),
        newer="max(coalesce(gone_at, ''), (SELECT fetched_at FROM responses WHERE id = response))",
    ),
    Table(
        "changes",
        ("key", "at", "kind"),
        url="(SELECT url FROM pages WHERE key = changes.key)",
        references={"run": "runs", "before": "responses", "after": "responses"},
    ),
    Table("new_urls", ("key",)),
    Table("removals", ("identity",)),
    _part_of_page("texts", "text", "outline"),
    _part_of_page("links", "links"),
    _part_of_page("lessons"),
    _part_of_page("fingerprints"),
)

RECORDS = Table(
    "records",
    ("key",),
    url="coalesce(url, page_url)",
    references={"form": "forms"},
    crawled=("query", "text", "fields", "normalized"),
    newer="fetched_at",
)
"""It comes after the kinds' own tables, since a record may belong to a form."""

RECORD_CHANGES = Table(
    "record_changes",
    ("record", "at", "kind"),
    references={"run": "runs", "record": "records"},
    owner="record",
    crawled=("fields",),
)
