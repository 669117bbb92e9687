"""A page of search results: its records, its notices and its next page."""

from msgspec.structs import replace

from salticid.crawlers.databases.results.fields import RANK, FieldReader
from salticid.crawlers.databases.results.groups import Finder, Group
from salticid.crawlers.databases.results.model import Guide, ResultPage
from salticid.crawlers.databases.results.notices import Notices, says_next
from salticid.crawlers.databases.results.outline import Outline
from salticid.page.boxes.tree import BoxTree
from salticid.page.document import Document
from salticid.page.pagination.pager import read_pager
from salticid.store.records import Record

_LONG_LIST = 20


def read_results(document: Document, guide: Guide) -> ResultPage:
    root = document.tree.body or document.tree.root
    assert root is not None  # the parser supplies <html>
    outline = Outline(root)
    finder = Finder(outline, guide)
    group = finder.best(most=None)
    spans = finder.spans(group) if group else []
    notices = Notices(_lines_between(outline, spans if len(spans) > 1 else []))
    results = ResultPage(
        next_url=_next_url(document),
        total=notices.total,
        says_capped=notices.says_capped,
        texts=frozenset(finder.texts),
    )
    if not guide.is_proved and results.total == 1 and len(spans) > 1:
        group = finder.best(most=1)  # the fields of a lone record may repeat, too
    if group:
        _read_records(document, outline, group, finder.spans(group), results)
    if notices.says_none and not (results.total or results.next_url) and _is_chaff(results, guide):
        return replace(results, records=[], pattern=None, says_none=True)
    return results


def _is_chaff(results: ResultPage, guide: Guide) -> bool:
    """Whether what looks like records may be the notice itself, or the advice below it."""
    records = results.records
    if not guide.is_proved:
        return len(records) < _LONG_LIST
    return len(records) <= 1 and not any(each.url or len(each.fields) > 1 for each in records)


def _read_records(
    document: Document, outline: Outline, group: Group, spans: list[list[int]], results: ResultPage
) -> None:
    reader = FieldReader(outline)
    links = [reader.links(span) for span in spans]
    place = group.pattern.link or _own_link(links)
    for span, own in zip(spans, links, strict=True):
        text = reader.text(span)
        text = text[rank.end() :] if (rank := RANK.match(text)) else text
        url = document.target(own.get(place)) if place else None
        results.records.append(Record(url, text, reader.fields(span)))
    if len(spans) > 1:
        results.pattern = replace(group.pattern, link=place)


def _own_link(links: list[dict[str, str]]) -> str | None:
    """The first place at which the records' links differ most."""
    targets: dict[str, set[str]] = {}
    for own in links:
        for place, reference in own.items():
            targets.setdefault(place, set()).add(reference)
    return max(targets, key=lambda place: len(targets[place]), default=None)


def _lines_between(outline: Outline, spans: list[list[int]]) -> list[str]:
    """The page's text without its records, whose words are no notices."""
    elements, start, texts = outline.elements, 0, []
    for span in spans:
        texts.append(outline.text(start, elements[span[0]].start))
        start = elements[span[-1]].stop
    texts.append(outline.text(start, len(outline.pieces)))
    return "\n".join(texts).split("\n")


def _next_url(document: Document) -> str | None:
    for link in document.tree.css("a[rel~=next],link[rel~=next]"):
        if url := document.target(link.attrs.sget("href")):
            return url
    for link in document.tree.tags("a"):
        if says_next(link.text()) and (url := document.target(link.attrs.sget("href"))):
            return url
    return read_pager(BoxTree(document)).next_url
