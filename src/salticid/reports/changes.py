"""`changes`: the pages that refreshes found new, changed or gone."""

import difflib
from itertools import groupby, islice

from salticid.core.errors import SalticidError
from salticid.core.url import url_key
from salticid.page.differences import other_changes
from salticid.page.page import ParsedPage, parse
from salticid.reports.types import PageChange, PageDiff
from salticid.store.changes import Change, Changes
from salticid.store.folder import Store

# Comparing takes time that grows with the square of this.
_LINES_COMPARED = 5_000


def latest_changes(store: Store, all_runs: bool) -> list[PageChange]:
    """The changes of the last run that found any, or of all runs, newest first."""
    runs = groupby(Changes(store.db).listed(), key=lambda change: change.run)
    return [_record(change) for _, run in islice(runs, None if all_runs else 1) for change in run]


def page_changes(store: Store, url: str) -> list[PageDiff]:
    """One page's changes, newest first, each with the text before it and the lines that differ."""
    if store.pages.by_key(url_key(url)) is None:
        raise SalticidError(f"{url} is not a stored page; `salticid why` tells what became of it")
    records: list[PageDiff] = []
    for change in list(Changes(store.db).listed(url_key(url))):
        before, after = _page(store, change.before), _page(store, change.after)
        diff = _diff(before, after) if before and after else []
        text = before.text if before else None
        records.append({**_record(change), "text_before": text, "diff": diff})
    return records


def _record(change: Change) -> PageChange:
    return {
        "change": change.kind,
        "url": change.url,
        "title": change.title,
        "at": change.at,
        "run": change.run,
        "moved_to": change.moved_to,
    }


def _page(store: Store, response: int | None) -> ParsedPage | None:
    return None if response is None else parse(store.archive.read(response), ParsedPage)


def _diff(before: ParsedPage, after: ParsedPage) -> list[str]:
    """The lines of the title and the main text, and then those around it."""
    old, new = ([page.title, *page.text.splitlines()[:_LINES_COMPARED]] for page in (before, after))
    lines = list(difflib.unified_diff(old, new, n=0, lineterm=""))[2:]
    lost, gained = other_changes(before, after, f"{before.text}\n{after.text}")
    lines += [*(f"-{line}" for line in lost), *(f"+{line}" for line in gained)]
    return [line for line in lines if not line.startswith("@@")]
