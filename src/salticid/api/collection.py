"""A collection: one folder of crawled pages."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, Self

from salticid.api.base import StrPath
from salticid.api.crawling import Crawling
from salticid.api.reports import Reports
from salticid.api.searching import Searching
from salticid.core.crawl import RELEVANT
from salticid.core.errors import UsageError
from salticid.core.url import typed_url
from salticid.crawlers.registry import export_named
from salticid.export.writer import write_export
from salticid.reports.changes import history, latest_changes
from salticid.reports.status import status
from salticid.reports.why import why
from salticid.store.folder import Store, reading
from salticid.store.pages import PageFilter


class Collection(Crawling, Searching, Reports):
    """A collection's folder, which the first crawl makes. Calls may come from any thread.

    Without a path, it is `$SALTICID_COLLECTION`, or else `./collection`.
    """

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Collection({str(self.path)!r})"

    def status(self) -> dict[str, Any]:
        """What is stored, queued, skipped and failed, as `status --json` gives it."""
        with reading(self.path) as store:
            return status(store)

    def why(self, url: str) -> dict[str, Any]:
        """How a URL was found and what became of it, as `why --json` gives it."""
        with reading(self.path) as store:
            return why(store, url)

    def changes(self, url: str | None = None, *, all_runs: bool = False) -> list[dict[str, Any]]:
        """What the last refresh found new, changed or gone; or one page's earlier versions."""
        with reading(self.path) as store:
            return history(store, typed_url(url)) if url else latest_changes(store, all_runs)

    def set_password(self, account: str, password: str) -> None:
        """Give an account of `serve` a new password, and sign it out everywhere."""
        from salticid.store.accounts import Accounts

        accounts = Accounts(self.path)
        accounts.set_password(accounts.named(account), password)

    def records(
        self,
        what: str = "pages",
        *,
        relevant: bool = False,
        min_relevance: float | None = None,
        unique: bool = False,
    ) -> Iterator[dict[str, Any]]:
        """The records of an export, one at a time."""
        table = export_named(what)
        with reading(self.path) as store:
            yield from table.records(store, _filter(store, relevant, min_relevance, unique))

    def export(
        self,
        what: str,
        output: StrPath | BinaryIO,
        *,
        format: str | None = None,
        relevant: bool = False,
        min_relevance: float | None = None,
        unique: bool = False,
    ) -> int:
        """Write an export, and return its count. The default format follows the file's ending."""
        table = export_named(what)
        destination = Path(output) if isinstance(output, str | PathLike) else output
        with reading(self.path) as store:
            wanted = _filter(store, relevant, min_relevance, unique)
            return write_export(store, table, wanted, destination, format)


def _filter(store: Store, relevant: bool, least: float | None, unique: bool) -> PageFilter:
    if least is not None and not 0 <= least <= 1:
        raise UsageError(f"--min-relevance must be from 0 to 1, not {least}")
    if relevant:
        least = max(least or 0.0, RELEVANT)
    if least is not None and not store.has_relevance:
        raise UsageError(
            f"{store.folder} has no topic, so nothing has a relevance; "
            "leave the filter out, or crawl with a --topic"
        )
    return PageFilter(least, unique)
