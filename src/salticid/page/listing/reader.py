"""Reading a page of a list: its records and their fields, its total and its next page."""

import re
from collections import Counter
from itertools import chain, groupby

from msgspec.structs import replace

from salticid.page.boxes.tree import BoxTree
from salticid.page.document import Document
from salticid.page.layout import HEADINGS, squeeze
from salticid.page.listing.blocks import (
    BLOCKS,
    EMPHASIS,
    FlatPage,
    PageElement,
    RecordFinder,
)
from salticid.page.listing.messages import read_messages, says_next
from salticid.page.listing.model import Listing, ListTemplate, Row
from salticid.page.pagination.pager import read_pager

_MOST_FIELDS = 200
_LONGEST_LABEL = 30
_HIGHLIGHT = re.compile(r"highlight|hilite|^hl$|match|^hit$|search-?(?:word|term)")
_LABELLED = re.compile(r"([^\W\d_][\w ./-]{0,28}):\s+(\S.*)", re.DOTALL)
_STYLE_CLASS = re.compile(r"^(?:text|col|row|d|[mp][tbxyse]?|fw|font|w|bg)(?:-|$)|^small$|:")
_SEPARATORS = " \n|·•–—,;"
_RANK = re.compile(r"\d{1,6}[.)](?:\s+|$)")
_LONG_LIST = 20


def read_listing(document: Document, template: ListTemplate) -> Listing:
    """Read a page of a list, with the help of what its earlier pages have shown."""
    root = document.tree.body or document.tree.root
    assert root is not None  # the parser supplies <html>
    page = FlatPage(root)
    finder = RecordFinder(page, template)
    group = finder.best(most=None)
    spans = group.spans if group and len(group.spans) > 1 else []
    total, says_none, says_capped = read_messages(_text_between(page, spans))
    results = Listing(total=total, says_capped=says_capped, texts=frozenset(finder.texts))
    results.next_url = _next_url(document)
    if not template.is_proved and total == 1 and spans:
        group = finder.best(most=1)  # the fields of a lone record may repeat, too
    if group:
        results.records, place = _read_records(document, page, group.spans, group.pattern.link)
        if len(group.spans) > 1:
            results.pattern = replace(group.pattern, link=place)
    if says_none and not (total or results.next_url) and _may_be_advice(results.records, template):
        return replace(results, records=[], pattern=None, says_none=True)
    return results


def _may_be_advice(records: list[Row], template: ListTemplate) -> bool:
    """Whether what looks like records may be the "no results" message, or the advice below it."""
    if not template.is_proved:
        return len(records) < _LONG_LIST
    return len(records) <= 1 and not any(each.url or len(each.fields) > 1 for each in records)


def _read_records(
    document: Document, page: FlatPage, spans: list[list[int]], place: str | None
) -> tuple[list[Row], str | None]:
    """The records, and the place of their own links, which is found if it is not given."""
    reader = _FieldReader(page)
    links = [reader.links(span) for span in spans]
    place = place or _own_link(links)
    records = []
    for span, own in zip(spans, links, strict=True):
        text = reader.text(span)
        text = text[rank.end() :] if (rank := _RANK.match(text)) else text
        url = document.target(own.get(place)) if place else None
        records.append(Row(url, text, reader.fields(span)))
    return records, place


def _own_link(links: list[dict[str, str]]) -> str | None:
    """The first place at which the records' links differ most."""
    targets: dict[str, set[str]] = {}
    for own in links:
        for place, reference in own.items():
            targets.setdefault(place, set()).add(reference)
    return max(targets, key=lambda place: len(targets[place]), default=None)


def _text_between(page: FlatPage, spans: list[list[int]]) -> str:
    """The page's text without its records, whose words could be mistaken for messages."""
    elements, start, texts = page.elements, 0, []
    for span in spans:
        texts.append(page.text(start, elements[span[0]].start))
        start = elements[span[-1]].stop
    texts.append(page.text(start, len(page.pieces)))
    return "\n".join(texts)


def _next_url(document: Document) -> str | None:
    labelled = (link for link in document.tree.tags("a") if says_next(link.text()))
    for link in chain(document.tree.css("a[rel~=next],link[rel~=next]"), labelled):
        if url := document.target(link.attrs.sget("href")):
            return url
    return read_pager(BoxTree(document)).next_url


