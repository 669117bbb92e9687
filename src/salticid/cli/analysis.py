"""`audit`, `grep`, `graph` and `watch`."""

from pathlib import Path
from typing import Any

import click

import salticid
from salticid.cli import options, report_views
from salticid.cli.terminal import print_json, tell

FOUND_FAULTS = 1


@click.command(short_help="Find bad URLs, suspicious links and other faults.")
@click.option("--html", metavar="FILE", help="Also write a report that stands alone.")
@click.option("--outside", is_flag=True, help="Check links to other sites and to files too.")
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
@options.as_json
@options.collection
def audit(fail_on: str | None, as_json: bool, collection: Path | None, **given: Any) -> None:
    """Find bad URLs, protocol faults, suspicious links, and thin or duplicate pages."""
    from salticid.cli.progress import watching

    with watching(summary=False) as display:
        report = salticid.Collection(collection).audit(on_progress=display, **given)
    if display.last and display.last.stop_reason == "budget":
        tell("Not all links are checked yet. Run the same command to go on.")
    if as_json:
        print_json(report)
    else:
        report_views.print_audit(report)
    counts = report["counts"]
    if fail_on and (counts["error"] or counts[fail_on]):
        raise click.exceptions.Exit(FOUND_FAULTS)


@click.command(short_help="Match a regular expression in the pages' text.")
@click.argument("pattern")
@click.option("-i", "--ignore-case", is_flag=True, help="Ignore case.")
@click.option("--context", default=60, metavar="N", help="Characters on each side. [default: 60]")
@click.option("--matches", default=5, metavar="N", help="Shown for each page. [default: 5]")
@options.as_json
@options.collection
def grep(pattern: str, as_json: bool, collection: Path | None, **given: Any) -> None:
    """Match a regular expression (RE2) in the pages' text. With --json, a page on each line."""
    pages = matches = 0
    for page in salticid.Collection(collection).grep(pattern, **given):
        pages, matches = pages + 1, matches + page["count"]
        (print_json if as_json else report_views.print_matches)(page)
    tell(f"Matches: {matches:,}. Pages: {pages:,}.")


@click.command(short_help="Rank pages by their links, and map the site.")
@click.option("--graphml", metavar="FILE", help="Also write the graph, for Gephi or NetworkX.")
@click.option("--svg", metavar="FILE", help="Also draw a map of the site.")
@options.as_json
@options.collection
def graph(as_json: bool, collection: Path | None, **given: Any) -> None:
    """Show PageRank, hubs and authorities, depth, and where the links go."""
    report = salticid.Collection(collection).graph(**given)
    (print_json if as_json else report_views.print_graph)(report)


@click.command(short_help="Follow a query's mentions over time.")
@click.argument("query", nargs=-1, required=True)
@click.option("--new", "only_new", is_flag=True, help="Print only new mentions: for cron.")
@click.option("--feed", metavar="FILE", help="Also write the latest mentions as an Atom feed.")
@click.option("--peek", is_flag=True, help="Do not count this as a look.")
@options.as_json
@options.collection
def watch(
    query: tuple[str, ...], only_new: bool, as_json: bool, collection: Path | None, **given: Any
) -> None:
    """Show mentions over time, their tone, rising terms, and what is new since the last look."""
    report = salticid.Collection(collection).watch(" ".join(query), **given)
    if only_new:
        for mention in report["new"]:
            (print_json if as_json else report_views.print_mention)(mention)
    else:
        (print_json if as_json else report_views.print_watch)(report)


COMMANDS = [audit, grep, graph, watch]
