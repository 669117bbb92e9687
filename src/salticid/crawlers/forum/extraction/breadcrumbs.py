"""The trail that leads from a site's home to a page."""

from collections import Counter

from salticid.crawlers.forum.extraction.model import Crumb
from salticid.page.boxes import marks
from salticid.page.boxes.box import Box
from salticid.page.boxes.tree import BoxTree
from salticid.page.pagination.page_links import page_number

_ARROWS = frozenset(("»", "›", ">", "→", "->", "►", "‹", "«", "/", "::", ">>", "\\"))
_TRAIL_TAGS = frozenset(("nav", "ol", "ul", "div"))
_LONGEST_TRAIL = 500
_MOST_TRAILS = 40
_MOST_BOXES = 150


def read_breadcrumbs(layout: BoxTree) -> list[Crumb]:
    """The longest trail on the page: one that is named so, or else links parted by arrows."""
    holders: list[Box] = []
    for box in layout.boxes:
        if not is_named_trail(box) or (holders and holders[-1].holds(box)):
            continue
        if 0 < box.size < _LONGEST_TRAIL and _is_trail(layout, box):
            holders.append(box)
    holders = [_trail_in(layout, box) for box in _with_siblings(layout, holders[:_MOST_TRAILS])]
    marked = [box for box in holders if _is_marked(box) and _count_links(layout, box) > 1]
    trails = [_crumbs(layout, box) for box in marked or holders]
    if not any(len(trail) > 1 for trail in trails):
        trails += [_crumbs(layout, box) for box in _arrowed(layout)[:1]]
    return max(trails, key=len, default=[])


def is_named_trail(box: Box) -> bool:
    return bool(box.marks & marks.CRUMBS) or (
        box.tag in _TRAIL_TAGS and "readcrumb" in box.get("itemtype") + box.get("aria-label")
    )


def _is_marked(box: Box) -> bool:
    return box.get("itemtype").endswith("BreadcrumbList")


def _count_links(layout: BoxTree, box: Box) -> int:
    return sum(each.link is each and each.size > 0 for each in layout.inside(box))


def _is_trail(layout: BoxTree, box: Box) -> bool:
    """A "navigation" may as well be a menu: a trail has arrows, or says what it is."""
    label = f"{box.names}{box.get('itemtype')}{box.get('aria-label')}".lower()
    if "navigat" not in label or "crumb" in label:
        return True
    inside = layout.inside(box)
    ends_here = inside[-1].parent.marks & marks.CURRENT and not inside[-1].link
    return bool(ends_here) or any(each.text in _ARROWS for each in inside)


def _trail_in(layout: BoxTree, bar: Box) -> Box:
    """The bar that holds a trail often has other links at its ends."""
    inside = layout.inside(bar)
    if marked := next(filter(_is_marked, inside), None):
        return marked
    if bar.tag in ("ul", "ol") or len(inside) > _MOST_BOXES:
        return bar
    del inside[0]
    for box in inside:
        if is_named_trail(box) and _count_links(layout, box) > 1:
            return _trail_in(layout, box)
    lists = [
        box
        for box in inside
        if box.tag in ("ul", "ol", "h1") and not box.marks_above(3) & (marks.PAGER | marks.CONTROL)
    ]
    longest = max(lists, key=lambda box: len(_crumbs(layout, box)), default=bar)
    return longest if 2 * len(_crumbs(layout, longest)) > len(_crumbs(layout, bar)) else bar


def _with_siblings(layout: BoxTree, holders: list[Box]) -> list[Box]:
    """Where each crumb is named and the trail is not, the trail is their parent."""
    parents = Counter(box.parent for box in holders if _count_links(layout, box) < 2)
    trails = (
        box.parent if parents[box.parent] > 1 and box.parent.size < _LONGEST_TRAIL else box
        for box in holders
    )
    return list(dict.fromkeys(trails))


def _arrowed(layout: BoxTree) -> list[Box]:
    holders = []
    for before, text, after in zip(
        layout.texts, layout.texts[1:200], layout.texts[2:], strict=False
    ):
        is_step = text.text in _ARROWS and before.link and page_number(before.text) is None
        if is_step and not text.link and not before.marks_above(4) & marks.AUTHOR:
            common = (box for box in text.lineage(5) if box.holds(before) and box.holds(after))
            holders += [box for box in common if box.size < _LONGEST_TRAIL][:1]
    return holders


def _crumbs(layout: BoxTree, holder: Box) -> list[Crumb]:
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
