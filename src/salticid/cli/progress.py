"""Show a run's progress (live on a terminal, as plain lines elsewhere) and then its summary."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click
from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from salticid.cli.terminal import duration, print_json_summary, tell
from salticid.core.completeness import VERDICTS, describe_gaps
from salticid.core.progress import Progress
from salticid.core.text import counted, one_line

BLOCKED = 3
_LINE_SECONDS = 5.0
_ENDINGS = {
    "finished": "Finished: nothing is left to fetch.",
    "budget": "Stopped: the budget is spent. Run the same command to go on.",
    "low_yield": "Stopped: the yield has run out. To go on all the same, give --max-pages.",
    "blocked": "Stopped: the site turned us away. Its queue is kept for the next run.",
    "interrupted": "Interrupted: all is saved. Run the same command to go on.",
}


class ProgressDisplay:
    """An `on_progress` callback that shows each Progress on standard error."""

    def __init__(self) -> None:
        console = Console(stderr=True)
        is_live = sys.stderr.isatty() and not console.is_dumb_terminal
        self.live = Live(console=console, auto_refresh=False, transient=True) if is_live else None
        self._next_line = _LINE_SECONDS
        self.last: Progress | None = None

    def __call__(self, progress: Progress) -> None:
        self.last = progress
        if progress.stop_reason:
            return
        if self.live:
            self.live.start()
            self.live.update(_panel(progress), refresh=True)
        elif progress.seconds >= self._next_line:
            self._next_line = progress.seconds + _LINE_SECONDS
            tell(progress.waiting or f"{_counts(progress)}; {_pace(progress)}")


@contextmanager
def show_progress(summary: bool = True) -> Iterator[ProgressDisplay]:
    """Show a run, then say why it stopped, also after Ctrl-C. A blocked run exits with 3."""
    display = ProgressDisplay()
    try:
        yield display
    finally:
        if display.live:
            display.live.stop()
        if summary and display.last and display.last.stop_reason:
            _summarize(display.last)
            print_json_summary(display.last)
    if display.last and display.last.stop_reason == "blocked":
        raise click.exceptions.Exit(BLOCKED)


def _counts(progress: Progress) -> str:
    parts = [counted(progress.pages, "page")]
    if progress.harvest_rate is not None:
        parts.append(f"{progress.relevant:,} relevant (harvest rate {progress.harvest_rate:.0%})")
    parts += [counted(number, noun) for noun, number in progress.found.items()]
    if progress.failed:
        parts.append(f"{progress.failed:,} failed")
    if progress.queued:
        parts.append(f"{progress.queued:,} queued")
    return ", ".join(parts)


def _pace(progress: Progress) -> str:
    spent = f"{counted(progress.requests, 'request')} in {duration(progress.seconds)}"
    if progress.seconds_left is None:
        return spent
    return f"{spent}, about {duration(progress.seconds_left)} left"


def _summarize(progress: Progress) -> None:
    tell(_ENDINGS[progress.stop_reason or "finished"])
    tell(f"{_counts(progress)}; {_pace(progress)}.")
    for note in progress.notes:
        tell(note)
    # A crawl toward a topic is not meant to be complete.
    if progress.complete is not None or progress.relevant is None:
        tell(VERDICTS[progress.complete])
    for line in describe_gaps(progress.missing):
        tell(f"- {line}")
    if progress.best:
        tell("Best finds:")
    for find in progress.best:
        line = f"  {find.relevance:.2f}  {one_line(find.title)[:60]}  {one_line(find.url)}"
        print(line, file=sys.stderr)


def _panel(progress: Progress) -> Group:
    left = progress.seconds_left
    total = None if left is None else progress.seconds + left
    bar = Table.grid(padding=(0, 2))
    bar.add_row(ProgressBar(total, progress.seconds, width=24), Text(_pace(progress)))
    finds = Table.grid(padding=(0, 2))
    finds.add_column(style="green", no_wrap=True, min_width=4)
    finds.add_column(no_wrap=True, max_width=32)
    finds.add_column(style="dim", no_wrap=True, max_width=38)
    for find in progress.best:
        finds.add_row(f"{find.relevance:.2f}", Text(one_line(find.title)), Text(one_line(find.url)))
    heading = [Text("\nBest so far")] if progress.best else []
    return Group(bar, Text(progress.waiting or _counts(progress), style="bold"), *heading, finds)
