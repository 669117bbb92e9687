"""The commands `audit`, `grep`, `graph` and `watch`, and how a terminal shows their reports."""

from __future__ import annotations

import heapq
from collections import defaultdict
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

import salticid
from salticid.cli import options
from salticid.cli.terminal import cut, print_heading, print_json, tell
from salticid.core.text import counted, one_line, printable

if TYPE_CHECKING:
    from salticid.reports import types

_FOUND_FAULTS = 1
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


@click.command(short_help="Find bad URLs, suspicious links and other faults.")
@click.option("--html", metavar="FILE", help="Also write a report that stands alone.")
@click.option("--outside", is_flag=True, help="Check links to other sites, files and images too.")
@click.option("--blocklist", metavar="FILE", help="Report links to these hosts.")
@click.option(
    "--fail-on",
    type=click.Choice(["error", "warning"]),
    help="Exit with 1 on a finding this grave or worse.",
)
@click.option("--max-pages", type=int, metavar="N", help="For --outside: at most N requests.")
@options.delay
@options.requests
@options.allow_private
@options.reporting
def audit(fail_on: str | None, as_json: bool, collection: Path | None, **given: Any) -> None:
    """Find bad URLs, protocol faults, suspicious links, and thin or duplicate pages."""
    from salticid.cli.progress import show_progress

    with show_progress(summary=False) as display:
        report = salticid.Collection(collection).audit(on_progress=display, **given)
    if display.last and display.last.stop_reason == "budget":
        tell("Not all links are checked yet. Run the same command to go on.")
    if as_json:
        print_json(report)
    else:
        _print_audit(report)
    counts = report["counts"]
    if fail_on and (counts["error"] or counts[fail_on]):
        raise click.exceptions.Exit(_FOUND_FAULTS)


@click.command(short_help="Match a regular expression in the pages' text.")
@click.argument("pattern")
@click.option("-i", "--ignore-case", is_flag=True, help="Ignore case.")
@click.option("--context", default=60, metavar="N", help="Characters on each side. [default: 60]")
@click.option("--matches", default=5, metavar="N", help="Shown for each page. [default: 5]")
@options.reporting
def grep(pattern: str, as_json: bool, collection: Path | None, **given: Any) -> None:
    """Match a regular expression in the pages' text. With --json, a page on each line."""
    pages = matches = 0
    for page in salticid.Collection(collection).grep(pattern, **given):
        pages, matches = pages + 1, matches + page["count"]
        (print_json if as_json else _print_matches)(page)
    tell(f"Matches: {matches:,}. Pages: {pages:,}.")


@click.command(short_help="Rank pages by their links, and map the site.")
@click.option("--graphml", metavar="FILE", help="Also write the graph, for Gephi or NetworkX.")
@click.option("--svg", metavar="FILE", help="Also draw a map of the site.")
@options.reporting
def graph(as_json: bool, collection: Path | None, **given: Any) -> None:
    """Show PageRank, hubs and authorities, depth, and where the links go."""
    report = salticid.Collection(collection).graph(**given)
    (print_json if as_json else _print_graph)(report)


@click.command(short_help="Follow a query's mentions over time.")
@click.argument("query", nargs=-1, required=True)
@click.option("--new", "only_new", is_flag=True, help="Print only new mentions: for cron.")
@click.option("--feed", metavar="FILE", help="Also write the latest mentions as an Atom feed.")
@click.option("--peek", is_flag=True, help="Do not count this as a look.")
@options.reporting
def watch(
    query: tuple[str, ...], only_new: bool, as_json: bool, collection: Path | None, **given: Any
) -> None:
    """Show mentions over time, their tone, rising terms, and what is new since the last look."""
    report = salticid.Collection(collection).watch(" ".join(query), **given)
    if only_new:
        for mention in report["new"]:
            (print_json if as_json else _print_mention)(mention)
    else:
        (print_json if as_json else _print_watch)(report)


def _print_audit(report: types.AuditReport) -> None:
    from salticid.reports.audit.link_check import CHECKABLE
    from salticid.reports.audit.report import tallies, unchecked_note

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
    if note := unchecked_note(report):
        can_check = report["unchecked"].keys() & CHECKABLE
        click.echo(f"{note} Add --outside to check them." if can_check else note)


def _print_matches(page: types.GrepPage) -> None:
    count = f"{page['count']:,}" if page["count_is_complete"] else f"over {page['count']:,}"
    gone = f"  gone since {page['gone_at'][:10]}" if page["gone_at"] else ""
    click.echo(f"{click.style(one_line(page['url']), fg='cyan')}  ({count}){gone}")
    for each in page["matches"]:
        match = click.style(each["match"], fg="yellow", bold=True)
        click.echo(
            f"  {each['line']:>4}: {printable(each['before'])}{match}{printable(each['after'])}"
        )


def _print_graph(report: types.GraphReport) -> None:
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
    for heading, groups in (("Sections", report["sections"]), ("Subjects", report["subjects"])):
        print_heading(heading, "pages, share of PageRank, where their links go")
        for group in groups:
            sizes = f"{group['pages']:>7,}  {group['pagerank']:>4.0%}"
            click.echo(f"  {_fit(group['name'], 24)}{sizes}  {_destinations(group)}")
    outside = {row["domain"]: row["links"] for row in report["outside"][:_TOP_PAGES]}
    _print_bars("Links to other sites", outside)


def _print_watch(report: types.WatchReport) -> None:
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
    # All now count as seen, so all are shown. A first look only sets the start.
    shown = report["new"] if report["last_look"] else report["new"][:_NEW_SHOWN]
    for mention in shown:
        _print_mention(mention)
    if others := len(report["new"]) - len(shown):
        click.echo(f"  and {others:,} earlier ones. The next look shows only what is new.")


def _print_mention(mention: types.WatchMention) -> None:
    facts = [mention["date"], mention["author"], mention["title"]]
    click.secho(f"  {one_line(' · '.join(filter(None, facts)))}", bold=True)
    click.secho(f"  {one_line(mention['url'])}", fg="cyan")
    click.echo(f"  {one_line(mention['passage'])}\n")


def _print_finding(finding: types.Finding) -> None:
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


def _destinations(group: types.PageGroup) -> str:
    total = sum(group["links_to"].values())
    names = {group["name"]: "itself"}
    heaviest = list(group["links_to"].items())[:3]
    return "; ".join(f"{one_line(names.get(to, to))} {count / total:.0%}" for to, count in heaviest)


def _depth_name(depth: int | None) -> str:
    return "no path" if depth is None else str(depth)


def _fit(text: str, width: int) -> str:
    return cut(text, width).ljust(width)
