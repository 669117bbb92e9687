"""A collection: one folder of crawled pages."""

from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, Literal, Self, TypedDict, Unpack, overload

from salticid.api.crawling import Crawling
from salticid.api.options import StrPath
from salticid.api.reports import Reports
from salticid.api.searching import Searching
from salticid.core.crawl import RELEVANT
from salticid.core.errors import UsageError
from salticid.core.url import typed_url
from salticid.crawlers.registry import export_named
from salticid.export.writer import write_export
from salticid.reports.changes import latest_changes, page_changes
from salticid.reports.status import status
from salticid.reports.why import why
from salticid.store.folder import Store, reading
from salticid.store.pages import PageFilter
from salticid.types import (
    FormRecord,
    ItemRecord,
    LinkRecord,
    PageChange,
    PageDiff,
    PageRecord,
    PostRecord,
    QaRecord,
    Status,
    WhyReport,
)


class _Filter(TypedDict, total=False):
    relevant: bool
    min_relevance: float | None
    unique: bool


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

    def status(self) -> Status:
        """What is stored, queued, skipped and failed, as `status --json` gives it."""
        with reading(self.path) as store:
            return status(store)

    def why(self, url: str) -> WhyReport:
        """How a URL was found and what became of it, as `why --json` gives it."""
        with reading(self.path) as store:
            return why(store, url)

    @overload
    def changes(self, url: None = None, *, all_runs: bool = False) -> list[PageChange]: ...
    @overload
    def changes(self, url: str, *, all_runs: bool = False) -> list[PageDiff]: ...
    def changes(
        self, url: str | None = None, *, all_runs: bool = False
    ) -> list[PageChange] | list[PageDiff]:
        """What the last refresh found new, changed or gone; or one page's earlier versions."""
        with reading(self.path) as store:
            return page_changes(store, typed_url(url)) if url else latest_changes(store, all_runs)

    def set_password(self, account: str, password: str) -> None:
        """Give an account of `serve` a new password, and sign it out everywhere."""
        from salticid.store.accounts import Accounts

        accounts = Accounts(self.path)
        accounts.set_password(accounts.named(account), password)

    @overload
    def records(
        self, what: Literal["pages"] = ..., **only: Unpack[_Filter]
    ) -> Iterator[PageRecord]: ...
    @overload
    def records(self, what: Literal["links"], **only: Unpack[_Filter]) -> Iterator[LinkRecord]: ...
    @overload
    def records(self, what: Literal["posts"], **only: Unpack[_Filter]) -> Iterator[PostRecord]: ...
    @overload
    def records(self, what: Literal["qa"], **only: Unpack[_Filter]) -> Iterator[QaRecord]: ...
    @overload
    def records(self, what: Literal["forms"], **only: Unpack[_Filter]) -> Iterator[FormRecord]: ...
    @overload
    def records(
        self, what: Literal["records"], **only: Unpack[_Filter]
    ) -> Iterator[ItemRecord]: ...
    @overload
    def records(self, what: str, **only: Unpack[_Filter]) -> Iterator[Mapping[str, Any]]: ...
    def records(
        self,
        what: str = "pages",
        *,
        relevant: bool = False,
        min_relevance: float | None = None,
        unique: bool = False,
    ) -> Iterator[Mapping[str, Any]]:
        """The records of an export, one at a time."""
        chosen = export_named(what)
        with reading(self.path) as store:
            yield from chosen.records(store, _filter(store, relevant, min_relevance, unique))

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
        chosen = export_named(what)
        destination = Path(output) if isinstance(output, str | PathLike) else output
        with reading(self.path) as store:
            wanted = _filter(store, relevant, min_relevance, unique)
            return write_export(store, chosen, wanted, destination, format)


def _filter(store: Store, relevant: bool, minimum: float | None, unique: bool) -> PageFilter:
    if minimum is not None and not 0 <= minimum <= 1:
        raise UsageError(f"--min-relevance must be from 0 to 1, not {minimum}")
    if relevant:
        minimum = max(minimum or 0.0, RELEVANT)
    if minimum is not None and not store.has_relevance:
        raise UsageError(
            f"{store.folder} has no topic, so nothing has a relevance; "
            "leave the filter out, or crawl with a --topic"
        )
    return PageFilter(minimum, unique)
