"""Sitemaps: XML lists, XML indexes and plain lists, packed or not."""

from contextlib import suppress
from xml.parsers import expat

from salticid.model.fetch import FetchError, Sitemap
from salticid.model.limits import DOCUMENT_BYTES, SITEMAP_URLS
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
    return Sitemap(_resolved(listed.pages, url), _resolved(listed.sitemaps, url))


def _resolved(locations: list[str], base: str) -> list[str]:
    return [url for location in locations[:SITEMAP_URLS] if (url := web_url(base, location))]


class _Locations:
    """Gathers `<loc>` by its parent, which leaves out those of images and videos."""

    def __init__(self) -> None:
        self._found = Sitemap([], [])
        self._path: list[str] = []
        self._text: list[str] = []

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
        if self._path[-2:] == ["url", "loc"]:
            self._found.pages.append("".join(self._text))
        elif self._path[-2:] == ["sitemap", "loc"]:
            self._found.sitemaps.append("".join(self._text))
        self._path.pop()

    def _refuse_entity(self, *_: object) -> None:
        raise FetchError("page", "not a sitemap", "it declares XML entities")
