"""Prepare an audit for display, and write it as HTML."""

from bisect import bisect_right
from collections import Counter

from salticid.reports.rendering import render
from salticid.reports.types import AuditReport

_BOUNDS = (50, 200, 500, 1_000, 3_000)
_BANDS = ("under 50", "50 to 199", "200 to 499", "500 to 999", "1,000 to 2,999", "3,000 or more")
_SHOWN = 500


def tallies(report: AuditReport) -> dict[str, dict[str, int]]:
    """The statistics that are shown beside the findings, by heading."""
    bands = Counter(bisect_right(_BOUNDS, page["words"]) for page in report["pages"])
    protocols = report["protocols"]
    return {
        "Pages by words of main text": {band: bands[place] for place, band in enumerate(_BANDS)},
        "Pages by scheme": protocols["schemes"],
        "Pages by HTTP version": protocols["http_versions"],
        "Links by scheme": protocols["link_schemes"],
    }


def as_html(report: AuditReport) -> str:
    return render("audit.html", report=report, tallies=tallies(report), shown=_SHOWN)
