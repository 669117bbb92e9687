"""Find suspicious links, such as hidden ones and look-alike hosts. None is called malicious."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise
from urllib.parse import unquote

from salticid.core.url import host_name, is_ip_address, site_of
from salticid.reports.audit.markup import ExternalAnchor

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
