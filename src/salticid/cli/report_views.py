"""The reports, as a terminal shows them."""

import heapq
from collections import defaultdict
from operator import itemgetter
from typing import Literal

import click

from salticid.cli.terminal import cut, print_heading
from salticid.core.text import counted, one_line, printable
from salticid.reports.types import (
    AuditReport,
    Finding,
    GraphReport,
    GrepPage,
    PageGroup,
    WatchMention,
    WatchReport,
)

_FINDINGS_SHOWN = 5
_TOP_PAGES = 10
_NEW_SHOWN = 10
_BAR = 30
_SCORES: dict[Literal["pagerank", "authority", "hub"], str] = {
    "pagerank": "PageRank",
    "authority": "Authorities",
    "hub": "Hubs",
}
_COLOURS = {"error": "red", "warning": "yellow"}


def print_audit(report: AuditReport) -> None:
    from salticid.reports.audit.display import tallies

    by_check = defaultdict(list)
    for finding in report["findings"]:
        by_check[finding["check"]].append(finding)
    for heading, counts in tallies(report).items():
        _print_bars(heading, counts)
    for check in (each for each in report["checks"] if each["count"]):
        severity = click.style(check["severity"], fg=_COLOURS[check["severity"]])
        print_heading(f"{check['group']}: {check['title']}", f"{check['count']:,} ({severity})")
        for finding in by_check[check["check"]][:_FINDINGS_SHOWN]:
            _print_finding(finding)
        if check["count"] > _FINDINGS_SHOWN:
            click.echo(f"  and {check['count'] - _FINDINGS_SHOWN:,} more: see --html or --json")
    totals = ", ".join(counted(count, severity) for severity, count in report["counts"].items())
    print_heading(f"{counted(len(report['pages']), 'page')}: {totals}.")


def print_matches(page: GrepPage) -> None:
    count = f"{page['count']:,}" if page["count_is_complete"] else f"over {page['count']:,}"
    click.echo(f"{click.style(one_line(page['url']), fg='cyan')}  ({count})")
    for each in page["matches"]:
        match = click.style(each["match"], fg="yellow", bold=True)
        click.echo(
            f"  {each['line']:>4}: {printable(each['before'])}{match}{printable(each['after'])}"
        )


def print_graph(report: GraphReport) -> None:
    pages, links = report["pages"], report["links"]
    click.echo(
        f"{counted(len(pages), 'page')}, with {counted(links['inside'], 'link')} among them, "
        f"{links['unfetched']:,} to pages not stored, and {links['outside']:,} to other sites."
    )
    if not pages:
        return
    for score, heading in _SCORES.items():
        print_heading(heading)
        for page in heapq.nlargest(_TOP_PAGES, pages, key=itemgetter(score)):
            click.echo(f"  {page[score]:.4f}  {_fit(page['title'], 30)}  {one_line(page['url'])}")
    depths = {_depth_name(row["depth"]): row["pages"] for row in report["depths"]}
    _print_bars("Pages by links from a seed", depths)
    for kind in ("sections", "subjects"):
        print_heading(kind.title(), "pages, share of PageRank, where their links go")
        for group in report[kind]:
            sizes = f"{group['pages']:>7,}  {group['pagerank']:>4.0%}"
            click.echo(f"  {_fit(group['name'], 24)}{sizes}  {_destinations(group)}")
    outside = {row["domain"]: row["links"] for row in report["outside"][:_TOP_PAGES]}
    _print_bars("Links to other sites", outside)


def print_watch(report: WatchReport) -> None:
    undated = f" ({report['undated']:,} undated)" if report["undated"] else ""
    click.echo(f"{counted(report['mentions'], 'mention')} of “{report['query']}”{undated}.")
    if report["balance"] is not None:
        tones = ", ".join(f"{count:,} {tone}" for tone, count in report["tones"].items())
        click.echo(f"Tone: {tones}; balance {report['balance']:+.2f}.")
    periods = {row["period"]: row["mentions"] for row in report["timeline"]}
    _print_bars(f"Mentions by {report['period']}", periods)
    if report["rising"]:
        print_heading(f"Rising since {report['rising'][0]['since']}")
    for word in report["rising"]:
        uses = f"{word['recent']:>5,} since, {word['earlier']:,} before"
        click.echo(f"  {_fit(word['term'], 20)}{uses}")
    since = f"New since {report['last_look']}" if report["last_look"] else "New at this first look"
    print_heading(since, f"{len(report['new']):,}")
    for mention in report["new"][:_NEW_SHOWN]:
        print_mention(mention)


def print_mention(mention: WatchMention) -> None:
    facts = [mention["date"], mention["author"], mention["title"]]
    click.secho(f"  {one_line(' · '.join(filter(None, facts)))}", bold=True)
    click.secho(f"  {one_line(mention['url'])}", fg="cyan")
    click.echo(f"  {one_line(mention['passage'])}\n")


def _print_finding(finding: Finding) -> None:
    click.echo(f"  {one_line(finding['url'])}: {one_line(finding['evidence'])}")
    if finding["pages"]:
        others = finding["page_count"] - 1
        rest = f" and {counted(others, 'other page')}" if others else ""
        click.secho(f"    on {one_line(finding['pages'][0])}{rest}", dim=True)


def _print_bars(heading: str, counts: dict[str, int]) -> None:
    if not any(counts.values()):
        return
    print_heading(heading)
    width, most = min(max(map(len, counts)), 32), max(counts.values())
    for name, count in counts.items():
        bar = click.style("█" * round(_BAR * count / most), fg="cyan")
        click.echo(f"  {_fit(name, width)}  {count:>7,}  {bar}")


def _destinations(group: PageGroup) -> str:
    total = sum(group["links_to"].values())
    names = {group["name"]: "itself"}
    heaviest = list(group["links_to"].items())[:3]
    return "; ".join(f"{one_line(names.get(to, to))} {count / total:.0%}" for to, count in heaviest)


def _depth_name(depth: int | None) -> str:
    return "no path" if depth is None else str(depth)


def _fit(text: str, width: int) -> str:
    return cut(text, width).ljust(width)
