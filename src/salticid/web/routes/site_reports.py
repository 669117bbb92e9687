"""The reports on a site: its audit, its link graph and its changes."""

from heapq import nlargest
from operator import itemgetter
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from markupsafe import Markup

from salticid.web.downloads import Download, download
from salticid.web.parameters import ROWS, Offset
from salticid.web.rendering import show
from salticid.web.visit import Visitor

pages = APIRouter()
api = APIRouter(tags=["Reports"])

_LEADERS = 10


@api.get("/audit")
def audit(visit: Visitor) -> dict[str, Any]:
    """What `salticid audit --json` gives. Nothing is fetched."""
    return visit.site.reports.audit()


@api.get("/audit/html", response_class=Download, status_code=200)
def audit_file(visit: Visitor) -> Download:
    """The audit as one HTML file."""
    from salticid.reports.audit.display import as_html

    return download("audit.html", lambda path: path.write_text(as_html(audit(visit)), "utf-8"))


@api.get("/graph")
def graph(visit: Visitor) -> dict[str, Any]:
    """What `salticid graph --json` gives."""
    return visit.site.reports.graph()


@api.get("/graph/graphml", response_class=Download, status_code=200)
def graph_file(visit: Visitor) -> Download:
    """The pages and their links, as GraphML."""
    return download("graph.graphml", lambda path: visit.site.collection.graph(graphml=path))


@api.get("/changes")
def changes(
    visit: Visitor,
    url: Annotated[str | None, Query(description="One page's versions, with their diffs.")] = None,
    all_runs: bool = False,
) -> list[dict[str, Any]]:
    """What the last refresh found new, changed or gone."""
    if not visit.site.browser.exists():
        return []
    return visit.site.collection.changes(url, all_runs=all_runs)


@pages.get("/audit")
def audit_page(visit: Visitor, check: str | None = None, offset: Offset = 0) -> Response:
    from salticid.reports.audit.display import tallies

    if not visit.site.browser.holdings().pages:
        return show(visit, "no_report.html", heading="Audit")
    report = audit(visit)
    # The one asked for, or else the worst: "error" sorts before "warning".
    failed = [each for each in report["checks"] if each["count"]]
    chosen = min(failed, key=lambda each: (each["check"] != check, each["severity"]), default=None)
    findings = [each for each in report["findings"] if chosen and each["check"] == chosen["check"]]
    return show(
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
def graph_page(visit: Visitor) -> Response:
    from salticid.reports.graph.drawing import site_map

    if not visit.site.browser.holdings().pages:
        return show(visit, "no_report.html", heading="Graph")
    report = graph(visit)
    leaders = {
        score: nlargest(_LEADERS, report["pages"], key=itemgetter(score))
        for score in ("pagerank", "hub", "authority")
    }
    drawn = Markup(site_map(report))  # its own template has escaped it
    return show(visit, "graph.html", report=report, leaders=leaders, site_map=drawn)


@pages.get("/changes")
def changes_page(visit: Visitor, url: str | None = None, offset: Offset = 0) -> Response:
    found = changes(visit, url, all_runs=True)
    return show(visit, "changes.html", changes=found, url=url, offset=offset, rows=ROWS)
