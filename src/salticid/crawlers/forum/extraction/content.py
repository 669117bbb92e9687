"""What a post's body holds: the author's words, and what the site put beside them."""

import re
from collections import Counter
from collections.abc import Iterator

from salticid.crawlers.forum.extraction.frames import Frame
from salticid.crawlers.forum.extraction.render import image_url, walk
from salticid.crawlers.forum.extraction.stamps import EDITED
from salticid.crawlers.forum.extraction.survey import Survey
from salticid.page.boxes import marks
from salticid.page.boxes.box import INLINE, Box
from salticid.page.boxes.tree import BoxTree

_ALWAYS_FURNITURE = marks.SIGNATURE | marks.HIDDEN | marks.CONTROL
_FURNITURE_IF_SHORT = marks.EDIT | marks.TOOLS | marks.AVATAR
_SHORT = 200
_EDIT_NOTE = re.compile(
    r"\W{0,3}(?:last edit|edited (?:by|\d)|this (?:post|message|reply|topic) (?:was|has been) "
    r"(?:last )?(?:edited|modified)|zuletzt (?:bearbeitet|geändert)|geändert von|derni[èe]re "
    r"(?:modification|édition)|modifié par|última edición|editado por|ultima modifica|laatst "
    r"(?:bewerkt|gewijzigd)|последний раз редактир|отредактировано|ostatnio edytow)",
    re.IGNORECASE,
)
_FILE = re.compile(
    r"attach|/uploads?/|download|\.(?:pdf|zip|rar|7z|gz|docx?|xlsx?|txt|jpe?g|png|gif|webp)$",
    re.IGNORECASE,
)
_ORNAMENT = re.compile(r"smil(?:ey|ie|e)|emoji|emoticon|avatar|/icons?/", re.IGNORECASE)
_LARGEST_ICON = 32


def find_furniture(survey: Survey, frames: list[Frame]) -> list[set[int]]:
    """For each body, the indexes of the boxes in it that are the site's and not the author's."""
    layout = survey.layout
    edges = [list(_edges(layout, frame.body)) for frame in frames]
    wordings = Counter(wording for each in edges for wording in {wording for _, wording in each})
    common = max(3, 0.7 * len(frames))
    found = []
    for frame, own_edges in zip(frames, edges, strict=True):
        body = frame.body
        furniture = {
            box.index for box in layout.inside(body)[1:] if _is_furniture(survey, box, body)
        }
        furniture.update(box.index for box, wording in own_edges if wordings[wording] >= common)
        found.append(furniture)
    return found


def _edges(layout: BoxTree, body: Box) -> Iterator[tuple[Box, str]]:
    """The short elements that open and close a body, with their wording."""
    children = [box for box in layout.children(body) if box.size]
    for box in children[:2] + children[2:][-3:]:
        if not box.text and box.size < min(_SHORT, body.size) and not box.marks & marks.QUOTE:
            yield box, re.sub(r"\d+|^Re: ", "", layout.text(box))


def _is_furniture(survey: Survey, box: Box, body: Box) -> bool:
    if box.text:
        return box.size < _SHORT and box.parent is body and bool(_EDIT_NOTE.match(box.text))
    if box.marks & _ALWAYS_FURNITURE:
        return box.tag != "label"
    if not 0 < box.size < min(_SHORT, body.size):
        return False
    if box.marks & _FURNITURE_IF_SHORT or (box.marks & marks.ATTACHMENT and box.tag not in INLINE):
        return True
    if box.end < body.end - 40 or box.within & marks.QUOTE:
        return False
    text = survey.layout.text(box)
    stamp = survey.stamp_at.get(box.end - 1)
    is_dated_note = bool(stamp and stamp.aside and EDITED.match(text) and text[4:5] != ":")
    return is_dated_note or bool(_EDIT_NOTE.match(text))


def byline_boxes(layout: BoxTree, body: Box, parts: list[Box]) -> set[int]:
    """Where the author and date stand inside the body: the short lines that hold them."""
    parts = [part for part in parts if body.holds(part)]
    if not parts:
        return set()
    lines: list[list[Box]] = [[]]
    for box in layout.children(body):
        if box.tag in INLINE:
            lines[-1].append(box)
        else:
            lines += [[box], []]
    found = {part.index for part in parts}
    for line in lines:
        is_short = sum(box.size for box in line) < min(_SHORT, body.size)
        if is_short and any(box.holds(part) for box in line for part in parts):
            found.update(box.index for box in line)
    return found


def links_in(survey: Survey, body: Box, omitted: set[int]) -> list[str]:
    layout = survey.layout
    urls = (
        layout.exact_url(box.get("href"))
        for box, opens in walk(layout, body, omitted)
        if opens and box.link is box and not box.get("href").startswith("#")
    )
    return list(dict.fromkeys(filter(None, urls)))


def attachments_of(survey: Survey, frame: Frame, quoted: set[int]) -> list[str]:
    """The images and the site's own files in the body, and in attachment lists after it."""
    layout, body = survey.layout, frame.body
    boxes = [box for box, opens in walk(layout, body, quoted) if opens]
    done = 0
    for box in layout.boxes[body.end : frame.end]:
        if box.marks & marks.ATTACHMENT and box.index >= done:
            boxes += layout.inside(box)
            done = box.end
    urls = []
    for box in boxes:
        if box.within & marks.SIGNATURE:
            continue
        if box.link is box and _is_file(layout, box):
            urls.append(layout.url(box))
        elif box.tag in ("img", "video", "audio", "source") and not _is_ornament(box):
            is_thumbnail = box.link is not None and _is_file(layout, box.link)
            urls.append(None if is_thumbnail else image_url(layout, box))
    return list(dict.fromkeys(filter(None, urls)))


def _is_file(layout: BoxTree, link: Box) -> bool:
    url = layout.url(link)
    if url is None:
        return False
    if link.marks_above(3) & marks.ATTACHMENT or "download" in link.attributes:
        return True
    is_local = url.split("/")[2:3] == layout.document.url.split("/")[2:3]
    return (is_local or not link.size) and bool(_FILE.search(url))


def _is_ornament(image: Box) -> bool:
    if image.marks_above(2) & (marks.SMILEY | marks.AVATAR) or _ORNAMENT.search(image.get("src")):
        return True
    width, alt = image.get("width")[:5], image.get("alt")
    is_tiny = width.isdecimal() and int(width) <= _LARGEST_ICON
    return is_tiny or alt.startswith((":", ";"))
