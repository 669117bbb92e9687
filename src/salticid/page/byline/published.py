"""When a page was published. Of several dates in a byline, that is the earliest."""

import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta

from selectolax.lexbor import LexborNode

from salticid.page.byline.vicinity import (
    BESIDE_HEADLINE,
    IN_TEXT,
    MAX_LINE,
    Vicinity,
)
from salticid.page.dates import find_date, iso_date, read_machine_date
from salticid.page.document import Document
from salticid.page.layout import squeeze
from salticid.page.metadata import Metadata

_STATED = (
    "datepublished", "citation_publication_date", "citation_date", "dcterms.issued",
    "dc.date.issued", "dcterms.created", "dc.date.created", "og:published_time",
)  # fmt: skip
_PUBLICATION = re.compile(r"pub(?:lish|lication)?(?:ed)?[-_.:]?(?:date|time|at)|published$|created")
_ANY_DATE = re.compile(r"(?:dc\.|dcterms\.|sailthru\.|article[.:]|og:)?date")
_MARKED = "time,[itemprop~=datePublished],.published,[class*=date],[class*=datum]"
_HAS_YEAR = re.compile(r"(?:19|20)\d\d|\d[./]\d\d?[./]\d\d")
_IN_URL = re.compile(r"(?<![^/_-])((?:19|20)\d\d)([/-]?)([01]\d)\2([0-3]\d)(?![^/_.-])")
_IN_SCRIPT = re.compile(rb'datePublished\\?"\s*:\s*\\?"([^"\\]{8,40})')
_SAYS_PUBLISHED = re.compile(
    r"\b(?:published|posted|veröffentlicht|publiziert|erschienen|erstellt|geschrieben|publié"
    r"|publicad[oa]|pubblicato|gepubliceerd|geplaatst|publicerad|opublikowan|опубликован)",
    re.IGNORECASE,
)
_SAYS_OTHERWISE = re.compile(
    r"©|copyright|updat|modif|edited|revis|generated|retrieved|accessed|aktualis|geändert|änderung"
    r"|bearbeitet|abgerufen|à jour|actualiz|atualiz|aggiorn|bijgewerkt|uppdater|обновл|更新",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r"[^\W\d]{2}(?<!Uhr)[.!?]$")
_SAME_BYLINE = 3
_MAX_OTHER_CHARACTERS = 90
_LABEL_LENGTH = 16
_MAX_DATES_IN_LINE = 3
_MAX_MARKED = 20
_MONTH_FIRST = ("en-us", "en-ph")


def find_published(
    document: Document, metadata: Metadata, vicinity: Vicinity, now: datetime
) -> str | None:
    """ISO 8601, or None. What the markup states comes first, then the byline, then the URL."""
    shown = _ShownDates(metadata.language, vicinity, now)
    if stated := next(filter(None, map(_stated_date, _statements(metadata))), None):
        # Some sites state the time of their last build. A day's difference is a time zone's.
        earlier = str(date.fromisoformat(stated[:10]) - timedelta(days=1))
        return min((day for day in shown.beside_headline() if day < earlier), default=stated)
    marked = document.tree.css(_MARKED)
    in_url = _IN_URL.search(document.url.partition("?")[0])
    found = [
        shown.in_byline(marked),
        iso_date("-".join(in_url.group(1, 3, 4))) if in_url else None,
    ]
    if not any(found) and (in_script := _IN_SCRIPT.search(document.markup)):
        found.append(iso_date(in_script[1].decode(errors="replace")))
    if not any(found):
        found.append(shown.elsewhere(marked))
    # A bare "date" is often that of the last change, and so may the byline's be.
    found += map(_stated_date, metadata.values_like(_ANY_DATE.fullmatch))
    return min(filter(None, found), key=_day, default=None)


def _statements(metadata: Metadata) -> Iterator[str]:
    yield from metadata.values("article:published_time")
    for item in metadata.items:
        yield str(item.get("datePublished") or item.get("dateCreated") or "")
    yield from metadata.values(*_STATED)
    yield from metadata.values_like(_PUBLICATION.search)


