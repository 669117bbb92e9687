"""The title that a reader sees: the page's own, without the site's name."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import compress
from typing import NamedTuple

from salticid.page.document import Document
from salticid.page.layout import Block, LayoutBox, squeeze
from salticid.page.metadata import Metadata, letters_of

_SEPARATOR = re.compile(r"(\s+(?:[-–—―·•»«›‹>/~]|::|--|//)\s+|\s*[|｜│]+\s*|(?<=[^\0-ӿ])[_–—-])")
_RANKS = {"h1": 1, "h2": 2, "h3": 3, "h4": 4}
_MAX_LENGTH = 300
_MAX_HEADINGS = 60
_LEAST_SHARE = 0.3
_CERTAIN = 0.6  # an <h1> above the text, or a heading that is most of a title
_PARAGRAPH = 120
_BLOCKS_ABOVE_TEXT = 25
_SITE_NAMES = re.compile(r"\b(?:logo|site[-_]?(?:title|name))\b", re.IGNORECASE)
_HOME_PAGE = re.compile(r"(?:https?://[^/]+)?(?:/(?:\w\w/|index\.\w+)?)?")


class Headline(NamedTuple):
    """`block` is where it stands. If the page does not show it, that is the main text's start."""

    text: str
    block: int


def find_headline(document: Document, metadata: Metadata, kept: Sequence[bool]) -> Headline:
    """The heading that a declared title repeats; or else the <h1>; or else a title, trimmed."""
    blocks = document.layout.blocks
    start = _start_of_text(blocks, kept)
    headings = list(_headings(document))
    logos = {text for box, text in headings[:2] if _is_logo(document, box)}

    def names_site(text: str) -> bool:
        return text in logos or metadata.names_site(text)

    titles = [_without_site(title, names_site) for title in metadata.titles]
    declared = {*zip(map(letters_of, metadata.titles), map(letters_of, titles), strict=True)}
    best, best_score = None, 0.0
    for box, text in headings:
        letters, rank = letters_of(text), _RANKS[box.tag]
        is_above_text = -_BLOCKS_ABOVE_TEXT <= box.start - start <= 1
        score = max((_agreement(letters, *title) for title in declared), default=0.0)
        if score or (rank == 1 and letters and (box.start <= start + 1 or kept[box.start])):
            score += (0.5 if rank == 1 else 0.1 / rank) + 0.2 * is_above_text
        if score > best_score and not names_site(text):
            best, best_score = Headline(_as_declared(document, box, text, titles), box.start), score
    if best and best_score > _CERTAIN:
        return best
    for at in range(min(start, len(blocks) - 1), -1, -1):
        if blocks[at].text in titles and not names_site(blocks[at].text):
            return Headline(blocks[at].text, at)
    return best or Headline(next(filter(None, titles), ""), start)


def _start_of_text(blocks: list[Block], kept: Sequence[bool]) -> int:
    places = list(compress(range(len(blocks)), kept))
    paragraphs = (at for at in places if len(blocks[at].text) > _PARAGRAPH)
    return next(paragraphs, places[0] if places else 0)


def _without_site(title: str, names_site: Callable[[str], bool]) -> str:
    """Drop the parts at either end that name the site. Failing that, keep the main part."""
    pieces = _SEPARATOR.split(title)
    if len(pieces) == 1:
        name, colon, rest = title.partition(": ")
        return rest if colon and names_site(name) else title
    is_site = list(map(names_site, pieces[::2]))
    if any(is_site) and not all(is_site):
        at = is_site.index(True)
        pieces = pieces[: 2 * at - 1] if at else pieces[2 * is_site.index(False) :]
    elif len(pieces[-1]) < sum(map(len, pieces[:-2])) and "|" not in title:
        pieces = pieces[:-2]
    elif "|" not in title:
        pieces = pieces[:1] if 2 * len(pieces[0]) >= len(pieces[-1]) else pieces[2:]
    parts = [part.strip() for part in "".join(pieces).split("|")]
    longest = max(parts, key=len)
    return (parts[0] if 2 * len(parts[0]) >= len(longest) else longest) or title


def _headings(document: Document) -> Iterator[tuple[LayoutBox, str]]:
    layout = document.layout
    boxes = [box for box in layout.boxes if box.tag in _RANKS and box.start < box.end]
    for number, box in enumerate(boxes):
        if number < _MAX_HEADINGS or box.tag == "h1":
            text = " ".join(block.text for block in layout.blocks[box.start : box.end][:5])
            if len(text) <= _MAX_LENGTH:
                yield box, squeeze(text)


def _agreement(heading: str, title: str, own_part: str) -> float:
    """From 0 to 1: how far a heading is a declared title, or its part that is not the site's."""
    if heading and heading in (title, own_part):
        return 1.0
    if heading and heading in title:
        share = len(heading) / max(len(own_part), len(heading)) if own_part else 0.0
    else:
        share = len(own_part) / len(heading) if own_part and own_part in heading else 0.0
    return 0.9 * share if share >= _LEAST_SHARE else 0.0


def _is_logo(document: Document, box: LayoutBox) -> bool:
    """Whether a heading is named as the site's title, or links to its home page."""
    if _SITE_NAMES.search(f"{box.attributes.get('class')} {box.attributes.get('id')}"):
        return True
    link = box.node.css_first("a[href]") or box.node.parent
    target = link.attrs.sget("href") if link else ""
    return bool(target and _HOME_PAGE.fullmatch(target) and target != document.url)


def _as_declared(document: Document, box: LayoutBox, text: str, titles: list[str]) -> str:
    """A heading may hold a kicker or a subtitle, which only a style sheet sets apart."""
    layout = document.layout
    start, end = layout.blocks[box.start].start, layout.blocks[box.end - 1].end
    pieces = [piece for piece in map(squeeze, layout.pieces[start:end]) if letters_of(piece)]
    if len(pieces) > 1 and text not in titles:
        for title in titles:
            if letters_of(title) == letters_of(text):
                return title
            if title in pieces and 2 * len(title) >= len(text):
                return title
    return text
