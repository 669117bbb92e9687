"""Inspect a page's markup for the audit: malformed, hidden and insecure links."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from salticid.core.url import host_of, resolve
from salticid.page.document import Document

_SCHEME = re.compile(r"\s*([a-z][a-z0-9+.-]{0,30}):", re.IGNORECASE)
# These parse, but never lead where their author meant.
_TYPOS = re.compile(
    r"\s*(?:https?//|(?:htp|htt|ttp|hhttp|htttp|htpp)s?://|https?://https?[:/]"
    r"|www\.[\w-]+\.[a-z]{2,}(?<!\.html)(?<!\.htm)(?:/|$))",
    re.IGNORECASE,
)
_LOADED = (
    "img[src],script[src],iframe[src],audio[src],video[src],source[src],embed[src],"
    "link[rel~=stylesheet][href],form[action]"
)
_INVISIBLE = re.compile(r"display:none|visibility:hidden|opacity:0(?![.\d])")
_OFF_SCREEN = re.compile(r"(?:left|top|text-indent):-\d{4}|font-size:[01](?:px|pt)?(?:;|$)")
_ANCESTORS_CHECKED = 3


class ExternalAnchor(NamedTuple):
    """A link to another host."""

    url: str
    written: str
    text: str
    hidden_by: str | None


@dataclass
class MarkupFindings:
    """What the audit needs from one page's markup, beyond what a crawl stores."""

    schemes: Counter[str] = field(default_factory=Counter)
    malformed: list[str] = field(default_factory=list)
    outward: list[ExternalAnchor] = field(default_factory=list)
    insecure_parts: list[str] = field(default_factory=list)
    """What a page sent over HTTPS loads from, or submits to, plain HTTP."""
    insecure_logins: list[str] = field(default_factory=list)
    """Where forms with a password go, if they or their page are plain HTTP."""


def inspect_markup(document: Document) -> MarkupFindings:
    found = MarkupFindings()
    for node in document.tree.css("a[href],area[href]"):
        _read_link(document, node, found)
    if document.url.startswith("https:"):
        for node in document.tree.css(_LOADED):
            attributes = node.attributes
            written = attributes.get("src") or attributes.get("href") or attributes.get("action")
            if (url := document.target(written)) and url.startswith("http:"):
                found.insecure_parts.append(url)
    for password in document.tree.css("input[type=password i]"):
        action = document.target(_form_action(password)) or document.url
        if "http" in (action.partition(":")[0], document.url.partition(":")[0]):
            found.insecure_logins.append(action)
    return found


def _read_link(document: Document, node: LexborNode, found: MarkupFindings) -> None:
    written = node.attrs.sget("href")
    url = document.target(written)
    if _TYPOS.match(written) or (url is None and resolve(document.base_url, written) is None):
        found.malformed.append(written[:200])
    elif url:
        found.schemes[url.partition(":")[0]] += 1
        if host_of(url) != host_of(document.url):
            text = " ".join(node.text()[:400].split())
            found.outward.append(ExternalAnchor(url, written, text, _hidden_by(node)))
    elif scheme := _SCHEME.match(written):
        found.schemes[scheme[1].lower()] += 1


def _hidden_by(link: LexborNode) -> str | None:
    """The style that hides a link permanently.

    An element with a class or an id does not count: a script may show it, as a menu or a tab.
    """
    node: LexborNode | None = link
    for _ in range(_ANCESTORS_CHECKED + 1):
        if node is None or node.tag in ("body", "html"):
            break
        attributes = node.attributes
        style = "".join((attributes.get("style") or "").lower().split())
        is_named = any(name != "style" for name in attributes.keys() - {"href", "rel", "target"})
        if hiding := _OFF_SCREEN.search(style) or _INVISIBLE.search(style):
            is_undone = hiding[0].startswith("font-size") and node != link
            return None if is_named or is_undone else style[:80]
        node = node.parent
    return None


def _form_action(node: LexborNode | None) -> str | None:
    while node is not None and node.tag != "form":
        node = node.parent
    return node.attrs.get("action") if node else None
