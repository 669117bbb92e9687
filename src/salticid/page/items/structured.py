"""What a page declares about its item, in JSON-LD, microdata and Open Graph."""

from collections.abc import Iterator
from html import unescape
from typing import Any, NamedTuple

from selectolax.lexbor import LexborNode

from salticid.core.text import one_line
from salticid.page.document import Document
from salticid.page.elements import Element
from salticid.page.items.naming import word_set
from salticid.page.metadata import json_ld

_MOST_VALUES = 30
_MOST_PROPERTIES = 1000
_DEEPEST = 4
_LONGEST_VALUE = 5000
_ABOUT_THE_SITE = word_set("""
    WebSite WebPage ItemPage CollectionPage BreadcrumbList Breadcrumb ListItem ItemList
    WPHeader WPFooter WPSideBar SiteNavigationElement SearchAction ImageObject Review Comment
    FAQPage Rating AggregateRating PostalAddress ContactPoint Brand
""")
_OFTEN_THE_OWNER = frozenset({"Organization", "Corporation", "Person", "Store", "LocalBusiness"})
_OTHER_THINGS = word_set("""
    review reviews comment isRelatedTo isSimilarTo isPartOf mainEntityOfPage potentialAction
    breadcrumb itemListElement hasVariant shippingDetails hasMerchantReturnPolicy logo sameAs
    mainEntity
""")
_OPEN_GRAPH = ("og:", "product:", "book:", "article:", "music:", "video:", "place:", "citation_")
_NOT_OF_THE_ITEM = ("og:site", "og:locale", "og:url", "og:type", "og:image:", "og:video")
_VALUE_ATTRIBUTES = {"img": "src", "link": "href", "time": "datetime", "data": "value"}


class Thing(NamedTuple):
    """One declared item. A property's name is its path, such as `offers.price`."""

    source: str
    type: str
    properties: dict[str, list[str]]


def read_things(document: Document) -> list[Thing]:
    """The page's items, the likeliest to be its subject first, and then its Open Graph tags."""
    objects = json_ld(document)
    named = {str(each["@id"]): each for each in objects if "@id" in each}
    things = [
        _thing(source, each, named)
        for source, found in (("JSON-LD", objects), ("microdata", _microdata(document)))
        for each in found
    ]
    things = [each for each in things if each.type not in _ABOUT_THE_SITE and each.properties]
    title = document.title.casefold()

    def rank(thing: Thing) -> tuple[bool, bool]:
        names = thing.properties.get("name") or thing.properties.get("headline") or []
        return thing.type in _OFTEN_THE_OWNER, not any(n.casefold()[:30] in title for n in names)

    return [*sorted(things, key=rank), _open_graph(document)]


def _thing(source: str, item: dict[str, Any], named: dict[str, Any]) -> Thing:
    properties: dict[str, list[str]] = {}
    for count, (name, value) in enumerate(_flatten(item, (), named)):
        if count > _MOST_PROPERTIES:
            break
        values = properties.setdefault(name, [])
        if value not in values and len(values) < _MOST_VALUES:
            values.append(value)
    return Thing(source, _type_of(item), properties)


def _type_of(item: dict[str, Any]) -> str:
    kind = item.get("@type") or ""
    name = str(kind[0] if isinstance(kind, list) else kind)
    return name.strip().rstrip("/").rpartition("/")[2]


def _flatten(value: Any, path: tuple[str, ...], named: dict[str, Any]) -> Iterator[tuple[str, str]]:
    if isinstance(value, list):
        for each in value[:_MOST_VALUES]:
            if not isinstance(each, list):
                yield from _flatten(each, path, named)
    elif isinstance(value, dict):
        if path and value.keys() <= {"@id", "@type"}:
            value = named.get(str(value.get("@id")), {})
        if path and isinstance(value.get("name"), str) and "value" in value:  # a PropertyValue
            yield from _flatten(value["value"], (one_line(value["name"]),), {})
            return
        for name, each in value.items() if len(path) < _DEEPEST else ():
            if name == "@value":
                yield from _flatten(each, path, {})
            elif not name.startswith("@") and name not in _OTHER_THINGS:
                yield from _flatten(each, (*path, one_line(name)), named)
    elif value is not None and (text := one_line(unescape(str(value)[:_LONGEST_VALUE]))):
        is_term = "schema.org/" in text[:24]
        yield ".".join(path), text.rpartition("/")[2] if is_term else text


def _microdata(document: Document) -> list[dict[str, Any]]:
    """The outermost scopes, in the form of JSON-LD."""
    scopes: dict[int, dict[str, Any]] = {}
    outermost = []
    for node in document.tree.css(":is([itemscope],[itemtype],[itemprop])")[:_MOST_PROPERTIES]:
        attributes = node.attributes
        names = (attributes.get("itemprop") or "").split()
        owner = _scope_of(node, scopes) if names else None
        value: Any
        if "itemscope" in attributes or "itemtype" in attributes:
            value = scopes[node.mem_id] = {"@type": attributes.get("itemtype") or ""}
            if owner is None or _type_of(owner) in _ABOUT_THE_SITE:
                outermost.append(value)
        else:
            value = _value_of(node, names)
        for name in names if owner is not None else ():
            assert owner is not None
            if not name.startswith("@"):
                owner.setdefault(name, []).append(value)
    return outermost


def _scope_of(node: LexborNode, scopes: dict[int, dict[str, Any]]) -> dict[str, Any] | None:
    parent = node.parent
    while parent is not None and parent.mem_id not in scopes:
        parent = parent.parent
    return None if parent is None else scopes[parent.mem_id]


def _value_of(node: LexborNode, names: list[str]) -> str:
    get = node.attrs.sget
    is_address = bool({"url", "image", "availability"} & set(names))
    attribute = _VALUE_ATTRIBUTES.get(node.tag or "", "href" if is_address else "content")
    return get("content") or get(attribute) or Element(node).text


def _open_graph(document: Document) -> Thing:
    properties: dict[str, list[str]] = {}
    kind = ""
    for meta in document.metas[:_MOST_PROPERTIES]:
        name = one_line(meta.get("property") or meta.get("name") or "").lower()
        value = one_line((meta.get("content") or "")[:_LONGEST_VALUE])
        if name == "og:type":
            kind = value
        elif value and name.startswith(_OPEN_GRAPH) and not name.startswith(_NOT_OF_THE_ITEM):
            path = name.replace("citation_", "citation:").partition(":")[2].replace(":", ".")
            if value not in properties.setdefault(path, []):
                properties[path].append(value)
    return Thing("Open Graph", kind, properties)
