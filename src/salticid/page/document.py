"""A parsed HTML page."""

import re
from functools import cached_property, lru_cache

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from salticid.core.limits import URL_LENGTH
from salticid.core.url import resolve, web_url, with_encoded_query
from salticid.page.layout import Layout, squeeze
from salticid.page.notation import find_formulas, may_have_formulas
from salticid.page.parser_guard import limit_markup

# The commonest links need no URL parser: a plain host or none, no dot segments, nothing to escape.
_SIMPLE_LINK = re.compile(
    r"(https?://(?:[a-z0-9]++(?:-[a-z0-9]++)*+\.)++[a-z]++)?+"
    r"(?:/(?![./]|%2[eE])[\w.~%(),:+=@-]*+)++(?:\?[\w.~%(),:+=&/;-]*+)?+",
    re.ASCII,
)
_FOLDER = re.compile(r"https?://[^/?#]+/(?:[^?#]*/)?")
_NEEDS_ONLY_FOLDER = re.compile(r"[./]|[\w-]++(?![\s:])|https?://")
_known_web_url = lru_cache(maxsize=8192)(web_url)


class Document:
    """A page's DOM tree and layout. All extractors share them, so none may change them."""

    def __init__(self, html: str | bytes, url: str, encoding: str = "utf-8") -> None:
        """Bytes must be in UTF-8, which the parser reads without a copy."""
        self.url = url
        self.encoding = encoding
        """The codec that the page came in, and so the one of its queries and forms."""
        if isinstance(html, str):
            self.html = html
            html = html.encode(errors="ignore")
        self.markup = html
        # With events, the time for a <select> is quadratic in its options.
        self.tree = LexborHTMLParser(limit_markup(html), options=LexborDocumentOptions.WO_EVENTS)

    @cached_property
    def html(self) -> str:
        return self.markup.decode(errors="replace")

    @cached_property
    def base_url(self) -> str:
        for base in self.tree.tags("base"):
            if reference := base.attrs.sget("href"):
                return resolve(self.url, reference) or self.url
        return self.url

    def target(self, reference: str | None) -> str | None:
        """The absolute URL of a link, or None if it is broken or points within this page."""
        if not reference or reference[0] == "#" or len(reference) > URL_LENGTH:
            return None
        if simple := _SIMPLE_LINK.fullmatch(reference):
            if simple[1]:
                return reference
            if self._origin:
                return self._origin + reference
        return self.web_url(reference)

    def web_url(self, reference: str) -> str | None:
        """The absolute URL of any reference on this page."""
        # Most references mean the same throughout a folder, whose pages repeat them.
        base = self._folder if _NEEDS_ONLY_FOLDER.match(reference) else self.base_url
        resolver = _known_web_url if len(reference) <= URL_LENGTH else web_url
        return resolver(base, with_encoded_query(reference, self.encoding))

    @cached_property
    def _folder(self) -> str:
        folder = _FOLDER.match(self.base_url)
        return folder[0] if folder else self.base_url

    @cached_property
    def _origin(self) -> str:
        if (simple := _SIMPLE_LINK.fullmatch(self.base_url)) and simple[1]:
            return simple[1]
        return (web_url(self.base_url, "/") or "").removesuffix("/")

    @cached_property
    def title(self) -> str:
        """The text of <title>, ignoring the titles of SVG images."""
        for title in self.tree.tags("title"):
            if title.parent is None or title.parent.tag not in ("svg", "symbol", "g", "path"):
                return squeeze(title.text())
        return ""

    @cached_property
    def metas(self) -> list[dict[str, str | None]]:
        """The attributes of each <meta>."""
        return [meta.attributes for meta in self.tree.tags("meta")]

    @cached_property
    def layout(self) -> Layout:
        types = (meta.get("content") for meta in self.metas if meta.get("property") == "og:type")
        is_article = any(kind and kind.lower() == "article" for kind in types)
        # On lists and shops, the menus help to tell what is content. An article needs no help.
        if is_article and (layout := self.lay_out(whole=False)).blocks:
            return layout
        return self.lay_out(whole=True)

    def lay_out(self, *, whole: bool) -> Layout:
        root = self.tree.body or self.tree.root
        assert root is not None  # the parser supplies <html>
        formulas = find_formulas(root) if may_have_formulas(self.markup) else {}
        return Layout(root, whole=whole, formulas=formulas)
