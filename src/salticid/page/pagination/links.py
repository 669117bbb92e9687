"""The links that may belong to a pager, and the features that a network judges them by."""

import re
from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from math import log1p
from typing import Literal
from urllib.parse import unquote

from msgspec import Struct

from salticid.core.url import canonical
from salticid.page.boxes import flags
from salticid.page.boxes.tree import Box, BoxTree

PagerRole = Literal["page", "first", "previous", "next", "last"]

PAGE_WORD = r"page|seite|p[aá]gina|pagina|strona|strana|sida|side|sivu|sayfa|oldal|страница|стр\.?"
_PAGE_NUMBER = re.compile(
    rf"[\[(]? ?(?:(?:{PAGE_WORD}|第) ?)?(\d{{1,3}}(?:[,.]\d{{3}})|\d{{1,6}}) ?[页頁]?[\]),.|]?",
    re.IGNORECASE,
)
_RANGE = re.compile(r"\[?\d{1,6} ?(?:-|–|\.\.+) ?\d{1,6}\]?|\.\.\.|…|[+-]\d{1,4}")
_ROLE_WORDS: dict[PagerRole, str] = {
    "last": r"last|final\b|\bend\b|letzte|ende\b|derni[eè]r|[uú]ltim"
    r"|laatste|ostatni|sista|послед|конец"
    r"|末页|尾页|最後|»»|>\||»\||⇥",
    "first": r"first|start$|inicio|prima\b|erste|anfang|premi[eè]r|primer"
    r"|eerste|pierwsz|första|перв|начало|首页|最初"
    r"|««|\|<|\|«|⇤",
    "next": r"next|older|ouder|älter|continued|\bmore\b|weiter|nächste"
    r"|\bvor\b|suiv|siguiente|pr[oó]xim|seguinte|"
    r"successiv|avanti|volgende|nast[eę]pn|dalej|další|nästa|næste|neste|seuraava|sonraki|"
    r"következő|след|далее|дальше|впер[её]д|наступ|επόμεν|التالي|הבא|下一?[页頁]|^次|다음",
    "previous": r"prev|newer|nieuwer|neuer\b|neuere|\bback\b|zurück|vorherige"
    r"|pr[eé]c[eé]d|anterior|indietro|vorige|"
    r"poprzedni|předchozí|föregående|forrige|edellinen|önceki|előző|пред|назад|поперед|السابق|"
    r"הקודם|上一?[页頁]|^\W*前[のへ]|이전",
}
_ROLES = [
    (role, re.compile(rf"(?<![a-z])(?:{words})", re.IGNORECASE))
    for role, words in _ROLE_WORDS.items()
]
_ARROWS: dict[PagerRole, str] = {"next": ">›»→▶►❯⟩〉", "previous": "<‹«←◀◄❮⟨〈"}
_ICON = re.compile(r"(?:chevron|arrow|angle|caret)(?P<double>s|[-_]double)?[-_](?P<way>right|left)")
_DAY_OR_SIZE = re.compile(
    r"[/=]20\d\d[-/]?[01]\d[-/]?([0-3]\d)/?$|(?:size|limit|per_?page)=(\d{2,3})\b", re.IGNORECASE
)
_TOKEN = re.compile(r"[^\W\d_]+|\d+")
_DIGITS = re.compile(r"\d+")
_LONGEST_LABEL = 32
_WIDEST_GAP = 12
_PAGED_URL = re.compile(
    rf"(?:{PAGE_WORD}|pag\w*|start|offset|from|skip|index|(?<![a-z])(?:p|pg|pn|st|cp))[-_=/]?\d",
    re.IGNORECASE,
)
_NOT_PAGED_URL = re.compile(r"/20\d\d/\d\d/(?:\d\d/)?$|(?:size|limit|per_?page)=\d+$", re.I)
_OTHER_THING = re.compile(r"thread|topic|thema|sujet|article|post\b|story|month|unread|image", re.I)


class PagerLink(Struct):
    """A link to another page of the same list or thread."""

    url: str
    role: PagerRole
    number: int | None = None


