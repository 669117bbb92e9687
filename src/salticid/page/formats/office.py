"""Word, PowerPoint, Excel, OpenDocument, RTF and EPUB files as HTML. Runs in the subprocess.

anydoc reads them all into one model. As HTML, they get the text, Markdown and outline of a page.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from html import escape
from io import BytesIO
from xml.etree import ElementTree
from zipfile import ZipFile

import anydoc

from salticid.core.errors import UnreadableError
from salticid.page.dates import iso_date
from salticid.page.formats.pdf import MAX_CHARACTERS
from salticid.page.layout import squeeze
from salticid.page.plain import Converted, PlainMetadata

MAX_TAGS = 400_000
_MAX_FIELD = 1000
_PROPERTIES = ("docProps/core.xml", "meta.xml", ".opf")
_STYLES = {"code": "code", "italic": "i", "bold": "b", "strike": "s"}


def read_office(body: bytes) -> Converted:
    try:
        document = anydoc.to_document(body)
    except anydoc.EncryptedError as error:
        raise UnreadableError("the document is encrypted and needs a password") from error
    except anydoc.ResourceLimitError as error:
        raise UnreadableError(f"the document is too large to read ({error.limit})") from error
    except anydoc.ConvertError as error:
        raise UnreadableError("the document is damaged, cut short or of an unknown kind") from error
    metadata, pieces = _properties(body), []
    characters = tags = 0
    for piece in _HtmlWriter(document).pieces():
        pieces.append(piece)
        characters += 0 if piece.startswith("<") else len(piece)
        tags += piece.count("<")
        if characters > MAX_CHARACTERS or tags > MAX_TAGS:
            raise UnreadableError("the document is too long to read")
    return Converted("".join(pieces), metadata)


def _properties(body: bytes) -> PlainMetadata:
    """The ZIP formats all state them in Dublin Core. A file reads well enough without them."""
    stated: dict[str, list[str]] = {}
    with suppress(Exception), ZipFile(BytesIO(body)) as package:
        name = min((each for each in package.namelist() if each.endswith(_PROPERTIES)), key=len)
        for element in ElementTree.fromstring(package.read(name)).iter():
            if text := squeeze(element.text or "")[:_MAX_FIELD]:
                stated.setdefault(element.tag.rpartition("}")[2], []).append(text)

    def first(*names: str) -> str:
        return next((stated[name][0] for name in names if name in stated), "")

    # In OpenDocument, `creator` and `date` are those of the last change.
    authors = stated.get("initial-creator") or stated.get("creator", [])
    return PlainMetadata(
        title=first("title"),
        description=first("description", "subject") or None,
        author=", ".join(authors)[:_MAX_FIELD] or None,
        published=iso_date(first("created", "creation-date", "date")[: len("2021-03-04")]),
        language=first("language") or None,
    )


class _HtmlWriter:
    """Yields tags and escaped text as separate pieces, so that the caller can stop at any."""

    def __init__(self, document: anydoc.Document) -> None:
        self._document = document
        self._notes = document.notes
        self._numbers = {note.id: number for number, note in enumerate(self._notes, 1)}

    def pieces(self) -> Iterator[str]:
        yield from self._blocks(self._document.blocks)
        for number, note in enumerate(self._notes, 1):
            yield from _element("div", self._blocks(note.blocks), id=f"note-{number}")

    def _blocks(self, blocks: list[anydoc.Block]) -> Iterator[str]:
        for block in blocks:
            kind = block.kind
            if kind in ("heading", "paragraph"):
                tag = f"h{block.level}" if block.level else "p"
                yield from _element(tag, self._inlines(block.content or []), id=block.anchor)
            elif kind == "code_block":
                yield from _element("pre", [escape(block.text or "")], **{"data-lang": block.lang})
            elif kind == "math":
                yield from _element("p", _element("math", [], alttext=block.text, display="block"))
            elif table := block.table:
                yield from _element("table" if table.kind == "data" else "div", self._rows(table))
            elif listed := block.list:
                tag = "ul" if listed.marker == "bullet" else "ol"
                yield from _element(tag, self._items(listed), start=listed.start)
            else:
                yield from _element("blockquote", self._blocks(block.blocks or []))

    def _items(self, listed: anydoc.List) -> Iterator[str]:
        for item in listed.items:
            yield from _element("li", self._blocks(item.blocks))

    def _rows(self, table: anydoc.Table) -> Iterator[str]:
        for number, row in enumerate(table.grid):
            cells = filter(None, (slot.cell for slot in row))
            if table.kind == "data":
                yield from _element("tr", self._cells(cells, "td" if number else "th"))
            else:
                yield from (piece for cell in cells for piece in self._blocks(cell.blocks))

    def _cells(self, cells: Iterable[anydoc.Cell], tag: str) -> Iterator[str]:
        for cell in cells:
            spans = {"colspan": cell.col_span, "rowspan": cell.row_span}
            blocks = cell.blocks
            is_plain = len(blocks) == 1 and blocks[0].kind == "paragraph"
            inner = self._inlines(blocks[0].content or []) if is_plain else self._blocks(blocks)
            yield from _element(tag, inner, **{name: n for name, n in spans.items() if n > 1})

    def _inlines(self, inlines: list[anydoc.Inline]) -> Iterator[str]:
        for inline in inlines:
            kind = inline.kind
            if kind == "text":
                pieces: Iterable[str] = [escape(inline.text or "")]
                style = inline.style
                for tag in (tag for name, tag in _STYLES.items() if getattr(style, name, False)):
                    pieces = _element(tag, pieces)
                yield from pieces
            elif target := inline.target:
                href = f"#{target.value}" if target.kind == "anchor" else target.value
                yield from _element("a", self._inlines(inline.content or []), href=href)
            elif number := self._numbers.get(inline.note_id or ""):
                yield from _element("a", [f"[{number}]"], href=f"#note-{number}")
            else:
                yield _empty_element(inline)


def _empty_element(inline: anydoc.Inline) -> str:
    match inline.kind:
        case "image":
            return _start_tag("img", alt=inline.alt, src=inline.source and inline.source.url)
        case "anchor":
            return _start_tag("a", id=inline.anchor) + "</a>"
        case "math":
            return _start_tag("math", alttext=inline.text) + "</math>"
        case "checkbox":
            return "☒ " if inline.checked else "☐ "
    return "<br>" if inline.kind == "line_break" else ""


def _element(tag: str, inner: Iterable[str], /, **attributes: object) -> Iterator[str]:
    yield _start_tag(tag, **attributes)
    yield from inner
    yield f"</{tag}>"


def _start_tag(tag: str, **attributes: object) -> str:
    given = (f' {name}="{escape(str(value))}"' for name, value in attributes.items() if value)
    return f"<{tag}{''.join(given)}>"
