"""Sitemaps: XML lists, XML indexes and plain lists, packed or not."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import islice
from xml.parsers import expat

from salticid.model.fetch import FetchError, Sitemap
from salticid.model.limits import DOCUMENT_BYTES, SITEMAP_URLS
from salticid.model.text import timestamp
from salticid.model.url import web_url
from salticid.net.compression import GZIP_MAGIC, too_large, unpack


def read_sitemap(body: bytes, url: str) -> Sitemap:
    # The name and the headers often lie about packing; the bytes do not.
    if body.startswith(GZIP_MAGIC):
        body = unpack(body, "gzip", DOCUMENT_BYTES)
        if len(body) > DOCUMENT_BYTES:
            raise too_large(DOCUMENT_BYTES)
    body = body.removeprefix(b"\xef\xbb\xbf").lstrip()
    if body.startswith(b"http"):
        listed = Sitemap(body.decode(errors="replace").split(), [])
    else:
        listed = _Locations().read(body)
    modified = {
        page: moment
        for location, lastmod in islice(listed.modified.items(), SITEMAP_URLS)
        if (page := web_url(url, location)) and (moment := _latest_moment(lastmod.strip()))
    }
    return Sitemap(_resolved(listed.pages, url), _resolved(listed.sitemaps, url), modified)


def _latest_moment(lastmod: str) -> str | None:
    """Without a time or a zone, it may mean any moment of that day anywhere on Earth."""
    try:
        moment = datetime.fromisoformat(lastmod)
        if moment.tzinfo is None:
            moment = moment.replace(tzinfo=UTC) + timedelta(hours=36)
        return timestamp(moment)
    except (ValueError, OverflowError):
        return None


def _resolved(locations: list[str], base: str) -> list[str]:
    return [url for location in locations[:SITEMAP_URLS] if (url := web_url(base, location))]


class _Locations:
    """Gathers `<loc>` by its parent, which leaves out those of images and videos."""

    def __init__(self) -> None:
        self._found = Sitemap([], [])
        self._path: list[str] = []
        self._text: list[str] = []
        self._entry: dict[str, str] = {}

    def read(self, body: bytes) -> Sitemap:
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text.append
        parser.EntityDeclHandler = self._refuse_entity
        # What came before a fault is still good.
        with suppress(expat.ExpatError, ValueError, LookupError):
            parser.Parse(body, True)
        return self._found

    def _start(self, name: str, _attributes: object) -> None:
        self._path.append(name.rpartition(":")[2])
        self._text.clear()

    def _end(self, _name: str) -> None:
        if self._path[-2:-1] == ["url"]:
            self._entry[self._path[-1]] = "".join(self._text)
        elif self._path[-1] == "url" and "loc" in self._entry:
            self._found.pages.append(self._entry["loc"])
            self._found.modified[self._entry["loc"]] = self._entry.get("lastmod", "")
            self._entry = {}
        elif self._path[-2:] == ["sitemap", "loc"]:
            self._found.sitemaps.append("".join(self._text))
        self._path.pop()

    def _refuse_entity(self, *_: object) -> None:
        raise FetchError("page", "not a sitemap", "it declares XML entities")
