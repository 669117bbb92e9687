"""`changes`: the pages and records that refreshes found new, changed or gone."""

import difflib
from itertools import takewhile

from salticid.core.errors import SalticidError
from salticid.core.url import url_key
from salticid.page.differences import other_changes
from salticid.page.page import ParsedPage, parse
from salticid.reports.types import PageChange, PageDiff
from salticid.store.changes import Change, Changes
from salticid.store.folder import Store
from salticid.store.record_changes import RecordChange, RecordChanges
from salticid.store.repository import numbers
from salticid.store.runs import RunRow

# Comparing takes time that grows with the square of this.
_LINES_COMPARED = 5_000


def latest_changes(store: Store, all_runs: bool) -> list[PageChange]:
    """The changes that the last refresh found, or those of all, newest first."""
    last = 0 if all_runs else max((run.id for run in refreshes(store)), default=0)
    pages = takewhile(lambda change: change.run >= last, Changes(store.db).listed())
    found = {(change.run, change.url, change.kind): _record(change) for change in pages}
    others = []
    for change in takewhile(lambda change: change.run >= last, RecordChanges(store.db).listed()):
        # A record that has a page of its own is one change with it.
        page = found.get((change.run, change.url, change.kind))
        if page and not page["fields"]:
            page["fields"] = change.fields
        else:
            others.append(_of_record(change))
    return sorted([*found.values(), *others], key=lambda change: -change["run"])


def refreshes(store: Store) -> list[RunRow]:
    """The runs that looked for changes or found some, newest first."""
    query = "SELECT run FROM changes UNION SELECT run FROM record_changes"
    found_some = set(numbers(store.db, query))
    runs = reversed(store.runs.all())
    return [run for run in runs if run.id in found_some or (run.options or {}).get("refresh")]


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
        "fields": {},
    }


def _of_record(change: RecordChange) -> PageChange:
    return {
        "change": change.kind,
        "url": change.url,
        "title": change.text.partition("\n")[0][:200],
        "at": change.at,
        "run": change.run,
        "moved_to": None,
        "fields": change.fields,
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
