"""A page's own title and its breadcrumbs."""

import re
from collections import Counter

from salticid.crawlers.forum.extraction.model import Crumb
from salticid.page.boxes import flags
from salticid.page.boxes.tree import Box, BoxTree, line_of
from salticid.page.pagination.links import PAGE_WORD, page_number, url_tokens

_SEPARATOR = re.compile(r" (?:[-–—|•·»«/›>]|::|->) |\| ?")
_PAGE_SUFFIX = re.compile(
    rf"(?: ?[-–—|,:] ?| \(| )(?:{PAGE_WORD}) \d{{1,6}}(?: (?:of|von|sur|de) \d{{1,6}})?\)?", re.I
)
_VIEWING = re.compile(r"^(?:view(?:ing)? (?:topic|forum|thread)|thread|topic|thema|forum): ", re.I)
_SITE_NAME = re.compile(r"site[-_]?(?:title|name|desc)|logo|brand", re.IGNORECASE)
_ARROWS = frozenset(("»", "›", ">", "→", "->", "►", "‹", "«", "/", "::", ">>", "\\"))
_TRAIL_TAGS = frozenset(("nav", "ol", "ul", "div"))
_LONGEST_TRAIL = 500
_MAX_TRAILS = 40
_MAX_BOXES = 150


def read_title(tree: BoxTree, crumbs: list[Crumb]) -> str:
    """The heading that the window's title repeats, or else that title less the site's name."""
    window = _PAGE_SUFFIX.sub("", tree.document.title[:500])
    site = tree.document.tree.css_first('meta[property="og:site_name"]')
    outer = {crumb.text for crumb in crumbs[:-1]} | {site.attrs.sget("content") if site else ""}
    scores: dict[str, float] = {}
    for text, weight in _title_candidates(tree, crumbs, window):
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


def _title_candidates(tree: BoxTree, crumbs: list[Crumb], window: str) -> list[tuple[str, float]]:
    candidates = [(part, 0.5) for part in _SEPARATOR.split(window)]
    if named := tree.document.tree.css_first('meta[property="og:title"]'):
        title = " ".join(named.attrs.sget("content")[:500].split())
        candidates.append((title, 0.5 if title != window else 0))
    if crumbs:
        last = crumbs[-1]
        is_own = last.url is None or url_tokens(last.url) - {"0"} <= url_tokens(tree.document.url)
        candidates.append((last.text, 2.0 if is_own else -0.5))
    seen = set()
    for box in tree.boxes:
        if box.flags & (flags.HEADING | flags.TITLE) and 0 < box.size < 300:
            inside = tree.inside(box)
            url = next((tree.url(each) for each in inside if each.link is each), None)
            leads_home = url is not None and any(url == crumb.url for crumb in crumbs[:1])
            weight = {"h1": 2.0, "h2": 1.0}.get(box.tag, 0.5) - 2 * leads_home
            weight -= 4 * bool(_SITE_NAME.search(" ".join(box.names + box.parent.names)))
            longest = max(inside, key=lambda each: len(each.text)).text
            texts = [line_of(inside), longest] if longest in window else [line_of(inside)]
            for text in texts:
                if (text, box.tag) not in seen and (box.tag == "h1" or text in window):
                    seen.add((text, box.tag))
                    candidates.append((text, weight))
            if len(seen) > 12:
                break
    return candidates


def read_breadcrumbs(tree: BoxTree) -> list[Crumb]:
    """The longest trail on the page: one that is named as such, or else links between arrows."""
    holders: list[Box] = []
    for box in tree.boxes:
        if not is_named_trail(box) or (holders and holders[-1].holds(box)):
            continue
        if 0 < box.size < _LONGEST_TRAIL and _is_trail(tree, box):
            holders.append(box)
    holders = [_trail_in(tree, box) for box in _with_siblings(tree, holders[:_MAX_TRAILS])]
    marked = [box for box in holders if _is_marked(box) and _count_links(tree, box) > 1]
    trails = [_crumbs(tree, box) for box in marked or holders]
    if not any(len(trail) > 1 for trail in trails):
        trails += [_crumbs(tree, box) for box in _arrowed(tree)[:1]]
    return max(trails, key=len, default=[])


