"""A page's metadata, from meta tags and JSON-LD, and its robot directives."""

import json
import re
from collections.abc import Callable, Iterable
from functools import cached_property
from html import unescape
from typing import Any

from salticid.core.url import host_of
from salticid.page.document import Document
from salticid.page.layout import squeeze

# A value is not a directive: `max-image-preview: none` does not mean `none`.
_DIRECTIVE_WITH_VALUE = re.compile(
    r"unavailable_after\s*+:[^,]*+|max-[a-z-]{1,20}+\s*+:\s*+[\w-]*+"
)
_DIRECTIVE = re.compile(r"([\w*-]++)(\s*+:)?")

_MAX_FIELD = 1000
_MAX_ITEMS = 100
_MAX_TITLES = 6
_ROBOT_NAMES = ("robots", "salticid")
_DESCRIPTIONS = ("description", "og:description", "twitter:description", "dc.description")
_TITLES = ("og:title", "twitter:title", "citation_title", "dc.title", "title")
_SITE_NAMES = ("og:site_name", "application-name", "apple-mobile-web-app-title")
_NOT_LETTERS = re.compile(r"[\W_]+")
# JSON-LD types whose date and author are not the page's own.
_SIDE_TYPES = ("Comment", "Review", "ImageObject", "WebSite", "Organization")


class Metadata:
    """The title and the other fields that an HTML page declares."""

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
        return self.values(*_ROBOT_NAMES)

    @property
    def canonical(self) -> str | None:
        link = self._tree.css_first("link[rel~=canonical i][href]")
        return self._document.web_url(link.attrs.sget("href")) if link else None

    @cached_property
    def titles(self) -> list[str]:
        """All the titles that the markup gives, the likeliest to be the headline first."""
        headlines = (item.get("headline") for item in self.items)
        stated = [json_text(each) for each in headlines if isinstance(each, str)][:1]
        titles = [*stated, *self.values(*_TITLES), self.title]
        return list(dict.fromkeys(filter(None, titles)))[:_MAX_TITLES]

    def names_site(self, text: str) -> bool:
        """Whether it is the site's name, as the page declares that or as its host spells it."""
        return letters_of(text) in self._site_names

    def values(self, *names: str) -> list[str]:
        """The contents of the <meta> tags of these names."""
        return [value for name in names for value in self._meta.get(name, ())]

    def values_like(self, matches: Callable[[str], object]) -> list[str]:
        return self.values(*filter(matches, self._meta))

    def _first(self, *names: str) -> str | None:
        return next(iter(self.values(*names)), None)

    @cached_property
    def _site_names(self) -> set[str]:
        host = host_of(self._document.url).removeprefix("www.")
        labels = host.split(".")
        publishers = (item.get("publisher") for item in self.items)
        names = [
            *self.values(*_SITE_NAMES),
            *(str(each.get("name")) for each in publishers if isinstance(each, dict)),
            host,
            f"www.{host}",
            ".".join(labels[-2:]),
            *labels[:-1],
        ]
        return set(map(letters_of, names)) - {""}

    @cached_property
    def items(self) -> list[dict[str, Any]]:
        """The JSON-LD objects that are about the page itself."""
        return [item for item in json_ld(self._document) if item.get("@type") not in _SIDE_TYPES]


def json_ld(document: Document) -> list[dict[str, Any]]:
    """The page's JSON-LD objects, with those of its graphs and its main entities."""
    found: list[Any] = []
    for script in document.tree.tags("script"):
        if "ld+json" in (script.attributes.get("type") or ""):
            try:
                found += as_list(json.loads(script.text(), strict=False))
            except (ValueError, RecursionError):
                continue
    items = []
    for item in found:
        if isinstance(item, dict):
            found += as_list(item.get("@graph")) + as_list(item.get("mainEntity"))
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


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def json_text(value: str) -> str:
    # JSON can spell half of a surrogate pair, which could not be stored.
    return squeeze(unescape(value[:_MAX_FIELD]).encode(errors="replace").decode())


def letters_of(text: str) -> str:
    """For comparing texts that differ in case, quotes or dashes."""
    return _NOT_LETTERS.sub("", text).casefold()
