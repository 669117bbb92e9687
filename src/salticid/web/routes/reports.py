"""The reports on a site: its audit, its link graph and its changes."""

from collections.abc import Iterator, Mapping, Sequence
from heapq import nlargest
from itertools import islice
from operator import itemgetter
from typing import Annotated, Any

from fastapi import APIRouter, Form, HTTPException, Query, Response
from markupsafe import Markup
from pydantic import BaseModel

from salticid.core.errors import UsageError
from salticid.web.context import ROWS, Authorized, Limit, Offset, RequestContext
from salticid.web.rendering import html_response, link, redirect
from salticid.web.routes.export import Download, download

pages = APIRouter()
api = APIRouter(tags=["Reports"])


class WatchRequest(BaseModel):
    q: str


@api.get("/grep")
def grep(
    visit: Authorized,
    pattern: str,
    ignore_case: bool = False,
    limit: Limit = ROWS,
    offset: Offset = 0,
) -> Sequence[Mapping[str, Any]]:
    """The pages whose text matches a regular expression, as `salticid grep --json` gives them."""
    return _window(visit.site.collection.grep(pattern, ignore_case=ignore_case), limit, offset)


@api.get("/questions")
def questions(
    visit: Authorized, limit: Limit = ROWS, offset: Offset = 0
) -> Sequence[Mapping[str, Any]]:
    """Questions in threads, each with its best answer, with the fields of `export qa`."""
    return _window(visit.site.collection.records("qa"), limit, offset)


@api.get("/watch")
def watch(visit: Authorized, q: str) -> Mapping[str, Any]:
    """What `salticid watch --json` gives. It does not count as a look.

    Only the owner and the local reader are told of earlier looks.
    """
    report = visit.site.collection.watch(q, peek=True)
    if _keeps_watch(visit):
        return report
    latest = [mention | {"first_seen": None} for mention in report["latest"]]
    latest.sort(key=lambda mention: mention["date"] or "", reverse=True)
    return report | {"last_look": None, "new": [], "latest": latest}


@api.post("/watch/looks", status_code=204)
def note_look(visit: Authorized, look: WatchRequest) -> None:
    """Count the query's mentions as seen, so that only later ones are new."""
    if not _keeps_watch(visit):
        raise HTTPException(403, "only the owner may mark mentions as seen")
    visit.site.collection.watch(look.q)


@pages.get("/grep")
def grep_page(
    visit: Authorized, pattern: str = "", ignore_case: bool = False, offset: Offset = 0
) -> Response:
    if not visit.site.browser.exists():
        return html_response(visit, "no_report.html", heading="Patterns")
    try:
        found, error = grep(visit, pattern, ignore_case, ROWS + 1, offset) if pattern else [], None
    except UsageError as fault:
        found, error = [], fault.with_flags
    return html_response(
        visit,
        "grep.html",
        400 if error else 200,
        pattern=pattern,
        ignore_case=ignore_case,
        found=found,
        error=error,
        offset=offset,
        rows=ROWS,
    )


@pages.get("/questions")
def questions_page(visit: Authorized, offset: Offset = 0) -> Response:
    found = questions(visit, ROWS + 1, offset) if visit.site.browser.exists() else []
    return html_response(visit, "questions.html", found=found, offset=offset, rows=ROWS)


@pages.get("/watch")
def watch_page(visit: Authorized, q: str = "") -> Response:
    if not visit.site.browser.exists():
        return html_response(visit, "no_report.html", heading="Watch")
    try:
        report, error = watch(visit, q) if q else None, None
    except UsageError as fault:
        report, error = None, fault.with_flags
    status, keeps = 400 if error else 200, _keeps_watch(visit)
    return html_response(
        visit, "watch.html", status, query=q, report=report, error=error, keeps_watch=keeps
    )


@pages.post("/watch")
def look_from_form(visit: Authorized, look: Annotated[WatchRequest, Form()]) -> Response:
    note_look(visit, look)
    return redirect(link("/watch", q=look.q))


def _keeps_watch(visit: RequestContext) -> bool:
    """A collection has one record of looks, which the command line shares. It is history."""
    return visit.account is None or visit.account.is_owner


def _window(
    records: Iterator[Mapping[str, Any]], limit: int, offset: int
) -> Sequence[Mapping[str, Any]]:
    return list(islice(records, offset, offset + limit))


_LEADERS = 10


@api.get("/audit")
def audit(visit: Authorized) -> Mapping[str, Any]:
    """What `salticid audit --json` gives. Nothing is fetched."""
    return visit.site.reports.audit()


@api.get("/audit/html", response_class=Download, status_code=200)
def audit_file(visit: Authorized) -> Download:
    """The audit as one HTML file."""
    from salticid.reports.audit.display import as_html

    report = visit.site.reports.audit()
    return download("audit.html", lambda path: path.write_text(as_html(report), "utf-8"))


@api.get("/graph")
def graph(visit: Authorized) -> Mapping[str, Any]:
    """What `salticid graph --json` gives."""
    return visit.site.reports.graph()


@api.get("/graph/graphml", response_class=Download, status_code=200)
def graph_file(visit: Authorized) -> Download:
    """The pages and their links, as GraphML."""
    return download("graph.graphml", lambda path: visit.site.collection.graph(graphml=path))


@api.get("/changes")
def changes(
    visit: Authorized,
    url: Annotated[str | None, Query(description="One page's versions, with their diffs.")] = None,
    all_runs: bool = False,
) -> Sequence[Mapping[str, Any]]:
    """What the last refresh found new, changed or gone."""
    if not visit.site.browser.exists():
        return []
    return visit.site.collection.changes(url, all_runs=all_runs)


@pages.get("/audit")
def audit_page(visit: Authorized, check: str | None = None, offset: Offset = 0) -> Response:
    from salticid.reports.audit.display import tallies

    if not visit.site.browser.summary().pages:
        return html_response(visit, "no_report.html", heading="Audit")
    report = visit.site.reports.audit()
    # The one asked for, or else the worst: "error" sorts before "warning".
    failed = [each for each in report["checks"] if each["count"]]
    chosen = min(failed, key=lambda each: (each["check"] != check, each["severity"]), default=None)
    findings = [each for each in report["findings"] if chosen and each["check"] == chosen["check"]]
    return html_response(
        visit,
        "audit.html",
        report=report,
        tallies=tallies(report),
        chosen=chosen,
        findings=findings[offset : offset + ROWS],
        offset=offset,
        rows=ROWS,
    )


@pages.get("/graph")
def graph_page(visit: Authorized) -> Response:
    from salticid.reports.graph.drawing import site_map

    if not visit.site.browser.summary().pages:
        return html_response(visit, "no_report.html", heading="Graph")
    report = visit.site.reports.graph()
    leaders = {
        score: nlargest(_LEADERS, report["pages"], key=itemgetter(score))
        for score in ("pagerank", "hub", "authority")
    }
    drawn = Markup(site_map(report))  # its own template has escaped it
    return html_response(visit, "graph.html", report=report, leaders=leaders, site_map=drawn)


@pages.get("/changes")
def changes_page(visit: Authorized, url: str | None = None, offset: Offset = 0) -> Response:
    found = changes(visit, url, all_runs=True)
    return html_response(visit, "changes.html", changes=found, url=url, offset=offset, rows=ROWS)
