"""Write to the terminal. Control characters in crawled text are removed here."""

import io
import logging
import os
import sys
from collections.abc import Iterable
from dataclasses import asdict

import click

from salticid.cli.options import JSON_SUMMARY
from salticid.core.progress import Progress
from salticid.core.text import json_line, one_line


class _StderrHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(record.getMessage())


def set_up_streams() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would write a pipe or a file in a code page that lacks most characters.
            is_legacy = os.name == "nt" and "PYTHONIOENCODING" not in os.environ
            stream.reconfigure(encoding="utf-8" if is_legacy else None, errors="backslashreplace")
    logging.getLogger("salticid").addHandler(_StderrHandler())


def tell(line: str) -> None:
    """Print one line of progress or advice on standard error."""
    print(one_line(line), file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    click.echo(json_line(value).encode(errors="replace"))


def print_json_summary(progress: Progress) -> None:
    """Print how a run ended, if its command was given --json."""
    context = click.get_current_context(silent=True)
    if context and context.meta.get(JSON_SUMMARY):
        best = [find._asdict() for find in progress.best]
        print_json(asdict(progress) | {"best": best, "harvest_rate": progress.harvest_rate})


def print_facts(facts: Iterable[tuple[str, object]]) -> None:
    """Print labels and values in two columns. A value of None is left out."""
    rows = [(label, one_line(str(value))) for label, value in facts if value is not None]
    width = max((len(label) for label, _ in rows), default=0)
    for label, value in rows:
        click.echo(f"{click.style(label.ljust(width), bold=True)}  {value}")


def cut(text: str, width: int) -> str:
    """The text as one line, shortened to `width` characters."""
    line = one_line(text)
    return line if len(line) <= width else f"{line[: width - 1]}…"


def duration(seconds: float) -> str:
    if seconds < 10:
        return f"{seconds:.1f} s"
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours} h {minutes} min"
    return f"{minutes} min {seconds} s" if minutes else f"{seconds} s"


def size(count: float) -> str:
    for unit in ("kB", "MB", "GB"):
        count /= 1000
        if count < 1000:
            return f"{count:.1f} {unit}"
    return f"{count / 1000:.1f} TB"


def print_heading(heading: str, remark: str = "") -> None:
    click.echo(f"\n{click.style(heading, bold=True)}  {remark}".rstrip())