def is_named_trail(box: Box) -> bool:
    """Whether an element's names or markup call it breadcrumbs."""
    return bool(box.flags & flags.CRUMBS) or (
        box.tag in _TRAIL_TAGS and "readcrumb" in box.get("itemtype") + box.get("aria-label")
    )


def _is_marked(box: Box) -> bool:
    return box.get("itemtype").endswith("BreadcrumbList")


def _count_links(tree: BoxTree, box: Box) -> int:
    return sum(each.link is each and each.size > 0 for each in tree.inside(box))


def _is_trail(tree: BoxTree, box: Box) -> bool:
    """Whether an element is a trail and not a menu: it has arrows, or is named as breadcrumbs."""
    label = f"{box.names}{box.get('itemtype')}{box.get('aria-label')}".lower()
    if "navigat" not in label or "crumb" in label:
        return True
    inside = tree.inside(box)
    ends_here = inside[-1].parent.flags & flags.CURRENT and not inside[-1].link
    return bool(ends_here) or any(each.text in _ARROWS for each in inside)


def _trail_in(tree: BoxTree, bar: Box) -> Box:
    """The trail within a bar, which often has other links at its ends."""
    inside = tree.inside(bar)
    if marked := next(filter(_is_marked, inside), None):
        return marked
    if bar.tag in ("ul", "ol") or len(inside) > _MAX_BOXES:
        return bar
    del inside[0]
    for box in inside:
        if is_named_trail(box) and _count_links(tree, box) > 1:
            return _trail_in(tree, box)
    lists = [
        box
        for box in inside
        if box.tag in ("ul", "ol", "h1") and not box.flags_above(3) & (flags.PAGER | flags.CONTROL)
    ]
    longest = max(lists, key=lambda box: len(_crumbs(tree, box)), default=bar)
    return longest if 2 * len(_crumbs(tree, longest)) > len(_crumbs(tree, bar)) else bar


def _with_siblings(tree: BoxTree, holders: list[Box]) -> list[Box]:
    """The trails. Where each crumb is named and the trail is not, the trail is their parent."""
    parents = Counter(box.parent for box in holders if _count_links(tree, box) < 2)
    trails = (
        box.parent if parents[box.parent] > 1 and box.parent.size < _LONGEST_TRAIL else box
        for box in holders
    )
    return list(dict.fromkeys(trails))


def _arrowed(tree: BoxTree) -> list[Box]:
    holders = []
    for before, text, after in zip(tree.texts, tree.texts[1:200], tree.texts[2:], strict=False):
        is_step = text.text in _ARROWS and before.link and page_number(before.text) is None
        if is_step and not text.link and not before.flags_above(4) & flags.AUTHOR:
            common = (box for box in text.lineage(5) if box.holds(before) and box.holds(after))
            holders += [box for box in common if box.size < _LONGEST_TRAIL][:1]
    return holders


def _crumbs(tree: BoxTree, holder: Box) -> list[Crumb]:
    crumbs: list[Crumb] = []
    index = holder.index
    while index < holder.end:
        box = tree.boxes[index]
        is_skipped = box.flags & (flags.PAGER | flags.HIDDEN | flags.CONTROL) and box is not holder
        index = box.end if is_skipped or box.link is box else index + 1
        if is_skipped:
            continue
        if box.link is box:
            text, url = tree.text(box), tree.url(box)
            is_new = text and not (crumbs and (crumbs[-1].text, crumbs[-1].url) == (text, url))
            if is_new and not box.get("href").startswith("#"):
                crumbs.append(Crumb(text, url))
        elif crumbs and (text := box.text.strip(" »›>→►‹«/|:\\")) and any(map(str.isalnum, text)):
            crumbs.append(Crumb(text, None))
    return crumbs
