"""Documents without markup: plain text, and what is read from a PDF."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain
from typing import NamedTuple

from salticid.core.limits import URL_LENGTH
from salticid.core.page import Heading, Link
from salticid.core.url import web_url
from salticid.page.layout import squeeze
from salticid.page.links import context_of, distinct
from salticid.page.markdown import Part, escape, paragraph

_URL = re.compile(r"https?://[^\s<>\"]++")
_CONTROLS = re.compile(r"\x1b\[[0-9;]{0,20}m|[\x00-\x08\x0e-\x1f\ud800-\udfff\ufffe]")
_MAX_TITLE = 200


@dataclass
class PlainMetadata:
    """The fields of `Metadata`, for a document that is not HTML."""

    title: str = ""
    description: str | None = None
    author: str | None = None
    published: str | None = None
    language: str | None = None
    canonical: None = None
    robots: tuple[()] = ()
    tdm_reservation: None = None


class Converted(NamedTuple):
    """A document as HTML, and the properties that it states."""

    html: str
    metadata: PlainMetadata


class PlainSource:
    """The content of a text file or a PDF. Without a stated title, the first line serves."""

    def __init__(self, text: str, metadata: PlainMetadata, links: Iterable[Link] = ()) -> None:
        self._text = text
        self._links = links
        first_line = squeeze(text[:_MAX_TITLE].partition("\n")[0])
        self.metadata = replace(metadata, title=metadata.title[:_MAX_TITLE] or first_line)

    def text(self) -> str:
        return self._text

    def headline(self) -> str:
        return self.metadata.title

    def author(self) -> str | None:
        return self.metadata.author

    def published(self, now: datetime) -> str | None:
        return self.metadata.published

    def outline(self) -> list[Heading]:
        return []

    def section(self, anchor: str) -> None:
        return None

    def links(self, with_context: bool) -> list[Link]:
        return distinct(chain(self._links, self._written_links(with_context)))

    def markdown_parts(self) -> list[Part]:
        lines = "\n".join(map(squeeze, escape(self._text).split("\n")))
        return [Part(paragraph(part.strip())) for part in lines.split("\n\n") if part.strip()]

    def _written_links(self, with_context: bool) -> Iterable[Link]:
        text = self._text
        for match in _URL.finditer(text):
            written = match[0].rstrip(".,;:!?']")
            if "(" not in written:
                written = written.rstrip(").,")
            if len(written) <= URL_LENGTH and (url := web_url(written, written)):
                context = context_of(text, 0, *match.span(), len(text)) if with_context else ""
                yield Link(url, "", context=context)


def tidy(text: str) -> str:
    """Text with plain line ends and no control characters."""
    return "\n".join(_CONTROLS.sub("", text).splitlines()).strip()
