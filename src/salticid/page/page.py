"""One page, read lazily."""

from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cached_property

from salticid.core.page import Kind, Link, PageContent
from salticid.page.document import Document
from salticid.page.elements import Element, select
from salticid.page.encoding import to_utf8
from salticid.page.formats import format_of
from salticid.page.html_source import HtmlSource
from salticid.page.language import language_of
from salticid.page.metadata import robot_directives
from salticid.page.plain import PlainMetadata, PlainSource, tidy


class ParsedPage:
    """HTML, a PDF or plain text. Each attribute is worked out when it is first read.

    Reading any of them raises `UnreadableError` if the body is none of the three.
    """

    def __init__(
        self,
        body: str | bytes,
        url: str,
        headers: Mapping[str, str] | None = None,
        fetched_at: datetime | None = None,
    ) -> None:
        self.url = url
        self._body = body
        self._headers = {name.lower(): value for name, value in (headers or {}).items()}
        self._fetched_at = fetched_at or datetime.now(UTC)

    @cached_property
    def title(self) -> str:
        return self._source.metadata.title

    @cached_property
    def text(self) -> str:
        """The main content without navigation, a paragraph a line."""
        return self._source.text()

    @cached_property
    def markdown(self) -> str:
        """The main content with its headings, lists, links, code and tables."""
        return self._source.markdown()

    @cached_property
    def links(self) -> list[Link]:
        return self._source.links(with_context=True)

    @cached_property
    def language(self) -> str | None:
        """An ISO 639-1 code."""
        declared = self._source.metadata.language or self._headers.get("content-language")
        return language_of(self.text or self.title, declared)

    @cached_property
    def description(self) -> str | None:
        return self._source.metadata.description

    @cached_property
    def author(self) -> str | None:
        return self._source.metadata.author

    @cached_property
    def published(self) -> str | None:
        """ISO 8601, with a time and an offset only where the page gives them."""
        return self._source.metadata.published

    @cached_property
    def canonical(self) -> str | None:
        return self._source.metadata.canonical

    @property
    def noindex(self) -> bool:
        return "noindex" in self._directives

    @property
    def nofollow(self) -> bool:
        return "nofollow" in self._directives

    @property
    def kind(self) -> Kind:
        """The page's part in a forum. Only a subclass that reads forums can tell."""
        return "other"

    def is_discussion(self) -> bool:
        """Whether it shows threads or posts, which a block page never does."""
        return False

    @property
    def html(self) -> str:
        """The markup, as text. Empty for a PDF or plain text."""
        return self.document.html if self.document else ""

    def css(self, selector: str) -> list[Element]:
        """The elements that a CSS selector matches, in document order."""
        return select(self.document.tree, selector) if self.document else []

    @property
    def document(self) -> Document | None:
        """The tree, for our own readers. None for a PDF or plain text."""
        return self._source.document if isinstance(self._source, HtmlSource) else None

    @cached_property
    def _directives(self) -> set[str]:
        header = self._headers.get("x-robots-tag", "")
        return robot_directives([*header.splitlines(), *self._source.metadata.robots])

    @cached_property
    def _source(self) -> HtmlSource | PlainSource:
        body, content_type = self._body, self._headers.get("content-type", "")
        body_format = format_of(body, content_type)
        if isinstance(body, str):
            body = body.removeprefix("\ufeff")
        elif body_format == "pdf":
            from salticid.page.pdf_process import read_pdf_in_subprocess

            return read_pdf_in_subprocess(body, self.url)
        else:
            body = to_utf8(body, content_type, is_markup=body_format == "html")
        if body_format == "html":
            return HtmlSource(Document(body, self.url))
        text = body if isinstance(body, str) else body.decode(errors="replace")
        return PlainSource(tidy(text), PlainMetadata())


def read_page(page: ParsedPage, *, with_context: bool = True) -> PageContent:
    """What a crawl keeps of a page. Only a topic needs each link's context and heading."""
    return PageContent(
        page.url,
        page.title,
        page.text,
        page.links if with_context else page._source.links(with_context=False),
        kind=page.kind,
        description=page.description,
        language=page.language,
        published=page.published,
        author=page.author,
        noindex=page.noindex,
        nofollow=page.nofollow,
    )
