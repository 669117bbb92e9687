"""One page, read lazily: from a response or a body to its text, links and metadata."""

from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cached_property
from html import escape
from itertools import accumulate
from typing import Any, TypeVar

from salticid.core.fetch import Purpose, Response
from salticid.core.opt_outs import MINING, content_signals, tdm_reservation
from salticid.core.page import ALL, MAIN, Heading, Keep, Kind, Link, PageContent
from salticid.core.url import route_of, with_anchor
from salticid.net import compression, media
from salticid.page.byline.authors import find_author
from salticid.page.byline.headline import Headline, find_headline
from salticid.page.byline.published import find_published
from salticid.page.byline.vicinity import Vicinity
from salticid.page.content import MainContent
from salticid.page.content.chosen import chosen_blocks
from salticid.page.document import Document
from salticid.page.elements import Element, select
from salticid.page.encoding import transcode
from salticid.page.formats.sniffing import format_of
from salticid.page.language import language_of
from salticid.page.links import read_links, with_refresh
from salticid.page.markdown import MarkdownWriter, Part, joined
from salticid.page.metadata import Metadata, robot_directives
from salticid.page.outline import (
    SectionStart,
    heading_text,
    routed_link,
    section_of,
    section_starts,
)
from salticid.page.plain import Converted, PlainMetadata, PlainSource, tidy
from salticid.page.text import text_parts


class ParsedPage:
    """HTML, a document or plain text. Each attribute is worked out when it is first read.

    Reading any of them raises `UnreadableError` if the body is none of these.
    """

    keep: Keep = MAIN
    """What of an HTML page is its text. It must be set before anything is read."""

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
    def headline(self) -> str:
        """The title as a reader sees it, without the site's name."""
        return self._source.headline()

    @cached_property
    def text(self) -> str:
        """The main content without navigation, a paragraph a line."""
        return self._source.text()

    @cached_property
    def markdown(self) -> str:
        """The main content with its headings, lists, links, code and tables."""
        return joined(self.markdown_parts())

    def markdown_parts(self) -> list[Part]:
        return self._source.markdown_parts()

    def link_to(self, anchor: str | None) -> str:
        """The URL of a section. Each router spells one its own way, so only the page can tell."""
        if anchor and self.document and route_of(self.url):
            return routed_link(self.document, anchor) or self.url
        return with_anchor(self.url, anchor)

    def section(self, anchor: str) -> str | None:
        """The Markdown of the part that `#anchor` names, or None if the content has none."""
        return self._source.section(anchor)

    @cached_property
    def links(self) -> list[Link]:
        return self._links(with_context=True)

    def _links(self, with_context: bool) -> list[Link]:
        links = self._source.links(with_context=with_context)
        return with_refresh(links, self._headers.get("refresh"), self.url)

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
        return self._source.author()

    @cached_property
    def published(self) -> str | None:
        """ISO 8601, with a time and an offset only where the page gives them."""
        return self._source.published(self._fetched_at)

    @cached_property
    def record(self) -> dict[str, Any] | None:
        """What the page is about, such as a product with its price. None if it does not say."""
        from salticid.page.items.record import record_of

        return record_of(self.document, self.headline) if self.document else None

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
    def opt_outs(self) -> list[str]:
        """The uses that its own headers and meta tags refuse, such as `ai-train`."""
        signals = content_signals(self._headers.get("content-signal", ""))
        refused = {use for use, is_allowed in signals.items() if not is_allowed}
        is_reserved = self.tdm_reserved or "noai" in self._directives
        return sorted(refused | MINING if is_reserved else refused)

    @cached_property
    def tdm_reserved(self) -> bool | None:
        """What it says by TDMRep, where the meta tag outweighs the header."""
        said = self._source.metadata.tdm_reservation or self._headers.get("tdm-reservation")
        return tdm_reservation(said) if said else None

    @property
    def kind(self) -> Kind:
        """The page's part in a forum. Only a subclass that reads forums can tell."""
        return "other"

    def is_discussion(self) -> bool:
        """Whether it shows threads or posts, which a block page never does."""
        return False

    def hides_comments(self) -> bool:
        """Whether it was read as a thread, in which a button loads further comments."""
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
        return self._source.document if isinstance(self._source, _HtmlSource) else None

    def _has_selection(self) -> bool:
        return isinstance(self._source, _HtmlSource) and self._source.chosen is not None

    @cached_property
    def _directives(self) -> set[str]:
        header = self._headers.get("x-robots-tag", "")
        return robot_directives([*header.splitlines(), *self._source.metadata.robots])

    @cached_property
    def _source(self) -> "_HtmlSource | PlainSource":
        body, content_type = self._body, self._headers.get("content-type", "")
        encoding = "utf-8"
        body_format = format_of(body, content_type)
        if isinstance(body, str):
            body = body.removeprefix("\ufeff")
        elif body_format in ("pdf", "office"):
            from salticid.page.formats import process

            read = process.read_in_subprocess(body_format, body, self.url)
            return read if isinstance(read, PlainSource) else _ConvertedSource(read, self.url)
        else:
            if body_format == "mhtml":
                from salticid.page.formats.mhtml import read_mhtml

                body, content_type, *_ = read_mhtml(body, content_type)
                body_format = "html"
            body, encoding = transcode(body, content_type, is_markup=body_format == "html")
        if body_format == "html":
            return _HtmlSource(Document(body, self.url, encoding), self.keep)
        text = body if isinstance(body, str) else body.decode(errors="replace")
        return PlainSource(tidy(text), PlainMetadata())


