"""`grep`: match a regular expression in the pages' text."""

import time
from collections.abc import Iterator
from typing import Any

import re2

from salticid.core.errors import UsageError
from salticid.core.text import one_line
from salticid.reports.types import GrepMatch, GrepPage
from salticid.store.folder import Store
from salticid.store.pages import PageFilter, PageRow

# RE2 finds one match in linear time, but finding them all can take its square.
_SECONDS_PER_PAGE = 0.25
_MATCH_SHOWN = 200


def grep(
    store: Store, pattern: str, ignore_case: bool, context: int, shown: int
) -> Iterator[GrepPage]:
    """A record for each page that matches."""
    if context < 0:
        raise UsageError(f"--context must be 0 or more, not {context}")
    if shown < 0:
        raise UsageError(f"--matches must be 0 or more, not {shown}")
    expression = _compile(pattern, ignore_case)
    for page in store.pages.rows(PageFilter()):
        if found := _search(expression, page, context, shown):
            yield found


def _compile(pattern: str, ignore_case: bool) -> Any:
    options = re2.Options()
    options.case_sensitive = not ignore_case
    options.log_errors = False
    if not pattern:
        raise UsageError("the pattern is empty; give words or a regular expression")
    try:
        return re2.compile(f"(?m){pattern}".encode(errors="replace"), options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace").replace("(?m)", "")
        raise UsageError(
            f"the pattern is not valid: {cause}; escape special characters with \\ "
            "(there are no back-references or look-arounds, so that no pattern can hang)"
        ) from None


def _search(expression: Any, page: PageRow, context: int, shown: int) -> GrepPage | None:
    text = page.text.encode()
    deadline = time.thread_time() + _SECONDS_PER_PAGE + len(text) / 1e6
    matches: list[GrepMatch] = []
    count, is_complete = 0, True
    for match in expression.finditer(text):
        start, end = match.span()
        count += start < end
        if start < end and len(matches) < shown:
            matches.append(_passage(text, start, end, context))
        if time.thread_time() > deadline:
            is_complete = False
            break
    if not count:
        return None
    return {
        "url": page.url,
        "title": page.title,
        "count": count,
        "count_is_complete": is_complete,
        "matches": matches,
    }


def _passage(text: bytes, start: int, end: int, context: int) -> GrepMatch:
    before = text[max(0, start - 4 * context) : start].decode(errors="ignore")
    after = text[end : end + 4 * context].decode(errors="ignore")
    return {
        "line": text.count(b"\n", 0, start) + 1,
        "before": before.rpartition("\n")[2][-context:],
        "match": one_line(text[start:end].decode(errors="ignore")[:_MATCH_SHOWN]) or " ",
        "after": after.partition("\n")[0][:context],
    }
