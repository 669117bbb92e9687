"""The interface of a search provider."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from html import unescape
from typing import ClassVar

from msgspec import Struct

from salticid.core.limits import URL_LENGTH
from salticid.core.text import one_line
from salticid.core.url import web_url

MAX_PAGES = 10
_LONGEST_TEXT = 500


class SearchResult(Struct, frozen=True):
    """One hit of a provider."""

    url: str
    title: str = ""
    description: str = ""


ResultPages = AsyncIterator[list[SearchResult]]
"""Results, best first. A request is made only when the next page is asked for."""


class Provider(ABC):
    """A search service. Its methods raise ProviderError for every failure."""

    searches_words: ClassVar[bool] = True

    @abstractmethod
    def search(self, words: str) -> ResultPages:
        """Pages on a subject."""

    def about(self, domain: str) -> ResultPages:
        """Pages that mention a domain or lie on it. Web search has no backlinks to offer."""
        return self.search(f'"{domain}" -site:{domain}')


def make_results(*entries: tuple[str | None, str | None, str | None]) -> list[SearchResult]:
    """Results from URLs, titles and descriptions. An entry that is no web page is dropped."""
    return [
        SearchResult(address, _tidy(title), _tidy(description))
        for url, title, description in entries
        if url and len(url) <= URL_LENGTH and (address := web_url(url, url))
    ]


def _tidy(text: str | None) -> str:
    return one_line(unescape((text or "")[:_LONGEST_TEXT]))
