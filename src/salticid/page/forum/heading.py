"""Where a page stands in its site: its title, its breadcrumbs, and the site's own totals."""

import re

from salticid.model.forum import Crumb, Totals
from salticid.page.forum import marks
from salticid.page.forum.box import Box, line_of
from salticid.page.forum.layout import Layout
from salticid.page.forum.listing import POSTS, THREADS
from salticid.page.forum.page_links import PAGE_WORD, page_number, url_tokens

_SEPARATOR = re.compile(r" (?:[-–—|•·»«/›>]|::|->) |\| ?")
_PAGE_SUFFIX = re.compile(
    rf"(?: ?[-–—|,:] ?| \(| )(?:{PAGE_WORD}) \d{{1,6}}(?: (?:of|von|sur|de) \d{{1,6}})?\)?", re.I
)
_VIEWING = re.compile(r"^(?:view(?:ing)? (?:topic|forum|thread)|thread|topic|thema|forum): ", re.I)
_ARROWS = frozenset(("»", "›", ">", "→", "->", "►", "‹", "«", "/", "::", ">>", "\\"))
_SITE_NAME = re.compile(r"site[-_]?(?:title|name|desc)|logo|brand", re.IGNORECASE)
_TRAIL_TAGS = frozenset(("nav", "ol", "ul", "div"))
_LONGEST_TRAIL = 500
_FIGURE = r"(\d{1,3}(?:[,. ]\d{3}){1,3}|\d{1,9})"
_TOTAL = r"total(?: number of| de)?|insgesamt|nombre (?:total )?de|всего"


def read_breadcrumbs(layout: Layout) -> list[Crumb]:
    """The longest trail on the page: one that is named so, or else links parted by arrows."""
    holders: list[Box] = []
    for box in layout.boxes:
        is_named = box.marks & marks.CRUMBS or (
            box.tag in _TRAIL_TAGS and "readcrumb" in box.get("itemtype") + box.get("aria-label")
        )
        if not is_named or (holders and holders[-1].holds(box)):
            continue
        if 0 < box.size < _LONGEST_TRAIL and _is_trail(layout, box):
            holders.append(box)
    trails = [_crumbs(layout, box) for box in _with_siblings(holders)]
    if not any(len(trail) > 1 for trail in trails):
        trails += [_crumbs(layout, box) for box in _arrowed(layout)[:1]]
    return max(trails, key=len, default=[])


def _is_trail(layout: Layout, box: Box) -> bool:
    """A "navigation" may as well be a menu: a trail has arrows, or says what it is."""
    label = f"{box.names}{box.get('itemtype')}{box.get('aria-label')}".lower()
    if "navigat" not in label or "crumb" in label:
        return True
    inside = layout.inside(box)
    ends_here = inside[-1].parent.marks & marks.CURRENT and not inside[-1].link
    return bool(ends_here) or any(each.text in _ARROWS for each in inside)


def _with_siblings(holders: list[Box]) -> list[Box]:
    """Where each crumb is named and the trail is not, the trail is their parent."""
    parents = [box.parent for box in holders]
    return list(
        dict.fromkeys(
            box.parent
            if parents.count(box.parent) > 1 and box.parent.size < _LONGEST_TRAIL
            else box
            for box in holders[:40]
        )
    )


def _arrowed(layout: Layout) -> list[Box]:
    holders = []
    for before, text, after in zip(
        layout.texts, layout.texts[1:200], layout.texts[2:], strict=False
    ):
        is_step = text.text in _ARROWS and before.link and page_number(before.text) is None
        if is_step and not text.link and not before.marks_above(4) & marks.AUTHOR:
            common = (box for box in text.lineage(5) if box.holds(before) and box.holds(after))
            holders += [box for box in common if box.size < _LONGEST_TRAIL][:1]
    return holders


