"""The evidence on whether a link turns the page."""

import re
from bisect import bisect_left
from collections import Counter
from itertools import pairwise
from math import log1p

from salticid.page.boxes import marks
from salticid.page.boxes.tree import BoxTree
from salticid.page.pagination.page_links import (
    PAGE_WORD,
    PageLink,
    named_role,
    own_urls,
    plain_numbers,
    url_tokens,
)

_PAGED_URL = re.compile(
    rf"(?:{PAGE_WORD}|pag\w*|start|offset|from|skip|index|(?<![a-z])(?:p|pg|pn|st|cp))[-_=/]?\d",
    re.IGNORECASE,
)
_NOT_PAGED_URL = re.compile(r"/20\d\d/\d\d/(?:\d\d/)?$|(?:size|limit|per_?page)=\d+$", re.I)
_OTHER_THING = re.compile(r"thread|topic|thema|sujet|article|post\b|story|month|unread|image", re.I)
_DIGITS = re.compile(r"\d+")


def describe_runs(layout: BoxTree, runs: list[list[PageLink]]) -> list[list[float]]:
    """The features of each link of each run."""
    owns = own_urls(layout)
    own_tokens = [url_tokens(url) for url in owns]
    shapes = [[_DIGITS.sub("0", link.url) for link in run] for run in runs]
    numbered = Counter(
        shape
        for run, run_shapes in zip(runs, shapes, strict=True)
        for link, shape in zip(run, run_shapes, strict=True)
        if link.number is not None and len(run) > 1
    )
    alike_runs = Counter((run[0].box.path, run[0].role) for run in runs)
    rows = []
    for run, run_shapes in zip(runs, shapes, strict=True):
        shared = _describe_run(layout, run, set().union(*own_tokens))
        shared.append(min(log1p(alike_runs[run[0].box.path, run[0].role]), 2.5))
        in_run = Counter(run_shapes)
        for link, shape in zip(run, run_shapes, strict=True):
            rows.append(
                [
                    *shared,
                    *_describe_label(link),
                    *_describe_url(link, owns[0], own_tokens),
                    in_run[shape] > 1,
                    in_run[shape] / len(run),
                    numbered[shape] > 1,
                    min(_distance(link, other) for other in run[:12] + run[-1:]),
                ]
            )
    return rows


def _distance(link: PageLink, other: PageLink) -> float:
    """How unlike two links' URLs are. The links of a pager differ in one number."""
    if link.url == other.url:
        return 2.0
    return log1p(min(len(url_tokens(link.url) ^ url_tokens(other.url)), 6))


def _describe_run(layout: BoxTree, run: list[PageLink], own_tokens: set[str]) -> list[float]:
    numbers = [link.number for link in run if link.number is not None]
    plain = plain_numbers(layout, run)
    every = sorted({*numbers, *plain})
    steps = [later - earlier for earlier, later in pairwise(every)]
    first = run[0].box
    before = " ".join(box.text for box in layout.boxes[max(0, first.index - 8) : first.index])
    return [
        min(log1p(len(run)), 2.5),
        len(run) > 24,
        min(log1p(len(numbers)), 2.0),
        len(numbers) > 1 and numbers == sorted(set(numbers)),
        steps.count(1) / len(steps) if steps else 0,
        bool(every) and every[0] == 1,
        any(abs(number - each) == 1 for number in plain[:3] for each in numbers),
        any(link.role in ("next", "previous") for link in run),
        any(link.role == "page" and link.number is None for link in run),
        bool(first.marks_above(3) & marks.PAGER),
        bool(first.marks_above(6) & marks.PAGER),
        bool(first.marks_above(4) & marks.CRUMBS),
        bool(re.search(PAGE_WORD, before[-40:], re.IGNORECASE)),
        _follows_its_owner(layout, run, own_tokens),
    ]


def _follows_its_owner(layout: BoxTree, run: list[PageLink], own_tokens: set[str]) -> bool:
    """Whether the run pages through something else that is linked just before it."""
    tokens = url_tokens(run[-1].url)
    at = bisect_left(layout.links, run[0].box.index, key=lambda link: link.index)
    for link in layout.links[max(0, at - 5) : at]:
        if link.size > 3 and (url := layout.url(link)):
            theirs = url_tokens(url)
            if len(theirs - tokens) <= 1 and (theirs & tokens) - own_tokens - {"page"}:
                return True
    return False


def _describe_label(link: PageLink) -> list[float]:
    box = link.box
    return [
        link.number is not None,
        link.number == 0 or 1900 < (link.number or 0) < 2100,
        link.role in ("next", "previous"),
        link.role in ("first", "last"),
        link.role is None,
        not link.label,
        named_role(link.label) is not None,
        link.role == "page" and link.box.parent.tag == "td",
        log1p(link.label.count(" ")),
        box.get("rel") in ("next", "prev"),
        bool(_OTHER_THING.search(f"{link.label} {box.get('title')}")),
        bool(
            re.search(PAGE_WORD, f"{link.label} {box.get('title')} {box.get('aria-label')}", re.I)
        ),
        "#" in box.get("href"),
    ]


def _describe_url(link: PageLink, own_url: str, own_tokens: list[frozenset[str]]) -> list[float]:
    tokens = url_tokens(link.url)
    own = min(own_tokens, key=lambda each: len(each ^ tokens))
    added = Counter(token.isdecimal() for token in tokens - own)
    removed = Counter(token.isdecimal() for token in own - tokens)
    number = link.number
    return [
        *(
            log1p(min(count[is_number], 5))
            for count in (added, removed)
            for is_number in (False, True)
        ),
        link.url.split("/")[2:3] == own_url.split("/")[2:3],
        link.url.partition("?")[0] == own_url.partition("?")[0],
        bool(_PAGED_URL.search(link.url)),
        number is not None and bool({str(number), str(number - 1)} & tokens),
        number is not None and f"/{number}/" not in link.url and str(number) in tokens - own,
        bool(_NOT_PAGED_URL.search(link.url.replace(own_url, ""))),
    ]
