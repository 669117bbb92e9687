"""The commands that explain a crawl or a page, such as `status`, `why` and `inspect`."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import click

import salticid
from salticid.cli import forms, forum, options
from salticid.cli.terminal import print_facts, print_heading, print_json, size, tell
from salticid.core.completeness import describe_gaps
from salticid.core.progress import ENDINGS
from salticid.core.text import counted, one_line, printable

if TYPE_CHECKING:
    from salticid.reports.types import SiteScope
    from salticid.types import PageDiff, Status, WhyReport

_Facts = Iterator[tuple[str, object]]

_HOSTS_SHOWN = 10
_SITES_NAMED = 3
_COMPLETE = {True: "yes", False: "no", None: "not known: there is no evidence either way"}
_REMEDIES = {
    "behind a login": "pass your browser's cookies with --cookies",
    "another site": "give that site as a seed",
    "excluded": "pass --reset-scope, without the --exclude that matches",
    "not included": "add an --include that matches",
    "too deep": "raise --max-depth",
    "private address": "pass --allow-private",
    "trap": "pass --retry-failed, or give it as a seed",
    "acts": "give it as a seed, if you are sure that it changes nothing",
}

_FACTS = (
    "url",
    "title",
    "headline",
    "kind",
    "language",
    "author",
    "published",
    "description",
    "relevance",
)
_PARTS = ("text", "markdown", "links", "posts", "pagination", "forms", "record")
_TEXT_SHOWN = 1_200
_LINKS_SHOWN = 15


@click.command(short_help="Show what is stored, queued, skipped and failed.")
@options.reporting
def status(as_json: bool, collection: Path | None) -> None:
    """Show what is stored, queued, skipped and failed, and why."""
    found = salticid.Collection(collection).status()
    if as_json:
        print_json(found)
    else:
        print_facts(_status_facts(found))


@click.command(short_help="Say how a collection was made, and what it lacks.")
@options.reporting
def describe(as_json: bool, collection: Path | None) -> None:
    """Say how a collection was made and what it lacks, as Markdown for a paper's methods."""
    found = salticid.Collection(collection).describe()
    if as_json:
        print_json(found)
    else:
        click.echo(printable(found["markdown"]), nl=False)


@click.command(short_help="Tell why a URL was fetched or skipped.")
@click.argument("url")
@options.reporting
def why(url: str, as_json: bool, collection: Path | None) -> None:
    """Tell how a page, post or record was found, and why it was fetched or skipped."""
    found = salticid.Collection(collection).why(url)
    if as_json:
        print_json(found)
        return
    print_facts(_why_facts(found))
    print_heading("How it was found")
    for step in found["path"]:
        anchor = f"  “{one_line(step['anchor'])[:60]}”" if step["anchor"] else ""
        relevance = "" if step["relevance"] is None else f"  (relevance {step['relevance']:.2f})"
        click.echo(f"  {step['found_as']:<8}  {one_line(step['url'])}{anchor}{relevance}")


@click.command(short_help="List what a refresh found new, changed or gone.")
@click.argument("url", required=False)
@click.option("--all", "all_runs", is_flag=True, help="Of every refresh, not the last alone.")
@options.reporting
def changes(url: str | None, all_runs: bool, as_json: bool, collection: Path | None) -> None:
    """List what `crawl --refresh` found new, changed or gone. With a URL, show how it changed."""
    found = salticid.Collection(collection).changes(url, all_runs=all_runs)
    if not found:
        scope = "" if url or all_runs else " from the last refresh"
        tell(f"No change is known{scope}. `salticid crawl --refresh` looks for some.")
    for change in found:
        if as_json:
            print_json(change)
            continue
        where = change["url"] + (f" (moved to {change['moved_to']})" if change["moved_to"] else "")
        click.echo(f"{change['at']}  {change['change']:<7}  {one_line(where)}")
        for name, pair in change["fields"].items():
            values = ("(none)" if each is None else str(each) for each in pair)
            line = f"{name}: {' → '.join(values)}"
            click.echo(f"  {one_line(line)}")
        for line in cast("PageDiff", change)["diff"] if url else ():
            click.secho(f"  {one_line(line)}", fg="green" if line[0] == "+" else "red")


