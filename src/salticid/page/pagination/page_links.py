"""Links that may turn the page."""

import re
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote

from salticid.core.url import canonical, web_url
from salticid.page.boxes import marks
from salticid.page.boxes.box import Box
from salticid.page.boxes.tree import BoxTree
from salticid.page.pagination.model import PagerRole

PAGE_WORD = r"page|seite|p[aá]gina|pagina|strona|strana|sida|side|sivu|sayfa|oldal|страница|стр\.?"
PAGE_NUMBER = re.compile(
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


@dataclass(slots=True)
class PageLink:
    box: Box
    url: str
    label: str
    role: PagerRole | None
    number: int | None


@lru_cache(maxsize=1024)
def url_tokens(url: str) -> frozenset[str]:
    return frozenset(_TOKEN.findall(unquote(canonical(url).partition("/")[2]).lower()))


def own_urls(layout: BoxTree) -> list[str]:
    """The page's URL, and the one that it calls canonical."""
    document = layout.document
    link = document.tree.css_first("link[rel=canonical][href]")
    named = web_url(document.base_url, link.attrs.sget("href")) if link else None
    return [document.url, named] if named else [document.url]


def page_number(text: str) -> int | None:
    match = PAGE_NUMBER.fullmatch(text)
    return int("".join(_DIGITS.findall(match[1]))) if match else None


def find_runs(layout: BoxTree) -> list[list[PageLink]]:
    """The candidate links, in runs of neighbours."""
    runs: list[list[PageLink]] = []
    for box in layout.links:
        if box.size > 2 * _LONGEST_LABEL or not (link := _page_link(layout, box)):
            continue
        if runs and _adjoins(layout, runs[-1][-1].box, box):
            runs[-1].append(link)
        else:
            runs.append([link])
    return [run for run in runs if any(link.role for link in run)]


def _adjoins(layout: BoxTree, box: Box, following: Box) -> bool:
    if following.index - box.end > _WIDEST_GAP or not any(
        each.holds(following) for each in box.lineage(5)
    ):
        return False
    return sum(len(each.text) for each in layout.boxes[box.end : following.index]) < 20


def _page_link(layout: BoxTree, box: Box) -> PageLink | None:
    label = layout.text(box) if box.size else ""
    if len(label) > _LONGEST_LABEL or box.get("href").startswith("#"):
        return None
    number = page_number(label)
    role: PagerRole | None = "page"
    if number is None and not _RANGE.fullmatch(label):
        role = _role(layout, box, label)
        if role is None and any(map(str.isalnum, label)):
            return None
    if number and (_is_in_calendar(layout, box) or _is_day_or_size(number, box.get("href"))):
        return None
    url = layout.url(box)
    return PageLink(box, url, label, role, number) if url else None


def _is_day_or_size(number: int, href: str) -> bool:
    """Whether the URL shows a link's number to be a day of the month or a page's length."""
    return any(int(day or size) == number for day, size in _DAY_OR_SIZE.findall(href))


def _is_in_calendar(layout: BoxTree, link: Box) -> bool:
    """Whether the link is in one of several rows of small numbers."""
    row = next((box for box in link.lineage(4) if box.tag == "tr"), None)
    if row is None or row.size > 14 or row.parent.size > 120:
        return False
    return sum(1 for week in layout.children(row.parent) if week.end - week.index > 14) > 2


def _role(layout: BoxTree, box: Box, label: str) -> PagerRole | None:
    wordy = any(map(str.isalpha, label))
    is_brief = label.count(" ") < 4 and (label.isascii() or len(label) < 22)
    hints = [label if is_brief else "", box.get("rel")]
    if not wordy or box.marks_above(3) & marks.PAGER:
        for each in layout.inside(box)[:4]:
            hints += (each.get("title"), each.get("aria-label"), each.get("alt"), each.text)
            hints += (each.get("class"), each.get("src").rpartition("/")[2])
        hints.append(box.parent.get("class"))
    for hint in filter(None, hints):
        if role := named_role(hint[:60]):
            return role
    for role, arrows in _ARROWS.items():
        if label and (label[0] in arrows or label[-1] in arrows):
            return role
    return None if wordy and "_" not in label else _icon_role(" ".join(hints))


def _icon_role(names: str) -> PagerRole | None:
    """Icon fonts name their arrows by a class, or by a word such as `chevron_right`."""
    icon = _ICON.search(names)
    if icon is None:
        return None
    if icon["way"] == "right":
        return "last" if icon["double"] else "next"
    return "first" if icon["double"] else "previous"


@lru_cache(maxsize=4096)
def named_role(hint: str) -> PagerRole | None:
    return next((role for role, pattern in _ROLES if pattern.search(hint)), None)


def plain_numbers(layout: BoxTree, run: list[PageLink]) -> list[int]:
    """The numbers in or beside a run that link nowhere: as a rule, the current page's."""
    boxes = layout.boxes[max(0, run[0].box.index - 6) : run[-1].box.end + 6]
    numbers = (
        page_number(box.text.strip(" |,.…"))
        for box in boxes
        if box.text and (not box.link or box.link.get("href")[:1] in ("", "#"))
    )
    return [number for number in numbers if number is not None]