class Pager(Struct):
    """A page's number, and the links to the other pages. Pages count from 1."""

    links: list[PagerLink] = []
    current: int = 1
    last: int | None = None
    """The highest page number known, or None if only a "next" link tells that there are more."""

    @property
    def next_url(self) -> str | None:
        for link in self.links:
            if link.number == self.current + 1 or link.role == "next":
                return link.url
        return None


@dataclass(slots=True)
class PageLink:
    """A link that may lead to another page of the list."""

    box: Box
    url: str
    label: str
    role: PagerRole | None
    number: int | None


@lru_cache(maxsize=1024)
def url_tokens(url: str) -> frozenset[str]:
    return frozenset(_TOKEN.findall(unquote(canonical(url).partition("/")[2]).lower()))


def own_urls(tree: BoxTree) -> list[str]:
    """The page's URL, and the one that it calls canonical."""
    document = tree.document
    link = document.tree.css_first("link[rel=canonical][href]")
    named = document.web_url(link.attrs.sget("href")) if link else None
    return [document.url, named] if named else [document.url]


def page_number(text: str) -> int | None:
    match = _PAGE_NUMBER.fullmatch(text)
    return int("".join(_DIGITS.findall(match[1]))) if match else None


def find_runs(tree: BoxTree) -> list[list[PageLink]]:
    """The candidate links, in runs of neighbours."""
    runs: list[list[PageLink]] = []
    for box in tree.links:
        if box.size > 2 * _LONGEST_LABEL or not (link := _page_link(tree, box)):
            continue
        if runs and _adjoins(tree, runs[-1][-1].box, box):
            runs[-1].append(link)
        else:
            runs.append([link])
    return [run for run in runs if any(link.role for link in run)]


def _adjoins(tree: BoxTree, box: Box, following: Box) -> bool:
    if following.index - box.end > _WIDEST_GAP or not any(
        each.holds(following) for each in box.lineage(5)
    ):
        return False
    return sum(len(each.text) for each in tree.boxes[box.end : following.index]) < 20


def _page_link(tree: BoxTree, box: Box) -> PageLink | None:
    label = tree.text(box) if box.size else ""
    if len(label) > _LONGEST_LABEL or box.get("href").startswith("#"):
        return None
    number = page_number(label)
    role: PagerRole | None = "page"
    if number is None and not _RANGE.fullmatch(label):
        role = _role(tree, box, label)
        if role is None and any(map(str.isalnum, label)):
            return None
    if number and (_is_in_calendar(tree, box) or _is_day_or_size(number, box.get("href"))):
        return None
    url = tree.url(box)
    return PageLink(box, url, label, role, number) if url else None


def _is_day_or_size(number: int, href: str) -> bool:
    """Whether the URL shows a link's number to be a day of the month or a page's length."""
    return any(int(day or size) == number for day, size in _DAY_OR_SIZE.findall(href))


def _is_in_calendar(tree: BoxTree, link: Box) -> bool:
    """Whether the link is in one of several rows of small numbers."""
    row = next((box for box in link.lineage(4) if box.tag == "tr"), None)
    if row is None or row.size > 14 or row.parent.size > 120:
        return False
    return sum(1 for week in tree.children(row.parent) if week.end - week.index > 14) > 2


def _role(tree: BoxTree, box: Box, label: str) -> PagerRole | None:
    wordy = any(map(str.isalpha, label))
    is_brief = label.count(" ") < 4 and (label.isascii() or len(label) < 22)
    names = [label if is_brief else "", box.get("rel")]
    if not wordy or box.flags_above(3) & flags.PAGER:
        for each in tree.inside(box)[:4]:
            names += (each.get("title"), each.get("aria-label"), each.get("alt"), each.text)
            names += (each.get("class"), each.get("src").rpartition("/")[2])
        names.append(box.parent.get("class"))
    for name in filter(None, names):
        if role := named_role(name[:60]):
            return role
    for role, arrows in _ARROWS.items():
        if label and (label[0] in arrows or label[-1] in arrows):
            return role
    return None if wordy and "_" not in label else _icon_role(" ".join(names))


