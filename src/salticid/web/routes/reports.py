"""The reports: audit, link graph, changes, grep, questions and watch."""

from collections.abc import Mapping, Sequence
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


_TOP_PAGES = 10


class WatchRequest(BaseModel):
    """The query whose mentions count as seen."""

    q: str


@api.get("/audit")
def audit(ctx: Authorized) -> Mapping[str, Any]:
    """What `salticid audit --json` gives. Nothing is fetched."""
    return ctx.app.reports.audit()


@api.get("/audit/html", response_class=Download, status_code=200)
def audit_file(ctx: Authorized) -> Download:
    """The audit as one HTML file."""
    from salticid.reports.audit.report import as_html

    report = ctx.app.reports.audit()
    return download("audit.html", lambda path: path.write_text(as_html(report), "utf-8"))


@api.get("/graph")
def graph(ctx: Authorized) -> Mapping[str, Any]:
    """What `salticid graph --json` gives."""
    return ctx.app.reports.graph()


@api.get("/graph/graphml", response_class=Download, status_code=200)
def graph_file(ctx: Authorized) -> Download:
    """The pages and their links, as GraphML."""
    return download("graph.graphml", lambda path: ctx.app.collection.graph(graphml=path))


@api.get("/changes")
def changes(
    ctx: Authorized,
    url: Annotated[str | None, Query(description="One page's versions, with their diffs.")] = None,
    all_runs: bool = False,
) -> Sequence[Mapping[str, Any]]:
    """What the last refresh found new, changed or gone."""
    if not ctx.app.reader.exists():
        return []
    return ctx.app.collection.changes(url, all_runs=all_runs)


@api.get("/grep")
def grep(
    ctx: Authorized,
    pattern: str,
    ignore_case: bool = False,
    limit: Limit = ROWS,
    offset: Offset = 0,
) -> Sequence[Mapping[str, Any]]:
    """The pages whose text matches a regular expression, as `salticid grep --json` gives them."""
    found = ctx.app.collection.grep(pattern, ignore_case=ignore_case)
    return list(islice(found, offset, offset + limit))


@api.get("/questions")
def questions(
    ctx: Authorized, limit: Limit = ROWS, offset: Offset = 0
) -> Sequence[Mapping[str, Any]]:
    """Questions in threads, each with its best answer, with the fields of `export qa`."""
    return list(islice(ctx.app.collection.records("qa"), offset, offset + limit))


@api.get("/watch")
def watch(ctx: Authorized, q: str) -> Mapping[str, Any]:
    """What `salticid watch --json` gives. It does not count as a look.

    Only the owner and the local user are told of earlier looks.
    """
    report = ctx.app.collection.watch(q, peek=True)
    if _owns_watch_state(ctx):
        return report
    latest = [mention | {"first_seen": None} for mention in report["latest"]]
    latest.sort(key=lambda mention: mention["date"] or "", reverse=True)
    return report | {"last_look": None, "new": [], "latest": latest}


@api.post("/watch/looks", status_code=204)
def note_look(ctx: Authorized, params: WatchRequest) -> None:
    """Count the query's mentions as seen, so that only later ones are new."""
    if not _owns_watch_state(ctx):
        raise HTTPException(403, "only the owner may mark mentions as seen")
    ctx.app.collection.watch(params.q)


@pages.get("/audit")
def audit_page(ctx: Authorized, check: str | None = None, offset: Offset = 0) -> Response:
    from salticid.reports.audit.report import tallies

    if not ctx.app.reader.summary().pages:
        return html_response(ctx, "no_report.html", heading="Audit")
    report = ctx.app.reports.audit()
    # The one asked for, or else the worst: "error" sorts before "warning".
    failed = [each for each in report["checks"] if each["count"]]
    chosen = min(failed, key=lambda each: (each["check"] != check, each["severity"]), default=None)
    findings = [each for each in report["findings"] if chosen and each["check"] == chosen["check"]]
    return html_response(
        ctx,
        "audit.html",
        report=report,
        tallies=tallies(report),
        chosen=chosen,
        findings=findings[offset : offset + ROWS],
        offset=offset,
    )


@pages.get("/graph")
def graph_page(ctx: Authorized) -> Response:
    from salticid.reports.graph import site_map

    if not ctx.app.reader.summary().pages:
        return html_response(ctx, "no_report.html", heading="Graph")
    report = ctx.app.reports.graph()
    leaders = {
        score: nlargest(_TOP_PAGES, report["pages"], key=itemgetter(score))
        for score in ("pagerank", "hub", "authority")
    }
    drawn = Markup(site_map(report))  # its own template has escaped it
    return html_response(ctx, "graph.html", report=report, leaders=leaders, site_map=drawn)


@pages.get("/changes")
def changes_page(ctx: Authorized, url: str | None = None, offset: Offset = 0) -> Response:
    found = changes(ctx, url, all_runs=True)
    return html_response(ctx, "changes.html", changes=found, url=url, offset=offset)


@pages.get("/grep")
def grep_page(
    ctx: Authorized, pattern: str = "", ignore_case: bool = False, offset: Offset = 0
) -> Response:
    if not ctx.app.reader.exists():
        return html_response(ctx, "no_report.html", heading="Patterns")
    try:
        found, error = grep(ctx, pattern, ignore_case, ROWS + 1, offset) if pattern else [], None
    except UsageError as failure:
        found, error = [], failure
    form = {"pattern": pattern, "ignore_case": ignore_case}
    return html_response(ctx, "grep.html", error, found=found, offset=offset, **form)


@pages.get("/questions")
def questions_page(ctx: Authorized, offset: Offset = 0) -> Response:
    found = questions(ctx, ROWS + 1, offset) if ctx.app.reader.exists() else []
    return html_response(ctx, "questions.html", found=found, offset=offset)


@pages.get("/watch")
def watch_page(ctx: Authorized, q: str = "") -> Response:
    if not ctx.app.reader.exists():
        return html_response(ctx, "no_report.html", heading="Watch")
    try:
        report, error = watch(ctx, q) if q else None, None
    except UsageError as failure:
        report, error = None, failure
    owns = _owns_watch_state(ctx)
    return html_response(ctx, "watch.html", error, query=q, report=report, owns_watch_state=owns)


@pages.post("/watch")
def look_from_form(ctx: Authorized, params: Annotated[WatchRequest, Form()]) -> Response:
    note_look(ctx, params)
    return redirect(link("/watch", q=params.q))


def _owns_watch_state(ctx: RequestContext) -> bool:
    """A collection has one watch history, shared with the command line and so the owner's."""
    return ctx.account is None or ctx.account.is_owner