def _status_facts(found: Status) -> _Facts:
    yield "Collection", f"{found['collection']} ({size(found['bytes'])})"
    yield "Disk", ", ".join(f"{part} {size(used)}" for part, used in found["disk"].items() if used)
    yield "Topic", {None: "none", "": "known by its examples"}.get(found["topic"], found["topic"])
    if run := found["last_run"]:
        ending = ENDINGS[found["stop_reason"]]
        yield "Last run", f"{run['command']}, {run['started_at']}; it {ending}"
    for place, scope in enumerate(found["scopes"][:_HOSTS_SHOWN]):
        yield "" if place else "Scope", _scope_line(scope)
    if others := found["scopes"][_HOSTS_SHOWN:]:
        yield "", f"and {len(others):,} more, which --json lists"
    yield "Complete", _COMPLETE[found["complete"]]
    for place, line in enumerate(describe_gaps(found["missing"])):
        yield "" if place else "Missing", line
    yield "Requests", f"{found['requests']:,}"
    pages = [f"{found['pages']:,} stored"]
    if found["relevant"] is not None:
        pages.append(f"{found['relevant']:,} relevant")
    if found["duplicates"]:
        pages.append(counted(found["duplicates"], "near-duplicate"))
    yield "Pages", ", ".join(pages)
    yield "Queued", f"{found['queued']:,}"
    skipped, failed = found["skipped_reasons"], found["failed_reasons"]
    for label, reasons in (("Skipped", skipped), ("Failed", failed)):
        yield label, f"{sum(reasons.values()):,}"
        yield from (("", f"{why}: {count:,}") for why, count in reasons.items())
    if hosts := found["hosts_set_aside"]:
        yield "Set aside", counted(len(hosts), "host")
        yield from (("", f"{host}: {why}") for host, why in list(hosts.items())[:_HOSTS_SHOWN])
    yield from forum.forum_facts(found["forums"])
    yield from forms.status_facts(found["databases"]) if found["databases"] else ()
    yield "Crawlers' rows", f"{found['crawler_records']:,}" if found["crawler_records"] else None
    yield "Index", _index_state(found["index_pending"], found["embedding_pending"])


def _scope_line(scope: SiteScope) -> str:
    """As the options that would set it."""
    sites = ", ".join(scope["sites"][:_SITES_NAMED])
    if others := scope["sites"][_SITES_NAMED:]:
        sites += f" and {len(others):,} more"
    words = [scope["command"], sites]
    words += [f"--include '{glob}'" for glob in scope["include"]]
    words += [f"--exclude '{glob}'" for glob in scope["exclude"]]
    flags = {
        f"--max-depth {scope['max_depth']}": scope["max_depth"] is not None,
        "--same-site": scope["same_site"],
        "--allow-private": scope["allow_private"],
        f"--blocklist {scope['blocklist']}": scope["blocklist"],
    }
    return " ".join([*words, *(flag for flag, is_set in flags.items() if is_set)])


def _index_state(without_words: int, without_meaning: int) -> str:
    if without_words:
        return f"{without_words:,} pending; the next search adds them, as does `salticid index`"
    if without_meaning:
        return f"all findable by words; `salticid index` adds meaning to {without_meaning:,}"
    return "up to date"


def _why_facts(found: WhyReport) -> _Facts:
    yield f"The {found['shows']} is on" if found["shows"] else "URL", found["url"]
    yield "State", found["state"] + (f" in run {found['run']}" if found["run"] else "")
    yield "Reason", found["reason"]
    yield "Target" if found["state"] == "redirected" else "Detail", found["detail"]
    retry = "pass --retry-failed" if found["state"] == "failed" else None
    yield "To fetch it", _REMEDIES.get(found["reason"] or "", retry)
    if found["score"] is not None:
        yield "Link score", f"{found['score']:.2f} (the best link in the queue goes first)"
    yield "Fetched at", found["fetched_at"]
    yield "Relevance", None if found["relevance"] is None else f"{found['relevance']:.2f}"
    yield "Duplicate of", found["duplicate_of"]


@click.command(short_help="Show what salticid sees in one page.")
@click.argument("source", metavar="URL|FILE")
@click.option("--topic", metavar="TEXT", help="Also judge the page against this topic.")
@options.as_json
@options.requests
@options.render
@options.delay
@click.option("-c", "--collection", metavar="DIR", help="Read the copy stored here, if any.")
def inspect(source: str, as_json: bool, collection: Path | None, **given: Any) -> None:
    """Show what salticid sees in one page. With --json, nothing is shortened."""
    import msgspec

    page = salticid.inspect(source, collection=collection, **given)
    facts = {name: getattr(page, name) for name in _FACTS}
    if as_json:
        parts = {name: getattr(page, name) for name in _PARTS}
        print_json(facts | msgspec.to_builtins(parts))
        return
    if page.relevance is not None:
        facts["relevance"] = f"{page.relevance:.2f}"
    print_facts(("URL" if name == "url" else name.title(), facts[name]) for name in _FACTS)
    if page.record:
        click.secho("\nRecord", bold=True)
        print_facts((f"  {one_line(name)}", value) for name, value in page.record.items())
    click.secho(f"\nText ({len(page.text):,} characters)", bold=True)
    click.echo(printable(page.text[:_TEXT_SHOWN]) + ("…" if page.text[_TEXT_SHOWN:] else ""))
    click.secho(f"\nLinks ({len(page.links):,})", bold=True)
    for link in sorted(page.links, key=lambda link: not link.in_main)[:_LINKS_SHOWN]:
        click.echo(f"  {one_line(link.text)[:32]:<32}  {one_line(link.url)}")
    forum.print_posts(page.posts, page.pagination)
    forms.print_forms(page.forms)
