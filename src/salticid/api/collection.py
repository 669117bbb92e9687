"""A collection: one folder of crawled pages."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self, Unpack, cast, overload

from salticid.api.crawling import Crawling
from salticid.api.exporting import Exporting
from salticid.api.keeping import Keeping
from salticid.api.options import AuditOptions, CrawlOptions, StrPath, refuse_others
from salticid.api.searching import Searching
from salticid.core.blocklist import Blocklist, read_blocklist
from salticid.core.errors import UsageError, notify
from salticid.core.url import typed_url
from salticid.export.output import opened
from salticid.reports.changes import latest_changes, page_changes
from salticid.reports.status import status
from salticid.reports.why import why
from salticid.store.folder import DATABASE, reading
from salticid.store.read_only import is_read_only
from salticid.types import (
    AuditReport,
    Description,
    GraphReport,
    GrepPage,
    PageChange,
    PageDiff,
    Status,
    WatchReport,
    WhyReport,
)


class Collection(Crawling, Exporting, Keeping, Searching):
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

    def describe(self) -> Description:
        """How the collection was made and what it lacks, as `describe --json` gives it."""
        from salticid.reports.description import describe

        with reading(self.path) as store:
            return describe(store)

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

    def audit(
        self, *, outside: bool = False, html: StrPath | None = None, **options: Unpack[AuditOptions]
    ) -> AuditReport:
        """Bad URLs, protocols, suspicious links and content. `html` names a file for a report.

        Only `outside` makes requests: one for each linked URL that no crawl asked for, under the
        crawling options. `blocklist` also reports the links to its hosts.
        """
        from salticid.reports.audit.report import Audit, as_html

        refuse_others(options, AuditOptions.__optional_keys__)
        listed = options.get("blocklist")
        blocklist = read_blocklist(Path(listed)) if listed else Blocklist()
        if outside:
            from salticid.api.running import check_links

            check_links(self.path, cast(CrawlOptions, options))
        with reading(self.path) as store:
            report = Audit(store, blocklist).run()
        if html:
            _write(html, [as_html(report)])
        return report

    def grep(
        self, pattern: str, *, ignore_case: bool = False, context: int = 60, matches: int = 5
    ) -> Iterator[GrepPage]:
        """Each page whose text matches, with its count and its first few matches in context."""
        from salticid.reports.grep import grep

        with reading(self.path) as store:
            yield from grep(store, pattern, ignore_case, context, matches)

    def graph(self, *, graphml: StrPath | None = None, svg: StrPath | None = None) -> GraphReport:
        """PageRank, hubs, authorities, depth and where links go; also as GraphML or a map."""
        from salticid.reports import graph
        from salticid.reports.site_map import site_map

        with reading(self.path) as store:
            links = graph.LinkGraph(store)
        found = graph.graph_report(links)
        if graphml:
            _write(graphml, graph.graphml(links, found["pages"]))
        if svg:
            _write(svg, [site_map(found)])
        return found

    def watch(
        self,
        query: str,
        *,
        feed: StrPath | None = None,
        peek: bool = False,
        limit: int = 100,
        offset: int = 0,
        seen: Iterable[int] | None = None,
    ) -> WatchReport:
        """Mentions over time, their tone, rising terms, and what is new since the last look.

        `feed` names an Atom file to write. `limit` and `offset` choose the part that `latest`
        holds. With `peek`, this does not count as a look; with `seen`, only for those ids.
        """
        from salticid.crawlers.forum.store.reading import ForumReader
        from salticid.reports.watch import as_atom, find_mentions, watch_report
        from salticid.search.engine import engine_for
        from salticid.search.query import clean_query
        from salticid.store.history import save_watch_state, watch_state

        query, engine = clean_query(query), engine_for(self.path)
        if min(limit, offset) < 0:
            raise UsageError("limit and offset must be 0 or more")
        with reading(self.path) as store:
            forums = ForumReader(store.db).parts()
        mentions, total = engine.with_searcher(lambda each: find_mentions(query, each, forums))
        state = watch_state(self.path, query.lower())
        listed = slice(offset, offset + limit)
        is_content_word = engine.with_searcher(lambda each: each.embedder.is_content_word)
        found = watch_report(query, mentions, total, state, is_content_word, listed)
        if feed:
            _write(feed, [as_atom(found)])
        if not peek and is_read_only(self.path / DATABASE):
            notify(f"{self.path} is read-only, so this look is not remembered.")
        elif not peek:
            ids = mentions.keys() & (mentions.keys() if seen is None else seen)
            save_watch_state(self.path, query.lower(), ids, found["looked_at"])
        return found

    def set_password(self, account: str, password: str) -> None:
        """Give an account of `serve` a new password, and sign it out everywhere."""
        from salticid.store.accounts import Accounts

        accounts = Accounts(self.path)
        accounts.set_password(accounts.named(account), password)


def _write(path: StrPath, parts: Iterable[str]) -> None:
    with opened(Path(path)) as file:
        file.writelines(part.encode(errors="replace") for part in parts)