def read_page(page: ParsedPage, *, with_context: bool = True) -> PageContent:
    """What a crawl keeps of a page. Only a topic needs each link's context and heading."""
    return PageContent(
        page.url,
        page.title,
        page.text,
        page.links if with_context else page._links(with_context=False),
        kind=page.kind,
        description=page.description,
        language=page.language,
        published=page.published,
        author=page.author,
        noindex=page.noindex,
        nofollow=page.nofollow,
        opt_outs=page.opt_outs,
        waives_tdm=page.tdm_reserved is False,
        outline=page._source.outline(),
        lacks_selection=bool(page.keep.selector and page.document and not page._has_selection()),
    )


PageType = TypeVar("PageType", bound=ParsedPage)


def content_of(response: Response, purpose: Purpose = "page") -> bytes:
    """The body unpacked, or FetchError if that takes it past its cap."""
    media_type = media.media_type(response.header("content-type"))
    cap = media.body_cap(purpose, media_type, response.body)
    encoding = response.header("content-encoding")
    return compression.unpack(response.body, encoding, cap, may_be_cut=purpose == "robots")


def parse(response: Response, page_type: type[PageType], keep: Keep = MAIN) -> PageType:
    """The page in a response, fresh or from the archive."""
    fetched_at = datetime.fromisoformat(response.fetched_at)
    page = page_type(content_of(response), response.url, response.header_map(), fetched_at)
    page.keep = keep
    return page


class _HtmlSource:
    """The content of an HTML page. `PlainSource` offers the same for text and PDFs."""

    def __init__(self, document: Document, keep: Keep) -> None:
        self.document = document
        self._keep = keep
        self.metadata = Metadata(document)

    def text(self) -> str:
        return "".join(self._parts)

    def headline(self) -> str:
        return self._headline.text

    def author(self) -> str | None:
        return find_author(self.document, self.metadata, self._vicinity)

    def published(self, now: datetime) -> str | None:
        return find_published(self.document, self.metadata, self._vicinity, now)

    @cached_property
    def _headline(self) -> Headline:
        return find_headline(self.document, self.metadata, self._content.kept)

    @cached_property
    def _vicinity(self) -> Vicinity:
        return Vicinity(self.document.layout, self._headline.block, self._content.kept)

    def outline(self) -> list[Heading]:
        if not self._section_starts:
            return []
        offsets = list(accumulate(map(len, self._parts), initial=0))
        kept_before = list(accumulate(self._shown[1], initial=0))
        return [
            Heading(
                offsets[2 * kept_before[start.start] + 1],
                start.level,
                heading_text(self._shown[0].layout, start),
                start.anchor,
            )
            for start in self._section_starts
        ]

    def section(self, anchor: str) -> str | None:
        document, kept = self._shown
        blocks = section_of(document.layout, self._section_starts, anchor) or ()
        kept = [is_kept and at in blocks for at, is_kept in enumerate(kept)]
        return MarkdownWriter(document, kept).write() or None

    @cached_property
    def _section_starts(self) -> list[SectionStart]:
        return section_starts(self._shown[0].layout, self._shown[1])

    @cached_property
    def _parts(self) -> list[str]:
        return text_parts(self._shown[0].layout, self._shown[1])

    def markdown_parts(self) -> list[Part]:
        return MarkdownWriter(*self._shown).parts()

    def links(self, with_context: bool) -> list[Link]:
        return read_links(self.document, self._content.in_main, with_context)

    @cached_property
    def _content(self) -> MainContent:
        metadata = self.metadata
        return MainContent(self.document.layout, metadata.title, metadata.description or "")

    @cached_property
    def chosen(self) -> tuple[Document, list[bool]] | None:
        """The blocks that the user has chosen. None if that leaves the main text."""
        return chosen_blocks(self.document, self._keep)

    @cached_property
    def _shown(self) -> tuple[Document, list[bool]]:
        return self.chosen or (self.document, self._content.kept)


class _ConvertedSource(_HtmlSource):
    """An office file. It has no template, so all of it is kept."""

    def __init__(self, converted: Converted, url: str) -> None:
        stated = converted.metadata
        title = f"<title>{escape(stated.title)}</title>" if stated.title else ""
        opening = f'<html lang="{escape(stated.language or "")}">{title}<body>'
        super().__init__(Document(opening + converted.html, url), ALL)
        self._stated = stated
        self.metadata.title = self.metadata.title or self.text().partition("\n")[0][:200]

    def headline(self) -> str:
        return self.metadata.title

    def author(self) -> str | None:
        return self._stated.author

    def published(self, now: datetime) -> str | None:
        return self._stated.published
