"""A page's metadata, from meta tags, JSON-LD, microdata and bylines, and its robot directives."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from html import unescape
from typing import Any

from salticid.page.dates import iso_date
from salticid.page.document import Document
from salticid.page.layout import squeeze

# A value is not a directive: `max-image-preview: none` does not mean `none`.
_DIRECTIVE_WITH_VALUE = re.compile(
    r"unavailable_after\s*+:[^,]*+|max-[a-z-]{1,20}+\s*+:\s*+[\w-]*+"
)
_DIRECTIVE = re.compile(r"([\w*-]++)(\s*+:)?")

_MAX_FIELD = 1000
_MAX_NAME = 100
_MAX_CANDIDATES = 10
_MAX_ITEMS = 100
_ROBOT_NAMES = ("robots", "salticid")
_DESCRIPTIONS = ("description", "og:description", "twitter:description", "dc.description")
_AUTHORS = ("author", "citation_author", "dc.creator", "dcterms.creator", "article:author")
_DATES = (
    "article:published_time", "datepublished", "citation_publication_date", "citation_date",
    "dcterms.issued", "dc.date.issued", "dcterms.created", "dc.date", "dcterms.date", "date",
    "pubdate", "publishdate", "publish_date", "publish-date", "og:published_time",
)  # fmt: skip
_BYLINES = (
    "[itemprop=author] [itemprop=name]",
    "[rel~=author],[itemprop=author]",
    ".author-name,.byline-name,.author a,.byline a",
    ".author,.byline",
)
_MAY_BE_BYLINE = "[class],[itemprop],[rel]"
_BY = re.compile(r"^(?:(?:written|posted) )?(?:by|author)\b:? *", re.IGNORECASE)
# JSON-LD types whose date and author are not the page's own.
_SIDE_TYPES = ("Comment", "Review", "ImageObject", "WebSite", "Organization")


class Metadata:
    """The title, author, date and other fields that an HTML page declares."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._tree = document.tree
        self._meta: dict[str, list[str]] = {}
        for meta in document.metas:
            get = meta.get
            if content := squeeze((get("content") or "")[:_MAX_FIELD]):
                name = get("name") or get("property") or get("itemprop") or get("http-equiv")
                self._meta.setdefault((name or "").strip().lower(), []).append(content)

    @cached_property
    def title(self) -> str:
        if title := self._document.title or self._first("og:title", "twitter:title"):
            return title[:_MAX_FIELD]
        heading = self._tree.css_first("h1") or self._tree.css_first("h2")
        return squeeze(heading.text())[:_MAX_FIELD] if heading else ""

    @property
    def description(self) -> str | None:
        return self._first(*_DESCRIPTIONS)

    @property
    def language(self) -> str | None:
        root = self._tree.root
        attributes = root.attributes if root else {}
        declared = attributes.get("lang") or attributes.get("xml:lang")
        return declared or self._first("content-language", "dc.language", "og:locale")

    @property
    def tdm_reservation(self) -> str | None:
        return self._first("tdm-reservation")

    @property
    def robots(self) -> list[str]:
        return [rules for name in _ROBOT_NAMES for rules in self._meta.get(name, ())]

    @property
    def canonical(self) -> str | None:
        link = self._tree.css_first("link[rel~=canonical i][href]")
        return self._document.web_url(link.attrs.sget("href")) if link else None

    @property
    def published(self) -> str | None:
        return next(filter(None, map(iso_date, self._dates())), None)

    @property
    def author(self) -> str | None:
        for candidate in self._authors():
            name = _BY.sub("", squeeze(candidate))
            if 1 < len(name) <= _MAX_NAME and "://" not in name:
                return name
        return None

    def _first(self, *names: str) -> str | None:
        return next((self._meta[name][0] for name in names if name in self._meta), None)

    def _dates(self) -> Iterator[str]:
        yield from self._meta.get(_DATES[0], ())
        for item in self._items:
            yield str(item.get("datePublished") or item.get("dateCreated") or "")
        for name in _DATES[1:]:
            yield from self._meta.get(name, ())
        for node in self._tree.css("[itemprop~=datePublished]")[:_MAX_CANDIDATES]:
            yield node.attrs.sget("datetime") or node.attrs.sget("content") or node.text()
        for node in self._tree.tags("time")[:_MAX_CANDIDATES]:
            yield node.attrs.sget("datetime") or node.text()

    def _authors(self) -> Iterator[str]:
        named = {str(item["@id"]): item for item in self._items if {"@id", "name"} <= item.keys()}
        for item in self._items:
            people = _as_list(item.get("author"))[:_MAX_ITEMS]
            names = [_name(person, named) for person in people]
            yield ", ".join(dict.fromkeys(filter(None, names)))
        for name in _AUTHORS:
            yield ", ".join(dict.fromkeys(self._meta.get(name, ())))
        for selector in _BYLINES if self._tree.css_first(_MAY_BE_BYLINE) else ():
            for node in self._tree.css(selector)[:_MAX_CANDIDATES]:
                yield node.text(separator=" ")

    @cached_property
    def _items(self) -> list[dict[str, Any]]:
        return [item for item in json_ld(self._document) if item.get("@type") not in _SIDE_TYPES]


def json_ld(document: Document) -> list[dict[str, Any]]:
    """The page's JSON-LD objects, with those of its graphs and its main entities."""
    found: list[Any] = []
    for script in document.tree.tags("script"):
        if "ld+json" in (script.attributes.get("type") or ""):
            try:
                found += _as_list(json.loads(script.text(), strict=False))
            except (ValueError, RecursionError):
                continue
    items = []
    for item in found:
        if isinstance(item, dict):
            found += _as_list(item.get("@graph")) + _as_list(item.get("mainEntity"))
            items.append(item)
    return items[:_MAX_ITEMS]


def robot_directives(lines: Iterable[str]) -> set[str]:
    """The directives that apply to us, from meta tags or X-Robots-Tag headers.

    `otherbot: noindex, nofollow` applies to that robot alone.
    """
    directives = set()
    for line in lines:
        applies = True
        for word, colon in _DIRECTIVE.findall(_DIRECTIVE_WITH_VALUE.sub("", line.lower())):
            if colon and not word.isdigit():
                applies = word in (*_ROBOT_NAMES, "*")
            elif applies:
                directives.add(word)
    return directives | {"noindex", "nofollow"} if "none" in directives else directives


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _name(person: Any, named: dict[str, dict[str, Any]]) -> str:
    if isinstance(person, dict):
        person = person.get("name") or named.get(str(person.get("@id")), {}).get("name")
    name = person[: 2 * _MAX_NAME] if isinstance(person, str) else ""
    # JSON can spell half of a surrogate pair, which could not be stored.
    return unescape(name).encode(errors="replace").decode()
