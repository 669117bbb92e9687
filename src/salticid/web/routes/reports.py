"""The reports: audit, link graph, changes, grep, questions and watch."""

import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from heapq import nlargest
from itertools import islice
from operator import itemgetter
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, HTTPException, Query, Response
from markupsafe import Markup
from pydantic import BaseModel, Field

from salticid.api.crawl_spec import CrawlSpec
from salticid.core.errors import UsageError
from salticid.web.context import ROWS, Authorized, Limit, Manager, Offset, RequestContext
from salticid.web.rendering import html_response, link, redirect
from salticid.web.routes.export import Download, download

pages = APIRouter()
api = APIRouter(tags=["Reports"])


_TOP_PAGES = 10


class WatchRequest(BaseModel):
    """The query whose mentions count as seen."""

    q: str
    ids: list[int] = Field(default=[], description="Only these mentions. By default, all.")


def _with_collection(ctx: Authorized) -> RequestContext:
    if not ctx.app.reader.exists():
        raise HTTPException(409, "nothing has been crawled yet; start with POST /api/crawl")
    return ctx


Reporting = Annotated[RequestContext, Depends(_with_collection)]


@api.get("/audit")
def audit(ctx: Reporting) -> Mapping[str, Any]:
    """What `salticid audit --json` gives. Nothing is fetched."""
    return ctx.app.reports.audit()


@api.get("/audit/html", response_class=Download, status_code=200)
def audit_file(ctx: Reporting) -> Download:
    """The audit as one HTML file."""
    from salticid.reports.audit.report import as_html

    report = ctx.app.reports.audit()
    return download("audit.html", lambda path: path.write_text(as_html(report), "utf-8"))


@api.get("/graph")
def graph(ctx: Reporting) -> Mapping[str, Any]:
    """What `salticid graph --json` gives."""
    return ctx.app.reports.graph()


@api.get("/graph/graphml", response_class=Download, status_code=200)
def graph_file(ctx: Reporting) -> Download:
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
    ctx: Reporting,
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
    ctx: Reporting, limit: Limit = ROWS, offset: Offset = 0
) -> Sequence[Mapping[str, Any]]:
    """Questions in threads, each with its best answer, with the fields of `export qa`."""
    return ctx.app.reports.questions()[offset : offset + limit]


@api.get("/watch")
def watch(ctx: Reporting, q: str, limit: Limit = 100, offset: Offset = 0) -> Mapping[str, Any]:
    """What `salticid watch --json` gives. It does not count as a look.

    Only the owner and the local user are told of earlier looks.
    """
    if _owns_watch_state(ctx):
        return ctx.app.collection.watch(q, peek=True, limit=limit, offset=offset)
    report = ctx.app.collection.watch(q, peek=True, limit=sys.maxsize)
    latest = [mention | {"first_seen": None} for mention in report["latest"]]
    latest.sort(key=lambda mention: mention["date"] or "", reverse=True)
    return report | {"last_look": None, "new": [], "latest": latest[offset : offset + limit]}


@api.post("/watch/looks", status_code=204)
def note_look(ctx: Reporting, params: WatchRequest) -> None:
    """Count the query's mentions as seen, so that only later ones are new."""
    if not _owns_watch_state(ctx):
        raise HTTPException(403, "only the owner may mark mentions as seen")
    ctx.app.collection.watch(params.q, seen=params.ids or None)


@pages.get("/audit")
def audit_page(ctx: Authorized, check: str | None = None, offset: Offset = 0) -> Response:
    from salticid.reports.audit.link_check import CHECKABLE
    from salticid.reports.audit.report import tallies, unchecked_note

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
        unchecked=unchecked_note(report),
        checkable=sum(report["unchecked"].get(kind, 0) for kind in CHECKABLE),
        chosen=chosen,
        findings=findings[offset : offset + ROWS],
        offset=offset,
    )


@pages.post("/audit")
def check_links_from_form(ctx: Manager) -> Response:
    ctx.app.crawls.start(CrawlSpec(kind="audit"))
    return redirect("/crawl")


@pages.get("/graph")
def graph_page(ctx: Authorized) -> Response:
    from salticid.reports.site_map import site_map

    if not ctx.app.reader.summary().pages:
        return html_response(ctx, "no_report.html", heading="Graph")
    report = ctx.app.reports.graph()
    leaders = {
        score: nlargest(_TOP_PAGES, report["pages"], key=itemgetter(score))
        for score in ("pagerank", "hub", "authority")
    }
    # Its own template has escaped it.
    drawn = Markup(site_map(report, lambda url: link("/pages/at", url=url)))
    return html_response(ctx, "graph.html", report=report, leaders=leaders, site_map=drawn)


@pages.get("/changes")
def changes_page(
    ctx: Authorized, url: str | None = None, run: int | None = None, offset: Offset = 0
) -> Response:
    found = changes(ctx, url, all_runs=True)
    runs = [] if url else ctx.app.reader.refreshes()
    counts = {each.id: Counter[str]() for each in runs}
    if runs:
        for change in found:
            counts[change["run"]][change["change"]] += 1
        run = run if run in counts else runs[0].id
        found = [change for change in found if change["run"] == run]
    shown: dict[str, Any] = {"runs": runs, "run": run, "counts": counts, "offset": offset}
    return html_response(ctx, "changes.html", changes=found, url=url, **shown)


@pages.get("/grep")
def grep_page(
    ctx: Authorized, pattern: str = "", ignore_case: bool = False, offset: Offset = 0
) -> Response:
    if not ctx.app.reader.exists():
        return html_response(ctx, "no_report.html", heading="Patterns")
    shown, totals, error = [], Counter[str](), None
    try:
        for page in ctx.app.collection.grep(pattern, ignore_case=ignore_case) if pattern else ():
            if offset <= totals["pages"] < offset + ROWS:
                shown.append(page)
            totals.update(pages=1, matches=page["count"], cut=not page["count_is_complete"])
    except UsageError as failure:
        shown, error = [], failure
    form = {"pattern": pattern, "ignore_case": ignore_case}
    return html_response(ctx, "grep.html", error, found=shown, totals=totals, offset=offset, **form)


@pages.get("/questions")
def questions_page(ctx: Authorized, offset: Offset = 0) -> Response:
    found = ctx.app.reports.questions() if ctx.app.reader.exists() else []
    return html_response(ctx, "questions.html", found=found, offset=offset)


@pages.get("/watch")
def watch_page(ctx: Authorized, q: str = "", offset: Offset = 0) -> Response:
    if not ctx.app.reader.exists():
        return html_response(ctx, "no_report.html", heading="Watch")
    try:
        report, error = watch(ctx, q, ROWS + 1, offset) if q else None, None
    except UsageError as failure:
        report, error = None, failure
    values = {"query": q, "offset": offset, "owns_watch_state": _owns_watch_state(ctx)}
    return html_response(ctx, "watch.html", error, report=report, **values)


@pages.post("/watch")
def look_from_form(ctx: Authorized, params: Annotated[WatchRequest, Form()]) -> Response:
    note_look(ctx, params)
    return redirect(link("/watch", q=params.q))


def _owns_watch_state(ctx: RequestContext) -> bool:
    """A collection has one watch history, shared with the command line and so the owner's."""
    return ctx.account is None or ctx.account.is_owner