class _FieldReader:
    """Reads the text, fields and links of a record, given as the indexes of its elements."""

    def __init__(self, page: FlatPage) -> None:
        self._page = page
        self._elements = page.elements
        self._headers: dict[int, list[str]] = {}

    def text(self, span: list[int]) -> str:
        return self._page.text(self._elements[span[0]].start, self._elements[span[-1]].stop)

    def fields(self, span: list[int]) -> dict[str, str]:
        if len(span) == 1 and (headers := self._headers_of(span[0])):
            cells = self._elements[span[0]].children
            named = [(name, self.text([cell])) for name, cell in zip(headers, cells, strict=True)]
        else:
            named = self._named(self._runs(span))
        fields: dict[str, str] = {}
        taken: Counter[str] = Counter()
        for name, value in named[:_MOST_FIELDS]:
            taken[name] += 1
            fields[name if taken[name] == 1 else f"{name} {taken[name]}"] = value
        return fields

    def links(self, span: list[int]) -> dict[str, str]:
        """Each link's reference, under a name for its place in the record."""
        links: dict[str, str] = {}
        taken: Counter[str] = Counter()
        for element in self._elements[span[0] : self._elements[span[-1]].end]:
            if element.tag == "a" and (reference := element.node.attrs.sget("href")):
                place = f"{element.path}.{element.name}"
                taken[place] += 1
                links[f"{place}.{taken[place]}"] = reference
        return links

    def _headers_of(self, row: int) -> list[str] | None:
        """The names of a row's cells, if its table has one for each."""
        elements = self._elements
        if elements[row].tag != "tr":
            return None
        table = elements[elements[row].parent].parent
        if table not in self._headers:
            inside = elements[table : elements[table].end]
            cells = next(each for each in inside if each.tag == "tr").children
            is_header = all(elements[cell].tag == "th" for cell in cells[1:])
            names = [squeeze(self.text([cell])).strip(" ▲▼↑↓") or "text" for cell in cells]
            self._headers[table] = names if is_header and len(names) > 1 else []
        headers = self._headers[table]
        return headers if len(headers) == len(elements[row].children) else None

    def _runs(self, span: list[int]) -> list[tuple[int, str]]:
        """Each stretch of the record's text that has an element to itself, with its index."""
        elements, pieces = self._elements, self._page.pieces
        first, last = span[0], elements[span[-1]]
        owners: dict[int, int] = {}
        for index in range(first, last.end):
            element = elements[index]
            parent = owners.get(element.parent)
            is_own = parent is None or self._is_field(element, elements[parent])
            owners[index] = index if is_own or parent is None else parent
        numbers = range(elements[first].start, last.stop)
        runs: list[tuple[int, str]] = []
        for owner, stretch in groupby(numbers, lambda n: owners.get(pieces[n].owner, first)):
            own = list(stretch)
            lines = self._page.text(own[0], own[-1] + 1).split("\n")
            runs += [(owner, text) for line in lines if (text := line.strip(_SEPARATORS))]
        return [(owner, text) for owner, text in runs if not _RANK.fullmatch(text)]

    def _is_field(self, element: PageElement, owner: PageElement) -> bool:
        if element.tag in BLOCKS or "itemprop" in element.node.attrs:
            return True
        if owner.tag in HEADINGS or (owner.name and element.size == owner.size):
            return False
        if element.tag in ("a", "time"):
            return True
        if element.tag == "span":
            return not _HIGHLIGHT.search(element.name)
        return bool(element.name) and element.tag not in EMPHASIS

    def _named(self, runs: list[tuple[int, str]]) -> list[tuple[str, str]]:
        named: list[tuple[str, str]] = []
        label = None
        for owner, text in runs:
            element = self._elements[owner]
            is_title = element.tag in HEADINGS or element.tag == "a"
            is_term = element.tag in ("dt", "th") and not element.children
            if len(text) <= _LONGEST_LABEL and (is_term or text.endswith(":")):
                label = text.removesuffix(":").strip()
                continue
            if not (label or is_title) and (labelled := _LABELLED.fullmatch(text)):
                named.append((labelled[1].strip(), labelled[2]))
            else:
                named.append((label or _name_of(element, is_title), text))
            label = None
        return named


def _name_of(element: PageElement, is_title: bool) -> str:
    if name := element.node.attrs.sget("itemprop"):
        return name
    if element.tag in HEADINGS:
        return "title"
    if element.name and not _STYLE_CLASS.search(element.name):
        return element.name
    return "title" if is_title else "date" if element.tag == "time" else "text"
