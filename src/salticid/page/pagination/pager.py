"""Reading a page's pager: which page this is, and where the others are."""

import re
from pathlib import Path

from salticid.core.url import canonical
from salticid.ml.network import load_networks
from salticid.page.boxes import flags
from salticid.page.boxes.tree import BoxTree, line_of
from salticid.page.pagination.links import (
    PAGE_WORD,
    PageLink,
    Pager,
    PagerLink,
    PagerRole,
    describe_runs,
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
_MIN_SCORE_IN_RUN = -2.5
_URL = re.compile(r"[/?]")
_DIGITS = re.compile(r"\d{1,18}")


def read_pager(tree: BoxTree) -> Pager:
    runs = _accepted_runs(tree)
    own = canonical(tree.document.url)
    if not runs and (menu := _menu_pager(tree)):
        return menu
    stated = _stated_position(tree, runs)
    current = stated[0] if stated else _current_page(tree, runs, own)
    links: dict[str, PagerLink] = {}
    found = [PagerLink(link.url, link.role or "page", link.number) for run in runs for link in run]
    for link in found + _head_links(tree):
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


def _accepted_runs(tree: BoxTree) -> list[list[PageLink]]:
    runs = find_runs(tree)
    if not runs:
        return []
    network = load_networks(WEIGHTS_FILE)["pager"]
    scores = iter(network.logits(describe_runs(tree, runs))[:, 0].tolist())
    accepted = (_accepted(run, [next(scores) for _ in run]) for run in runs)
    return list(filter(None, accepted))


def _accepted(run: list[PageLink], scores: list[float]) -> list[PageLink]:
    """The links of a run that pass. A doubtful one does if enough of the others are sure."""
    least = _MIN_SCORE_IN_RUN if sum(score > 0 for score in scores) > len(run) / 3 else 0
    return [
        link for link, score in zip(run, scores, strict=True) if score > (least if link.role else 0)
    ]


def _menu_pager(tree: BoxTree) -> Pager | None:
    """A menu of the pages 1, 2, 3 and so on, whose values are their URLs."""
    document = tree.document
    for menu in document.tree.tags("select"):
        options = [each for each in menu.css("option") if _URL.search(each.attrs.sget("value"))]
        numbers = [page_number(option.text(strip=True)) for option in options]
        if len(numbers) < 2 or numbers != list(range(1, len(numbers) + 1)):
            continue
        chosen = (at for at, option in enumerate(options, 1) if "selected" in option.attributes)
        current = next(chosen, 1)
        urls = (document.web_url(option.attrs.sget("value")) for option in options)
        links = [PagerLink(url, "page", at) for at, url in enumerate(urls, 1) if url]
        return Pager([link for link in links if link.number != current], current, len(options))
    return None


def _head_links(tree: BoxTree) -> list[PagerLink]:
    """The `<link rel=next>` and `prev` whose URLs are this page's but for a number.

    Blogs name the next article in this way too.
    """
    document = tree.document
    links = []
    for node in document.tree.css("link[rel=next][href], link[rel=prev][href]"):
        url = document.web_url(node.attrs.sget("href"))
        if url is None or (node.attrs.sget("title") and "page" not in url):
            continue
        differences = (url_tokens(url) ^ url_tokens(own) for own in own_urls(tree))
        if any(sum(not token.isdecimal() for token in each) <= 1 for each in differences):
            role: PagerRole = "next" if node.attrs.sget("rel") == "next" else "previous"
            links.append(PagerLink(url, role))
    return links


def _stated_position(tree: BoxTree, runs: list[list[PageLink]]) -> tuple[int, int] | None:
    """The two numbers of a "Page 2 of 7" beside a pager."""
    for run in runs:
        boxes = tree.boxes[max(0, run[0].box.index - 16) : run[-1].box.end + 8]
        if (match := _PAGE_OF.search(line_of(boxes))) and 0 < int(match[1]) <= int(match[2]):
            return int(match[1]), int(match[2])
    return None


def _current_page(tree: BoxTree, runs: list[list[PageLink]], own: str) -> int | None:
    for run in runs:
        numbers = {link.number for link in run if link.number}
        for link in run:
            is_marked = link.box.flags_above(2) & flags.CURRENT or link.box.get("aria-current")
            if link.number and (is_marked or canonical(link.url) == own):
                return link.number
        for number in plain_numbers(tree, run):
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
