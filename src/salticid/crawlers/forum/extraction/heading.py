"""Where a page stands in its site: its title, and the site's own totals."""

import re

from salticid.crawlers.forum.extraction.listing import POSTS, THREADS
from salticid.crawlers.forum.extraction.model import Crumb, Totals
from salticid.page.boxes import marks
from salticid.page.boxes.box import Box, line_of
from salticid.page.boxes.tree import BoxTree
from salticid.page.pagination.page_links import PAGE_WORD, url_tokens

_SEPARATOR = re.compile(r" (?:[-–—|•·»«/›>]|::|->) |\| ?")
_PAGE_SUFFIX = re.compile(
    rf"(?: ?[-–—|,:] ?| \(| )(?:{PAGE_WORD}) \d{{1,6}}(?: (?:of|von|sur|de) \d{{1,6}})?\)?", re.I
)
_VIEWING = re.compile(r"^(?:view(?:ing)? (?:topic|forum|thread)|thread|topic|thema|forum): ", re.I)
_SITE_NAME = re.compile(r"site[-_]?(?:title|name|desc)|logo|brand", re.IGNORECASE)
_FIGURE = r"(\d{1,3}(?:[,. ]\d{3}){1,3}|\d{1,9})"
_TOTAL = r"total(?: number of| de)?|insgesamt|nombre (?:total )?de|всего"


def read_title(layout: BoxTree, crumbs: list[Crumb]) -> str:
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


def _title_candidates(layout: BoxTree, crumbs: list[Crumb], window: str) -> list[tuple[str, float]]:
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


def read_totals(layout: BoxTree, rows: list[Box]) -> Totals:
    """Counts that stand outside the rows of a listing."""
    boxes, start = [], 0
    for row in sorted(rows, key=lambda row: row.index):
        boxes += layout.boxes[start : row.index]
        start = row.end
    text = line_of(boxes + layout.boxes[start:])
    threads, posts = _figures(text, THREADS), _figures(text, POSTS)
    # In "Threads 30 Posts 94", only a form that gives both tells whose the 30 is.
    for pair in zip(threads, posts, strict=True):
        if None not in pair:
            return Totals(*pair)
    return Totals(*(next((n for n in each if n is not None), None) for each in (threads, posts)))


def _figures(text: str, words: str) -> list[int | None]:
    """The largest count of something in each form of words, the plainest form first."""
    forms = (
        rf"(?:{_TOTAL}) (?:{words}):? {_FIGURE}\b",
        rf"\b(?:{words})(?: (?:{_TOTAL}))? ?: ?{_FIGURE}\b",
        rf"\b{_FIGURE} (?:{words})\b",
        rf"\b(?:{words}) {_FIGURE}\b",
    )
    found = (re.findall(form, text, re.IGNORECASE) for form in forms)
    return [max((int(re.sub(r"\D", "", n)) for n in each), default=None) for each in found]
