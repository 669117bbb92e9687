"""The TypedDicts of the reports. They stand apart so that importing them loads no report."""

from typing import Any, TypedDict

from salticid.core.completeness import Missing
from salticid.core.progress import StopReason
from salticid.crawlers.registry import KindStatuses


class LastRun(TypedDict):
    """The latest run of any crawling command."""

    command: str
    started_at: str


class SiteScope(TypedDict):
    """The sites of one command that have the same scope."""

    command: str
    sites: list[str]
    include: list[str]
    exclude: list[str]
    max_depth: int | None
    same_site: bool
    allow_private: bool
    blocklist: str | None


class Status(KindStatuses):
    """What `Collection.status` returns. Each kind of crawl adds its part, such as `forums`."""

    collection: str
    format: int
    topic: str | None
    running: bool
    stop_reason: StopReason | None
    last_run: LastRun | None
    scopes: list[SiteScope]
    complete: bool | None
    missing: list[Missing]
    requests: int
    pages: int
    relevant: int | None
    duplicates: int
    queued: int
    skipped: int
    skipped_reasons: dict[str, int]
    failed: int
    failed_reasons: dict[str, int]
    hosts_set_aside: dict[str, str]
    crawler_records: int
    index_pending: int
    embedding_pending: int
    bytes: int
    disk: dict[str, int]
    """The bytes of `database`, `archive`, `index`, `attachments` and `other`."""


class Period(TypedDict):
    """From one time to another."""

    first: str
    last: str


class RunSummary(TypedDict):
    """One run. The first release recorded neither its `version` nor its `options`."""

    command: str
    version: str | None
    options: dict[str, Any] | None
    started_at: str
    ended_at: str | None
    stop_reason: StopReason | None
    requests: int


class Description(TypedDict):
    """What `Collection.describe` returns. `markdown` says it all in words."""

    name: str
    version: str
    described_at: str
    fetched: Period | None
    posted: Period | None
    hosts: dict[str, int]
    languages: dict[str, int]
    runs: list[RunSummary]
    status: Status
    markdown: str


class PathStep(TypedDict):
    """One URL on the way from a seed."""

    url: str
    found_as: str
    anchor: str | None
    relevance: float | None


class WhyReport(TypedDict):
    """What `Collection.why` returns."""

    url: str
    shows: str | None
    command: str
    run: int | None
    state: str
    reason: str | None
    detail: str | None
    score: float | None
    fetched_at: str | None
    relevance: float | None
    duplicate_of: str | None
    path: list[PathStep]


class PageChange(TypedDict):
    """A page or record that a refresh found new, changed or gone, from `Collection.changes()`."""

    change: str
    url: str
    title: str
    at: str
    run: int
    moved_to: str | None
    fields: dict[str, list[Any]]
    """For a record, the old and the new value of each field that changed."""


class PageDiff(PageChange):
    """A change with the earlier text and the lines that differ, from `Collection.changes(url)`."""

    text_before: str | None
    diff: list[str]


class HistoryEntry(TypedDict):
    """A past search, from `Collection.history`."""

    query: str
    times: int
    hits: int
    searched_at: str


class GrepMatch(TypedDict):
    """One match, with the text on each side of it."""

    line: int
    before: str
    match: str
    after: str


class GrepPage(TypedDict):
    """A page that matches, from `Collection.grep`."""

    url: str
    title: str
    count: int
    count_is_complete: bool
    gone_at: str | None
    matches: list[GrepMatch]


class CheckResult(TypedDict):
    """One of the audit's checks, and how many findings it has."""

    check: str
    group: str
    severity: str
    title: str
    count: int


class Finding(TypedDict):
    """A URL that fails a check, and some of the pages that link to it."""

    check: str
    severity: str
    url: str
    evidence: str
    pages: list[str]
    page_count: int


class ProtocolCounts(TypedDict):
    """The pages by scheme and by HTTP version, and the links by scheme."""

    schemes: dict[str, int]
    http_versions: dict[str, int]
    link_schemes: dict[str, int]


class AuditedPage(TypedDict):
    """A page that the audit read."""

    url: str
    words: int
    scheme: str
    http_version: str | None


class AuditReport(TypedDict):
    """What `Collection.audit` returns."""

    collection: str
    made_at: str
    counts: dict[str, int]
    checks: list[CheckResult]
    findings: list[Finding]
    unchecked: dict[str, int]
    """How many linked URLs were never asked for, by kind or reason."""
    protocols: ProtocolCounts
    pages: list[AuditedPage]


class LinkCounts(TypedDict):
    """The links to stored pages, to other sites, and to pages that were not fetched."""

    inside: int
    outside: int
    unfetched: int


class DepthCount(TypedDict):
    """How many pages lie so many links from a seed. None is for those that no path reaches."""

    depth: int | None
    pages: int


class PageGroup(TypedDict):
    """A section or a subject, and how many of its links go to each group."""

    name: str
    pages: int
    pagerank: float
    top_page: str
    top_url: str
    links_to: dict[str, int]


class DomainCount(TypedDict):
    """How many links go to another site."""

    domain: str
    links: int


class GraphPage(TypedDict):
    """A page and its scores in the link graph."""

    url: str
    title: str
    section: str
    subject: str
    depth: int | None
    pagerank: float
    hub: float
    authority: float
    links_in: int
    links_out: int


class GraphReport(TypedDict):
    """What `Collection.graph` returns."""

    links: LinkCounts
    depths: list[DepthCount]
    sections: list[PageGroup]
    subjects: list[PageGroup]
    outside: list[DomainCount]
    pages: list[GraphPage]


class PeriodCount(TypedDict):
    """The mentions in one day, week, month or year, and their tones."""

    period: str
    mentions: int
    positive: int
    negative: int
    neutral: int


class RisingTerm(TypedDict):
    """A word that the newest mentions use more than the earlier ones did."""

    term: str
    recent: int
    earlier: int
    since: str | None


class WatchMention(TypedDict):
    """A document that mentions a watched query. `first_seen` is None while it is new."""

    id: int
    url: str
    title: str
    kind: str
    author: str | None
    date: str | None
    passage: str
    tone: str | None
    first_seen: str | None


class WatchReport(TypedDict):
    """What `Collection.watch` returns."""

    query: str
    looked_at: str
    last_look: str | None
    mentions: int
    undated: int
    period: str
    timeline: list[PeriodCount]
    tones: dict[str, int]
    balance: float | None
    rising: list[RisingTerm]
    new: list[WatchMention]
    latest: list[WatchMention]