def _crumbs(layout: Layout, holder: Box) -> list[Crumb]:
    crumbs: list[Crumb] = []
    index = holder.index
    while index < holder.end:
        box = layout.boxes[index]
        is_skipped = box.marks & (marks.PAGER | marks.HIDDEN | marks.CONTROL) and box is not holder
        index = box.end if is_skipped or box.link is box else index + 1
        if is_skipped:
            continue
        if box.link is box:
            text, url = layout.text(box), layout.url(box)
            is_new = text and not (crumbs and (crumbs[-1].text, crumbs[-1].url) == (text, url))
            if is_new and not box.get("href").startswith("#"):
                crumbs.append(Crumb(text, url))
        elif crumbs and (text := box.text.strip(" »›>→►‹«/|:\\")) and any(map(str.isalnum, text)):
            crumbs.append(Crumb(text, None))
    return crumbs


def read_title(layout: Layout, crumbs: list[Crumb]) -> str:
    """The heading that the window's title repeats, or else that title less the site's name."""
    tree = layout.document.tree
    window = _PAGE_SUFFIX.sub("", layout.document.title[:500])
    site = tree.css_first('meta[property="og:site_name"]')
    outer = {crumb.text for crumb in crumbs[:-1]} | {site.attrs.sget("content") if site else ""}
    scores: dict[str, float] = {}
    for text, weight in _title_candidates(layout, crumbs, window):
        text = _VIEWING.sub("", _PAGE_SUFFIX.sub("", text))
        if text:
            scores[text] = scores.get(text, 0) + weight

    def score(text: str) -> float:
        return (
            min(scores[text], 4)
            + 3 * (text in window)
            + 1.5 * window.startswith(text)
            + min(len(text), 60) / 40
            - 4 * (text in outer)
        )

    return max(scores, key=score, default=window)


def _title_candidates(layout: Layout, crumbs: list[Crumb], window: str) -> list[tuple[str, float]]:
    candidates = [(part, 0.5) for part in _SEPARATOR.split(window)]
    if named := layout.document.tree.css_first('meta[property="og:title"]'):
        title = " ".join(named.attrs.sget("content")[:500].split())
        candidates.append((title, 0.5 if title != window else 0))
    if crumbs:
        last = crumbs[-1]
        is_own = last.url is None or url_tokens(last.url) - {"0"} <= url_tokens(layout.document.url)
        candidates.append((last.text, 2.0 if is_own else -0.5))
    seen = set()
    for box in layout.boxes:
        if box.marks & (marks.HEADING | marks.TITLE) and 0 < box.size < 300:
            inside = layout.inside(box)
            url = next((layout.url(each) for each in inside if each.link is each), None)
            leads_home = url is not None and any(url == crumb.url for crumb in crumbs[:1])
            weight = {"h1": 2.0, "h2": 1.0}.get(box.tag, 0.5) - 2 * leads_home
            weight -= 4 * bool(_SITE_NAME.search(" ".join(box.names + box.parent.names)))
            longest = max(inside, key=lambda each: len(each.text)).text
            for text in dict.fromkeys(
                (line_of(inside), longest) if longest in window else (line_of(inside),)
            ):
                if (text, box.tag) not in seen and (box.tag == "h1" or text in window):
                    seen.add((text, box.tag))
                    candidates.append((text, weight))
            if len(seen) > 12:
                break
    return candidates


def read_totals(layout: Layout, rows: list[Box]) -> Totals:
    """Counts that stand outside the rows of a listing."""
    boxes, start = [], 0
    for row in sorted(rows, key=lambda row: row.index):
        boxes += layout.boxes[start : row.index]
        start = row.end
    text = line_of(boxes + layout.boxes[start:])
    return Totals(_total(text, THREADS), _total(text, POSTS))


def _total(text: str, words: str) -> int | None:
    forms = (
        rf"(?:{_TOTAL}) (?:{words}):? {_FIGURE}\b",
        rf"\b(?:{words})(?: (?:{_TOTAL}))? ?: ?{_FIGURE}\b",
        rf"\b{_FIGURE} (?:{words})\b",
        rf"\b(?:{words}) {_FIGURE}\b",
    )
    for form in forms:
        if figures := re.findall(form, text, re.IGNORECASE):
            return max(int(re.sub(r"\D", "", figure)) for figure in figures)
    return None