def _stated_date(value: str) -> str | None:
    moment = read_machine_date(value) if value.isdecimal() else None
    return iso_date(moment.isoformat() if moment else value) if value else None


def _day(moment: str) -> str:
    return moment[:10]


class _ShownDates:
    """The dates that a reader sees."""

    def __init__(self, language: str | None, vicinity: Vicinity, now: datetime) -> None:
        self._language = (language or "").lower().replace("_", "-")
        self._vicinity = vicinity
        self._now = now

    def beside_headline(self) -> Iterator[str]:
        """Those on a line of their own."""
        for _, block in self._vicinity.lines(BESIDE_HEADLINE):
            yield from self._in_text(block.text, _LABEL_LENGTH)

    def in_byline(self, marked: list[LexborNode]) -> str | None:
        vicinity, found = self._vicinity, []
        for distance, node in vicinity.nearest(marked):
            if distance < IN_TEXT or not _is_update(node):
                found += [(distance, day) for day in self._in_element(node)]
        for distance, block in vicinity.lines():
            days = self._in_text(block.text)
            if days and vicinity.is_own(vicinity.layout.boxes[block.box].node):
                is_other = distance >= IN_TEXT and _SAYS_OTHERWISE.search(block.text)
                found += [] if is_other else [(distance, day) for day in days]
        nearest = min((distance for distance, _ in found), default=0)
        days = [day for distance, day in found if distance <= nearest + _SAME_BYLINE]
        return min(days, key=_day, default=None)

    def elsewhere(self, marked: list[LexborNode]) -> str | None:
        """Far from the headline, a date must say that it is the publication's, or be alone."""
        days: dict[str, str] = {}
        for node in marked[:_MAX_MARKED]:
            found = self._in_element(node)
            if found and self._vicinity.is_own(node) and not _is_update(node):
                says_so = "datePublished" in node.attrs.sget("itemprop") or "pubdate" in node.attrs
                if says_so:
                    return found[0]
                days.setdefault(_day(found[0]), found[0])
        if len(days) != 1:
            texts = (block.text for block in self._vicinity.layout.blocks)
            lines = [text for text in texts if len(text) <= MAX_LINE and "20" in text]
            labelled = map(self._in_text, filter(_SAYS_PUBLISHED.search, lines))
            days = {min(found): min(found) for found in labelled if found}
        return days.popitem()[1] if len(days) == 1 else None

    def _in_element(self, node: LexborNode) -> list[str]:
        get = node.attrs.sget
        if stated := _stated_date(get("datetime") or get("content") or get("title")):
            return [stated]
        text = squeeze(node.text(separator=" "))
        return self._in_text(text) if len(text) <= MAX_LINE else []

    def _in_text(self, text: str, most_others: int = _MAX_OTHER_CHARACTERS) -> list[str]:
        """The whole dates in a line, unless it is a sentence or has many other characters."""
        if _SENTENCE.search(text[-4:]) and not _SAYS_PUBLISHED.search(text):
            return []
        days: list[date] = []
        for _ in range(_MAX_DATES_IN_LINE):
            found = find_date(text, self._now) if _HAS_YEAR.search(text) else None
            if found is None:
                break
            moment: date | None = found.moment
            if found.swapped and "." not in text[found.start : found.start + 3]:
                moment = self._in_order(found.moment, found.swapped)
            if moment and not found.rough:
                days.append(date(moment.year, moment.month, moment.day))
            text = f"{text[: found.start]} {text[found.end :]}"
        latest = self._now.date() + timedelta(days=1)
        return [str(day) for day in days if day <= latest and len(text) <= most_others]

    def _in_order(self, day_first: date, month_first: date) -> date | None:
        """03/04/2021 is read by the page's language. In plain English it may be either."""
        if self._language in ("", "en"):
            return None
        return month_first if self._language in _MONTH_FIRST else day_first


def _is_update(node: LexborNode) -> bool:
    names = f"{node.attrs.sget('class')} {node.attrs.sget('itemprop')}"
    if "publish" in names.lower():
        return False
    label = node.prev.text_content if node.prev else ""
    return bool(_SAYS_OTHERWISE.search(f"{names} {(label or '')[-30:]} {node.text()[:MAX_LINE]}"))
