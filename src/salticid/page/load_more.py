"""Recognising a list that scripts extend, by a "Load more" button or by endless scrolling.

This only decides whether a page is worth a try in a browser, so it need not be sure.
"""

import re

from selectolax.lexbor import LexborNode

from salticid.page.page import ParsedPage
from salticid.page.shells import has_scripts

# Names in code are English whatever the page's language.
_NAMED = re.compile(r"load[-_]?more|(?:infinite|endless)[-_]?scroll", re.IGNORECASE)
# As one pattern, these would be slower to find in a large script.
_LOADS_ON_SCROLL = ("IntersectionObserver", "onscroll", '"scroll"', "'scroll'", ".scroll(")
_FETCHES = re.compile(r"\bfetch\(|XMLHttpRequest|\$\.(?:ajax|get|getJSON)\(|\baxios\b")
_SIGNS = (
    "button, script:not([src]), [class*=more i], [id*=more i], [class*=scroll i], [id*=scroll i]"
)
_ELSEWHERE = frozenset({"form", "nav", "header", "footer", "aside", "dialog", "li", "tr"})
_LISTS = ("ul", "ol", "table")
_FEWEST_ITEMS = 3
_MOST_SIGNS = 200


def offers_more(page: ParsedPage) -> bool:
    if page.document is None:
        return False
    if page.hides_comments():
        return has_scripts(page)
    tree = page.document.tree
    signs = tree.css(_SIGNS)[-_MOST_SIGNS:]
    if not any(_is_sign(node, page) for node in signs):
        return False
    # Where plain links lead to the rest, the crawl needs no browser.
    return has_scripts(page) and tree.css_first("[rel~=next i][href]") is None


def _is_sign(node: LexborNode, page: ParsedPage) -> bool:
    if node.tag == "script":
        code = node.text()
        return any(sign in code for sign in _LOADS_ON_SCROLL) and bool(_FETCHES.search(code))
    if _NAMED.search(f"{node.attrs.sget('id')} {node.attrs.sget('class')}"):
        return node.tag not in ("html", "body", "link", "style")
    return node.tag == "button" and _follows_list(node) and page.kind == "other"


def _follows_list(button: LexborNode) -> bool:
    if any(name.startswith("aria-") and name != "aria-label" for name in button.attributes):
        return False  # it opens a menu or a panel
    node = button
    while node.parent and len(_elements_in(node.parent)) == 1:
        node = node.parent
    before = node.prev
    while before and not before.is_element_node:
        before = before.prev
    return before is not None and _is_list(before) and not _is_elsewhere(button)


def _is_list(node: LexborNode) -> bool:
    if node.tag in _LISTS:
        return node.css_first("a[href]") is not None
    items = [item for item in _elements_in(node) if item.css_first("a[href]")]
    return len(items) >= _FEWEST_ITEMS and len({item.tag for item in items}) == 1


def _is_elsewhere(node: LexborNode | None) -> bool:
    while node and node.tag not in _ELSEWHERE:
        node = node.parent
    return node is not None


def _elements_in(node: LexborNode) -> list[LexborNode]:
    return [child for child in node.iter() if child.is_element_node]
