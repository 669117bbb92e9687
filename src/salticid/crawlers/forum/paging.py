"""Finding the next page of a board or thread.

A paging style is the way in which a later page's URL differs from the first's, such as `start=#`.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from salticid.crawlers.forum.model import GUESSED, ForumPageData, ForumRequest, Role
from salticid.crawlers.forum.site import ForumSite
from salticid.crawlers.forum.url_patterns import RUN, UrlFields, fields_of, is_token, may_be_session
from salticid.page.pagination.links import named_role, page_number

_NUMBER = re.compile(r"\d{1,18}")
_ARROWS = ("»", "›", ">", "→")
_LABEL_WORDS = 3
_MOST_PAGES_SKIPPED = 3
_PAGE_IN_URL = re.compile(r"\W?(?:page|pg|paged|seite|pagina)\W?#", re.IGNORECASE)
_SESSION_NAME = re.compile(r"sess|(?:^|_)sid$", re.IGNORECASE)
_MAX_STYLES = 40


class PageStep(NamedTuple):
    """How the URL of a later page differs from that of the first."""

    style: str
    """The change with its numbers left out, such as `/page/#` or `start=#`."""
    numbers: list[int]
    """The numbers in the change, which rise from page to page."""


class NextPage(NamedTuple):
    """The link to the next page, and to a later one if that is known."""

    url: str
    link_type: str
    fallback_url: str | None = None
    fallback_number: int | None = None


def next_pages(site: ForumSite, request: ForumRequest, data: ForumPageData) -> list[NextPage]:
    """The likeliest link, and then another that the pager calls next, in case the first is broken.

    A paging style that has worked comes first, then the pager, then any link that reads as next.
    """
    steps = _later_steps(request, data)
    in_pager = [
        each for each in _by_pager(site, request, data, steps) if not site.avoids(each.link_type)
    ]
    in_pager.sort(key=lambda each: site.mostly_fails(each.link_type))
    candidates = (
        _by_known_style(site, request, data, steps),
        *in_pager,
        *(
            NextPage(link.url, GUESSED + _style(request, steps[link.url]))
            for link in data.links
            if link.url in steps and _is_next_link(link.text, steps[link.url], request.number + 1)
        ),
    )
    best = next((each for each in candidates if each and not site.avoids(each.link_type)), None)
    if best is None:
        return []
    return [best, *[each for each in in_pager if each.url != best.url][:1]]


def number_of_next(request: ForumRequest, data: ForumPageData, url: str) -> int:
    """The next page's number. The pager shows if those between have lost their links."""
    shown = [link.number for link in data.pager.links if link.url == url and link.role == "page"]
    shown += [page_number(link.text) for link in data.links if link.url == url]
    # A label that is far ahead may count posts, and not pages.
    plausible = range(request.number + 1, request.number + 1 + _MOST_PAGES_SKIPPED)
    return next((number for number in shown if number and number in plausible), plausible[0])


def learn_paging(site: ForumSite, request: ForumRequest, url: str) -> None:
    """Learn from a URL that did lead to a later page."""
    site.pattern(request.role, request.number).learn(url)
    if step := step_between(fields_of(request.first_url or url), fields_of(url)):
        style = _style(request, step)
        site.second_pages[style] = min(step.numbers, site.second_pages.pop(style, step.numbers))
        if len(site.second_pages) > _MAX_STYLES:
            del site.second_pages[next(iter(site.second_pages))]


def first_page(site: ForumSite, data: ForumPageData) -> str | None:
    """The earliest page of the thread that the pager links to, if this is not the first."""
    pager = data.pager
    earlier = [
        link
        for link in pager.links
        if 0 < (link.number or 0) < pager.current and _may_be_own(site, "thread", link.url, data)
    ]
    link = min(earlier, key=lambda link: link.number or 0, default=None)
    # A lone "previous" may as well lead to the thread before this one.
    if link and (len(earlier) > 1 or step_between(fields_of(link.url), fields_of(data.url))):
        return link.url
    return None


def _is_next_link(label: str, step: PageStep, number: int) -> bool:
    """Whether a link leads to page `number`, by its label or by a URL that names that page."""
    is_named = step.numbers == [number] and _PAGE_IN_URL.fullmatch(step.style)
    says_next = len(label.split()) <= _LABEL_WORDS and named_role(label) == "next"
    return bool(is_named or says_next or label in (str(number), *_ARROWS))


def _style(request: ForumRequest, step: PageStep) -> str:
    return f"{request.role} flipping {step.style}"


