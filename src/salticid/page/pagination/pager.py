"""The other pages of this list or thread."""

import re
from pathlib import Path

from salticid.core.url import canonical, web_url
from salticid.ml.network import load_networks
from salticid.page.boxes import marks
from salticid.page.boxes.box import line_of
from salticid.page.boxes.tree import BoxTree
from salticid.page.pagination.features import describe_runs
from salticid.page.pagination.model import Pager, PagerLink, PagerRole
from salticid.page.pagination.page_links import (
    PAGE_WORD,
    PageLink,
    find_runs,
    own_urls,
    page_number,
    plain_numbers,
    url_tokens,
)

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
_PAGE_OF = re.compile(
    rf"(?:{PAGE_WORD}) (\d{{1,6}}) ?(?:of|von|sur|de|di|van|av|af|z|из|/) ?(\d{{1,6}})\b",
    re.IGNORECASE,
)
_LEAST_SCORE_IN_COMPANY = -2.5
_URL = re.compile(r"[/?]")
_DIGITS = re.compile(r"\d{1,18}")


def read_pager(layout: BoxTree) -> Pager:
    runs = _accepted_runs(layout)
    own = canonical(layout.document.url)
    found = [link for run in runs for link in run]
    if not runs and (menu := _menu_pager(layout)):
        return menu
    stated = _stated_position(layout, runs)
    current = stated[0] if stated else _current_page(layout, runs, own)
    links: dict[str, PagerLink] = {}
    candidates = [PagerLink(link.url, link.role or "page", link.number) for link in found]
    for link in candidates + _head_links(layout):
        known = links.setdefault(canonical(link.url), link)
        known.number = known.number or link.number
        if known.role == "page" or link.role == "next":
            known.role = link.role
    links.pop(own, None)
    _number_the_rest(list(links.values()), current)
    current = current or _implied_page(list(links.values()))
    others = [link for link in links.values() if link.number != current]
    last = max([current, *(link.number or 0 for link in others), stated[1] if stated else 0])
    is_open = last == current and any(link.role in ("next", "last") for link in others)
    return Pager(others, current, None if is_open else last)


def _accepted_runs(layout: BoxTree) -> list[list[PageLink]]:
    runs = find_runs(layout)
    if not runs:
        return []
    network = load_networks(WEIGHTS_FILE)["pager"]
    scores = iter(network.logits(describe_runs(layout, runs))[:, 0].tolist())
    accepted = (_accepted(run, [next(scores) for _ in run]) for run in runs)
    return list(filter(None, accepted))


def _accepted(run: list[PageLink], scores: list[float]) -> list[PageLink]:
    """A doubtful link passes in the company of sure ones."""
    least = _LEAST_SCORE_IN_COMPANY if sum(score > 0 for score in scores) > len(run) / 3 else 0
    return [
        link for link, score in zip(run, scores, strict=True) if score > (least if link.role else 0)
    ]


def _menu_pager(layout: BoxTree) -> Pager | None:
    """A menu of the pages 1, 2, 3 and so on, whose values are their URLs."""
    document = layout.document
    for menu in document.tree.tags("select"):
        options = [each for each in menu.css("option") if _URL.search(each.attrs.sget("value"))]
        numbers = [page_number(option.text(strip=True)) for option in options]
        if len(numbers) < 2 or numbers != list(range(1, len(numbers) + 1)):
            continue
        chosen = (at for at, option in enumerate(options, 1) if "selected" in option.attributes)
        current = next(chosen, 1)
        urls = (web_url(document.base_url, option.attrs.sget("value")) for option in options)
        links = [PagerLink(url, "page", at) for at, url in enumerate(urls, 1) if url]
        return Pager([link for link in links if link.number != current], current, len(options))
    return None


def _head_links(layout: BoxTree) -> list[PagerLink]:
    """Blogs name the next article this way too, so the URL must be this page's but for a number."""
    document = layout.document
    links = []
    for node in document.tree.css("link[rel=next][href], link[rel=prev][href]"):
        url = web_url(document.base_url, node.attrs.sget("href"))
        if url is None or (node.attrs.sget("title") and "page" not in url):
            continue
        differences = (url_tokens(url) ^ url_tokens(own) for own in own_urls(layout))
        if any(sum(not token.isdecimal() for token in each) <= 1 for each in differences):
            role: PagerRole = "next" if node.attrs.sget("rel") == "next" else "previous"
            links.append(PagerLink(url, role))
    return links


def _stated_position(layout: BoxTree, runs: list[list[PageLink]]) -> tuple[int, int] | None:
    """The two numbers of a "Page 2 of 7" beside a pager."""
    for run in runs:
        boxes = layout.boxes[max(0, run[0].box.index - 16) : run[-1].box.end + 8]
        if (match := _PAGE_OF.search(line_of(boxes))) and 0 < int(match[1]) <= int(match[2]):
            return int(match[1]), int(match[2])
    return None


def _current_page(layout: BoxTree, runs: list[list[PageLink]], own: str) -> int | None:
    for run in runs:
        numbers = {link.number for link in run if link.number}
        for link in run:
            is_marked = link.box.marks_above(2) & marks.CURRENT or link.box.get("aria-current")
            if link.number and (is_marked or canonical(link.url) == own):
                return link.number
        for number in plain_numbers(layout, run):
            if number and number not in numbers and numbers & {number - 1, number + 1}:
                return number
    return None


def _number_the_rest(links: list[PagerLink], current: int | None) -> None:
    """Work out the numbers of "next" and "last" links, from the page or from the URLs' steps."""
    numbered = [link for link in links if link.number and link.number > 1]
    for link in links:
        if link.number is not None:
            continue
        if link.role == "first":
            link.number = 1
        elif len(numbered) > 1:
            link.number = _extrapolate(numbered[0], numbered[-1], link.url)
        if link.number is None and current and link.role in ("next", "previous"):
            link.number = current + 1 if link.role == "next" else max(1, current - 1)


def _extrapolate(one: PagerLink, other: PagerLink, url: str) -> int | None:
    urls = [canonical(each) for each in (one.url, other.url, url)]
    if len({_DIGITS.sub("0", each) for each in urls}) > 1 or not (one.number and other.number):
        return None
    for first, second, wanted in zip(
        *(map(int, _DIGITS.findall(each)) for each in urls), strict=True
    ):
        if first != second:
            pages, rest = divmod((wanted - first) * (other.number - one.number), second - first)
            return one.number + pages if not rest and one.number + pages > 0 else None
    return None


def _implied_page(links: list[PagerLink]) -> int:
    """The current page, where the pager does not mark it."""
    for link in links:
        if link.role == "next" and link.number:
            return max(1, link.number - 1)
        if link.role == "previous" and link.number:
            return link.number + 1
    for link in links:
        if link.role == "previous":
            stated = re.search(rf"(?:{PAGE_WORD})[-_=/]?(\d{{1,6}})", link.url)
            return int(stated[1]) + 1 if stated else 2
    numbers = {link.number for link in links}
    return next(number for number in range(1, len(numbers) + 2) if number not in numbers)
