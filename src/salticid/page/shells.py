"""Recognising a page that is empty without its scripts (an app shell), and what rendering adds."""

import re
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from salticid.core.page import PageContent
from salticid.core.url import route_of
from salticid.page.page import ParsedPage

_SHORT_TEXT = 1_000
BARE_TEXT = 200
_PLEA_TEXT = 400
_SENTENCE = 50
_FEW_LINKS = 3
_FEW_WORDS = 3
_MOST_HOLDERS = 500
_SPINNER_NODES = 10
_CONTENT_TAGS = frozenset({"a", "img", "input"})

_SCRIPTS = "script:not([type]), script[type=''], script[type*=script i], script[type=module]"
_HOLDERS = "main, :is(div, section, article, ul, ol, table, tbody):is([id], [class]), app-root"
_HOLDER_NAME = re.compile(
    r"(?:\w*[-_])?(?:app|application|root|next|nuxt|gatsby|svelte|mount|outlet|main|content"
    r"|list|results|items|posts|threads|topics|articles|products|feed)",
    re.IGNORECASE,
)
_WAITING = re.compile(r"^\W*(?:loading|please wait)\b.{0,30}$|\{\{.{1,60}\}\}", re.I | re.M)
_LOOKUP = re.compile(r"""(?:ById\(\s*["']|["']#)([\w-]+)["']""")
_WRITES = re.compile(r"innerHTML|insertAdjacentHTML|textContent|\.(?:append(?:Child)?|html)\(")
# Unspaced scripts have no words to count, so a long run counts as several.
_WORD = re.compile(r"[a-z]+|\w{1,4}")


def is_shell(page: ParsedPage) -> bool:
    """Whether it is worth a try in a browser. A page with much text costs one comparison."""
    if "#" in page.url and route_of(page.url):
        return has_scripts(page)  # the server never saw the route
    if len(page.text) >= _SHORT_TEXT or page.document is None:
        return False
    if len(page.text) >= BARE_TEXT and page.kind != "other":
        return False  # its posts or its list are there
    tree = page.document.tree
    if not has_scripts(page) or any(map(_stands_in, tree.tags("noscript"))):
        return False
    is_bare = len(page.text) < BARE_TEXT and len(page.links) < _FEW_LINKS
    if is_bare and not tree.css_first("form, meta[http-equiv=refresh i]"):
        return True
    if _WAITING.search(page.text):
        return True
    holders = [holder for holder in tree.css(_HOLDERS)[:_MOST_HOLDERS] if _is_empty(holder)]
    return any(map(_is_named_for_content, holders)) or _is_filled_inline(holders, tree)


def has_scripts(page: ParsedPage) -> bool:
    return bool(page.document and page.document.tree.css_first(f"{_SCRIPTS}, button[onclick]"))


def adds_content(served: PageContent, rendered: PageContent) -> bool:
    """Whether the scripts brought a fifth more words, or a fifth more links."""
    words = set(_WORD.findall(served.text.lower()))
    new_words = set(_WORD.findall(rendered.text.lower())) - words
    links = {link.url for link in served.links}
    new_links = {link.url for link in rendered.links} - links
    return len(new_words) >= max(_FEW_WORDS, len(words) / 5) or len(new_links) > len(links) / 5


def _stands_in(noscript: LexborNode) -> bool:
    """Whether a <noscript> holds content, and not a request for JavaScript or a tracking pixel."""
    text = noscript.text(strip=True)
    least = _PLEA_TEXT if "javascript" in text.lower() else _SENTENCE
    return len(text) > least or len(noscript.css("a[href]")) >= _FEW_LINKS


def _is_empty(holder: LexborNode) -> bool:
    tags = [node.tag for node in islice(holder.traverse(), _SPINNER_NODES + 1)]
    if len(tags) > _SPINNER_NODES or not _CONTENT_TAGS.isdisjoint(tags):
        return False
    text = holder.text(strip=True)
    return not text or (len(text) < BARE_TEXT and _WAITING.match(text) is not None)


def _is_named_for_content(holder: LexborNode) -> bool:
    name = holder.attrs.sget("id") or holder.attrs.sget("class")
    return holder.tag in ("main", "app-root") or _HOLDER_NAME.fullmatch(name) is not None


def _is_filled_inline(holders: list[LexborNode], tree: LexborHTMLParser) -> bool:
    """Whether a script in the page itself looks one of them up, and writes content."""
    names = {holder.attrs.sget("id") for holder in holders} - {""}
    scripts = (script.text() for script in tree.css(_SCRIPTS)) if names else ()
    return any(_WRITES.search(code) and names & set(_LOOKUP.findall(code)) for code in scripts)