def _later_steps(request: ForumRequest, data: ForumPageData) -> dict[str, PageStep]:
    first = fields_of(request.first_url or data.url)
    here = step_between(first, fields_of(data.url))
    # A quick test, so that most links need not be parsed.
    stem = max(first.segments, key=len, default="").partition(".")[0][:4]
    urls = [link.url for link in data.pager.links]
    urls += [link.url for link in data.links if stem in link.url or "%" in link.url]
    back = {link.url for link in data.pager.links if link.role in ("previous", "first")}
    steps = {url: step_between(first, fields_of(url)) for url in urls if url not in back}
    return {
        url: step
        for url, step in steps.items()
        if step and not (here and step.style == here.style and step.numbers <= here.numbers)
    }


def _by_known_style(
    site: ForumSite, request: ForumRequest, data: ForumPageData, steps: dict[str, PageStep]
) -> NextPage | None:
    pages = sorted(
        (step.numbers, url)
        for url, step in steps.items()
        if (least := site.second_pages.get(_style(request, step))) and step.numbers >= least
    )
    if not pages:
        return None
    numbers, url = pages[0]
    is_named = any(link.url == url for link in data.pager.links)
    fallback_url = next((url for later, url in pages if later > numbers), None)
    # A short pager goes on with its last page.
    number = next((link.number for link in data.pager.links if link.url == fallback_url), None)
    link_type = "" if is_named else GUESSED + _style(request, steps[url])
    return NextPage(url, link_type, fallback_url, number)


def _by_pager(
    site: ForumSite, request: ForumRequest, data: ForumPageData, steps: dict[str, PageStep]
) -> Iterator[NextPage]:
    links = data.pager.links
    following = [link.url for link in links if link.number == request.number + 1]
    following += [link.url for link in links if link.role == "next"]
    after = [link.url for link in links if link.number == request.number + 2 and link.url in steps]
    for url in filter(steps.__contains__, following):
        yield NextPage(url, _style(request, steps[url]), next(iter(after), None))
    # A cursor, such as the time of the last row, may fall from page to page, or be no number.
    read = fields_of(request.first_url or data.url), fields_of(data.url)
    for url in following[::-1]:
        is_next_thread = request.role == "thread" and site.role_of(url) == "thread"
        is_new = url not in steps and fields_of(url) not in read
        if is_new and not is_next_thread and _may_be_own(site, request.role, url, data):
            yield NextPage(url, f"{request.role} flipping by a cursor")


def _may_be_own(site: ForumSite, role: Role, url: str, data: ForumPageData) -> bool:
    """Whether a pager's link may be this page's: threads and boards show each other's pagers."""
    link, here = fields_of(url), fields_of(data.url)
    if link.host != here.host or (here.segments and link.segments[:1] != here.segments[:1]):
        return False
    other: Role = "index" if role == "thread" else "thread"
    patterns = site.pattern(other), site.pattern(other, 2)
    is_alike = any(each.fits(data.url) for each in patterns)
    return is_alike or not any(each.fits(url) for each in patterns)


def step_between(first: UrlFields, later: UrlFields) -> PageStep | None:
    """None unless `later` is `first` with something added, or with a 0 or 1 counted up."""
    path = _added("/".join(["", *first.segments]), "/".join(["", *later.segments]))
    if path is None or first.host != later.host:
        return None
    changes = [path] if path else []
    for name, value in later.parameters.items():
        before = first.parameters.get(name, "")
        if value == before or is_token(value) or _are_sessions(name, before, value):
            continue
        added = _added(before, value)
        if added is None:
            return None
        changes.append(f"{name}={added}")
    numbers = [int(number) for change in changes for number in _NUMBER.findall(change)]
    dropped = [
        f"no {name}"
        for name, value in first.parameters.items()
        if name not in later.parameters and not is_token(value)
    ]
    style = " ".join([*(_NUMBER.sub("#", change) for change in changes), *dropped])
    return PageStep(style, numbers) if numbers else None


def _are_sessions(name: str, *values: str) -> bool:
    """Plain numbers are more likely ids of threads, unless the parameter's name says otherwise."""
    if all(map(str.isdecimal, values)) and not _SESSION_NAME.search(name):
        return False
    return all(map(may_be_session, values))


def _count_shared(one: list[str], other: list[str]) -> int:
    unlike = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(unlike, min(len(one), len(other)))


def _added(before: str, after: str) -> str | None:
    old, new = RUN.findall(before), RUN.findall(after)
    head = _count_shared(old, new)
    tail = _count_shared(old[head:][::-1], new[head:][::-1])
    removed, added = ("".join(runs[head : len(runs) - tail]) for runs in (old, new))
    if not removed or before in ("0", "1"):
        return added
    if removed not in ("0", "1"):
        return None
    # Which of the numbers was counted up is a part of the style.
    return "~" * (1 + sum(map(str.isdecimal, old[len(old) - tail :]))) + added
