"""Who wrote a page. People's names come before the site's own, and before a login name."""

import re
from collections.abc import Iterator
from typing import Any

from selectolax.lexbor import LexborNode

from salticid.page.byline.names import (
    BY,
    MAX_AUTHORS,
    after_by,
    is_personal,
    may_be_a_name,
    names_in,
)
from salticid.page.byline.vicinity import BESIDE_HEADLINE, MAX_LINE, Vicinity
from salticid.page.document import Document
from salticid.page.layout import LINE_BREAK, Block, squeeze
from salticid.page.metadata import Metadata, as_list, json_text

_META_NAMES = (
    "citation_author", "author", "dc.creator", "dcterms.creator", "article:author",
    "parsely-author", "sailthru.author", "byl", "og:author", "og:article:author",
)  # fmt: skip
_MARKED = (
    "[rel~=author],[itemprop~=author],[class*=uthor],[class*=yline],[class*=utor],[class*=uteur]"
)
_MARK = re.compile(r"author(?!it|i[sz])|byline|(?<![a-z])aut(?:or|eur)", re.IGNORECASE)
_NAME_INSIDE = "[itemprop=name],[class*=name i],.fn,[rel~=author]"
_PROFILE = re.compile(
    r"/(?:authors?|autor(?:en|in|es|e|i)?|auteurs?|avtor|contributors?|writers?|staff|by)/[^/?#]"
)
_SURNAME_FIRST = re.compile(r"[^\s,]+, [^\s,]+(?: \w\.?)*")
_PIECES_AFTER_LABEL = 4


def find_author(document: Document, metadata: Metadata, vicinity: Vicinity) -> str | None:
    """The names, joined by commas."""
    fallback = ""
    for found in _candidates(document, metadata, vicinity):
        names = list(dict.fromkeys(filter(may_be_a_name, found)))
        others = [name for name in names if not metadata.names_site(name)]
        if any(is_personal(name) or _SURNAME_FIRST.fullmatch(name) for name in others):
            return ", ".join(others)
        fallback = fallback or ", ".join(names)
    return fallback or None


def _candidates(document: Document, metadata: Metadata, vicinity: Vicinity) -> Iterator[list[str]]:
    declared = [names for names in _declared(metadata) if names]
    # The markup of a guest's article often names whoever uploaded it.
    for _, block in vicinity.lines(BESIDE_HEADLINE):
        if names := _after_by(vicinity, block):
            yield from (each for each in declared if set(names) <= set(each))
            yield list(filter(is_personal, names))
            break
    yield from declared
    yield from _shown(document, vicinity)


def _declared(metadata: Metadata) -> Iterator[list[str]]:
    named = {str(item["@id"]): item for item in metadata.items if {"@id", "name"} <= item.keys()}
    for item in metadata.items:
        people = as_list(item.get("author"))[:MAX_AUTHORS]
        yield [name for person in people for name in _cleaned(_linked_name(person, named))]
    for meta in _META_NAMES:
        yield [name for value in metadata.values(meta)[:MAX_AUTHORS] for name in _cleaned(value)]


def _linked_name(person: Any, named: dict[str, dict[str, Any]]) -> str:
    if isinstance(person, dict):
        person = person.get("name") or named.get(str(person.get("@id")), {}).get("name")
    return json_text(person) if isinstance(person, str) else ""


def _cleaned(value: str) -> list[str]:
    """Markup is taken at its word, less a "By" and what follows the names."""
    if by := BY.match(value):
        value = value[by.end() :]
    return (names_in(value) or [value]) if value else []


def _shown(document: Document, vicinity: Vicinity) -> Iterator[list[str]]:
    marked = [node for node in document.tree.css(_MARKED) if _is_marked(node)]
    found = [(distance, _in_element(node)) for distance, node in vicinity.nearest(marked)]
    for distance, block in vicinity.lines():
        if names := _after_by(vicinity, block) or _linked_or_pictured(vicinity, block, distance):
            found.append((distance - 1, names))
    yield from (names for _, names in sorted(found, key=lambda pair: pair[0]))
    # Further off, a name counts only if the page marks no other.
    far = {tuple(_in_element(node)) for node in marked[:MAX_AUTHORS] if vicinity.is_own(node)}
    people = {names for names in far if names and is_personal(names[0])}
    if len(people) == 1:
        yield list(*people)


def _is_marked(node: LexborNode) -> bool:
    get = node.attrs.sget
    return node.tag not in ("body", "html", "link") and bool(
        _MARK.search(f"{get('class')} {get('rel')} {get('itemprop')}")
    )


def _in_element(node: LexborNode) -> list[str]:
    inner = [each for each in node.css(_NAME_INSIDE)[:MAX_AUTHORS] if each.mem_id != node.mem_id]
    return [name for each in inner for name in _in_own_text(each)] or _in_own_text(node)


def _in_own_text(node: LexborNode) -> list[str]:
    text = node.attrs.sget("content") or node.text(separator="\n", strip=True)[: 2 * MAX_LINE]
    names = after_by(text.strip()[:MAX_LINE])
    if names is None or (not names and not BY.search(text.strip().partition("\n")[0] + " ")):
        return names_in(text, may_be_one_word=len(text.split()) == 1)
    return names


def _after_by(vicinity: Vicinity, block: Block) -> list[str]:
    by = BY.search(f"{block.text} ")
    if by is None or not vicinity.is_own(vicinity.layout.boxes[block.box].node):
        return []
    # A name often has an element of its own, whose end is the name's, or even the next block.
    end = block.end + _PIECES_AFTER_LABEL * (by.end() > len(block.text))
    pieces = (
        squeeze(piece.strip(LINE_BREAK)) for piece in vicinity.layout.pieces[block.start : end]
    )
    return after_by("\n".join(filter(None, pieces)).replace(LINE_BREAK, "\n")) or []


def _linked_or_pictured(vicinity: Vicinity, block: Block, distance: int) -> list[str]:
    """Names that link to an author's page, or one that a portrait beside it bears."""
    names: list[str] = []
    for span in vicinity.spans_in(block, "a"):
        if _PROFILE.search(span.node.attrs.sget("href")) and vicinity.is_own(span.node):
            names += names_in(span.node.text(separator="\n", strip=True)[:MAX_LINE])
    if names or not 0 < distance <= BESIDE_HEADLINE:
        return names
    portraits = [span.node.attrs.sget("alt") for span in vicinity.spans_in(block, "img")]
    names = names_in(block.text) if portraits else []
    return [name for name in names if any(name in alt for alt in portraits)]
