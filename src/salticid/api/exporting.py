"""`Collection.records` and `Collection.export`, with their filters."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, date, datetime, timedelta
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, Literal, TypedDict, Unpack, overload

from salticid.api.options import Base, StrPath, refuse_others, several
from salticid.core.crawl import RELEVANT
from salticid.core.errors import UsageError, notify
from salticid.core.opt_outs import Use
from salticid.core.patterns import typed_site
from salticid.core.settings import parse_duration
from salticid.core.text import timestamp
from salticid.crawlers.registry import export_named
from salticid.export.base import Export
from salticid.export.chunks import chunk_export
from salticid.export.output import opened
from salticid.export.writer import write_export
from salticid.store.folder import Store, reading
from salticid.store.pages import PageFilter
from salticid.types import (
    ChunkRecord,
    FormRecord,
    ItemRecord,
    LinkRecord,
    PageRecord,
    PostRecord,
    QaRecord,
    ReplyRecord,
)


class ExportOptions(TypedDict, total=False):
    """Each is the option of `salticid export` of the same name."""

    since: str | date | None
    site: str | Iterable[str] | None
    query: str | None
    allowed_for: Use | None
    pseudonymize: bool
    chunk_size: int | None


class _Filter(ExportOptions, total=False):
    relevant: bool
    min_relevance: float | None
    unique: bool


class Exporting(Base):
    """The part of `Collection` that writes out what was collected."""

    @overload
    def records(
        self, what: Literal["pages"] = ..., **only: Unpack[_Filter]
    ) -> Iterator[PageRecord]: ...
    @overload
    def records(self, what: Literal["links"], **only: Unpack[_Filter]) -> Iterator[LinkRecord]: ...
    @overload
    def records(
        self, what: Literal["chunks"], **only: Unpack[_Filter]
    ) -> Iterator[ChunkRecord]: ...
    @overload
    def records(self, what: Literal["posts"], **only: Unpack[_Filter]) -> Iterator[PostRecord]: ...
    @overload
    def records(self, what: Literal["qa"], **only: Unpack[_Filter]) -> Iterator[QaRecord]: ...
    @overload
    def records(
        self, what: Literal["replies"], **only: Unpack[_Filter]
    ) -> Iterator[ReplyRecord]: ...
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
        **options: Unpack[ExportOptions],
    ) -> Iterator[Mapping[str, Any]]:
        """The records of an export, one at a time."""
        chosen = export_named(what)
        with self._selection(relevant, min_relevance, unique, options) as (store, wanted):
            yield from _as_asked(chosen, store, options).records(store, wanted)

    def export(
        self,
        what: str,
        output: StrPath | BinaryIO,
        *,
        format: str | None = None,
        relevant: bool = False,
        min_relevance: float | None = None,
        unique: bool = False,
        **options: Unpack[ExportOptions],
    ) -> int:
        """Write an export, and return its count. The default format follows the file's ending."""
        chosen = export_named(what)
        destination = Path(output) if isinstance(output, str | PathLike) else output
        with self._selection(relevant, min_relevance, unique, options) as (store, wanted):
            ending = destination.suffix.lower() if isinstance(destination, Path) else ""
            if format == "wacz" or (format is None and ending == ".wacz"):
                return _write_wacz(store, what, wanted, destination, options)
            chosen = _as_asked(chosen, store, options)
            return write_export(store, chosen, wanted, destination, format)

    @contextmanager
    def _selection(
        self, relevant: bool, minimum: float | None, unique: bool, options: ExportOptions
    ) -> Iterator[tuple[Store, PageFilter]]:
        """The collection, and what the options take of it."""
        refuse_others(options, ExportOptions.__optional_keys__)
        since, query = options.get("since"), options.get("query")
        wanted = PageFilter(
            unique=unique,
            since="" if since is None else _moment(since),
            sites=frozenset(map(typed_site, several(options.get("site") or ()))),
            matches=None if query is None else _matches(self.path, query),
        )
        with reading(self.path) as store:
            if (use := options.get("allowed_for")) is not None:
                from salticid.export.opt_outs import OptedOut

                wanted = wanted._replace(opted_out=OptedOut(store, use))
            yield store, wanted._replace(min_relevance=_least_relevance(store, relevant, minimum))


def _write_wacz(
    store: Store, what: str, wanted: PageFilter, output: Path | BinaryIO, options: ExportOptions
) -> int:
    from salticid.export.wacz import write_wacz

    if what != "pages":
        raise UsageError("a WACZ holds pages as they were served; say `export pages`")
    if options.get("pseudonymize"):
        raise UsageError("a WACZ holds pages as they were served, so it cannot --pseudonymize")
    with opened(output.expanduser() if isinstance(output, Path) else output) as file:
        return write_wacz(store, wanted, file)


def _as_asked(export: Export[Any], store: Store, options: ExportOptions) -> Export[Any]:
    if (size := options.get("chunk_size")) is not None:
        if export.record_type is not ChunkRecord:
            raise UsageError("--chunk-size is for `export chunks`; leave it out")
        export = chunk_export(size)
    if not options.get("pseudonymize"):
        return export
    from salticid.crawlers.forum.pseudonyms.replacing import LIMITS, Pseudonyms

    pseudonyms = Pseudonyms(store)
    notify(LIMITS)
    return pseudonyms.applied_to(export)


def _least_relevance(store: Store, relevant: bool, minimum: float | None) -> float | None:
    if minimum is not None and not 0 <= minimum <= 1:
        raise UsageError(f"--min-relevance must be from 0 to 1, not {minimum}")
    if relevant:
        minimum = max(minimum or 0.0, RELEVANT)
    if minimum is not None and not store.has_relevance:
        raise UsageError(
            f"{store.folder} has no topic, so nothing has a relevance; "
            "leave the filter out, or crawl with a --topic"
        )
    return minimum


def _moment(since: str | date) -> str:
    """A date or a time, which is in UTC unless it says otherwise; or so long ago, as in `24h`."""
    text = str(since).strip()
    try:
        if text[-1:].islower() and not text.endswith("z"):
            return timestamp(datetime.now(UTC) - timedelta(seconds=parse_duration(text) or 0))
        moment = datetime.fromisoformat(text.upper())
        return timestamp(moment.replace(tzinfo=moment.tzinfo or UTC)).zfill(20)
    except (UsageError, ValueError, OverflowError):
        raise UsageError(
            f"--since cannot be {text!r}; write it like 2025-03-01, 2025-03-01T18:00:00Z or 24h"
        ) from None


def _matches(folder: Path, query: str) -> dict[str, set[int]]:
    from salticid.search.engine import engine_for
    from salticid.search.query import clean_query
    from salticid.search.selection import matching_ids

    text = clean_query(query)
    return engine_for(folder).with_searcher(lambda searcher: matching_ids(text, searcher))
