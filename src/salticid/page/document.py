"""A parsed HTML page."""

from functools import cached_property

from selectolax.lexbor import LexborHTMLParser

from salticid.model.url import resolve
from salticid.page.layout import Layout


class Document:
    """The tree that all readers of a page share. None of them may change it."""

    def __init__(self, html: str, url: str) -> None:
        self.url = url
        self.html = html
        self.tree = LexborHTMLParser(html)

    @cached_property
    def base_url(self) -> str:
        base = self.tree.css_first("base[href]")
        if base is None:
            return self.url
        return resolve(self.url, base.attrs.sget("href")) or self.url

    @cached_property
    def layout(self) -> Layout:
        root = self.tree.body or self.tree.root
        assert root is not None  # the parser supplies <html>
        return Layout(root)
