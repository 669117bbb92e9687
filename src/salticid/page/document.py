"""A parsed HTML page."""

from functools import cached_property

from selectolax.lexbor import LexborHTMLParser

from salticid.model.url import resolve
from salticid.page.layout import Layout, squeeze
from salticid.page.nesting import flatten


class Document:
    """The tree that all readers of a page share. None of them may change it."""

    def __init__(self, html: str, url: str) -> None:
        self.url = url
        self.html = html
        self.tree = LexborHTMLParser(flatten(html))

    @cached_property
    def base_url(self) -> str:
        for base in self.tree.tags("base"):
            if reference := base.attrs.sget("href"):
                return resolve(self.url, reference) or self.url
        return self.url

    @cached_property
    def title(self) -> str:
        """The text of <title>. Pictures have titles too, and those do not count."""
        for title in self.tree.tags("title"):
            if title.parent is None or title.parent.tag not in ("svg", "symbol", "g", "path"):
                return squeeze(title.text())
        return ""

    @cached_property
    def layout(self) -> Layout:
        root = self.tree.body or self.tree.root
        assert root is not None  # the parser supplies <html>
        return Layout(root)
