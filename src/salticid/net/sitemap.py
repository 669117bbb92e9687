"""Reading sitemaps: XML lists, XML indexes, feeds and plain lists, gzipped or not."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import islice
from xml.parsers import expat

import webencodings

from salticid.core.fetch import Sitemap
from salticid.core.limits import DOCUMENT_BYTES, SITEMAP_URLS
from salticid.core.text import timestamp
from salticid.core.url import web_url
from salticid.net.compression import GZIP_MAGIC, unpack

_ROOT = re.compile(rb"<(?:\w{1,20}:)?(?:urlset|sitemapindex|rss|RDF|feed)[\s>]")
_ELEMENT = re.compile(rb"<[a-zA-Z]")
_COMMENT = re.compile(rb"<!--.*?-->", re.DOTALL)
_SNIFFED_BYTES = 4_000
# Outside CDATA, an ampersand that opens no reference is a sitemap's commonest fault.
_BARE_AMPERSAND = re.compile(
    rb"(<!\[CDATA\[[^\]]*+)|&(?!(?:amp|lt|gt|quot|apos|#x?[\da-fA-F]{1,6});)"
)
_LISTED = re.compile(rb"(?<!\S)https?://\S+")
# No real tag or text is so long, and a tag with a million attributes would fill the memory.
_OVERSIZED = re.compile(rb"<[^<]{100000}")
_ENTRIES = ("url", "sitemap", "item", "entry")
_FIELDS = ("loc", "link", "guid", "lastmod")
_MAX_DEPTH = 32
_MAX_REPAIRS = 10 * SITEMAP_URLS


def is_feed(body: bytes) -> bool:
    """Whether its first element is that of a feed or a sitemap, whatever its content type."""
    start = _COMMENT.sub(b"", body[:_SNIFFED_BYTES].replace(b"\0", b""))
    first = _ELEMENT.search(start)
    return first is not None and _ROOT.match(start, first.start()) is not None


def read_sitemap(body: bytes, url: str) -> Sitemap:
    # The name and the headers often lie about compression; the bytes do not.
    if body.startswith(GZIP_MAGIC):
        body = unpack(body, "gzip", DOCUMENT_BYTES)
    text = webencodings.decode(body, "utf-8")[0].encode()  # or UTF-16, by its byte order mark
    listed = Sitemap([], [])
    # Starting at the root leaves out a script's warnings, and any entities that are declared.
    if root := _ROOT.search(text):
        listed = _XmlReader().read(text[root.start() :])
    elif text.lstrip().startswith(b"http"):
        listed.pages = [found[0].decode() for found in islice(_LISTED.finditer(text), SITEMAP_URLS)]
    modified = {
        page: moment
        for location, lastmod in listed.modified.items()
        if (page := web_url(url, location)) and (moment := _latest_moment(lastmod.strip()))
    }
    return Sitemap(_resolved(listed.pages, url), _resolved(listed.sitemaps, url), modified)


def _latest_moment(lastmod: str) -> str | None:
    """The latest time that `lastmod` can mean. Without a zone, that is up to 36 hours later."""
    try:
        moment = datetime.fromisoformat(lastmod)
        if moment.tzinfo is None:
            moment = moment.replace(tzinfo=UTC) + timedelta(hours=36)
        return timestamp(moment)
    except (ValueError, OverflowError):
        return None


def _resolved(locations: list[str], base: str) -> list[str]:
    return [url for location in locations if (url := web_url(base, location))]


class _LimitError(Exception):
    """Stops the parser."""


class _XmlReader:
    """Collects URLs by their parent element, which leaves out those of images and videos."""

    def __init__(self) -> None:
        self._found = Sitemap([], [])
        self._path: list[str] = []
        self._text: list[str] = []
        self._entry: dict[str, str] = {}

    def read(self, xml: bytes) -> Sitemap:
        if oversized := _OVERSIZED.search(xml):
            xml = xml[: oversized.start()]
        xml = _BARE_AMPERSAND.sub(lambda found: found[1] or b"&amp;", xml, _MAX_REPAIRS)
        parser = expat.ParserCreate(intern=None)
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text.append
        parser.buffer_text = True
        # What came before a fault is still good.
        with suppress(expat.ExpatError, _LimitError):
            parser.Parse(xml, True)
        return self._found

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if len(self._path) >= _MAX_DEPTH:
            raise _LimitError
        self._path.append(name.rpartition(":")[2])
        self._text.clear()
        is_atom_link = self._path[-2:] == ["entry", "link"]
        if is_atom_link and attributes.get("rel", "alternate") == "alternate":
            self._entry["loc"] = attributes.get("href", "")

    def _end(self, _name: str) -> None:
        name = self._path.pop()
        if name in _FIELDS and self._path and self._path[-1] in _ENTRIES:
            # An item may also hold an <atom:link>, which has no text.
            self._entry[name] = self._entry.get(name) or "".join(self._text).strip()
        elif name in _ENTRIES:
            self._keep(name, self._entry)
            self._entry = {}

    def _keep(self, kind: str, entry: dict[str, str]) -> None:
        found = self._found
        permalink = entry["guid"] if entry.get("guid", "").startswith("http") else None
        if location := entry.get("loc") or entry.get("link") or permalink:
            (found.sitemaps if kind == "sitemap" else found.pages).append(location)
            if kind == "url" and "lastmod" in entry:
                found.modified[location] = entry["lastmod"]
        if len(found.pages) + len(found.sitemaps) >= SITEMAP_URLS:
            raise _LimitError
