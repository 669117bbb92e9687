"""One record's text, fields and links."""

import re
from collections import Counter
from itertools import groupby

from msgspec import Struct

from salticid.crawlers.databases.results.groups import is_emphasis
from salticid.crawlers.databases.results.outline import BLOCKS, Element, Outline
from salticid.page.layout import HEADINGS, squeeze

_MOST_FIELDS = 200
_LONGEST_LABEL = 30
_HIGHLIGHT = re.compile(r"highlight|hilite|^hl$|match|^hit$|search-?(?:word|term)")
_LABELLED = re.compile(r"([^\W\d_][\w ./-]{0,28}):\s+(\S.*)", re.DOTALL)
_STYLE_CLASS = re.compile(r"^(?:text|col|row|d|[mp][tbxyse]?|fw|font|w|bg)(?:-|$)|^small$|:")
_SEPARATORS = " \n|·•–—,;"
RANK = re.compile(r"\d{1,6}[.)](?:\s+|$)")


class Run(Struct, gc=False):
    """A stretch of a record's text that has an element to itself."""

    owner: int
    text: str


class FieldReader:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._elements = outline.elements
        self._headers: dict[int, list[str]] = {}

    def text(self, span: list[int]) -> str:
        return self._outline.text(self._elements[span[0]].start, self._elements[span[-1]].stop)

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

    def _runs(self, span: list[int]) -> list[Run]:
        elements, pieces = self._elements, self._outline.pieces
        first, last = span[0], elements[span[-1]]
        owners: dict[int, int] = {}
        for index in range(first, last.end):
            element = elements[index]
            parent = owners.get(element.parent)
            is_own = parent is None or self._is_field(element, elements[parent])
            owners[index] = index if is_own or parent is None else parent
        numbers = range(elements[first].start, last.stop)
        runs: list[Run] = []
        for owner, stretch in groupby(numbers, lambda n: owners.get(pieces[n].owner, first)):
            own = list(stretch)
            lines = self._outline.text(own[0], own[-1] + 1).split("\n")
            runs += [Run(owner, text) for line in lines if (text := line.strip(_SEPARATORS))]
        return [run for run in runs if not RANK.fullmatch(run.text)]

    def _is_field(self, element: Element, owner: Element) -> bool:
        if element.tag in BLOCKS or "itemprop" in element.node.attrs:
            return True
        if owner.tag in HEADINGS or (owner.name and element.size == owner.size):
            return False
        if element.tag in ("a", "time"):
            return True
        if element.tag == "span":
            return not _HIGHLIGHT.search(element.name)
        return bool(element.name) and not is_emphasis(element.tag)

    def _named(self, runs: list[Run]) -> list[tuple[str, str]]:
        named: list[tuple[str, str]] = []
        label = None
        for run in runs:
            element = self._elements[run.owner]
            is_title = element.tag in HEADINGS or element.tag == "a"
            is_term = element.tag in ("dt", "th") and not element.children
            if len(run.text) <= _LONGEST_LABEL and (is_term or run.text.endswith(":")):
                label = run.text.removesuffix(":").strip()
                continue
            if not (label or is_title) and (labelled := _LABELLED.fullmatch(run.text)):
                named.append((labelled[1].strip(), labelled[2]))
            else:
                named.append((label or _name_of(element, is_title), run.text))
            label = None
        return named


def _name_of(element: Element, is_title: bool) -> str:
    if name := element.node.attrs.sget("itemprop"):
        return name
    if element.tag in HEADINGS:
        return "title"
    if element.name and not _STYLE_CLASS.search(element.name):
        return element.name
    return "title" if is_title else "date" if element.tag == "time" else "text"
