"""`grep`: match a regular expression in the pages' text."""

from collections.abc import Iterator
from math import prod

import regex

from salticid.core.errors import UsageError, notify
from salticid.core.text import one_line
from salticid.reports.types import GrepMatch, GrepPage
from salticid.store.folder import Store
from salticid.store.pages import PageFilter, PageRow

_SECONDS_PER_PAGE = 0.25
_SLOW_PAGES = 10
_MATCH_SHOWN = 200
# RE2's spellings, which users' scripts may hold. Any other escape is passed over whole.
_ESCAPE = regex.compile(r"\\Q(.*?)(?:\\E|\Z)|\\x\{([0-9a-fA-F]{1,6})\}|\\.", regex.DOTALL)
_REPEAT = regex.compile(r"(\)?)\s*\{\s*(\d{1,12})")
_MOST_REPEATS = 100_000  # compiling writes each of them out


def grep(
    store: Store, pattern: str, ignore_case: bool, context: int, shown: int
) -> Iterator[GrepPage]:
    """A record for each page that matches."""
    if context < 0:
        raise UsageError(f"--context must be 0 or more, not {context}")
    if shown < 0:
        raise UsageError(f"--matches must be 0 or more, not {shown}")
    expression = _compile(pattern, ignore_case)
    slow_pages = 0
    for page in store.pages.rows(PageFilter()):
        found = _search(expression, page, context, shown)
        if found["count"]:
            yield found
        elif not found["count_is_complete"]:
            notify(f"The pattern took too long on {page.url}, which was left out.")
            slow_pages += 1
            if slow_pages == _SLOW_PAGES:
                raise UsageError("the pattern is too slow; avoid a repeat within a repeat")


def _compile(pattern: str, ignore_case: bool) -> regex.Pattern[str]:
    if not pattern:
        raise UsageError("the pattern is empty; give words or a regular expression")
    repeats = [(bool(group), int(times) or 1) for group, times in _REPEAT.findall(pattern)]
    of_groups = prod(times for is_group, times in repeats if is_group)
    if of_groups * (sum(times for is_group, times in repeats if not is_group) or 1) > _MOST_REPEATS:
        raise UsageError("the pattern is not valid: its counts in {} are too large")
    flags = regex.MULTILINE | (regex.IGNORECASE if ignore_case else 0)
    try:
        return regex.compile(_ESCAPE.sub(_respell, pattern), flags)
    except (regex.error, RecursionError, ValueError) as error:
        raise UsageError(
            f"the pattern is not valid: {error}; escape special characters with \\"
        ) from None


def _respell(escape: regex.Match[str]) -> str:
    quoted, code = escape.groups()
    if quoted is not None:
        return regex.escape(quoted)
    return rf"\U{code:0>8}" if code else escape[0]


def _search(expression: regex.Pattern[str], page: PageRow, context: int, shown: int) -> GrepPage:
    text = page.text
    matches: list[GrepMatch] = []
    count, is_complete = 0, True
    try:
        for match in expression.finditer(text, timeout=_SECONDS_PER_PAGE + len(text) / 1e6):
            start, end = match.span()
            count += start < end
            if start < end and len(matches) < shown:
                matches.append(_passage(text, start, end, context))
    except TimeoutError:
        is_complete = False
    return {
        "url": page.url,
        "title": page.title,
        "count": count,
        "count_is_complete": is_complete,
        "gone_at": page.gone_at,
        "matches": matches,
    }


def _passage(text: str, start: int, end: int, context: int) -> GrepMatch:
    return {
        "line": text.count("\n", 0, start) + 1,
        "before": text[max(0, start - context) : start].rpartition("\n")[2],
        "match": one_line(text[start:end][:_MATCH_SHOWN]) or " ",
        "after": text[end : end + context].partition("\n")[0],
    }
