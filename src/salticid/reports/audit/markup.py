"""Check a page's links: malformed, insecure, hidden and suspicious. None is called malicious."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from salticid.core.url import host_name, host_of, is_ip_address, resolve, site_of
from salticid.page.document import Document
from salticid.reports.audit.pages import LOADED

_SCHEME = re.compile(r"\s*([a-z][a-z0-9+.-]{0,30}):", re.IGNORECASE)
# These parse, but never lead where their author meant.
_TYPOS = re.compile(
    r"\s*(?:https?//|(?:htp|htt|ttp|hhttp|htttp|htpp)s?://|https?://https?[:/]"
    r"|www\.[\w-]+\.[a-z]{2,}(?<!\.html)(?<!\.htm)(?:/|$))",
    re.IGNORECASE,
)
_INVISIBLE = re.compile(r"display:none|visibility:hidden|opacity:0(?![.\d])")
_OFF_SCREEN = re.compile(r"(?:left|top|text-indent):-\d{4}|font-size:[01](?:px|pt)?(?:;|$)")
_ANCESTORS_CHECKED = 3

# The names that phishing most often imitates. The collection's own sites are added to them.
_IMITATED = (
    "amazon apple chase coinbase dropbox facebook github google instagram linkedin microsoft"
    " netflix outlook paypal twitter wellsfargo whatsapp wikipedia youtube"
)
_NAMES_A_HOST = re.compile(
    r"(?P<sure>https?://|(?=www\.))?(?P<host>(?:[\w-]{1,63}\.){1,8}(?P<ending>[a-z]{2,24}))"
    r"(?::\d+)?(?:[/?#]\S*)?",
    re.IGNORECASE,
)
# Without a scheme, "setup.py" and "ASP.NET" are no hosts.
_COMMON_ENDINGS = frozenset(
    {"com", "org", "net", "gov", "edu", "info", "uk", "de", "fr", "ru", "io", "test", "example"}
)
_PROGRAM = re.compile(r"\.(exe|msi|scr|bat|cmd|pif|vbs|hta|ps1|apk|dmg|jar)$", re.IGNORECASE)
_USER_NAME = re.compile(r"\s*https?://([^/?#@]+\.[^/?#@]+)@", re.IGNORECASE)
_CONFUSABLES = str.maketrans("0135iаеорсхуіѕοα", "olesl" + "aeopcxylsoa", "-")
_SHORTEST_NAME = 5
_SHORTEST_MISSPELLED = 7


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
    outward: list[ExternalAnchor] = field(default_factory=list)
    faults: list[tuple[str, str, str]] = field(default_factory=list)
    """Each is a check's name, the URL and the evidence."""


def inspect_markup(document: Document) -> MarkupFindings:
    found = MarkupFindings()
    for node in document.tree.css("a[href],area[href]"):
        _read_link(document, node, found)
    if document.url.startswith("https:"):
        for node in document.tree.css(f"{LOADED},form[action]"):
            attributes = node.attributes
            written = attributes.get("src") or attributes.get("href") or attributes.get("action")
            if (url := document.target(written)) and url.startswith("http:"):
                found.faults.append(
                    ("mixed_content", url, "a page sent over HTTPS uses it over HTTP")
                )
    for password in document.tree.css("input[type=password i]"):
        action = document.target(_form_action(password)) or document.url
        if "http" in (action.partition(":")[0], document.url.partition(":")[0]):
            evidence = "a password for it can be read on the way"
            found.faults.append(("insecure_password", action, evidence))
    return found


def _read_link(document: Document, node: LexborNode, found: MarkupFindings) -> None:
    written = node.attrs.sget("href")
    url = document.target(written)
    if _TYPOS.match(written) or (url is None and resolve(document.base_url, written) is None):
        found.faults.append(("malformed", written[:200], "it is not a valid address"))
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


class SuspiciousLinks:
    """Checks a link's target and its anchor. Each fault is a check's name and the evidence."""

    def __init__(self, own_sites: Iterable[str]) -> None:
        self._own = set(own_sites)
        names = {
            *_IMITATED.split(),
            *(_name(site) for site in self._own if not is_ip_address(site)),
        }
        self._names = {name for name in names if len(name) >= _SHORTEST_NAME}
        self._by_skeleton = {
            _skeleton(each): name for name in self._names for each in _misspellings(name)
        }

    def of_anchor(self, page_url: str, anchor: ExternalAnchor) -> Iterator[tuple[str, str]]:
        """The faults in how a link is written."""
        host, own = host_name(anchor.url), site_of(host_name(page_url))
        if site_of(host) == own:
            return
        if named := _host_named_falsely(anchor):
            yield "misleading_text", f"it shows {named} and leads to {host}"
        if anchor.hidden_by:
            yield "hidden_link", f"hidden by the style {anchor.hidden_by}"

    def of_url(self, url: str) -> Iterator[tuple[str, str]]:
        """The faults of a link's target."""
        host = host_name(url)
        if program := _PROGRAM.search(url.partition("?")[0].split("/", 3)[3]):
            yield "program", f"it downloads a .{program[1].lower()} file"
        if site_of(host) in self._own:
            return
        if is_ip_address(host):
            yield "bare_address", f"its host is the number {host}, not a name"
        elif imitated := self._imitated(host):
            yield "look_alike", f"{_unicode(host)} looks like {imitated}"
        if "xn--" in host:
            yield "punycode", f"{host} is shown as {_unicode(host)}"

    def _imitated(self, host: str) -> str | None:
        site = site_of(host)
        name = _name(_unicode(site))
        if name in self._names:
            return None
        # As in paypal.com.example.org.
        labels = host.removesuffix(site).split(".")
        for label, ending in pairwise(labels):
            if label in self._names and (ending == "com" or f"{label}.{ending}" in self._own):
                return f"{label}.{ending}"
        return self._by_skeleton.get(_skeleton(name))


def _host_named_falsely(anchor: ExternalAnchor) -> str | None:
    if disguise := _USER_NAME.match(anchor.written):
        return disguise[1]
    named = _NAMES_A_HOST.fullmatch(anchor.text)
    if named is None or (named["sure"] is None and named["ending"] not in _COMMON_ENDINGS):
        return None
    shown, real = site_of(named["host"].lower()), site_of(host_name(anchor.url))
    # A firm has many endings, and archives and redirectors carry the address that they lead to.
    is_carried = shown in unquote(anchor.url.split("/", 3)[3]).lower()
    return None if is_carried or _name(shown) == _name(_unicode(real)) else named["host"]


def _name(site: str) -> str:
    return site.partition(".")[0]


def _skeleton(name: str) -> str:
    """A spelling that is the same for names that look alike."""
    return name.translate(_CONFUSABLES).replace("rn", "m").replace("vv", "w")


def _misspellings(name: str) -> Iterator[str]:
    """The name; with a letter doubled; and if it is long, with one dropped or two swapped."""
    yield name
    for at in range(1, len(name)):
        yield name[:at] + name[at - 1 :]
        if len(name) >= _SHORTEST_MISSPELLED and at < len(name) - 1:
            yield name[:at] + name[at + 1 :]
            yield name[:at] + name[at + 1] + name[at] + name[at + 2 :]


def _unicode(host: str) -> str:
    with suppress(UnicodeError):
        return host.encode().decode("idna")
    return host