def _icon_role(names: str) -> PagerRole | None:
    """Icon fonts name their arrows by a class, or by a word such as `chevron_right`."""
    icon = _ICON.search(names)
    if icon is None:
        return None
    if icon["way"] == "right":
        return "last" if icon["double"] else "next"
    return "first" if icon["double"] else "previous"


@lru_cache(maxsize=4096)
def named_role(name: str) -> PagerRole | None:
    return next((role for role, pattern in _ROLES if pattern.search(name)), None)


def plain_numbers(tree: BoxTree, run: list[PageLink]) -> list[int]:
    """The numbers in or beside a run that link nowhere: as a rule, the current page's."""
    boxes = tree.boxes[max(0, run[0].box.index - 6) : run[-1].box.end + 6]
    numbers = (
        page_number(box.text.strip(" |,.…"))
        for box in boxes
        if box.text and (not box.link or box.link.get("href")[:1] in ("", "#"))
    )
    return [number for number in numbers if number is not None]


def describe_runs(tree: BoxTree, runs: list[list[PageLink]]) -> list[list[float]]:
    """The features of each link of each run."""
    owns = own_urls(tree)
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
        shared = _describe_run(tree, run, set().union(*own_tokens))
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


def _describe_run(tree: BoxTree, run: list[PageLink], own_tokens: set[str]) -> list[float]:
    numbers = [link.number for link in run if link.number is not None]
    plain = plain_numbers(tree, run)
    every = sorted({*numbers, *plain})
    steps = [later - earlier for earlier, later in pairwise(every)]
    first = run[0].box
    before = " ".join(box.text for box in tree.boxes[max(0, first.index - 8) : first.index])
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
        bool(first.flags_above(3) & flags.PAGER),
        bool(first.flags_above(6) & flags.PAGER),
        bool(first.flags_above(4) & flags.CRUMBS),
        bool(re.search(PAGE_WORD, before[-40:], re.IGNORECASE)),
        _pages_another_list(tree, run, own_tokens),
    ]


def _pages_another_list(tree: BoxTree, run: list[PageLink], own_tokens: set[str]) -> bool:
    """Whether the run is the pager of something else that is linked just before it."""
    tokens = url_tokens(run[-1].url)
    at = bisect_left(tree.links, run[0].box.index, key=lambda link: link.index)
    for link in tree.links[max(0, at - 5) : at]:
        if link.size > 3 and (url := tree.url(link)):
            theirs = url_tokens(url)
            if len(theirs - tokens) <= 1 and (theirs & tokens) - own_tokens - {"page"}:
                return True
    return False


def _describe_label(link: PageLink) -> list[float]:
    box = link.box
    wording = f"{link.label} {box.get('title')}"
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
        bool(_OTHER_THING.search(wording)),
        bool(re.search(PAGE_WORD, f"{wording} {box.get('aria-label')}", re.I)),
        "#" in box.get("href"),
    ]


def _describe_url(link: PageLink, own_url: str, own_tokens: list[frozenset[str]]) -> list[float]:
    tokens = url_tokens(link.url)
    own = min(own_tokens, key=lambda each: len(each ^ tokens))
    added = Counter(token.isdecimal() for token in tokens - own)
    removed = Counter(token.isdecimal() for token in own - tokens)
    changes = added[False], added[True], removed[False], removed[True]
    number = link.number
    return [
        *(log1p(min(count, 5)) for count in changes),
        link.url.split("/")[2:3] == own_url.split("/")[2:3],
        link.url.partition("?")[0] == own_url.partition("?")[0],
        bool(_PAGED_URL.search(link.url)),
        number is not None and bool({str(number), str(number - 1)} & tokens),
        number is not None and f"/{number}/" not in link.url and str(number) in tokens - own,
        bool(_NOT_PAGED_URL.search(link.url.replace(own_url, ""))),
    ]
